"""What the sources say of each token. Tokens of which the same is said share a pattern, and are judged together."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from weak_ner.corpus.sentence import Sentence, Sources
from weak_ner.corpus.tags import TagSet
from weak_ner.network.batch import Numbering


class Claim(NamedTuple):
    """One label, as it touches one token."""

    source: str
    types: tuple[str, ...]
    begins: bool  # the token is the name's first
    confidence: float  # to one decimal
    optional: bool
    outside: bool

    @property
    def is_name(self) -> bool:
        """Whether it says that the token is in a name of known type."""
        return bool(self.types) and not self.optional and not self.outside


class Pattern(NamedTuple):
    readers: int  # the number of the set of sources that read the sentence
    claims: tuple[Claim, ...]


class Claims:
    """The distinct patterns of a corpus, and the distinct sets of sources that read its sentences."""

    def __init__(self) -> None:
        self.patterns: list[Pattern] = []
        self.readers: list[Sources] = []
        self._reader_numbers, self._claim_numbers, self._pattern_numbers = Numbering(), Numbering(), Numbering()

    def number(self, sentences: Sequence[Sentence]) -> np.ndarray:
        """Each token's place in `patterns`. A plain file's `O` may only mean "not matched", and counts as silence."""
        runs, readers, offset, claim_numbers = [], [], 0, self._claim_numbers
        for sentence in sentences:
            readers.append(self._reader_numbers[tuple(sentence.sources.items())])
            if readers[-1] == len(self.readers):
                self.readers.append(sentence.sources)
            for start, end, types, source, confidence, optional, outside in sentence.labels:
                if not (outside and optional):
                    rest = round(confidence, 1), optional, outside
                    inside = start if outside else start + 1
                    if not outside:
                        runs.append((offset + start, offset + inside, claim_numbers[(source, types, True, *rest)]))
                    if inside < end:
                        runs.append((offset + inside, offset + end, claim_numbers[(source, types, False, *rest)]))
            offset += len(sentence.tokens)
        token_readers = np.repeat(readers, [len(sentence.tokens) for sentence in sentences])
        return self._number_tokens(token_readers, *np.array(runs, np.int64).reshape(-1, 3).T)

    def votes(self, tag_set: TagSet) -> np.ndarray:
        """(patterns, tags): how many sources give each name tag."""
        votes, numbers = np.zeros((len(self.patterns), len(tag_set)), np.float32), type_numbers(tag_set)
        for row, pattern in zip(votes, self.patterns, strict=True):
            for claim in pattern.claims:
                if claim.is_name:
                    row[[2 * numbers[name] + 2 - claim.begins for name in claim.types if name in numbers]] += 1
        return votes

    def known(self, tag_set: TagSet) -> np.ndarray:
        """(patterns, types): whether any source that read the sentence knows the type."""
        known = [np.isin(tag_set.types, list(chain(*sources.values()))) for sources in self.readers]
        return np.array(known)[[pattern.readers for pattern in self.patterns]]

    def _number_tokens(
        self, readers: np.ndarray, starts: np.ndarray, ends: np.ndarray, claims: np.ndarray
    ) -> np.ndarray:
        """A token's key is the sum of a random number for each of its claims, so only new keys need a closer look."""
        codes, changes = _scrambled(2 * claims), np.zeros(len(readers) + 1, np.uint64)
        np.add.at(changes, starts, codes)
        np.subtract.at(changes, ends, codes)
        keys = changes.cumsum()[:-1] + _scrambled(2 * readers + 1)
        distinct, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        numbers, known = [self._pattern_numbers[key] for key in distinct.tolist()], list(self._claim_numbers)
        for number, token in zip(numbers, firsts.tolist(), strict=True):
            if number == len(self.patterns):
                own = np.unique(claims[(starts <= token) & (token < ends)]).tolist()
                self.patterns.append(Pattern(int(readers[token]), tuple(Claim(*known[claim]) for claim in own)))
        return np.array(numbers, np.int32)[places]


def by_names(patterns: Sequence[Pattern]) -> np.ndarray:
    """(patterns,): a number that patterns share if the same sources claim the same types. It is 0 where none does."""
    numbers: dict[frozenset, int] = {frozenset(): 0}
    names = (frozenset((claim.source, claim.types) for claim in one.claims if claim.is_name) for one in patterns)
    return np.array([numbers.setdefault(key, len(numbers)) for key in names])


def type_numbers(tag_set: TagSet) -> dict[str, int]:
    return {name: number for number, name in enumerate(tag_set.types)}


def _scrambled(numbers: np.ndarray) -> np.ndarray:
    bits = numbers.astype(np.uint64) + np.uint64(1)
    for _ in range(3):
        bits = bits * np.uint64(0x9E3779B97F4A7C15)
        bits ^= bits >> np.uint64(31)
    return bits
