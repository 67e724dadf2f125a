"""The best legal path of each sentence."""

import numpy as np

from weak_ner.crf.compiled import inlined, lean_kernel
from weak_ner.crf.lattice import DONE, GAP, NO_PATH, constrain, length_of
from weak_ner.crf.simd import DOUBLES, load, load_doubles, store, where

GROUP = 4  # sentences that take turns, so that a step need not wait for the one just before it


@inlined
def _extend(emissions: np.ndarray, t: int, onward: np.ndarray, best: np.ndarray) -> None:
    tags, width = emissions.shape[1], best.shape[1]
    for column in range(0, width, DOUBLES):
        reach = load(onward, tags * width + column)
        if t:
            reach = best[t - 1, 0] + load(onward, column)
            for before in range(1, tags, 2):
                by_begin = best[t - 1, before] + load(onward, before * width + column)
                by_inside = best[t - 1, before + 1] + load(onward, (before + 1) * width + column)
                by_name = where(by_begin > by_inside, by_begin, by_inside)
                reach = where(by_name > reach, by_name, reach)
        store(best, t * width + column, reach + load_doubles(emissions, t * tags + column, tags - column))


@inlined
def _best_before(best: np.ndarray, steps: np.ndarray, tags: int) -> int:
    """Finding each step again on the way back is cheaper than storing a pointer for every tag. -1 if there is none."""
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
    lengths: np.ndarray,
    paths: np.ndarray,
) -> tuple[int, int]:
    """Fills `lengths` and `paths` (batch, time). work: (2 + GROUP, tags + 1 + time, width).

    Returns a status and the sentence that it is about.
    """
    (batch, time, tags), onward, back = emissions.shape, work[0], work[1]
    constrain(scores, onward, back)
    for row in range(batch):
        lengths[row] = length_of(mask[row])
        if lengths[row] < 0:
            return GAP, row
    for first in range(0, batch, GROUP):
        count = min(GROUP, batch - first)
        for t in range(time):
            for turn in range(count):
                if t < lengths[first + turn]:
                    _extend(emissions[first + turn], t, onward, work[2 + turn])
        for t in range(time - 1, -1, -1):
            for turn in range(count):
                row = first + turn
                if t < lengths[row]:
                    after = paths[row, t + 1] if t + 1 < lengths[row] else tags
                    paths[row, t] = choice = _best_before(work[2 + turn, t], back[after], tags)
                    if choice < 0:
                        return NO_PATH, row
    return DONE, 0
