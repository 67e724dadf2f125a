"""A bidirectional LSTM's forward and backward pass on the CPU.

The work is cut into tasks, one for each direction and group of sentences, that run on a thread each. A task's tokens
are packed by time step, longest sentence first, so that no padding is computed.
"""

from typing import NamedTuple

import numba
import numpy as np

from weak_ner.crf.compiled import kernel, lean_kernel
from weak_ner.crf.simd import FLOATS
from weak_ner.network.fast_cpu.lstm_cell import copy, step_backward, step_forward
from weak_ner.network.fast_cpu.products import multiply, panel_count, to_panels
from weak_ner.network.fast_cpu.threads import on_threads

CHUNK = 192  # tokens whose share of the weights' gradient is summed at once


class Packing(NamedTuple):
    places: np.ndarray  # (2 x tokens,): each packed token's position in the flattened (batch, time) grid
    sizes: np.ndarray  # (tasks, time): sentences still running at each step; odd tasks run backwards
    starts: np.ndarray  # (tasks + 1,): where each task's tokens start in `places`


class Weights(NamedTuple):
    """By direction. Forwards, the matrices are panels of PyTorch's transposed; backwards, they are PyTorch's own."""

    input: np.ndarray
    recurrent: np.ndarray
    bias: np.ndarray


class Trace(NamedTuple):
    """What the backward pass needs, by packed token. If there will be none, the last two are empty."""

    inputs: np.ndarray
    gates: np.ndarray
    cells: np.ndarray
    hidden_before: np.ndarray


class Gradients(NamedTuple):
    tokens: np.ndarray  # (2, batch x time, input), by direction
    input: np.ndarray  # by task, then as PyTorch has them
    recurrent: np.ndarray
    bias: np.ndarray


@lean_kernel
def pack(lengths: np.ndarray, longest_first: np.ndarray, packing: Packing) -> None:
    places, sizes, starts = packing
    (tasks, time), packed = sizes.shape, 0
    for task in range(tasks):
        for t in range(time):
            for rank in range(task // 2, len(lengths), tasks // 2):
                row = longest_first[rank]
                if t >= lengths[row]:
                    break
                places[packed] = row * time + (lengths[row] - 1 - t if task & 1 else t)
                sizes[task, t] += 1
                packed += 1
        starts[task + 1] = packed


@kernel
def forward_task(
    task: int, table: np.ndarray, rows: np.ndarray, packing: Packing, weights: Weights, trace: Trace, output: np.ndarray
) -> None:
    """Token `place` has the input `table[rows[place]]`. Fills this task's part of output (batch x time, 2, hidden)."""
    side, first, last = task & 1, packing.starts[task], packing.starts[task + 1]
    size, width, training = output.shape[2], packing.sizes[task, 0], len(trace.cells) > 0
    # Each distinct input is projected once. In training all are distinct, so a token's slot is its own row.
    slots, end = np.zeros(len(table), np.int64), first
    for token in range(first, last):
        row = rows[packing.places[token]]
        if not slots[row]:
            copy(table[row], trace.inputs[end])
            slots[row] = end = end + 1
    multiply(trace.inputs[first:end], weights.input[side], trace.gates[first:end], False)
    hidden, cell = np.zeros((width, size), np.float32), np.zeros((width, size), np.float32)
    recurrent, token = np.zeros((width, 4 * size), np.float32), first
    for t in range(packing.sizes.shape[1]):
        running = packing.sizes[task, t]
        multiply(hidden[: running if t else 0], weights.recurrent[side], recurrent, False)
        for row in range(running):
            place = packing.places[token]
            projected = trace.gates[slots[rows[place]] - 1]
            if training:
                copy(hidden[row], trace.hidden_before[token])
            gates = projected if training else recurrent[row]
            step_forward(projected, weights.bias[side], recurrent[row], gates, cell[row], hidden[row])
            copy(hidden[row], output[place, side])
            if training:
                copy(cell[row], trace.cells[token])
            token += 1


@kernel
def _panels(depth: int, columns: int) -> np.ndarray:
    return np.empty((panel_count(columns), depth, FLOATS), np.float32)


@kernel
def backward_task(
    task: int, by_output: np.ndarray, packing: Packing, weights: Weights, trace: Trace, gradients: Gradients
) -> None:
    """Fills this task's part of `gradients`, and uses up its part of `trace`."""
    side, first, last = task & 1, packing.starts[task], packing.starts[task + 1]
    sizes, size, inputs = packing.sizes[task], by_output.shape[2], trace.inputs.shape[1]
    panels = _panels(4 * size, max(size, inputs))
    to_panels(weights.recurrent[side], panels)
    by_hidden, by_cell = np.zeros((sizes[0] + 1, size), np.float32), np.zeros((sizes[0], size), np.float32)
    no_cell, by_bias, step = by_hidden[sizes[0]], gradients.bias[task], last
    for t in range(len(sizes) - 1, -1, -1):
        step -= sizes[t]
        for row in range(sizes[t]):
            token = step + row
            gates, cell_before = trace.gates[token], trace.cells[token - sizes[t - 1]] if t else no_cell
            by_token = by_output[packing.places[token], side]
            step_backward(gates, trace.cells[token], cell_before, by_token, by_hidden[row], by_cell[row])
            for unit in range(4 * size):
                by_bias[unit] += gates[unit]
        multiply(trace.gates[step : step + sizes[t] if t else step], panels, by_hidden, False)
    chunk = _panels(CHUNK, max(size, inputs))
    to_panels(weights.input[side], panels)
    for start in range(first, last, CHUNK):
        end = min(start + CHUNK, last)
        by_gates = trace.gates[start:end]
        to_panels(trace.hidden_before[start:end], chunk)
        multiply(by_gates.T, chunk, gradients.recurrent[task], True)
        to_panels(trace.inputs[start:end], chunk)
        multiply(by_gates.T, chunk, gradients.input[task], True)
        multiply(by_gates, panels, trace.inputs[start:end], False)
        for token in range(start, end):
            copy(trace.inputs[token], gradients.tokens[side, packing.places[token]])


@on_threads
def forward_tasks(
    table: np.ndarray, rows: np.ndarray, packing: Packing, weights: Weights, trace: Trace, output: np.ndarray
) -> None:
    for task in numba.prange(len(packing.sizes)):
        forward_task(np.int64(task), table, rows, packing, weights, trace, output)


@on_threads
def backward_tasks(
    by_output: np.ndarray, packing: Packing, weights: Weights, trace: Trace, gradients: Gradients
) -> None:
    for task in numba.prange(len(packing.sizes)):
        backward_task(np.int64(task), by_output, packing, weights, trace, gradients)
