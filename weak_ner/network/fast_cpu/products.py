"""Matrix products whose right side is laid out once and used many times.

A BLAS copies both sides into its own layout at every call, which for one step of an LSTM is a third of the time.
Here the right side is kept as panels (columns / FLOATS, depth, FLOATS), and the left is read where it lies.
"""

import numpy as np

from weak_ner.crf.compiled import helper, inlined, lean_kernel
from weak_ner.crf.simd import FLOATS, Vector, filled, load, load_first, multiply_add, store, store_first

ZERO = np.float32(0)
TILE = 6  # rows whose sums fill the registers
BLOCK = 8 * TILE  # rows that stay in the cache while the panels pass


@inlined
def panel_count(columns: int) -> int:
    return (columns + FLOATS - 1) // FLOATS


@helper
def to_panels(matrix: np.ndarray, panels: np.ndarray) -> None:
    """`panels` may be deeper than `matrix`."""
    depth, columns = matrix.shape
    for row in range(depth):
        for panel in range(panel_count(columns)):
            values = load_first(matrix, row * columns + panel * FLOATS, columns - panel * FLOATS)
            store(panels, (panel * panels.shape[1] + row) * FLOATS, values)


@lean_kernel
def transposed_to_panels(matrix: np.ndarray, panels: np.ndarray) -> None:
    columns, depth = matrix.shape
    for panel in range(len(panels)):
        for lane in range(FLOATS):
            source = matrix[min(panel * FLOATS + lane, columns - 1)]
            for row in range(depth):
                panels[panel, row, lane] = source[row]


@inlined
def _add(out: np.ndarray, row: int, panel: int, sums: Vector, keep: bool) -> None:
    at, count = row * out.shape[1] + panel * FLOATS, out.shape[1] - panel * FLOATS
    store_first(out, at, count, load_first(out, at, count) + sums if keep else sums)


@inlined
def _six_rows(left: np.ndarray, row: int, panels: np.ndarray, panel: int, out: np.ndarray, keep: bool) -> None:
    """One panel. Rows past the end repeat the last one, and are dropped."""
    last, start = len(left) - 1, panel * panels.shape[1] * FLOATS
    row3, row4, row5 = min(row + 3, last), min(row + 4, last), min(row + 5, last)
    sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = filled(out.dtype.type(0))
    for inner in range(left.shape[1]):
        right = load(panels, start + inner * FLOATS)
        sum0 = multiply_add(sum0, left[row, inner], right)
        sum1 = multiply_add(sum1, left[row + 1, inner], right)
        sum2 = multiply_add(sum2, left[row + 2, inner], right)
        sum3 = multiply_add(sum3, left[row3, inner], right)
        sum4 = multiply_add(sum4, left[row4, inner], right)
        sum5 = multiply_add(sum5, left[row5, inner], right)
    sums = sum0, sum1, sum2, sum3, sum4, sum5
    for offset in range(min(TILE, last + 1 - row)):
        _add(out, row + offset, panel, sums[offset], keep)


@inlined
def _one_row(left: np.ndarray, row: int, panels: np.ndarray, panel: int, out: np.ndarray, keep: bool) -> None:
    """Four panels. Those past the end repeat the last one, and are dropped."""
    last, size = panel_count(out.shape[1]) - 1, panels.shape[1] * FLOATS
    start1, start2, start3 = min(panel + 1, last) * size, min(panel + 2, last) * size, min(panel + 3, last) * size
    sum0 = sum1 = sum2 = sum3 = filled(out.dtype.type(0))
    for inner in range(left.shape[1]):
        factor, at = left[row, inner], inner * FLOATS
        sum0 = multiply_add(sum0, factor, load(panels, panel * size + at))
        sum1 = multiply_add(sum1, factor, load(panels, start1 + at))
        sum2 = multiply_add(sum2, factor, load(panels, start2 + at))
        sum3 = multiply_add(sum3, factor, load(panels, start3 + at))
    sums = sum0, sum1, sum2, sum3
    for offset in range(min(4, last + 1 - panel)):
        _add(out, row, panel + offset, sums[offset], keep)


@helper
def multiply(left: np.ndarray, panels: np.ndarray, out: np.ndarray, keep: bool) -> None:
    """out = left @ panels, or with `keep` +=. Each sum runs in the same order whatever the other rows are."""
    count, spare = panel_count(out.shape[1]), len(left) % TILE
    tiled = len(left) - spare if spare < 3 else len(left)
    for block in range(0, tiled, BLOCK):
        for panel in range(count):
            for row in range(block, min(block + BLOCK, tiled), TILE):
                _six_rows(left, row, panels, panel, out, keep)
    for panel in range(0, count, 4):
        for row in range(tiled, len(left)):
            _one_row(left, row, panels, panel, out, keep)
