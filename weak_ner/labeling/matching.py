"""Finding names in tokenised sentences: Aho-Corasick, leftmost longest, with no overlaps (Yang et al. 2018, 2.1).

Names and tokens are both cut into units (runs of letters, and single marks), so a name is found however the text was
tokenised, provided that it starts and ends with a token. The automaton runs over the units' numbers.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, count
from typing import Any, Generic, TypeVar

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation

from weak_ner.corpus.tokenizer import pattern_for

Value = TypeVar("Value", bound=Hashable)
_MAX_REMEMBERED_TOKENS = 500_000
_BREAK = "\x00"  # stands between names and between sentences


def fold(text: str, ignore_case: bool = False) -> str:
    """The form in which texts are compared."""
    if ignore_case:
        text = text.casefold()
    if text.isascii():
        return text
    text = unicodedata.normalize("NFD", text)
    for apostrophe in "’‘ʼʻ":
        text = text.replace(apostrophe, "'")
    return text.replace("i\u0307", "i") if ignore_case else text  # İ folds to i with a dot of its own


class Matcher(Generic[Value]):
    """Finds the names of `entries`. Each name has a value, such as its type."""

    def __init__(self, entries: Iterable[tuple[str, Value]], ignore_case: bool = False, characters: bool = False):
        self._ignore_case = ignore_case
        self._characters = characters
        names, values = [], []
        for name, value in entries:
            names.append(name)
            values.append(value)
        numbers: dict[str, int] = defaultdict(count(1).__next__)
        numbers[_BREAK] = 0
        batches = (names[start : start + 10_000] for start in range(0, len(names), 10_000))
        units = chain.from_iterable(self._units(f" {_BREAK} ".join(_without_breaks(batch) + [""])) for batch in batches)
        sequence = np.fromiter(map(numbers.__getitem__, units), dtype=np.int32)
        self._numbers = dict(numbers)
        self._width = -(-(len(numbers) + 1).bit_length() // 7)  # the highest number is kept for other units
        self._nothing = self._encode(np.zeros(1, dtype=np.int32))
        found: dict[bytes, tuple[Value, ...]] = {}
        alone = {value: (value,) for value in values}
        for key, value in zip(self._encode(sequence).split(self._nothing), values, strict=False):
            known = found.setdefault(key, alone[value])
            if value not in known:
                found[key] = (*known, value)
        found.pop(b"", None)
        self._values = list(found.values())
        self._keys = self._nothing.join(found)
        self._start(found)

    def _start(self, keys: Iterable[bytes]) -> None:
        self._automaton = BytesAhoCorasick(keys, implementation=Implementation.NoncontiguousNFA)
        self._codes: dict[str, bytes] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_automaton", "_codes")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start(filter(None, self._keys.split(self._nothing)))

    def __len__(self) -> int:
        return len(self._values)

    def _units(self, text: str) -> list[str]:
        text = fold(text, self._ignore_case)
        return list("".join(text.split())) if self._characters else pattern_for(text, "run").findall(text)

    def _encode(self, numbers: np.ndarray) -> bytes:
        """Seven bits a byte. The eighth marks a number's first byte, so that no match starts inside a number."""
        digits = np.empty((len(numbers), self._width), dtype=np.uint8)
        for place in range(self._width):
            digits[:, -1 - place] = (numbers >> 7 * place) & 0x7F
        digits[:, 0] |= 0x80
        return digits.tobytes()

    def _learn(self, tokens: Iterable[str]) -> None:
        new = list(tokens)
        units = self._units(f" {_BREAK} ".join(_without_breaks(new) + [""]))
        numbers = np.array([self._numbers.get(unit, -1) for unit in units], dtype=np.int32)
        codes = self._encode(numbers).split(self._nothing)
        self._codes.update(zip(new, codes, strict=False))

    def find(self, sentences: Sequence[Sequence[str]]) -> list[list[tuple[int, int, tuple[Value, ...]]]]:
        """For each sentence, its matches: first token, end, and the values of the name."""
        matches: list[list[tuple[int, int, tuple[Value, ...]]]] = [[] for _ in sentences]
        tokens: list[str] = []
        for sentence in sentences:
            tokens += sentence
            tokens.append(_BREAK)
        if len(self._codes) > _MAX_REMEMBERED_TOKENS:
            self._codes.clear()
        self._learn(set(tokens).difference(self._codes))
        codes = list(map(self._codes.__getitem__, tokens))
        hits = self._automaton.find_matches_as_indexes(b"".join(codes), overlapping=True)
        if not hits:
            return matches
        name, start, end = np.fromiter(chain.from_iterable(hits), dtype=np.int64).reshape(-1, 3).T
        bounds = np.zeros(len(codes) + 1, dtype=np.int64)
        np.cumsum(np.fromiter(map(len, codes), dtype=np.int64, count=len(codes)), out=bounds[1:])
        first, last = np.searchsorted(bounds, start, "right") - 1, np.searchsorted(bounds, end)
        order = np.lexsort((-end, start))
        order = order[((bounds[first] == start) & (bounds[last] == end))[order]]
        starts = np.cumsum([0, *(len(sentence) + 1 for sentence in sentences)])
        owner = np.searchsorted(starts, first, "right") - 1
        reached = 0
        for index, base, a, b, number in np.stack([owner, starts[owner], first, last, name])[:, order].T.tolist():
            if a >= reached:
                reached = b
                matches[index].append((a - base, b - base, self._values[number]))
        return matches


def _without_breaks(texts: list[str]) -> list[str]:
    return [text.replace(_BREAK, "\x01") for text in texts] if _BREAK in "".join(texts) else texts
