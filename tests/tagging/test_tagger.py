import re
from pathlib import Path

import numpy as np
import pytest

import weak_ner

SAMPLE = Path(__file__).parent / "samples" / "format-1.tar.gz"


@pytest.fixture(scope="module")
def tagger():
    return weak_ner.load(SAMPLE, "cpu")


@pytest.mark.parametrize(
    "method, given, said",
    [
        ("tag", {"text": "Ann"}, "texts is {'text': 'Ann'} (dict)"),
        ("tag", None, "texts is None"),
        ("tag", b"Ann", "texts is b'Ann' (bytes)"),
        ("tag", np.array([["Ann"]]), "(ndarray), but must be a str or a list of them"),
        ("tag", ["Ann", None], "texts[1] is None"),
        ("tag", ["Ann", "Bo", float("nan")], "texts[2] is nan (float)"),
        ("tag", iter([b"Ann"]), "texts[0] is b'Ann' (bytes)"),
        ("tag", [["He", "met"]], "texts[0] is ['He', 'met'] (list)"),
        ("tag_tokens", ["He", "met"], "sentences[0] is 'He' (str), but must be a list of tokens"),
        ("tag_tokens", "He met", "sentences is 'He met' (str)"),
        ("tag_tokens", [{"tokens": ["He"]}], "sentences[0] is {'tokens'"),
        ("tag_tokens", [[], ["He", 3]], "sentences[1][1] is 3 (int)"),
        ("label_tokens", ["He", "met"], "sentences[0] is 'He' (str)"),
    ],
)
def test_a_wrong_input_is_named(tagger, method, given, said):
    with pytest.raises(weak_ner.InputError, match=re.escape(said)):
        getattr(tagger, method)(given)


@pytest.mark.parametrize("least", [50, -1, float("nan"), "0.5", None, "a second text"])
def test_a_wrong_min_confidence_is_named(tagger, least):
    with pytest.raises(weak_ner.InputError, match="min_confidence"):
        tagger.tag("Ann", least)


def test_any_iterable_of_strings_is_taken(tagger):
    texts = ["Ann Lee", "left Oslo"]
    for given in (tuple(texts), iter(texts), np.array(texts), dict(enumerate(texts)).values()):
        assert tagger.tag(given) == tagger.tag(texts)
    assert tagger.tag_tokens(np.array([text.split() for text in texts])) == tagger.tag(texts)


@pytest.mark.parametrize("archive, device", [(None, None), ("absent.tar.gz", None), (SAMPLE, "abacus")])
def test_loading_raises_an_input_error_and_never_exits(archive, device):
    with pytest.raises(weak_ner.InputError) as raised:
        weak_ner.load(archive, device)
    assert not isinstance(raised.value, SystemExit)


def test_the_predictor_in_another_program_never_exits(train_config):
    from allennlp.predictors import Predictor

    with pytest.raises(weak_ner.InputError) as raised:
        Predictor.from_path(SAMPLE, import_plugins=False).load_line("[1]")
    assert not isinstance(raised.value, SystemExit)
