import pytest

from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.labeling.merging import merge
from weak_ner.labeling.quality import score


def scores(*labels):
    sentence = Sentence(list("abcdefghij"), ["?"] * 10)
    merge(sentence, labels)
    score(sentence)
    return sentence.confidence, sentence.coverage


def test_equations_2_and_3():
    assert scores(Label(0, 2, ("PER",), "a", 0.5), Label(5, 6, ("LOC",), "a")) == pytest.approx((0.2, 0.3))


def test_only_tokens_with_one_type_count():
    assert scores(Label(0, 2, (), "a"), Label(3, 4, ("PER", "LOC"), "a"), Label(5, 6, ("PER",), "a", 1, True)) == (0, 0)


def test_labels_that_agree_count_once():
    assert scores(Label(0, 1, ("PER",), "a", 0.4), Label(0, 1, ("PER",), "b", 0.8)) == pytest.approx((0.08, 0.1))
