"""The LSTM kernels on tensors: the results of a bidirectional `torch.nn.LSTM`, faster on a CPU."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from weak_ner.crf.simd import FLOATS
from weak_ner.network.fast_cpu import lstm_kernels as kernels
from weak_ner.network.fast_cpu.products import panel_count, transposed_to_panels

SENTENCES_PER_TASK = 12  # matrix products on fewer rows wait for memory


def _arrays(parameters: Iterable[Tensor]) -> list[np.ndarray]:
    """For each direction: input weights, recurrent weights and two biases."""
    return [np.ascontiguousarray(one.detach().cpu().numpy(), np.float32) for one in parameters]


def lay_out(parameters: Iterable[Tensor]) -> kernels.Weights:
    """A copy of the weights, as the forward kernel reads them."""
    arrays = _arrays(parameters)
    # PyTorch's memory starts on a cache line.
    panels = [
        torch.empty(2, panel_count(len(one)), one.shape[1], FLOATS, dtype=torch.float32).numpy() for one in arrays[:2]
    ]
    for side in range(2):
        for kind in range(2):
            transposed_to_panels(arrays[4 * side + kind], panels[kind][side])
    return kernels.Weights(panels[0], panels[1], np.array([arrays[2] + arrays[3], arrays[6] + arrays[7]]))


def _pack(lengths: np.ndarray, time: int) -> kernels.Packing:
    tasks = 2 * max(1, min(torch.get_num_threads() // 2, len(lengths) // SENTENCES_PER_TASK))
    places = np.empty(2 * sum(lengths.tolist()), np.int64)
    packing = kernels.Packing(places, np.zeros((tasks, time), np.int64), np.zeros(tasks + 1, np.int64))
    kernels.pack(lengths, (-lengths).argsort(kind="stable"), packing)
    return packing


def _forward(
    table: np.ndarray, rows: np.ndarray, lengths: np.ndarray, weights: kernels.Weights, training: bool
) -> tuple[Tensor, kernels.Packing, kernels.Trace]:
    inputs, size = np.ascontiguousarray(table, np.float32), weights.recurrent.shape[2]
    if inputs.shape[1] != weights.input.shape[2]:  # the kernels check no bounds
        raise ValueError(f"expected inputs of width {weights.input.shape[2]}, got {inputs.shape[1]}")
    if len(lengths) != len(rows) or max(lengths.tolist(), default=0) > rows.shape[1]:
        raise ValueError(f"expected lengths that fit a batch of shape {rows.shape}, got {lengths}")
    packing = _pack(lengths, rows.shape[1])
    tokens = len(packing.places)
    shapes = (tokens, inputs.shape[1]), (tokens, 4 * size), (tokens * training, size), (tokens * training, size)
    trace = kernels.Trace(*[np.empty(shape, np.float32) for shape in shapes])
    output = np.empty((rows.size, 2, size), np.float32)
    if tokens < 2 * rows.size:
        output[(np.arange(rows.shape[1]) >= lengths[:, None]).ravel()] = 0
    if tokens:
        kernels.forward_tasks(inputs, rows.astype(np.int64, copy=False).ravel(), packing, weights, trace, output)
    return torch.from_numpy(output.reshape(*rows.shape, 2 * size)), packing, trace


def _as_table(inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    batch, time, width = inputs.shape
    return inputs.reshape(-1, width), np.arange(batch * time).reshape(batch, time)


def read(inputs: Tensor, rows: Tensor | None, lengths: Tensor, weights: kernels.Weights) -> Tensor:
    """Under `no_grad`. With `rows`, it reads `inputs[rows]`, and projects each distinct input only once."""
    table = _as_table(inputs.numpy()) if rows is None else (inputs.numpy(), rows.numpy())
    return _forward(*table, lengths.numpy(), weights, training=False)[0]


class Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, lengths: np.ndarray, *parameters: Tensor) -> Tensor:
        ctx.save_for_backward(*parameters)
        table, rows = _as_table(inputs.detach().numpy())
        output, ctx.packing, ctx.trace = _forward(table, rows, lengths, lay_out(parameters), training=True)
        return output

    @staticmethod
    def backward(ctx: Any, by_output: Tensor) -> tuple[Tensor | None, ...]:
        trace, ctx.trace = ctx.trace, None
        if trace is None:
            raise RuntimeError("the `bilstm` encoder can be differentiated only once; use `lstm` to retain the graph")
        arrays, tasks = _arrays(ctx.saved_tensors), len(ctx.packing.sizes)
        weights = kernels.Weights(*(np.array(arrays[kind::4]) for kind in range(3)))
        by_token = by_output.contiguous().numpy().reshape(-1, 2, weights.recurrent.shape[2])
        gradients = kernels.Gradients(
            np.zeros((2, len(by_token), weights.input.shape[2]), np.float32),
            *(np.zeros((tasks, *one.shape), np.float32) for one in arrays[:3]),
        )
        if len(ctx.packing.places):
            kernels.backward_tasks(by_token, ctx.packing, weights, trace, gradients)
        by_side = [part if tasks == 2 else part.reshape(-1, 2, *part.shape[1:]).sum(0) for part in gradients[1:]]
        by_side.append(by_side[2].copy())  # the second bias
        by_input = torch.from_numpy(gradients.tokens[0]).add_(torch.from_numpy(gradients.tokens[1]))
        by_parameter = (torch.from_numpy(part[side]) for side in range(2) for part in by_side)
        return by_input.view(*by_output.shape[:2], -1), None, *by_parameter
