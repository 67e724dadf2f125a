"""How good a weakly labelled sentence is (Cao et al. 2019, section 4.2)."""

from typing import Any

from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import is_typed

MIN_CONFIDENCE = MIN_COVERAGE = 0.1  # the default thresholds of Eq 4
FEW_NAMES = 100  # of a type, to learn it from
FEW_HELD_OUT = 20  # and to score it on
MOST = 0.7  # of a type's names: a share from one source, or with no label, that is worth a word


def is_high_quality(
    confidence: Any, coverage: Any, min_confidence: Any = MIN_CONFIDENCE, min_coverage: Any = MIN_COVERAGE
) -> Any:
    """Eq 4, for numbers or arrays of them."""
    return (confidence >= min_confidence) & (coverage >= min_coverage)


def score(sentence: Sentence) -> None:
    """Set the sentence's confidence (Eq 2) and coverage (Eq 3). Only tokens with one type count.

    A label's confidence stands for Eq 2's product. Where labels agree on a token, the surest counts.
    """
    tags = sentence.tags
    confidences: dict[int, float] = {}
    for label in sentence.labels:
        if label.types and not label.outside:
            for position in range(label.start, label.end):
                if is_typed(tags[position]):
                    confidences[position] = max(label.confidence, confidences.get(position, 0.0))
    sentence.confidence = sum(confidences.values()) / max(len(tags), 1)
    sentence.coverage = len(confidences) / max(len(tags), 1)
