"""A convolution over characters and its max-pooling, in one pass.

The convolution is linear, so each character's response at each offset is worked out once, and a window is a sum of
`width` rows. No padding is computed.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from weak_ner.crf.compiled import lean_kernel
from weak_ner.crf.simd import FLOATS, filled, load_first, store_first, where
from weak_ner.network.fast_cpu.products import ZERO


@lean_kernel
def _strongest(responses: np.ndarray, ids: np.ndarray, lengths: np.ndarray, best: np.ndarray, at: np.ndarray) -> None:
    """responses: (width, alphabet, filters). Fills (words, filters): each highest sum, and its place in the word."""
    width, alphabet, filters = responses.shape
    for row in range(len(ids)):
        for unit in range(0, filters, FLOATS):
            count, top, place = filters - unit, filled(np.float32(-np.inf)), filled(ZERO)
            for start in range(lengths[row] - width + 1):
                total = filled(ZERO)
                for offset in range(width):
                    response = (offset * alphabet + ids[row, start + offset]) * filters
                    total = total + load_first(responses, response + unit, count)
                place, top = where(total > top, start, place), where(total > top, total, top)
            store_first(best, row * filters + unit, count, top)
            store_first(at, row * filters + unit, count, place)


@lean_kernel
def _spread(upstream: np.ndarray, ids: np.ndarray, at: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(at)):
        for unit in range(at.shape[1]):
            start = int(at[row, unit])
            for offset in range(len(out)):
                out[offset, ids[row, start + offset], unit] += upstream[row, unit]


def _pool(responses: Tensor, ids: Tensor, lengths: Tensor) -> np.ndarray:
    array = np.ascontiguousarray(responses.detach().numpy(), np.float32)
    found = np.empty((2, ids.shape[0], array.shape[2]), np.float32)
    _strongest(array, ids.numpy(), lengths.numpy(), found[0], found[1])
    return found


class _MaxOverWindows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, responses: Tensor, ids: Tensor, lengths: Tensor) -> Tensor:
        best, ctx.at = _pool(responses, ids, lengths)
        ctx.ids, ctx.shape = ids, responses.shape
        return torch.from_numpy(best)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None, None]:
        gradient = np.zeros(ctx.shape, np.float32)
        _spread(upstream.contiguous().numpy(), ctx.ids.numpy(), ctx.at, gradient)
        return torch.from_numpy(gradient), None, None


def max_over_windows(responses: Tensor, ids: Tensor, lengths: Tensor) -> Tensor:
    """responses: (width, alphabet, filters). ids: (words, longest). Returns (words, filters)."""
    if torch.is_grad_enabled():
        return _MaxOverWindows.apply(responses, ids, lengths)
    return torch.from_numpy(_pool(responses, ids, lengths)[0])
