"""Sums and maxima over the paths of a batch, on arrays: the kernels, with their memory and their errors."""

from typing import NamedTuple

import numpy as np

from weak_ner.crf import forward_backward as scaled
from weak_ner.crf.lattice import GAP, NO_PATH, width_for
from weak_ner.crf.log_space import log_space
from weak_ner.crf.viterbi import TABLES, viterbi

_PROBLEMS = {
    GAP: "sentence {} of the batch has a gap in its mask: padding may only follow the tokens",
    NO_PATH: "the tag mask of sentence {} of the batch allows no legal BIO path",
}


class Sums(NamedTuple):
    """As `forward_backward` describes them. Those not asked for are empty."""

    loss: np.ndarray
    marginals: np.ndarray
    counts: np.ndarray
    continuing: np.ndarray


def sum_paths(
    emissions: np.ndarray,
    mask: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
    contrast: bool = False,
    backward: bool = True,
) -> Sums:
    (batch, time, tags), dtype = emissions.shape, emissions.dtype
    width, status = width_for(tags), np.zeros(batch, np.int8)
    sums = Sums(
        np.zeros(batch, dtype),
        np.zeros((batch * backward, time, tags), dtype),
        np.zeros((batch * backward * contrast, tags + 1, width), dtype),
        np.zeros((0 if contrast else batch, time, tags), dtype),
    )
    steps, tables = np.empty((scaled.STEP_TABLES, tags + 1, width)), np.empty((scaled.TOKEN_TABLES, time, width))
    if scaled.forward_backward(emissions, mask, weights, scores, contrast, steps, tables, status, *sums):
        for row in np.flatnonzero(status).tolist():
            if status[row] == GAP:
                raise ValueError(_PROBLEMS[GAP].format(row))
            _redo(row, emissions[row][mask[row]].astype(float), weights, scores.astype(float), contrast, sums)
    return sums


def _redo(row: int, free: np.ndarray, weights: np.ndarray, scores: np.ndarray, contrast: bool, sums: Sums) -> None:
    with np.errstate(divide="ignore"):
        results = log_space(free + np.log(weights[row, : len(free)], dtype=float) if len(weights) else free, scores)
    if results[0] == -np.inf:
        raise ValueError(_PROBLEMS[NO_PATH].format(row))
    if contrast:
        results = [whole - part for whole, part in zip(log_space(free, scores), results, strict=True)]
    for output, result in zip(sums, results, strict=True):
        if len(output):
            output[row, ...][tuple(map(slice, np.shape(result)))] = result


def best_paths(emissions: np.ndarray, mask: np.ndarray, scores: np.ndarray) -> np.ndarray:
    batch, time, tags = emissions.shape
    paths, work = np.zeros((batch, time), np.int64), np.empty((TABLES, tags + 1 + time, width_for(tags)))
    status, row = viterbi(emissions, mask, scores, work, np.empty(batch + tags, np.int64), paths)
    if status:
        raise ValueError(_PROBLEMS[status].format(row))
    return paths
