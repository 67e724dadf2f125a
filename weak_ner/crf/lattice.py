"""What the CRF's kernels share.

Tags are numbered as in `TagSet`. `scores` is (tags + 1, tags + 1), from row to column: the last row scores a sentence's
first tag, and the last column its last tag. Working arrays have `width` columns: the tags, padded to whole vectors.
"""

import numpy as np

from weak_ner.crf.compiled import inlined
from weak_ner.crf.simd import DOUBLES, filled, store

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
    tags, width = len(scores) - 1, onward.shape[1]
    for at in range(0, (tags + 1) * width, DOUBLES):
        store(onward, at, filled(-np.inf))
        store(back, at, filled(-np.inf))
    for before in range(tags + 1):
        _allow(before, 0, scores, onward, back)
        for begin in range(1, tags, 2):
            _allow(before, begin, scores, onward, back)
    for before in range(tags):
        _allow(before, inside_tag(before), scores, onward, back)
        back[tags, before] = scores[before, tags]


@inlined
def _allow(before: int, after: int, scores: np.ndarray, onward: np.ndarray, back: np.ndarray) -> None:
    onward[before, after] = scores[before, after]
    if before < len(scores) - 1:
        back[after, before] = scores[before, after]


@inlined
def length_of(mask: np.ndarray) -> int:
    """How many tokens a sentence has, or -1 if its padding has a gap."""
    count = rises = 0
    for position in range(len(mask)):
        count += mask[position]
    for position in range(count, len(mask)):
        rises += mask[position]
    return -1 if rises else count
