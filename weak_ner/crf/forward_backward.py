"""Forward-backward over weighted paths. The marginals that it finds are also the gradient of the log partition.

It runs in scaled probabilities, which need no logarithm per step. A sentence whose probabilities are too far apart for
that, as with logits of 1e4, is redone in log space.
"""

import numpy as np

from weak_ner.crf.compiled import LANES, constrain, inside_tag, kernel

# Together these keep every product in the scaled sweep inside float64's range.
MAX_EMISSION_GAP = 100.0
MAX_TRANSITION = 25.0
MIN_SHARE = 1e-120


@kernel
def _exp(x: float) -> float:
    """exp on [-100, 0] to nine digits, in arithmetic that vectorises; the C library's exp would be half of the time."""
    x *= 1 / 512
    y = 1 + x * (
        1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720 + x * (1 / 5040 + x / 40320))))))
    )
    for _ in range(9):
        y *= y
    return y


@kernel
def _scaled_forward(
    potentials: np.ndarray, lengths: np.ndarray, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Returns alpha (time, tags, lanes), the scales (time, lanes), log Z (lanes,) and which lanes lost precision."""
    time, tags, lanes = potentials.shape
    alpha, scales = np.zeros((time, tags, lanes)), np.zeros((time, lanes))
    log_z, product, lost = np.zeros(lanes), np.ones(lanes), np.zeros(lanes, np.int64)
    for t in range(time):
        for after in range(tags):
            for before in range(tags if t else 0):
                step = steps[before, after]
                if step > 0:
                    for lane in range(lanes):
                        alpha[t, after, lane] += alpha[t - 1, before, lane] * step
            for lane in range(lanes):
                alpha[t, after, lane] = (alpha[t, after, lane] + (t == 0)) * potentials[t, after, lane]
                scales[t, lane] += alpha[t, after, lane]
        for lane in range(lanes):
            total = scales[t, lane]
            scales[t, lane] = 1 / total if total > 0 else 0.0
            if t < lengths[lane]:
                product[lane] *= total
                if not 1e-30 < product[lane] < 1e30 or t == lengths[lane] - 1:
                    log_z[lane] += np.log(product[lane])
                    product[lane] = 1.0
        for tag in range(tags):
            for lane in range(lanes):
                share = alpha[t, tag, lane] * scales[t, lane]
                alpha[t, tag, lane] = share
                lost[lane] |= (share > 0) & (share < MIN_SHARE)
    return alpha, scales, log_z, lost


@kernel
def _scaled_backward(
    potentials: np.ndarray, lengths: np.ndarray, steps: np.ndarray, alpha: np.ndarray, scales: np.ndarray, spans: bool
) -> np.ndarray:
    """Turns `alpha` into marginals and, with `spans`, `potentials` into `continuing`. Returns pairs (tags, tags, lanes)."""
    time, tags, lanes = potentials.shape
    pairs, beta, ahead = np.zeros((tags, tags, lanes)), np.zeros((tags, lanes)), np.zeros((tags, lanes))
    for t in range(time - 1, -1, -1):
        for before in range(tags):
            for lane in range(lanes):
                beta[before, lane] = t == lengths[lane] - 1
            for after in range(tags):
                step = steps[before, after]
                if step > 0:
                    for lane in range(lanes):
                        onward = step * ahead[after, lane]
                        beta[before, lane] += onward
                        pairs[before, after, lane] += alpha[t, before, lane] * onward
        for tag in range(tags):
            inside = inside_tag(tag)  # never below `tag`, so its `ahead` is still that of step t + 1
            for lane in range(lanes):
                # An unreachable tag's beta is unbounded, and of no use.
                rest = beta[tag, lane] if alpha[t, tag, lane] > 0 else 0.0
                potential = potentials[t, tag, lane]
                if spans:
                    potentials[t, tag, lane] = alpha[t, tag, lane] * steps[tag, inside] * ahead[inside, lane]
                ahead[tag, lane] = potential * scales[t, lane] * rest
                alpha[t, tag, lane] *= rest
    return pairs


@kernel
def _log_space(
    emissions: np.ndarray,
    weights: np.ndarray,
    weighted: bool,
    transitions: np.ndarray,
    sign: float,
    marginals: np.ndarray,
    pairs: np.ndarray,
    continuing: np.ndarray,
) -> float:
    """One sentence, at any scale. Adds `sign` times its results to the outputs, and returns log Z."""
    time, tags = emissions.shape
    scores, alpha, beta = np.empty((time, tags)), np.full((time, tags), -np.inf), np.full((time, tags), -np.inf)
    log_z = -np.inf
    for t in range(time):
        for after in range(tags):
            scores[t, after] = np.float64(emissions[t, after])
            if weighted:
                scores[t, after] += np.log(np.float64(weights[t, after]))
            reach = -np.inf if t else transitions[tags, after]
            for before in range(tags if t else 0):
                reach = np.logaddexp(reach, alpha[t - 1, before] + transitions[before, after])
            alpha[t, after] = reach + scores[t, after]
    for tag in range(tags):
        beta[time - 1, tag] = transitions[tag, tags]
        log_z = np.logaddexp(log_z, alpha[time - 1, tag] + beta[time - 1, tag])
    for t in range(time - 1, -1, -1):
        for before in range(tags):
            for after in range(tags if t < time - 1 else 0):
                onward = transitions[before, after] + scores[t + 1, after] + beta[t + 1, after]
                beta[t, before] = np.logaddexp(beta[t, before], onward)
                pair = sign * np.exp(alpha[t, before] + onward - log_z)
                pairs[before, after] += pair
                if len(continuing) and after == inside_tag(before):
                    continuing[t, before] = pair
            marginals[t, before] += sign * np.exp(alpha[t, before] + beta[t, before] - log_z)
    return log_z


@kernel
def _potentials(
    emissions: np.ndarray, lengths: np.ndarray, weights: np.ndarray, steps: np.ndarray, copies: int, extreme: np.ndarray
) -> np.ndarray:
    """(time, tags, copies x sentences): shifted exp(emissions), zero in the padding. The last copy is weighted."""
    count, _, tags = emissions.shape
    time = 0
    for row in range(count):
        time = max(time, lengths[row])
    potentials = np.empty((time, tags, copies * count))
    peak, last = np.empty(count), (copies - 1) * count
    for t in range(time):
        for row in range(count):
            peak[row] = emissions[row, t, 0]
            for tag in range(tags):
                potentials[t, tag, row] = emissions[row, t, tag]
                peak[row] = max(peak[row], emissions[row, t, tag])
        for tag in range(tags):
            for row in range(count):
                gap, present = potentials[t, tag, row] - peak[row], t < lengths[row]
                extreme[row] |= present & (not gap >= -MAX_EMISSION_GAP)
                potentials[t, tag, row] = _exp(gap) if present else 0.0
            for row in range(count if len(weights) else 0):
                weight = weights[row, t, tag] if t < lengths[row] else 0.0
                potentials[t, tag, last + row] = potentials[t, tag, row] * weight
    for lane in range(copies * count):
        for tag in range(tags if lengths[lane % count] else 0):
            potentials[0, tag, lane] *= steps[tags, tag]
            potentials[lengths[lane % count] - 1, tag, lane] *= steps[tag, tags]
    return potentials


@kernel
def forward_backward(
    emissions: np.ndarray, lengths: np.ndarray, scores: np.ndarray, weights: np.ndarray, contrast: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]:
    """Sums over the paths of each sentence, each path counted by the product of its tags' weights.

    emissions: (batch, time, tags). weights: the same, or empty for all ones. scores: the unconstrained transitions.

    Returns the loss (batch,); the marginals (batch, time, tags); the expected count of each transition
    (batch, tags + 1, tags + 1); `continuing` (batch, time, tags), the probability of a tag with its name going on; and
    the first sentence without a path, or -1. With `contrast`, marginals and counts are those of all paths less those
    of the weighted ones, which is the gradient of the loss, and `continuing` is left out.
    """
    batch, time, tags = emissions.shape
    transitions = constrain(scores)
    steps, steep = np.empty((tags + 1, tags + 1)), False
    for before in range(tags + 1):
        for after in range(tags + 1):
            steps[before, after] = np.exp(transitions[before, after])
            steep |= not abs(scores[before, after]) <= MAX_TRANSITION
    loss, marginals = np.zeros(batch, emissions.dtype), np.zeros((batch, time, tags), emissions.dtype)
    pairs = np.zeros((batch, tags + 1, tags + 1), emissions.dtype)
    continuing = np.zeros((batch, 0 if contrast else time, tags), emissions.dtype)
    copies = 2 if contrast else 1
    for first in range(0, batch, LANES // copies):
        last = min(first + LANES // copies, batch)
        count = last - first
        extreme, lane_lengths = np.zeros(count, np.int64), np.empty(copies * count, np.int64)
        for lane in range(copies * count):
            lane_lengths[lane] = lengths[first + lane % count]
        potentials = _potentials(
            emissions[first:last], lengths[first:last], weights[first:last], steps, copies, extreme
        )
        alpha, scales, log_z, lost = _scaled_forward(potentials, lane_lengths, steps)
        lane_pairs = _scaled_backward(potentials, lane_lengths, steps, alpha, scales, not contrast)
        for lane in range(count):
            row, other = first + lane, (copies - 1) * count + lane
            length, minus = lengths[row], copies - 1.0
            if length == 0:
                continue
            if steep or extreme[lane] or lost[lane] or lost[other]:
                weighted = len(weights) > 0
                for copy in range(copies):
                    log_z[copy * count + lane] = _log_space(
                        emissions[row, :length],
                        weights[row] if weighted else np.empty((0, 0), weights.dtype),
                        weighted and copy == copies - 1,
                        transitions,
                        1.0 - 2 * copy,
                        marginals[row],
                        pairs[row],
                        continuing[row],
                    )
            else:
                for t in range(length):
                    for tag in range(tags):
                        marginals[row, t, tag] = alpha[t, tag, lane] - minus * alpha[t, tag, other]
                for t in range(0 if contrast else length):
                    for tag in range(tags):
                        continuing[row, t, tag] = potentials[t, tag, lane]
                for before in range(tags):
                    for after in range(tags):
                        pairs[row, before, after] = (
                            lane_pairs[before, after, lane] - minus * lane_pairs[before, after, other]
                        )
            if log_z[other] == -np.inf:
                return loss, marginals, pairs, continuing, row
            loss[row] = log_z[lane] - log_z[other]
            for tag in range(tags):
                pairs[row, tags, tag], pairs[row, tag, tags] = marginals[row, 0, tag], marginals[row, length - 1, tag]
    return loss, marginals, pairs, continuing, -1


@kernel
def span_probabilities(marginals: np.ndarray, continuing: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """For spans (count, 4) of sentence, start, end and type: the probability of exactly that name."""
    probabilities = np.empty(len(spans))
    for index in range(len(spans)):
        row, start, end, tag = spans[index, 0], spans[index, 1], spans[index, 2], 2 * spans[index, 3] + 1
        probability = np.float64(marginals[row, start, tag])
        for t in range(start, end):
            here = marginals[row, t, tag]
            goes_on = min(continuing[row, t, tag] / here, 1.0) if here > 0 else 0.0
            probability *= goes_on if t < end - 1 else 1 - goes_on
            tag = inside_tag(tag)
        probabilities[index] = min(probability, 1.0)
    return probabilities
