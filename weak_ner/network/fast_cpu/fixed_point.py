"""A pretrained encoder's linear layers in 16-bit integers, which an x86 processor multiplies faster than floats.

Each row of inputs and of weights is scaled to one Euclidean length. By the Cauchy-Schwarz inequality no sum can then
leave 32 bits, and no number is clipped. Sums are exact, and a token's rounding does not depend on any other token.
"""

from typing import NamedTuple

import numba
import numpy as np
import torch
from numba.core.codegen import get_host_cpu_features
from torch import Tensor

from weak_ner.crf.compiled import kernel
from weak_ner.crf.simd import FLOATS, filled, load_first, total
from weak_ner.network.fast_cpu.products import BLOCK, ZERO, multiply, panel_count, transposed_to_panels
from weak_ner.network.fast_cpu.threads import on_threads
from weak_ner.network.freezing import Freezable

HAS_INSTRUCTION = "+avx2" in get_host_cpu_features()
LENGTH = 32_700  # of a scaled row
COLUMNS = 4 * FLOATS  # of a tile; small, so that one sentence keeps a dozen threads busy


class Rounded(NamedTuple):
    pairs: np.ndarray  # int32, each holding two neighbours of a row
    steps: np.ndarray  # (rows,): what 1 stands for

    @classmethod
    def empty(cls, rows: int, depth: int) -> Rounded:
        return cls(np.empty((rows, depth // 2), np.int32), np.empty(rows, np.float32))


@kernel
def _round_row(row: int, matrix: np.ndarray, rounded: Rounded) -> None:
    values, whole, squares = matrix[row], rounded.pairs[row].view(np.int16), filled(ZERO)
    for at in range(0, len(values), FLOATS):
        some = load_first(values, at, len(values) - at)
        squares = squares + some * some
    rounded.steps[row] = step = np.float32(np.sqrt(total(squares)) / LENGTH)
    scale = np.float32(1 / step) if step > 0 else ZERO
    for at in range(len(values)):
        whole[at] = np.int32(np.rint(values[at] * scale))


@kernel
def _project_tile(top: int, left: int, inputs: Rounded, weights: Rounded, bias: np.ndarray, out: np.ndarray) -> None:
    pairs, steps, shifts = inputs.pairs[top : top + BLOCK], weights.steps[left:], bias[left : left + COLUMNS]
    sums = np.empty((len(pairs), len(shifts)), np.int32)
    multiply(pairs, weights.pairs[left // FLOATS :], sums, False)
    for row in range(len(pairs)):
        step, target = inputs.steps[top + row], out[top + row, left:]
        for column in range(len(shifts)):
            target[column] = np.float32(sums[row, column]) * step * steps[column] + shifts[column]


@on_threads
def _round(matrix: np.ndarray, rounded: Rounded) -> None:
    for row in numba.prange(len(matrix)):
        _round_row(np.int64(row), matrix, rounded)


@on_threads
def _project(matrix: np.ndarray, inputs: Rounded, weights: Rounded, bias: np.ndarray, out: np.ndarray) -> None:
    for row in numba.prange(len(matrix)):
        _round_row(np.int64(row), matrix, inputs)
    blocks = (len(matrix) + BLOCK - 1) // BLOCK
    for tile in numba.prange(blocks * ((len(bias) + COLUMNS - 1) // COLUMNS)):
        across, down = divmod(np.int64(tile), blocks)
        _project_tile(down * BLOCK, across * COLUMNS, inputs, weights, bias, out)


class FixedPointLinear(torch.nn.Linear, Freezable):
    """An ordinary linear layer, with the parameters of the one that it replaces, until it is frozen on a CPU."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__(layer.in_features, layer.out_features, device="meta")
        self.weight, self.bias, self.training = layer.weight, layer.bias, layer.training

    def prepare_weights(self) -> tuple[Rounded, np.ndarray]:
        pairs, steps = rounded = Rounded.empty(*self.weight.shape)
        _round(self.weight.detach().contiguous().numpy(), rounded)
        panels = torch.empty(panel_count(len(pairs)), pairs.shape[1], FLOATS, dtype=torch.int32).numpy()
        transposed_to_panels(pairs, panels)
        return Rounded(panels, steps), np.zeros_like(steps) if self.bias is None else self.bias.detach().numpy().copy()

    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.is_frozen and self.has_kernel_for(inputs)):
            return super().forward(inputs)
        if inputs.shape[-1] != self.in_features:  # the kernels check no bounds
            raise ValueError(f"expected inputs of width {self.in_features}, got {inputs.shape[-1]}")
        rows = np.ascontiguousarray(inputs.numpy()).reshape(-1, self.in_features)
        out = np.empty((len(rows), self.out_features), np.float32)
        _project(rows, Rounded.empty(*rows.shape), *self.prepared_weights, out)
        return torch.from_numpy(out.reshape(*inputs.shape[:-1], self.out_features))


def allow_fixed_point(encoder: torch.nn.Module) -> None:
    """Only where the processor has the instruction. Elsewhere, the floats of its BLAS are faster."""
    if HAS_INSTRUCTION:
        for parent in list(encoder.modules()):
            for name, child in parent.named_children():
                if type(child) is torch.nn.Linear and child.in_features % 2 == 0:
                    setattr(parent, name, FixedPointLinear(child))
