import numpy as np
import pytest
import torch
from allennlp.data import Vocabulary

from weak_ner.network.batch import Batch
from weak_ner.network.characters import EDGE, MAX_CHARACTERS, UNKNOWN_CHARACTER, CharacterCnn

DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
WORDS = ["a", "banana", "Ọ̀yọ́", "", "北京", "😀x", "abcdefg" * 9, "\ud800"]


def embedder(**settings):
    torch.manual_seed(0)
    vocab = Vocabulary(tokens_to_add={"tokens": ["banana", "abcdefg", "Ọ̀yọ́", "北"]})
    return CharacterCnn(vocab, **settings)


def batch_of(words):
    return next(Batch.all_of([words], 1))[1]


def reference(cnn, words):
    """A plain convolution over padded words, with max-pooling that leaves out the padding."""
    ids, bounds = cnn.spell(words)
    padded = torch.nn.utils.rnn.pad_sequence(torch.from_numpy(ids).long().split(np.diff(bounds).tolist()), True)
    windows = cnn.convolution(cnn.embedding[padded].transpose(1, 2))
    inside = (
        torch.arange(windows.shape[2]) <= torch.from_numpy(np.diff(bounds))[:, None] - cnn.convolution.kernel_size[0]
    )
    return windows.masked_fill(~inside[:, None], -torch.inf).max(dim=2).values.tanh()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("filters", "width"), [(1, 1), (30, 3), (32, 2), (37, 5)])
def test_outputs_and_gradients_equal_a_plain_convolutions(device, filters, width):
    cnn = embedder(dim=6, filters=filters, width=width)
    expected = reference(cnn, WORDS)
    upstream = torch.randn(expected.shape)
    expected = [expected, *torch.autograd.grad(expected, list(cnn.parameters()), upstream)]
    actual = cnn.to(device)(batch_of(WORDS))
    actual = [actual, *torch.autograd.grad(actual, list(cnn.parameters()), upstream.to(device))]
    torch.testing.assert_close([one.cpu() for one in actual], expected, atol=1e-4, rtol=1e-4)


def test_spelling_marks_edges_and_unseen_characters_and_cuts_long_words():
    cnn = embedder()
    ids, bounds = cnn.spell(["aba", "京😀", "a" * 50 + "b" * 50])
    _, a, b, *_ = ids
    half = MAX_CHARACTERS // 2
    assert len({a, b, EDGE, UNKNOWN_CHARACTER}) == 4
    assert [word.tolist() for word in np.split(ids, bounds[1:-1])] == [
        [EDGE, a, b, a, EDGE],
        [EDGE, UNKNOWN_CHARACTER, UNKNOWN_CHARACTER, EDGE],
        [EDGE, *[a] * half, *[b] * half, EDGE],
    ]


def test_a_frozen_embedder_gives_the_same_and_can_still_learn():
    cnn, batch = embedder(), batch_of(WORDS)
    expected = cnn(batch)
    cnn.freeze()
    with torch.no_grad():
        torch.testing.assert_close(cnn(batch), expected)
    cnn(batch).sum().backward()
    assert cnn.embedding.grad.any()
