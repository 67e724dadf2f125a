"""Forward-backward over weighted paths. The marginals that it finds are also the gradient of the log partition.

It runs in scaled probabilities, which need no logarithm per step. A sentence whose probabilities are too far apart for
that, as with logits of 1e4, is left to `log_space`.
"""

import math

import numpy as np

from weak_ner.crf.compiled import inlined, lean_kernel
from weak_ner.crf.lattice import GAP, OUT_OF_RANGE, constrain, inside_tag, length_of
from weak_ner.crf.simd import DOUBLES, Vector, filled, load, load_doubles, store, total, where

# Together these keep every product inside float64's range.
MAX_EMISSION = 80.0
MAX_TRANSITION = 25.0
MIN_ALPHA = 1e-120
STEP_TABLES, TOKEN_TABLES = 3, 5


@inlined
def _exp(x: Vector) -> Vector:
    """exp on [-80, 80] to nine digits."""
    x = x * (1 / 256)
    y = 1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x * (1 / 362880)))
    y = 1.0 + x * (1.0 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * y)))))
    for _ in range(8):
        y = y * y
    return y


@inlined
def _combine(weights: np.ndarray, count: int, matrix: np.ndarray, column: int) -> Vector:
    """One vector of `weights[:count] @ matrix[:count]`, in two sums that do not wait for each other."""
    width, even, odd = matrix.shape[1], filled(0.0), filled(0.0)
    if count & 1:
        even = weights[0] * load(matrix, column)
    for row in range(count & 1, count, 2):
        odd = odd + weights[row] * load(matrix, row * width + column)
        even = even + weights[row + 1] * load(matrix, (row + 1) * width + column)
    return even + odd


@inlined
def _exponentiate(scores: np.ndarray, steps: np.ndarray) -> bool:
    """Fills the first two `steps` as `constrain` does, with probabilities. Returns whether the scores are in range."""
    constrain(scores, steps[0], steps[1])
    outliers = filled(0.0)
    for at in range(0, steps[:2].size, DOUBLES):
        score = load(steps, at)
        legal = score > -np.inf
        store(steps, at, where(legal, _exp(score), 0.0))
        outliers = outliers + where(legal, where(score * score > MAX_TRANSITION**2, filled(1.0), 0.0), 0.0)
    return total(outliers) == 0


@inlined
def _fill_potentials(emissions: np.ndarray, length: int, back: np.ndarray, potentials: np.ndarray) -> bool:
    """exp(emissions), with the step to the sentence's end. Returns whether they are in range."""
    tags, width, outliers = emissions.shape[1], potentials.shape[1], filled(0.0)
    for column in range(0, width, DOUBLES):
        for t in range(length):
            emission = load_doubles(emissions, t * tags + column, tags - column)
            outliers = where(emission * emission < MAX_EMISSION**2, outliers, 1.0)
            store(potentials, t * width + column, _exp(emission))
        last = (length - 1) * width + column
        store(potentials, last, load(potentials, last) * load(back, tags * width + column))
    return total(outliers) == 0


@inlined
def _weigh(weights: np.ndarray, length: int, potentials: np.ndarray) -> None:
    tags, width = weights.shape[1], potentials.shape[1]
    for column in range(0, width, DOUBLES):
        for t in range(length):
            at = t * width + column
            store(potentials, at, load(potentials, at) * load_doubles(weights, t * tags + column, tags - column))


@inlined
def _forward(length: int, onward: np.ndarray, potentials: np.ndarray, alpha: np.ndarray, scales: np.ndarray) -> float:
    """Returns log Z, which is not finite if precision was lost. `alpha[t] * scales[t, 0]` sums to one."""
    tags, width = len(onward) - 1, alpha.shape[1]
    scale, product, log_z, lost = 1.0, 1.0, 0.0, filled(0.0)
    for t in range(length):
        sums = filled(0.0)
        for column in range(0, width, DOUBLES):
            reach = _combine(alpha[t - 1], tags, onward, column) if t else load(onward, tags * width + column)
            value = reach * (load(potentials, t * width + column) * scale)
            store(alpha, t * width + column, value)
            sums, lost = sums + value, lost + where(value < MIN_ALPHA, value, 0.0)
        mass = total(sums)
        scales[t, 0] = scale = 1 / mass
        product *= mass
        if not 1e-100 < product < 1e100:
            log_z, product = log_z + math.log(product), 1.0
    return log_z + math.log(product) if total(lost) == 0 else np.nan


@inlined
def _backward(length: int, back: np.ndarray, tables: np.ndarray, subtract: bool) -> None:
    """Normalises `alpha`, fills `ahead`, and writes the marginals to `sums` or subtracts them from it."""
    potentials, alpha, scales, ahead, sums = tables[0], tables[1], tables[2], tables[3], tables[4]
    tags, width = len(back) - 1, alpha.shape[1]
    for t in range(length - 1, -1, -1):
        for column in range(0, width, DOUBLES):
            at = t * width + column
            here = load(alpha, at) * scales[t, 0]
            beta = _combine(ahead[t + 1], tags, back, column) if t < length - 1 else filled(1.0)
            beta = where(here > 0.0, beta, 0.0)  # an unreachable tag's is unbounded, and of no use
            store(alpha, at, here)
            store(ahead, at, load(potentials, at) * scales[t, 0] * beta)
            store(sums, at, load(sums, at) - here * beta if subtract else here * beta)


@inlined
def _count(length: int, onward: np.ndarray, tables: np.ndarray, subtract: bool, counts: np.ndarray) -> None:
    """How often each step is expected, with the sentence's start and end in the last row and column."""
    alpha, ahead, sums = tables[1], tables[3, 1:], tables[4]
    tags, width = len(onward) - 1, alpha.shape[1]
    for column in range(0, width, DOUBLES):
        for before in range(tags):
            at = before * width + column
            count = load(onward, at) * _combine(alpha[:, before], length - 1, ahead, column)
            store(counts, at, load(counts, at) - count if subtract else count)
        store(counts, tags * width + column, load(sums, column))
    for tag in range(tags):
        counts[tag, tags] = sums[length - 1, tag]


@lean_kernel
def forward_backward(
    emissions: np.ndarray,
    mask: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
    contrast: bool,
    steps: np.ndarray,
    tables: np.ndarray,
    status: np.ndarray,
    loss: np.ndarray,
    marginals: np.ndarray,
    counts: np.ndarray,
    continuing: np.ndarray,
) -> bool:
    """Sums over the paths of each sentence, each path counted by the product of its tags' weights.

    emissions: (batch, time, tags). weights: the same, or empty for all ones.
    Working space: steps (STEP_TABLES, tags + 1, width) and tables (TOKEN_TABLES, time, width).

    Fills, where they are not empty: `loss` (batch,); `marginals` (batch, time, tags); the expected `counts` of the
    steps (batch, tags + 1, width); and `continuing` (batch, time, tags), the probability of a tag with its name going
    on. With `contrast`, each is that of all paths less that of the weighted ones: the loss and its gradient.
    Returns whether any sentence has a `status`.
    """
    steps_in_range, onward, back = _exponentiate(scores, steps), steps[0], steps[1]
    tags, failed = emissions.shape[2], False
    for row in range(len(mask)):
        length = length_of(mask[row])
        if length == 0:
            continue
        fine = length > 0 and steps_in_range and _fill_potentials(emissions[row], length, back, tables[0])
        difference = 0.0
        for sweep in range(1 + contrast if fine else 0):
            if sweep == contrast and len(weights):
                _weigh(weights[row], length, tables[0])
            difference = _forward(length, onward, tables[0], tables[1], tables[2]) - difference
            if len(marginals):
                _backward(length, back, tables, sweep == 1)
            if len(counts):
                _count(length, onward, tables, sweep == 1, steps[2])
        if not fine or not math.isfinite(difference):
            status[row], failed = GAP if length < 0 else OUT_OF_RANGE, True
            continue
        loss[row] = 0.0 - difference
        for at in range(0, steps[2].size if len(counts) else 0, DOUBLES):
            store(counts[row], at, load(steps[2], at))
        for t in range(length if len(marginals) else 0):
            for tag in range(tags):
                marginals[row, t, tag] = tables[4, t, tag]
        for t in range(length - 1 if len(continuing) else 0):
            for tag in range(tags):
                inside = inside_tag(tag)
                continuing[row, t, tag] = tables[1, t, tag] * onward[tag, inside] * tables[3, t + 1, inside]
    return failed


@lean_kernel
def chain_rule(
    upstream: np.ndarray, marginals: np.ndarray, counts: np.ndarray, by_emission: np.ndarray, by_score: np.ndarray
) -> None:
    """Weighs each sentence's gradient by `upstream`."""
    for row in range(len(upstream)):
        weight = upstream[row]
        source, target = marginals[row].flat, by_emission[row].flat
        for at in range(marginals[row].size):
            target[at] = weight * source[at]
        for before in range(len(by_score)):
            for after in range(len(by_score)):
                by_score[before, after] += weight * counts[row, before, after]
