"""Finding one file's sentences in the text of others, which may have another order and other sentence ends."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np

from weak_ner.labeling.joining.spool import Spool

NOWHERE = -1
_BLOCK = 16  # bytes. Any text of twice this length holds a whole block, and is too long to occur by chance.
_TRIED = 50  # places for each block
_NEARBY = 5_000  # bytes
_SHORTEST = 8  # bytes of a piece that is looked for nearby, unless it touches its neighbour


class TextIndex:
    """The bare texts of sentences, end to end. Those in it keep their tokens, and take the claims of the others."""

    def __init__(self) -> None:
        self._text = bytearray()
        self._bounds, self._hashes = array("q", [0]), array("q")
        self._blocks: tuple[np.ndarray, np.ndarray] | None = None

    def add(self, texts: Iterable[bytes]) -> np.ndarray:
        """Returns where each text starts, and where the last one ends."""
        first = len(self._hashes)
        for text in texts:
            self._text += text
            self._bounds.append(len(self._text))
            self._hashes.append(hash(text))
            self._blocks = None
        return np.array(self._bounds[first:])

    def find(self, file: Spool, same_text: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Where each sentence starts, or `NOWHERE`, and its length. No two of them get the same place."""
        lengths = np.fromiter(map(len, file.texts()), np.int64, len(file))
        starts = np.full(len(file), NOWHERE)
        if self._text:
            taken = np.zeros(len(self._text), bool)
            self._find_sure(file, starts, taken)
            missing = lengths[starts == NOWHERE].sum()
            if missing and (same_text or 2 * missing <= file.size):
                self._find_nearby(file, starts, taken)
        return starts, lengths

    def _find_sure(self, file: Spool, starts: np.ndarray, taken: np.ndarray) -> None:
        bounds, hashes = np.array(self._bounds), np.array(self._hashes)
        is_bound = np.zeros(len(self._text) + 1, bool)
        is_bound[bounds] = True
        order = np.argsort(hashes, kind="stable")
        hashes, used = hashes[order], np.zeros(len(order) + 1, np.int64)

        def candidates(text: bytes, following: bytes, after: int) -> Iterator[int]:
            """The likeliest first. `after` is where the sentence before it ended."""
            end = after + len(text)
            if end < len(is_bound) and (is_bound[end] or following and self._text.startswith(following, end)):
                yield after
            first = hashes.searchsorted(key := hash(text))
            while (rank := first + used[first]) < len(order) and hashes[rank] == key:  # the same sentence, each once
                used[first] += 1
                yield int(bounds[order[rank]])
            if not is_bound[after] or len(text) >= 2 * _BLOCK:
                yield after
            if len(text) >= 2 * _BLOCK:
                yield from self._sharing_a_block(text)

        after = 0
        for number, (text, following) in enumerate(pairwise(chain(file.texts(), [b""]))):
            for start in candidates(text, following, after) if text else ():
                if self._take(text, start, taken):
                    starts[number], after = start, start + len(text)
                    break

    def _find_nearby(self, file: Spool, starts: np.ndarray, taken: np.ndarray) -> None:
        """Short pieces of sentences, in the text that follows the sentence before them."""
        after = 0
        for number, text in enumerate(file.texts()):
            if starts[number] == NOWHERE and text:
                start = self._text.find(text, after, after + _NEARBY + len(text))
                touches = start == after or start + len(text) in starts[number + 1 : number + 2]
                if (touches or len(text) >= _SHORTEST) and self._take(text, start, taken):
                    starts[number] = start
            if starts[number] != NOWHERE:
                after = int(starts[number]) + len(text)

    def _take(self, text: bytes, start: int, taken: np.ndarray) -> bool:
        place = taken[start : start + len(text)]
        if start < 0 or not self._text.startswith(text, start) or np.count_nonzero(place):
            return False
        place[:] = True
        return True

    def _sharing_a_block(self, text: bytes) -> Iterator[int]:
        """The places at which one of the text's first runs of bytes would be a block of the index."""
        if self._blocks is None:
            keys = _block_keys(self._text, len(self._text) // _BLOCK, _BLOCK)
            order = np.argsort(keys, kind="stable")
            self._blocks = keys[order], order
        keys, order = self._blocks
        own = _block_keys(text, _BLOCK, 1)
        firsts, lasts = keys.searchsorted(own), keys.searchsorted(own, "right")
        for shift in np.flatnonzero(lasts > firsts).tolist():
            yield from (order[firsts[shift] : lasts[shift]][:_TRIED] * _BLOCK - shift).tolist()


def _block_keys(text: bytes | bytearray, count: int, step: int) -> np.ndarray:
    """A hash of each of `count` blocks, which start `step` bytes apart."""
    halves = np.ndarray((count, 2), np.uint64, text, strides=(step, _BLOCK // 2))
    return halves[:, 0] * np.uint64(0x9E3779B97F4A7C15) + halves[:, 1]
