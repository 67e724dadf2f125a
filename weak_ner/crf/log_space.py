"""Forward-backward at any scale, for the rare sentence that is out of the fast kernel's range."""

import numpy as np

from weak_ner.crf.compiled import kernel
from weak_ner.crf.lattice import constrain, inside_tag


@kernel
def log_space(potentials: np.ndarray, scores: np.ndarray) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """potentials: (time, tags), logarithms. Returns log Z, marginals, counts and continuing."""
    time, tags = potentials.shape
    onward, back, counts = np.zeros(scores.shape), np.zeros(scores.shape), np.zeros(scores.shape)
    alpha, beta = np.zeros((time, tags)), np.zeros((time, tags))
    marginals, continuing = np.zeros((time, tags)), np.zeros((time, tags))
    constrain(scores, onward, back)
    for t in range(time):
        for after in range(tags):
            reach = -np.inf if t else onward[tags, after]
            for before in range(tags if t else 0):
                reach = np.logaddexp(reach, alpha[t - 1, before] + onward[before, after])
            alpha[t, after] = reach + potentials[t, after]
    log_z = -np.inf
    for tag in range(tags):
        log_z = np.logaddexp(log_z, alpha[time - 1, tag] + back[tags, tag])
    for t in range(time - 1, -1, -1):
        for before in range(tags):
            beta[t, before] = -np.inf if t < time - 1 else back[tags, before]
            for after in range(tags if t < time - 1 else 0):
                rest = onward[before, after] + potentials[t + 1, after] + beta[t + 1, after]
                beta[t, before] = np.logaddexp(beta[t, before], rest)
                pair = np.exp(alpha[t, before] + rest - log_z)
                counts[before, after] += pair
                if after == inside_tag(before):
                    continuing[t, before] = pair
            marginals[t, before] = np.exp(alpha[t, before] + beta[t, before] - log_z)
    for tag in range(tags):
        counts[tags, tag], counts[tag, tags] = marginals[0, tag], marginals[time - 1, tag]
    return log_z, marginals, counts, continuing
