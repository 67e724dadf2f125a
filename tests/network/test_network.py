import pytest
import torch

from weak_ner.network.batch import Batch
from weak_ner.network.network import dropout
from weak_ner.network.network_crf import NetworkCrf
from weak_ner.network.settings import Settings

BY_WORD = {"words": {"type": "words", "dim": 5}, "characters": "character_cnn", "shapes": "shapes"}
ENCODERS = [
    {"type": "bilstm", "hidden_size": 6},
    {"type": "gru", "hidden_size": 6, "num_layers": 2},
    {"type": "convolutions", "hidden_size": 6, "layers": 2},
    {"type": "pytorch_transformer", "num_layers": 1, "num_attention_heads": 1, "positional_encoding": "sinusoidal"},
    None,
]


def model_with(embedders, encoder):
    torch.manual_seed(0)
    return NetworkCrf(Settings(["LOC", "PER"], ["Ann", "left", "so"], embedders, encoder)).eval()


def batch_of(*sentences):
    return next(Batch.all_of([sentence.split() for sentence in sentences], len(sentences)))[1]


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("embedders", [BY_WORD, {"words": "words", "pairs": {"type": "bigrams", "size": 4}}])
@torch.no_grad()
def test_the_plain_network_gives_what_the_kernels_do(embedders, encoder):
    model, batch = model_with(embedders, encoder), batch_of("so", "Ann left Oslo", "x y")
    expected = model.emissions(batch)
    model.use_kernels(False)
    plain = model.network({name: torch.from_numpy(one) for name, one in model.featuriser(batch).items()})
    present = torch.from_numpy(batch.present)
    torch.testing.assert_close(plain[present], expected[present], atol=1e-4, rtol=0)


@torch.no_grad()
def test_a_long_sentence_is_read_in_windows():
    model, text = model_with(BY_WORD, ENCODERS[2]), " ".join(str(number**2 % 97) for number in range(2100))
    batch = batch_of("so", text)
    whole = model.network({name: torch.from_numpy(one) for name, one in model.featuriser(batch).items()})
    present = torch.from_numpy(batch.present)
    torch.testing.assert_close(model.emissions(batch)[present], whole[present])


@pytest.mark.parametrize(
    "embedders, encoder, said",
    [
        ({"a": "logging.FileHandler"}, None, "expected a type among words"),
        ({"a": {"type": "words", "width": 3}}, None, "the keys of words do not fit"),
        (BY_WORD, {"type": "gru", "hidden_size": 2, "stateful": True}, "cannot be stateful"),
        ({}, None, "at least one embedder"),
    ],
)
def test_bad_settings_are_named(embedders, encoder, said):
    with pytest.raises(ValueError, match=said):
        model_with(embedders, encoder)


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_dropout_keeps_its_rate_and_follows_the_seed(rate):
    values = torch.ones(100, 20, 51)
    torch.manual_seed(0)
    first, second = dropout(values, rate, True), dropout(values, rate, True)
    torch.manual_seed(0)
    assert torch.equal(dropout(values, rate, True), first) and not torch.equal(first, second)
    assert first.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    assert (first == 0).float().mean().item() == pytest.approx(rate, abs=0.005)
    assert dropout(values, rate, False) is values
