"""Every occurrence of some runs of tokens. Unlike a dictionary's automaton, this costs nothing to build."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count

JOIN = "\t"  # between the tokens of a name, or of a stored article


class TokenSearch:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._lengths: dict[str, dict[str, set[int]]] = {}  # by first token, and second if any
        for name in self._names:
            tokens = name.split(JOIN)
            self._lengths.setdefault(tokens[0], {}).setdefault("".join(tokens[1:2]), set()).add(len(tokens))

    def find(self, tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The start and end of each, also of those that overlap."""
        for start in compress(count(), map(self._lengths.__contains__, tokens)) if self._lengths else ():
            following = self._lengths[tokens[start]]
            if "" in following:
                yield start, start + 1
            for length in following.get(tokens[start + 1], ()) if start + 1 < len(tokens) else ():
                if start + length <= len(tokens) and JOIN.join(tokens[start : start + length]) in self._names:
                    yield start, start + length
