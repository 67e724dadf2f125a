"""What the CRF's kernels share.

Tags are numbered as in `TagSet`. `transitions` is (tags + 1, tags + 1), from row to column: the last row scores a
sentence's first tag, the last column its last tag, and `-inf` forbids a step.
"""

from typing import Any

import numba
import numpy as np

# Sentences are the innermost axis of each kernel, this many at a time, so that its loops compile to vector instructions.
LANES = 32

# No "nnan" or "ninf" among the flags: infinities carry the constraints.
KERNEL_OPTIONS: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "nsz", "arcp"},
}
kernel = numba.njit(**KERNEL_OPTIONS)


@kernel
def inside_tag(tag: int) -> int:
    """The `I-` tag that continues `tag`'s name; `O` for `O`."""
    return tag + (tag & 1)


@kernel
def constrain(scores: np.ndarray) -> np.ndarray:
    """Transition scores with every step that BIO forbids set to `-inf`."""
    size = len(scores)
    transitions = np.empty((size, size))
    for before in range(size):
        for after in range(size):
            continues = 0 < after < size - 1 and after & 1 == 0
            legal = not continues or inside_tag(before) == after
            transitions[before, after] = scores[before, after] if legal else -np.inf
    return transitions


@kernel
def lengths_of(mask: np.ndarray) -> tuple[np.ndarray, int]:
    """Each row's length, and the first row whose padding has a gap, or -1."""
    lengths = np.zeros(len(mask), np.int64)
    for row in range(len(mask)):
        count, last = 0, 0
        for position in range(mask.shape[1]):
            count += mask[row, position]
            last = max(last, (position + 1) * mask[row, position])
        if count != last:
            return lengths, row
        lengths[row] = count
    return lengths, -1
