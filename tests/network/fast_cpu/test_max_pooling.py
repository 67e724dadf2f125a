import pytest
import torch

from weak_ner.network.batch import Batch
from weak_ner.network.embedders import CharacterCnn
from weak_ner.network.freezing import freeze_all

WORDS = ["a", "banana", "Ọ̀yọ́", "", "北京", "😀x", "abcdefg" * 9, "\ud800"]


@pytest.mark.parametrize(("filters", "width"), [(1, 1), (30, 3), (32, 2), (37, 5)])
def test_outputs_and_gradients_equal_a_plain_convolutions(filters, width):
    torch.manual_seed(0)
    cnn, upstream = (
        CharacterCnn(["banana", "abcd", "Ọ̀yọ́", "北"], 6, filters, width),
        torch.randn(len(WORDS), filters),
    )
    inputs, results = list(map(torch.from_numpy, cnn.features(next(Batch.all_of([WORDS], 1))[1]))), []
    freeze_all(cnn)
    for cnn.uses_kernels in (False, True):
        with torch.no_grad():
            frozen = cnn(*inputs)
        results.append([frozen, output := cnn(*inputs), *torch.autograd.grad(output, list(cnn.parameters()), upstream)])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
