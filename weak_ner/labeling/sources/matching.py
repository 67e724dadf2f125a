"""Finding names in tokenised sentences: Aho-Corasick, leftmost longest, with no overlaps (Yang et al. 2018, 2.1).

Names and tokens are both cut into units (runs of letters, and single marks), so a name is found however the text was
tokenised, provided that it starts and ends with a token. The automaton runs over the units' numbers.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, count, islice, repeat
from operator import itemgetter
from typing import Any

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from weak_ner.corpus.tokenizer import pattern_for
from weak_ner.labeling.sources.folding import fold

FIRST, LAST, BEFORE_STOP = range(3)
_MAX_REMEMBERED_TOKENS = 500_000
_BREAK = "\x00"  # stands between names and between sentences
# A token's code is the number of its one unit, or one of these.
_OTHER = -1  # a unit that is in no name
_COMPOUND = -2  # and below: several units or none, kept in a list


class Matcher[Value: Hashable]:
    """Finds the names of `entries`. Each name has a value, such as its type."""

    def __init__(self, entries: Iterable[tuple[str, Value]], ignore_case: bool = False, characters: bool = False):
        self._ignore_case = ignore_case
        self._characters = characters
        numbers: dict[str, int] = defaultdict(count(1).__next__)
        numbers[_BREAK] = 0
        values: list[Value] = []
        parts = [np.zeros(1, dtype=np.int32)]
        entries = iter(entries)
        while batch := list(islice(entries, 2000)):
            values += map(itemgetter(1), batch)
            units = self._units(list(map(itemgetter(0), batch)))
            parts.append(np.fromiter(map(numbers.__getitem__, units), dtype=np.int32, count=len(units)))
        self._numbers = numbers
        numbers.default_factory = None  # type: ignore[attr-defined]
        self._width = -(-(len(numbers) + 1).bit_length() // 7)  # all ones is kept for `_OTHER`
        self._nothing = self._encode(parts[0])
        sequence, order = _sorted_by_first_unit(np.concatenate(parts))
        # By unit: whether some name starts with it, ends with it, or has it before a full stop.
        self._places = np.zeros((len(numbers), 3), bool)
        for column, (mark, step) in enumerate([(0, 1), (0, -1), (numbers.get(".", -1), -1)]):
            self._places[np.roll(sequence, -step)[sequence == mark], column] = True
        keys = self._encode(sequence).split(self._nothing)[:-1]
        found = _grouped(keys, list(map(values.__getitem__, order.tolist())))
        found.pop(b"", None)
        self._values = list(found.values())
        self._longest = max(map(len, found), default=0) // self._width  # in units
        self._keys = self._nothing.join(found)
        self._start(found)

    def _start(self, keys: Iterable[bytes]) -> None:
        self._automaton = BytesAhoCorasick(
            keys, MatchKind.LeftmostLongest, implementation=Implementation.NoncontiguousNFA
        )
        self._codes: dict[str, int] = {_BREAK: _OTHER}
        self._compounds: list[list[int]] = []

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_automaton", "_codes", "_compounds")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start(filter(None, self._keys.split(self._nothing)))

    def __len__(self) -> int:
        return len(self._values)

    def has_word(self, word: str, place: int) -> bool:
        """Whether some name has this word in that place: `FIRST`, `LAST` or `BEFORE_STOP`."""
        number = self._numbers.get(fold(word, self._ignore_case))
        return bool(number and self._places[number, place])

    @property
    def has_stops(self) -> bool:
        return "." in self._numbers

    def _units(self, texts: list[str]) -> list[str]:
        """The units of each text, followed by a break."""
        if _BREAK in "".join(texts):
            texts = [text.replace(_BREAK, "\x01") for text in texts]
        text = fold(f" {_BREAK} ".join([*texts, ""]), self._ignore_case)
        if self._characters:
            return list("".join(text.split()))
        if text.isascii() and text.encode().translate(None, b" \0").isalnum():
            return text.split()
        return pattern_for(text, "run").findall(text)

    def _encode(self, numbers: np.ndarray) -> bytes:
        """Seven bits a byte. The eighth marks a number's first byte, so that no match starts inside a number."""
        digits = np.empty((len(numbers), self._width), dtype=np.uint8)
        for place in range(self._width):
            digits[:, -1 - place] = (numbers >> 7 * place) & 0x7F
        digits[:, 0] |= 0x80
        return digits.tobytes()

    def _learn(self, tokens: list[str]) -> None:
        numbers = list(map(self._numbers.get, self._units(tokens), repeat(_OTHER)))
        start = 0
        for token in tokens:
            end = numbers.index(0, start)
            if end == start + 1:
                self._codes[token] = numbers[start]
            else:
                self._codes[token] = _COMPOUND - len(self._compounds)
                self._compounds.append(numbers[start:end])
            start = end + 1

    def _number(self, tokens: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of all the units, and where each token's start."""
        if len(self._codes) > _MAX_REMEMBERED_TOKENS:
            self._codes, self._compounds = {_BREAK: _OTHER}, []
        codes = np.fromiter(map(self._codes.get, tokens, repeat(0)), dtype=np.int32, count=len(tokens))
        if new := [tokens[position] for position in np.flatnonzero(codes == 0).tolist()]:
            self._learn(list(dict.fromkeys(new)))
            codes[codes == 0] = list(map(self._codes.__getitem__, new))
        is_compound = codes <= _COMPOUND
        compounds = [self._compounds[index] for index in (_COMPOUND - codes[is_compound]).tolist()]
        lengths = np.ones(len(tokens), dtype=np.int64)
        lengths[is_compound] = list(map(len, compounds))
        units = np.repeat(codes, lengths)
        units[units <= _COMPOUND] = list(chain.from_iterable(compounds))
        return units, np.concatenate([[0], np.cumsum(lengths)])

    def find(self, sentences: Sequence[Sequence[str]]) -> list[list[tuple[int, int, tuple[Value, ...]]]]:
        """For each sentence, its matches: first token, end, and the values of the name."""
        matches: list[list[tuple[int, int, tuple[Value, ...]]]] = [[] for _ in sentences]
        tokens: list[str] = []
        for sentence in sentences:
            tokens += sentence
            tokens.append(_BREAK)
        units, bounds = self._number(tokens)
        in_a_name = units != _OTHER
        searched = np.flatnonzero(in_a_name | np.roll(in_a_name, 1))  # of a run of other units, one is enough
        hits = self._automaton.find_matches_as_indexes(self._encode(units[searched]))
        if not hits:
            return matches
        name, start, end = np.fromiter(chain.from_iterable(hits), dtype=np.int64).reshape(-1, 3).T
        start, end = searched[start // self._width], searched[end // self._width - 1] + 1
        first, last = np.searchsorted(bounds, start, "right") - 1, np.searchsorted(bounds, end)
        is_whole = (bounds[first] == start) & (bounds[last] == end)
        starts = np.cumsum([0, *(len(sentence) + 1 for sentence in sentences)])
        owner = np.searchsorted(starts, first, "right") - 1
        reached = 0
        for index, base, a, b, number, whole in zip(
            *(column.tolist() for column in (owner, starts[owner], first, last, name, is_whole)), strict=True
        ):
            if whole and a >= reached:
                reached = b
                matches[index].append((a - base, b - base, self._values[number]))
            elif b > a + 1:  # it cuts a token, and may hide names that do not
                for c, reached, number in self._whole_matches(units, bounds, max(a, reached), b):  # noqa: B020
                    matches[index].append((c - base, reached - base, self._values[number]))
        return matches

    def _whole_matches(self, units: np.ndarray, bounds: np.ndarray, first: int, stop: int) -> Iterator[tuple[int, ...]]:
        """The leftmost longest matches that start in these tokens and cut none: first token, end and name."""
        while first < stop:
            start, following = bounds[first], first + 1
            text = self._encode(units[start : start + self._longest]) if start < bounds[following] else b""
            while (hits := self._automaton.find_matches_as_indexes(text)) and hits[0][1] == 0:
                end = start + hits[0][2] // self._width
                last = int(bounds.searchsorted(end))
                if bounds[last] == end:
                    yield first, last, hits[0][0]
                    following = last
                    break
                text = text[: (bounds[last - 1] - start) * self._width]
            first = following


def _sorted_by_first_unit(sequence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Reorders names that stand between zeros, and gives the order. The automaton then builds three times as fast."""
    breaks = np.flatnonzero(sequence == 0)
    order = np.argsort(sequence[breaks[:-1] + 1], kind="stable")
    starts, lengths = breaks[order] + 1, np.diff(breaks)[order]
    shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return sequence[np.arange(len(shifts)) + shifts], order


def _grouped[Value: Hashable](keys: list[bytes], values: list[Value]) -> dict[bytes, tuple[Value, ...]]:
    alone = {value: (value,) for value in set(values)}
    found: dict[bytes, tuple[Value, ...]] = dict(zip(keys, map(alone.__getitem__, values), strict=True))
    if len(found) < len(keys):
        others: dict[bytes, dict[Value, None]] = defaultdict(dict)
        for key, value in zip(keys, values, strict=True):
            if key in others or value != found[key][0]:
                others[key][value] = None
        found.update((key, tuple(group)) for key, group in others.items())
    return found
