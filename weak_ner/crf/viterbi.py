"""The best legal path of each sentence."""

import numpy as np

from weak_ner.crf.compiled import LANES, constrain, kernel


@kernel
def viterbi(emissions: np.ndarray, lengths: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, int]:
    """emissions: (batch, time, tags). Returns tags (batch, time), `O` in the padding, and a sentence with no path, or -1."""
    batch, time, tags = emissions.shape
    transitions = constrain(scores)
    paths = np.zeros((batch, time), np.int64)
    best = np.empty((time, tags, min(LANES, batch)))
    for first in range(0, batch, LANES):
        lanes = min(LANES, batch - first)
        for t in range(time):
            for after in range(tags):
                for lane in range(lanes):
                    best[t, after, lane] = -np.inf if t else transitions[tags, after]
                for before in range(tags if t else 0):
                    step = transitions[before, after]
                    if step > -np.inf:
                        for lane in range(lanes):
                            score, so_far = best[t - 1, before, lane] + step, best[t, after, lane]
                            best[t, after, lane] = score if score > so_far else so_far
                for lane in range(lanes):
                    best[t, after, lane] += emissions[first + lane, t, after]
        # Finding each step again on the way back is cheaper than storing a pointer for every tag.
        for t in range(time - 1, -1, -1):
            for lane in range(lanes):
                row = first + lane
                if t >= lengths[row]:
                    continue
                after = tags if t == lengths[row] - 1 else paths[row, t + 1]
                top, choice = -np.inf, 0
                for before in range(tags):
                    score = best[t, before, lane] + transitions[before, after]
                    choice = before if score > top else choice
                    top = score if score > top else top
                if top == -np.inf:
                    return paths, row
                paths[row, t] = choice
    return paths, -1
