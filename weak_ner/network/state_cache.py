"""A frozen encoder's states on disk, so that it reads each sentence once, for all epochs and for later runs too."""

import hashlib

import numpy as np

from weak_ner.corpus.cache import Cache

MAX_BYTES = 10 << 30
_USED_BYTES = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)
_DROP_OLDEST = "DELETE FROM cache WHERE rowid < (SELECT min(rowid) FROM cache) + 16"


class StateCache:
    """Keyed by a digest of the `encoder`'s identity and a window's pieces. Past `MAX_BYTES`, the oldest rows go.

    pieces: (windows, longest). lengths: (windows,). states: (windows, longest, width), in 16-bit floats.
    """

    def __init__(self, encoder: bytes) -> None:
        self._encoder = hashlib.blake2b(encoder, digest_size=16).digest()
        self._cache = Cache("encoder-states")

    def __deepcopy__(self, memo: object) -> StateCache:
        return self

    def _keys(self, pieces: np.ndarray, lengths: np.ndarray) -> list[bytes]:
        rows = zip(pieces.astype(np.int32), lengths.tolist(), strict=True)
        return [hashlib.blake2b(row[:length], digest_size=16, key=self._encoder).digest() for row, length in rows]

    def lacking(self, pieces: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The windows that are not stored, each distinct one once."""
        rows = {key: row for row, key in enumerate(self._keys(pieces, lengths))}
        with self._cache.transaction() as database:
            stored = [database.execute("SELECT 1 FROM cache WHERE key = ?", (key,)).fetchone() for key in rows]
        return np.array([row for row, found in zip(rows.values(), stored, strict=True) if not found], np.int64)

    def get(self, pieces: np.ndarray, lengths: np.ndarray, width: int) -> np.ndarray | None:
        """None if any window is lacking. The padding is left unset."""
        states = np.empty((*pieces.shape, width), np.float16)
        for row, key in zip(states.reshape(len(pieces), -1), self._keys(pieces, lengths), strict=True):
            if (found := self._cache.get(key)) is None:
                return None
            row[: len(found) // 2] = np.frombuffer(found, np.float16)
        return states

    def put(self, pieces: np.ndarray, lengths: np.ndarray, states: np.ndarray) -> None:
        blobs = (one[:length].tobytes() for one, length in zip(states, lengths, strict=True))
        self._cache.put(zip(self._keys(pieces, lengths), blobs, strict=True))
        with self._cache.transaction() as database:
            while database.execute(_USED_BYTES).fetchone()[0] > MAX_BYTES and database.execute(_DROP_OLDEST).rowcount:
                pass
