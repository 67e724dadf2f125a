"""What `MaskedCrf` does in tagging, in NumPy alone.

Tags are numbered as in `TagSet`. One more tag, the edge, stands before and after each sentence and fills its padding,
so all the sentences of a batch take the same steps.
"""

import numpy as np

LEAST_POTENTIAL = -100.0  # below a token's best logit; with rescaling every few steps, no sum can then underflow
RESCALE_EVERY = 4


class NumpyCrf:
    def __init__(self, transitions: np.ndarray, decoding: str) -> None:
        """transitions: (tags + 1, tags + 1), from row to column, with the edge last."""
        tags = np.arange(len(transitions))
        is_inside = (tags > 0) & (tags % 2 == 0)
        self._inside = np.append((tags + tags % 2)[:-1], 0)  # the `I-` tag that continues each tag's name
        self._legal = np.where(~is_inside | (self._inside[:, None] == tags), 0.0, -np.inf)
        self._scores = transitions + self._legal
        self._scores[-1, -1] = self._scores.max()
        steps = np.exp(self._scores - self._scores.max())
        self._steps = np.stack([steps, steps.T])  # forward and backward
        self._continuing = steps[tags, self._inside]
        self._decoding = decoding

    def find_names(self, emissions: np.ndarray, present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For logits (batch, time, tags): the names as rows of sentence, start, end and type, and their probability."""
        batch, time, tags = emissions.shape
        logits = np.full((time + 2, batch, tags + 1), -np.inf)
        logits[1:-1, :, :-1] = (emissions - emissions.max(axis=2, keepdims=True)).swapaxes(0, 1)
        logits[0, :, -1] = logits[-1, :, -1] = 0
        potentials = np.exp(logits)
        potentials[1:-1, :, :-1] += np.exp(LEAST_POTENTIAL)
        if not present.all():
            logits[1:-1][~present.T], potentials[1:-1][~present.T] = logits[0, 0], potentials[0, 0]
        before, after = self._sum_paths(potentials)
        rest = after[2:] @ self._steps[1]  # (time, batch, tags + 1): the paths from each tag on, without its own logit
        marginals = before[1:-1] * rest
        marginals /= marginals.sum(axis=2, keepdims=True)
        paths = marginals.argmax(axis=2)
        # If the chances that each of these tags is wrong add up to under a half, no other path can beat them.
        doubtful = (marginals.max(axis=2).sum(axis=0) <= time - 0.5).nonzero()[0]
        if len(doubtful) and self._decoding == "mbr":
            logits[1:-1] = np.where(logits[1:-1] > -np.inf, marginals, -np.inf)
            paths[:, doubtful] = _best_paths(logits[:, doubtful], self._legal)
        elif len(doubtful):
            paths[:, doubtful] = _best_paths(logits[:, doubtful], self._scores)

        rows, places = (paths.T % tags).nonzero()  # the tokens of names, in reading order
        if not len(rows):
            return np.empty((0, 4), np.int64), np.empty(0)
        own = paths[places, rows]
        goes_on = self._continuing[own] * after[places + 2, rows, self._inside[own]] / rest[places, rows, own]
        firsts = (own & 1).nonzero()[0]
        lasts = np.concatenate([firsts[1:], [len(own)]]) - 1
        goes_on[lasts] = 1 - goes_on[lasts]
        rows, starts, own = rows[firsts], places[firsts], own[firsts]
        probabilities = marginals[starts, rows, own] * np.multiply.reduceat(goes_on, firsts)
        return np.array([rows, starts, places[lasts] + 1, own >> 1]).T, np.abs(probabilities)

    def _sum_paths(self, potentials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weight of the paths up to each tag, and of those from it on, each at a scale of the step's own."""
        sums = np.empty((len(potentials), 2, *potentials.shape[1:]))
        sums[:, 0], sums[:, 1] = potentials, potentials[::-1]
        previous, steps = sums[0], self._steps
        for step, current in enumerate(sums[1:], 1):
            current *= previous @ steps
            if step % RESCALE_EVERY == 0:
                current /= np.add.reduce(current, axis=2, keepdims=True)
            previous = current
        return sums[:, 0], sums[::-1, 1]


def _best_paths(logits: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Viterbi over (time + 2, batch, tags + 1). Gives (time, batch)."""
    best = logits.swapaxes(1, 2).copy()  # with the batch last, each maximum runs over whole rows
    previous, steps = best[0], scores[:, :, None]
    for current in best[1:-1]:
        current += np.maximum.reduce(previous[:, None] + steps)
        previous = current
    if best.shape[2] == 1 and best.size * len(scores) < 100_000:  # a lone sentence spends its time on calls, not sums
        path = [len(scores) - 1]
        for pointers in (best[-2:0:-1].swapaxes(1, 2) + scores.T).argmax(axis=2).tolist():
            path.append(pointers[path[-1]])
        return np.array(path[:0:-1])[:, None]
    paths = np.full((len(best) - 1, best.shape[2]), len(scores) - 1)
    for place in range(len(paths) - 2, -1, -1):
        paths[place] = (best[place + 1] + scores.take(paths[place + 1], axis=1)).argmax(axis=0)
    return paths[:-1]
