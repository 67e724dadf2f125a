"""Applying several sources to sentences, together with whatever labels the sentences already have."""

from collections.abc import Collection, Sequence
from itertools import groupby

from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN, is_settled
from weak_ner.labeling.merging import GOLD, labels_in, merge
from weak_ner.labeling.quality import score
from weak_ner.labeling.sources import Source

INPUT = "input"  # the source of labels that a weak corpus brings without saying where they came from


def label_sentences(sentences: Sequence[Sentence], sources: Sequence[Source], gold_types: Collection[str] = ()) -> None:
    """Sets the sentences' tags, labels and scores, in place.

    With `gold_types`, fully tagged sentences are trusted: their names stand, and their `O` rules out those types.
    """
    tokens = [sentence.tokens for sentence in sentences]
    claims = [source.label_tokens(tokens) for source in sources]
    types = {name for source in sources for name in source.types}.union(gold_types)
    for sentence, *lists in zip(sentences, *claims, strict=True):
        labels = lists[0] if len(lists) == 1 else [label for labels in lists for label in labels]
        if sentence.tags.count(UNKNOWN) < len(sentence.tags):
            labels = labels + _take_in(sentence, tuple(gold_types))
        if labels:
            merge(sentence, labels, types)
        if sentence.labels:
            score(sentence)
        else:
            sentence.confidence = sentence.coverage = 0.0


def _take_in(sentence: Sentence, gold_types: tuple[str, ...]) -> list[Label]:
    """Records where the sentence's own tags came from, and returns what its `O` rules out."""
    if any(label.source != GOLD for label in sentence.labels):
        return []
    is_gold = bool(gold_types) and is_settled(sentence.tags)
    sentence.labels = sentence.labels or labels_in(sentence.tags, GOLD if is_gold else INPUT)
    return outside_labels([tag == OUTSIDE for tag in sentence.tags], gold_types, GOLD) if is_gold else []


def outside_labels(is_outside: Sequence[bool], types: tuple[str, ...], source: str) -> list[Label]:
    """The claim, for each run of marked tokens, that it holds no name of these types."""
    labels, start = [], 0
    for marked, run in groupby(is_outside):
        end = start + len(list(run))
        if marked and types:
            labels.append(Label(start, end, types, source, outside=True))
        start = end
    return labels
