"""The best legal path of each sentence."""

import numpy as np

from weak_ner.crf.compiled import inlined, lean_kernel
from weak_ner.crf.lattice import DONE, GAP, NO_PATH, constrain, length_of
from weak_ner.crf.simd import DOUBLES, Vector, filled, largest, load, load_doubles, store, where

GROUP = 4  # sentences that take turns, so that a step need not wait for the one just before it
TABLES = 3 + GROUP
NARROW = 2 * DOUBLES  # up to this width, trying every step is faster than ruling some out
# Rows of `bounds`, by tag: its worst and best step to `O` or a `B-` tag; for an `I-` tag, the two steps into it; and
# minus its number.
WORST, BEST, FROM_BEGIN, FROM_INSIDE, RANK = range(5)


@inlined
def _higher(first: Vector, second: Vector) -> Vector:
    return where(first > second, first, second)


@inlined
def _fill_bounds(onward: np.ndarray, tags: int, bounds: np.ndarray) -> None:
    for at in range(0, (RANK + 1) * bounds.shape[1], DOUBLES):
        store(bounds, at, filled(-np.inf))
    for before in range(tags):
        worst = best = onward[before, 0]
        for begin in range(1, tags, 2):
            worst, best = min(worst, onward[before, begin]), max(best, onward[before, begin])
        bounds[WORST, before], bounds[BEST, before], bounds[RANK, before] = worst, best, -before
    for inside in range(2, tags, 2):
        bounds[FROM_BEGIN, inside], bounds[FROM_INSIDE, inside] = onward[inside - 1, inside], onward[inside, inside]


@inlined
def _shortlist(best: np.ndarray, bounds: np.ndarray, tags: int, contenders: np.ndarray) -> int:
    """Lists the tags whose best step is no worse than another's worst. No other can lead to `O` or a `B-` tag."""
    floors, count = filled(-np.inf), 0
    for column in range(0, len(best), DOUBLES):
        floors = _higher(floors, load(best, column) + load(bounds[WORST], column))
    floor = largest(floors)
    for before in range(tags):
        contenders[np.uint32(count)] = before
        count += best[before] + bounds[BEST, before] >= floor
    return count


@inlined
def _extend(
    emissions: np.ndarray, t: int, work: np.ndarray, best: np.ndarray, contenders: np.ndarray, width: int
) -> None:
    """Fills `best[t + 1]`. The first row is spare, so that a vector may start one place before a row."""
    tags, onward, bounds = emissions.shape[1], work[0], work[2]
    count = _shortlist(best[t], bounds, tags, contenders) if t and width > NARROW else tags
    for column in range(0, width, DOUBLES):
        at = t * width + column
        if t == 0:
            reach = load(onward, tags * width + column)
        elif width > NARROW:
            by_begin = load(best, at - 1) + load(bounds[FROM_BEGIN], column)
            reach = _higher(by_begin, load(best, at) + load(bounds[FROM_INSIDE], column))
            for rank in range(count):
                tag = np.uint32(contenders[rank])  # unsigned, so numba checks for no negative index
                reach = _higher(reach, best[t, tag] + load(onward, tag * width + column))
        else:
            reach = best[t, 0] + load(onward, column)
            for before in range(1, tags, 2):
                by_begin = best[t, before] + load(onward, before * width + column)
                by_inside = best[t, before + 1] + load(onward, (before + 1) * width + column)
                reach = _higher(_higher(by_begin, by_inside), reach)
        store(best, at + width, reach + load_doubles(emissions, t * tags + column, tags - column))


@inlined
def _best_before(best: np.ndarray, steps: np.ndarray, bounds: np.ndarray, tags: int) -> int:
    """Finding each step again on the way back is cheaper than storing a pointer for every tag. -1 if there is none."""
    if len(best) > NARROW:
        tops = ranks = filled(-np.inf)
        for column in range(0, len(best), DOUBLES):
            scores = load(best, column) + load(steps, column)
            ranks, tops = where(scores > tops, load(bounds[RANK], column), ranks), _higher(scores, tops)
        top = largest(tops)
        return int(-largest(where(tops < top, -np.inf, ranks))) if top > -np.inf else -1
    top, choice = -np.inf, -1
    for before in range(tags):
        score = best[before] + steps[before]
        choice = before if score > top else choice
        top = score if score > top else top
    return choice


@lean_kernel
def viterbi(
    emissions: np.ndarray,
    mask: np.ndarray,
    scores: np.ndarray,
    work: np.ndarray,
    numbers: np.ndarray,
    paths: np.ndarray,
) -> tuple[int, int]:
    """Fills `paths` (batch, time). Working space: work (TABLES, tags + 1 + time, width) and numbers (batch + tags,).

    Returns a status and the sentence that it is about.
    """
    (batch, time, tags), back, width = emissions.shape, work[1], work.shape[2]
    lengths, contenders = numbers[:batch], numbers[batch:]
    constrain(scores, work[0], back)
    if width > NARROW:
        _fill_bounds(work[0], tags, work[2])
    for turn in range(GROUP):
        work[3 + turn, 0, -1] = -np.inf
    for row in range(batch):
        lengths[row] = length_of(mask[row])
        if lengths[row] < 0:
            return GAP, row
    for first in range(0, batch, GROUP):
        count = min(GROUP, batch - first)
        for t in range(time):
            for turn in range(count):
                if t >= lengths[first + turn]:
                    continue
                if width == DOUBLES:  # as a constant, which lets the compiler drop the loop and its branches
                    _extend(emissions[first + turn], t, work, work[3 + turn], contenders, DOUBLES)
                else:
                    _extend(emissions[first + turn], t, work, work[3 + turn], contenders, width)
        for t in range(time - 1, -1, -1):
            for turn in range(count):
                row = first + turn
                if t < lengths[row]:
                    after = paths[row, t + 1] if t + 1 < lengths[row] else tags
                    paths[row, t] = choice = _best_before(work[3 + turn, t + 1], back[after], work[2], tags)
                    if choice < 0:
                        return NO_PATH, row
    return DONE, 0
