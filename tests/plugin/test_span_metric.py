import numpy as np
import pytest

from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import TagSet
from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.plugin.span_metric import SpanMetric

TAG_SET = TagSet(["LOC", "PER"])


def measure(*pairs):
    """Each pair of gold and predicted tags is a batch of its own."""
    metric = SpanMetric(TAG_SET.types)
    for gold, predicted in pairs:
        corpus = FlatCorpus([("test", True, [Sentence(gold.split(), gold.split())])])
        corpus.index_with(TAG_SET)
        metric(corpus.batch(np.arange(1)), np.array([[TAG_SET.tags.index(tag) for tag in predicted.split()]]))
    return metric.take()


def test_a_name_counts_only_with_its_bounds_and_type():
    metrics = measure(("B-PER I-PER O B-LOC", "B-PER O O B-LOC"), ("B-PER B-PER O", "B-PER B-LOC B-LOC"))
    assert [metrics[name] for name in ("precision", "recall", "f1")] == pytest.approx([2 / 5, 2 / 4, 4 / 9])
    assert [metrics[name] for name in ("precision-LOC", "recall-PER", "gold-PER")] == pytest.approx([1 / 3, 1 / 3, 3])
    assert not {"f1-labelled", "f1-known-types"} & set(metrics)


def test_a_second_score_ignores_predictions_in_unlabelled_text():
    metrics = measure(("B-PER ? B-? O", "B-PER B-LOC B-LOC B-LOC"))
    assert (metrics["f1"], metrics["f1-labelled"]) == pytest.approx((2 / 5, 2 / 3))


def test_types_that_the_model_lacks_are_misses_with_a_second_score():
    metrics = measure(("B-PER B-DATE I-DATE", "B-PER O O"))
    assert [metrics[name] for name in ("f1", "f1-known-types", "f1-DATE", "gold-DATE")] == pytest.approx(
        [2 / 3, 1, 0, 1]
    )
