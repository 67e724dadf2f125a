"""What a model says of words that it does not know.

An English tagger calls nearly any Hausa word a person, and is sure of it. So it is first asked about decoys: the wiki's
own ordinary words, with a capital. An answer that the decoys get too says nothing about a name.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from more_itertools import chunked

from weak_ner.corpus.tags import OUTSIDE
from weak_ner.labeling.wikipedia.names.words import Words

DECOYS = 200
MAX_CHANCE = 0.05  # the share of the decoys that may get an answer, if it is to count


class Answer(NamedTuple):
    type: str  # or `O`
    confidence: float = 1.0


def decoys(words: Words) -> list[list[str]]:
    """Single words, and pairs of them."""
    ordinary = sorted(word.title() for word in words.frequent if word.isalpha() and len(word) > 3)
    ordinary = ordinary[:: len(ordinary) // DECOYS + 1]
    return [[word] for word in ordinary] + [list(pair) for pair in chunked(ordinary[::2] + ordinary[1::2], 2)]


class Habits:
    def __init__(self, answers: Iterable[Answer]) -> None:
        self._confidences: dict[str, list[float]] = defaultdict(list)
        for answer in answers:
            self._confidences[answer.type].append(answer.confidence)
        self._count = sum(map(len, self._confidences.values()))
        # What "no name" counts for. A model that takes ordinary words for names also misses most real ones.
        self.fluency = (len(self._confidences[OUTSIDE]) + 1) / (self._count + 1)

    def is_telling(self, answer: Answer) -> bool:
        as_sure = sum(confidence >= answer.confidence for confidence in self._confidences[answer.type])
        return answer.type != OUTSIDE and as_sure <= MAX_CHANCE * self._count
