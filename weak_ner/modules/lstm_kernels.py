"""A bidirectional LSTM's forward and backward pass on the CPU.

The work is cut into tasks, one for each direction and group of sentences, that run on a thread each. A task's tokens
are packed by time step, longest sentence first, so that no padding is computed. Gates are in PyTorch's order.
"""

from typing import NamedTuple

import numba
import numpy as np

from weak_ner.crf.compiled import KERNEL_OPTIONS, kernel

parallel_kernel = numba.njit(parallel=True, **KERNEL_OPTIONS)
ONE, HALF = np.float32(1), np.float32(0.5)


class Packing(NamedTuple):
    places: np.ndarray  # (2 x tokens,): each packed token's position in the flattened (batch, time) grid
    sizes: np.ndarray  # (tasks, time + 1): sentences still running at each step; odd tasks run backwards
    starts: np.ndarray  # (tasks + 1,): where each task's tokens start in `places`


class Weights(NamedTuple):
    input: np.ndarray  # (2, 4 x hidden, input)
    recurrent: np.ndarray  # (2, 4 x hidden, hidden)
    recurrent_transposed: np.ndarray  # BLAS is faster on this than on a transposed view
    bias: np.ndarray  # (2, 4 x hidden)


class Trace(NamedTuple):
    """What the backward pass needs, by packed token. Empty when there will be none."""

    inputs: np.ndarray
    gates: np.ndarray
    cells: np.ndarray
    hidden_before: np.ndarray


@kernel
def pack(lengths: np.ndarray, longest_first: np.ndarray, time: int, groups: int) -> Packing:
    places = np.empty(2 * lengths.sum(), np.int64)
    sizes, starts = np.zeros((2 * groups, time + 1), np.int64), np.zeros(2 * groups + 1, np.int64)
    packed = 0
    for task in range(2 * groups):
        for t in range(time):
            for rank in range(task // 2, len(lengths), groups):
                row = longest_first[rank]
                if t >= lengths[row]:
                    break
                places[packed] = row * time + (lengths[row] - 1 - t if task & 1 else t)
                sizes[task, t] += 1
                packed += 1
        starts[task + 1] = packed
    return Packing(places, sizes, starts)


@kernel
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, good to 1e-5. Unlike the C library's tanh, it vectorises."""
    x = min(max(x, np.float32(-6.29)), np.float32(6.29))
    s = x * x
    above = np.float32(34459425) + s * (np.float32(4729725) + s * (np.float32(135135) + s * (np.float32(990) + s)))
    below = np.float32(945945) + s * (np.float32(13860) + s * np.float32(45))
    return x * above / (np.float32(34459425) + s * (np.float32(16216200) + s * below))


@kernel
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Several times faster than numba's slice assignment."""
    for index in range(len(source)):
        target[index] = source[index]


@kernel
def _advance(projected: np.ndarray, bias: np.ndarray, gates: np.ndarray, cell: np.ndarray, hidden: np.ndarray) -> None:
    """One token. `gates` comes in as the recurrent term, and goes out activated."""
    size = len(cell)
    for unit in range(4 * size):
        scale = ONE if 2 * size <= unit < 3 * size else HALF  # sigmoid(x) = (1 + tanh(x / 2)) / 2
        gates[unit] = _tanh((gates[unit] + projected[unit] + bias[unit]) * scale) * scale + (ONE - scale)
    admit, keep, candidate, show = gates[:size], gates[size : 2 * size], gates[2 * size : 3 * size], gates[3 * size :]
    for unit in range(size):
        cell[unit] = keep[unit] * cell[unit] + admit[unit] * candidate[unit]
        hidden[unit] = show[unit] * _tanh(cell[unit])


@kernel
def forward_task(
    task: int, table: np.ndarray, rows: np.ndarray, packing: Packing, weights: Weights, trace: Trace, output: np.ndarray
) -> None:
    """Token `place` has the input `table[rows[place]]`. Fills this task's part of output (batch x time, 2, hidden)."""
    side, first, last = task & 1, packing.starts[task], packing.starts[task + 1]
    if first == last:
        return
    size, training = output.shape[2], len(trace.gates) > 0
    if training:
        for token in range(first, last):
            _copy(table[rows[packing.places[token]]], trace.inputs[token])
        projected = np.dot(trace.inputs[first:last], weights.input[side].T, trace.gates[first:last])
    else:
        projected = np.dot(table, weights.input[side].T)  # once for each distinct input
    width = packing.sizes[task, 0]
    hidden, cell = np.zeros((width, size), np.float32), np.zeros((width, size), np.float32)
    gates, bias = np.zeros((width, 4 * size), np.float32), weights.bias[side]
    token = first
    for running in packing.sizes[task]:
        if running and token > first:
            np.dot(hidden[:running], weights.recurrent_transposed[side], gates[:running])
        for row in range(running):
            place = packing.places[token]
            if training:
                _copy(hidden[row], trace.hidden_before[token])
            _advance(projected[token - first if training else rows[place]], bias, gates[row], cell[row], hidden[row])
            _copy(hidden[row], output[place, side])
            if training:
                _copy(gates[row], trace.gates[token])
                _copy(cell[row], trace.cells[token])
            token += 1


@kernel
def _retreat(
    gates: np.ndarray, cell: np.ndarray, cell_before: np.ndarray, by_hidden: np.ndarray, by_cell: np.ndarray
) -> None:
    """One token, backwards. `gates` goes out as the gradient of their inputs, `by_cell` as that of the cell before."""
    size = len(cell)
    admit, keep, candidate, show = gates[:size], gates[size : 2 * size], gates[2 * size : 3 * size], gates[3 * size :]
    for unit in range(size):
        shown = _tanh(cell[unit])
        by_cell[unit] += by_hidden[unit] * show[unit] * (ONE - shown * shown)
        show[unit] *= by_hidden[unit] * shown * (ONE - show[unit])
    for unit in range(size):
        admitted, value = admit[unit], candidate[unit]
        admit[unit] = by_cell[unit] * value * admitted * (ONE - admitted)
        candidate[unit] = by_cell[unit] * admitted * (ONE - value * value)
    for unit in range(size):
        by_cell[unit] *= keep[unit]
        keep[unit] = by_cell[unit] * cell_before[unit] * (ONE - keep[unit])


class Gradients(NamedTuple):
    tokens: np.ndarray  # (2, batch x time, input), by direction
    input: np.ndarray  # by task, then as in `Weights`
    recurrent: np.ndarray
    bias: np.ndarray


@kernel
def backward_task(
    task: int, by_output: np.ndarray, packing: Packing, weights: Weights, trace: Trace, gradients: Gradients
) -> None:
    """Fills this task's part of `gradients`, and uses up its part of `trace`."""
    side, first, last = task & 1, packing.starts[task], packing.starts[task + 1]
    if first == last:
        return
    sizes, size = packing.sizes[task], by_output.shape[2]
    by_hidden, by_cell = np.zeros((sizes[0], size), np.float32), np.zeros((sizes[0], size), np.float32)
    no_cell, by_bias = np.zeros(size, np.float32), gradients.bias[task]
    step = last
    for t in range(len(sizes) - 1, -1, -1):
        running = sizes[t]
        step -= running
        for row in range(running):
            token = step + row
            incoming, total, gates = by_output[packing.places[token], side], by_hidden[row], trace.gates[token]
            for unit in range(size):
                total[unit] += incoming[unit]
            cell_before = trace.cells[token - sizes[t - 1]] if t else no_cell
            _retreat(gates, trace.cells[token], cell_before, total, by_cell[row])
            for unit in range(4 * size):
                by_bias[unit] += gates[unit]
        if running and t:
            np.dot(trace.gates[step : step + running], weights.recurrent[side], by_hidden[:running])
    by_gates = trace.gates[first:last]
    np.dot(by_gates.T, trace.hidden_before[first:last], gradients.recurrent[task])
    np.dot(by_gates.T, trace.inputs[first:last], gradients.input[task])
    by_inputs = np.dot(by_gates, weights.input[side], trace.inputs[first:last])
    for token in range(first, last):
        _copy(by_inputs[token - first], gradients.tokens[side, packing.places[token]])


# numba's threads are PyTorch's own OpenMP team. A separate pool would compete with it while it spins between jobs.


@parallel_kernel
def forward_tasks(
    table: np.ndarray, rows: np.ndarray, packing: Packing, weights: Weights, trace: Trace, output: np.ndarray
) -> None:
    for task in numba.prange(len(packing.sizes)):
        forward_task(np.int64(task), table, rows, packing, weights, trace, output)


@parallel_kernel
def backward_tasks(
    by_output: np.ndarray, packing: Packing, weights: Weights, trace: Trace, gradients: Gradients
) -> None:
    for task in numba.prange(len(packing.sizes)):
        backward_task(np.int64(task), by_output, packing, weights, trace, gradients)
