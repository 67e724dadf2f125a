import json
from itertools import product

import numpy as np
import pytest

from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import TagSet
from weak_ner.labeling.merging import merge
from weak_ner.learning.diagnosis.of_labels import diagnose_labels
from weak_ner.learning.diagnosis.of_model import Tagged, agreement, unlikely_counts
from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.learning.letter_case import LetterCase
from weak_ner.review.report.corpus_summary import CorpusSummary

WORDS = ["".join(letters) for letters in product("bdgkm", "aeiou", "lnrst")]
VARIED = [f"{word} saw {word.title()}o/B-PER at {word.title()}ia/B-LOC today" for word in WORDS]


@pytest.fixture
def problems(corpus_file):
    return lambda *lines: [one.problem for one in CorpusSummary(read_corpus(corpus_file(*lines))).diagnose()[0]]


def flat(*labelled):
    sentences = [Sentence(["Ann", "left"], ["?"] * 2, sources={"list": ("PER",), "llm": ("PER",)}) for _ in labelled]
    for sentence, labels in zip(sentences, labelled, strict=True):
        merge(sentence, labels)
    corpus = FlatCorpus([("", False, sentences)])
    corpus.index_with(TagSet(["PER"]))
    return corpus


def test_sound_labels_give_no_finding(problems):
    assert problems(*VARIED) == []


def test_a_type_that_rests_on_a_frame_is_named(problems):
    (found,) = problems(*VARIED, *(f"{word.title()}u/B-PER is a keen player" for word in WORDS))
    assert found == '50% of the PER names are in sentences that repeat a frame, such as "is a keen player".'


def test_ordinary_words_and_rare_types_are_named(problems):
    ordinary = [f"{word} is most/B-LOC {other}" for word, other in zip(WORDS[:40], WORDS[1:], strict=False)]
    found = problems(*VARIED, *ordinary, "Acme/B-ORG fell")
    assert found[0].startswith("ORG is labelled only 1 time,")
    assert '14% of the labels of the file are ordinary words, such as "most".' in found


def test_sources_that_are_wrong_alone_or_sparse_are_named():
    corpus = flat([Label(0, 1, ("PER",), "list")])
    rates = {
        "list": {"PER": {"labels": 900, "missed": 0.8, "wrong": 0.7}},
        "llm": {"PER": {"labels": 100, "missed": 0.9, "wrong": 0.1}},
    }
    assert [one.problem for one in diagnose_labels(corpus, LetterCase(corpus), rates, {})] == [
        "The source list seems mostly wrong: 70% of its PER labels.",
        "Most names seem to have no label: about 72% of PER.",
        "A type rests on one source: list gives 90% of PER.",
    ]


def test_a_model_may_find_what_the_sources_miss_but_not_far_more_or_fewer():
    labelled, predicted = {"PER": 100, "LOC": 100, "ORG": 100}, {"PER": 10, "LOC": 900, "ORG": 900}
    found = unlikely_counts(labelled, predicted, "it", {"LOC": 0.9})
    assert [one.problem.split()[5:7] for one in found] == [["10", "PER"], ["900", "ORG"]]


def test_the_model_is_compared_with_each_source():
    corpus = flat([Label(0, 1, ("PER",), "list")], [Label(0, 1, ("PER",), "list")], [Label(0, 1, ("PER",), "llm")], [])
    tagged = Tagged(corpus.pattern_ids, None, np.array([1, 0, 0, 0, 1, 0, 1, 2]))
    assert agreement(corpus, tagged) == {"list": {"kept": 0.5, "added": 0.75}, "llm": {"kept": 1, "added": 0.75}}


def test_training_prints_and_saves_its_findings(run_weak_ner, corpus_file, tmp_path):
    result = run_weak_ner("train", "--weak", corpus_file(*VARIED[:8]), "--out", tmp_path / "run")
    assert "Note: PER is labelled only 8 times" in result.stderr
    assert json.loads((tmp_path / "run" / "reports.json").read_text())["agreement"].keys() == {"corpus.jsonl"}
    assert "<th>kept</th>" in run_weak_ner("report", tmp_path / "run", "--out", "-").stdout
