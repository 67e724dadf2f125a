"""Where the labels of a corpus contradict each other."""

from collections import Counter, defaultdict
from typing import NamedTuple

from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN
from weak_ner.review.excerpts import joined
from weak_ner.review.frequent import Frequent
from weak_ner.review.report.highlighting import Excerpt, excerpt, type_name
from weak_ner.review.sampling import Sample

AGREE, TYPE, BOUNDS, NO_NAME = KINDS = ("agree", "on the type", "on the bounds", "on whether it is a name")
_NO_NAME = (OUTSIDE, UNKNOWN)
EXAMPLES = 8
Sides = list[tuple[str, Excerpt]]  # each source, and the sentence with its label


class Claim(NamedTuple):
    text: str
    type: str
    source: str


def _claim(sentence: Sentence, label: Label) -> Claim:
    return Claim(joined(sentence.tokens[label.start : label.end], sentence.characters), type_name(label), label.source)


def _sides(sentence: Sentence, labels: tuple[Label, ...]) -> Sides:
    return [(label.source, excerpt(sentence, [label], labels[0].start, labels[0].end)) for label in labels]


def _relation(first: Label, second: Label) -> str:
    if first[:2] != second[:2]:
        return BOUNDS
    return TYPE if first.types and second.types and set(first.types).isdisjoint(second.types) else AGREE


class Disagreements:
    def __init__(self) -> None:
        self.by_sources: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self.frequent: Frequent[tuple[str, tuple[Claim, ...]]] = Frequent(20_000)
        self.examples: Sample[Sides] = Sample(EXAMPLES)

    def add(self, sentence: Sentence) -> None:
        # A phrase that may be no name, of no type, claims nothing that another label could contradict.
        labels = sorted(label for label in sentence.names if label.types or not label.optional)
        reached = 0
        for index, label in enumerate(labels):
            following = index + 1
            while following < len(labels) and labels[following].start < label.end:
                self._count(sentence, _relation(label, labels[following]), label, labels[following])
                following += 1
            is_alone = reached <= label.start and following == index + 1
            reached = max(reached, label.end)
            if len(label.types) > 1:
                self._count(sentence, TYPE, label)
            # Only the mask shows a denial in format 1. A name that gold rules out has no mask of its own.
            elif is_alone and not label.optional and sentence.tags[label.start].split("|")[-1] in _NO_NAME:
                self._count(sentence, NO_NAME, label)

    def _count(self, sentence: Sentence, kind: str, *labels: Label) -> None:
        self.by_sources[tuple(sorted({label.source for label in labels}))][kind] += 1
        if kind != AGREE:
            claims = (_claim(sentence, label) for label in labels)
            self.frequent.update([(kind, tuple(claims))])
            self.examples.offer(_sides, sentence, labels)
