"""Dropout from a counter-based hash. PyTorch draws its masks on one thread, which was a third of a training step."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from weak_ner.crf.compiled import lean_kernel


@lean_kernel
def _drop(values: np.ndarray, dropped: np.ndarray, seed: int, rate: float) -> None:
    threshold, scale = np.uint32(rate * 2**32), np.float32(1 / (1 - rate))
    for index in range(len(values)):
        bits = np.uint32(np.uint32(index) * np.uint32(0x9E3779B1) + np.uint32(seed))
        bits = np.uint32(np.uint32(bits ^ np.uint32(bits >> np.uint32(16))) * np.uint32(0x85EBCA6B))
        bits = np.uint32(np.uint32(bits ^ np.uint32(bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
        dropped[index] = values[index] * (scale if bits >= threshold else np.float32(0))


def _dropped(values: Tensor, seed: int, rate: float) -> Tensor:
    dropped = np.empty(values.shape, np.float32)
    _drop(values.detach().contiguous().numpy().ravel(), dropped.ravel(), seed, rate)
    return torch.from_numpy(dropped)


class _Dropout(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, rate: float) -> Tensor:
        ctx.draw = int(torch.randint(2**32, ())), rate
        return _dropped(values, *ctx.draw)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None]:
        return _dropped(upstream, *ctx.draw), None


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    if not training or rate == 0:
        return values
    if values.device.type != "cpu" or values.dtype != torch.float32 or not 0 < rate < 1:
        return torch.nn.functional.dropout(values, rate)
    return _Dropout.apply(values, rate)
