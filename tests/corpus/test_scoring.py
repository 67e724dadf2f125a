import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities, precision_recall_fscore_support

from weak_ner.corpus.scoring.matches import Comparison, Score, find_spans
from weak_ner.corpus.tags import TagSet, spans_of

TAG_SET = TagSet(["A", "B"])
tags = st.sampled_from(TAG_SET.tags)
pairs = st.lists(st.lists(st.tuples(tags, tags), min_size=1, max_size=8), min_size=1, max_size=5)


@settings(derandomize=True, deadline=None)
@given(pairs)
def test_scores_agree_with_seqeval(sentences):
    gold, predicted = ([[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1))
    comparison = Comparison(gold, predicted)
    overall = comparison.overall
    expected = precision_recall_fscore_support(gold, predicted, average="micro", zero_division=0)
    assert (overall.precision, overall.recall, overall.f1, overall.gold) == pytest.approx(expected)
    by_type = precision_recall_fscore_support(gold, predicted, zero_division=0)[2]
    assert [score.f1 for score in comparison.by_type.values()] == pytest.approx(list(by_type))


@settings(derandomize=True, deadline=None)
@given(st.lists(tags, min_size=1))
def test_both_ways_of_finding_spans_agree_with_seqeval(sentence):
    expected = [(start, last + 1, label) for label, start, last in get_entities(sentence)]
    assert spans_of(sentence) == expected
    found = find_spans(np.array([TAG_SET.tags.index(tag) for tag in sentence]), np.array([0, len(sentence)]))
    assert [(start, end, TAG_SET.types[kind]) for start, end, kind in found] == expected


def test_only_some_types_and_masks_count_as_outside():
    comparison = Comparison([["B-A", "B-B", "B-?", "B-A|B-B"]], [["B-A", "B-A", "O", "B-B"]], only={"A"})
    assert comparison.by_type == {"A": Score(1, 2, 1)}


def test_the_interval_narrows_with_more_sentences():
    few, many = (Comparison([["B-A"], ["B-A"]] * n, [["B-A"], ["O"]] * n).f1_interval() for n in (5, 500))
    assert few[0] < many[0] < 2 / 3 < many[1] < few[1]
