"""One token of an LSTM, forwards and backwards. Gates are in PyTorch's order: input, forget, candidate, output.

`by_x` is the gradient of the loss with respect to `x`.
"""

import numpy as np

from weak_ner.crf.compiled import inlined
from weak_ner.crf.simd import FLOATS, Vector, load_first, store_first, where


@inlined
def _tanh(x: Vector) -> Vector:
    """Lambert's continued fraction, good to 1e-5."""
    x = where(x > 6.29, 6.29, where(x < -6.29, -6.29, x))
    s = x * x
    above = 34459425.0 + s * (4729725.0 + s * (135135.0 + s * (990.0 + s)))
    return x * above / (34459425.0 + s * (16216200.0 + s * (945945.0 + s * (13860.0 + s * 45.0))))


@inlined
def _sigmoid(x: Vector) -> Vector:
    return _tanh(x * 0.5) * 0.5 + 0.5


@inlined
def _sum(first: np.ndarray, second: np.ndarray, third: np.ndarray, at: int, count: int) -> Vector:
    return load_first(first, at, count) + load_first(second, at, count) + load_first(third, at, count)


@inlined
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for at in range(0, len(source), FLOATS):
        store_first(target, at, len(source) - at, load_first(source, at, len(source) - at))


@inlined
def step_forward(
    projected: np.ndarray,
    bias: np.ndarray,
    recurrent: np.ndarray,
    gates: np.ndarray,
    cell: np.ndarray,
    hidden: np.ndarray,
) -> None:
    """The first three are the terms of the gates' input. `gates` may be one of them."""
    size = len(cell)
    for gate in range(4):
        for unit in range(0, size, FLOATS):
            value = _sum(recurrent, projected, bias, gate * size + unit, size - unit)
            store_first(gates, gate * size + unit, size - unit, _tanh(value) if gate == 2 else _sigmoid(value))
    for unit in range(0, size, FLOATS):
        count = size - unit
        written = load_first(gates, unit, count) * load_first(gates, 2 * size + unit, count)
        state = load_first(gates, size + unit, count) * load_first(cell, unit, count) + written
        store_first(cell, unit, count, state)
        store_first(hidden, unit, count, load_first(gates, 3 * size + unit, count) * _tanh(state))


@inlined
def step_backward(
    gates: np.ndarray,
    cell: np.ndarray,
    cell_before: np.ndarray,
    by_output: np.ndarray,
    by_hidden: np.ndarray,
    by_cell: np.ndarray,
) -> None:
    """`gates` goes out as the gradient of their inputs, and `by_cell` as that of the cell before."""
    size = len(cell)
    for unit in range(0, size, FLOATS):
        count = size - unit
        input_gate, forget_gate = load_first(gates, unit, count), load_first(gates, size + unit, count)
        candidate, output_gate = load_first(gates, 2 * size + unit, count), load_first(gates, 3 * size + unit, count)
        squashed = _tanh(load_first(cell, unit, count))
        by_squashed = (load_first(by_output, unit, count) + load_first(by_hidden, unit, count)) * output_gate
        by_state = load_first(by_cell, unit, count) + by_squashed * (1.0 - squashed * squashed)
        by_written, by_carried = by_state * input_gate, by_state * forget_gate
        store_first(gates, unit, count, by_written * candidate * (1.0 - input_gate))
        store_first(gates, size + unit, count, by_carried * load_first(cell_before, unit, count) * (1.0 - forget_gate))
        store_first(gates, 2 * size + unit, count, by_written * (1.0 - candidate * candidate))
        store_first(gates, 3 * size + unit, count, by_squashed * squashed * (1.0 - output_gate))
        store_first(by_cell, unit, count, by_carried)
