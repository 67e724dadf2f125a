"""The weak labels that a model finds least probable, although it was trained on them."""

from collections.abc import Iterable
from typing import NamedTuple

from weak_ner.corpus.sentence import Label
from weak_ner.review.suggestions.opinions import Opinion


class Doubt(NamedTuple):
    probability: float
    label: Label
    opinion: Opinion


class DoubtfulLabels:
    """A name is listed once for each type, by its worst label, or one bad dictionary entry would fill the list."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._worst: dict[tuple[tuple[str, ...], ...], Doubt] = {}

    def add(self, opinions: Iterable[Opinion]) -> None:
        worst = self._worst
        for opinion in opinions:
            for label, probability in opinion.labels:
                key = tuple(opinion.sentence.tokens[label.start : label.end]), label.types
                if key not in worst or probability < worst[key].probability:
                    worst[key] = Doubt(probability, label, opinion)
        self._worst = dict(sorted(worst.items(), key=lambda item: item[1].probability)[: self._count])

    def ranked(self) -> list[Doubt]:
        return list(self._worst.values())
