"""What the CRF's kernels share.

Tags are numbered as in `TagSet`. `scores` is (tags + 1, tags + 1), from row to column: the last row scores a sentence's
first tag, and the last column its last tag. Working arrays have `width` columns: the tags, padded to whole vectors.
"""

import numpy as np

from weak_ner.crf.compiled import inlined
from weak_ner.crf.simd import DOUBLES

# What a kernel says of each sentence.
DONE, GAP, NO_PATH, OUT_OF_RANGE = range(4)


def width_for(tag_count: int) -> int:
    return (tag_count // DOUBLES + 1) * DOUBLES


@inlined
def inside_tag(tag: int) -> int:
    """The `I-` tag that continues `tag`'s name; `O` for `O`."""
    return tag + (tag & 1)


@inlined
def constrain(scores: np.ndarray, onward: np.ndarray, back: np.ndarray) -> None:
    """Fills `onward[from, to]` and `back[to, from]`, with `-inf` for the steps that BIO forbids.

    Row `tags` of `onward` is the sentence's start, and that of `back` its end.
    """
    tags = len(scores) - 1
    for row in range(tags + 1):
        for column in range(onward.shape[1]):
            onward[row, column] = back[row, column] = -np.inf
        for column in range(tags):
            onward[row, column] = scores[row, column] if _is_legal(row, column, tags) else -np.inf
            back[row, column] = scores[column, row] if _is_legal(column, row, tags) else -np.inf


@inlined
def _is_legal(before: int, after: int, edge: int) -> bool:
    return (after == 0) | (after & 1 == 1) | ((before != edge) & (inside_tag(before) == after))


@inlined
def length_of(mask: np.ndarray) -> int:
    """How many tokens a sentence has, or -1 if its padding has a gap."""
    count = rises = 0
    for position in range(len(mask)):
        count += mask[position]
    for position in range(count, len(mask)):
        rises += mask[position]
    return -1 if rises else count
