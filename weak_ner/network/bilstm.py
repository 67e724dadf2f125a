"""A bidirectional LSTM encoder that gives `torch.nn.LSTM`'s results at several times its speed on a CPU."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from allennlp.modules.seq2seq_encoders import Seq2SeqEncoder
from torch import Tensor
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from weak_ner.crf.simd import FLOATS
from weak_ner.network.fast_cpu import lstm_kernels as kernels
from weak_ner.network.fast_cpu.products import panel_count, transposed_to_panels
from weak_ner.network.freezing import Freezable

SENTENCES_PER_TASK = 12  # matrix products on fewer rows wait for memory


def _arrays(parameters: Iterable[Tensor]) -> list[np.ndarray]:
    """For each direction: input weights, recurrent weights and two biases."""
    return [np.ascontiguousarray(one.detach().cpu().numpy(), np.float32) for one in parameters]


def _table(inputs: Tensor) -> np.ndarray:
    return inputs.detach().flatten(0, 1).float().numpy()


def _lay_out(arrays: list[np.ndarray]) -> kernels.Weights:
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


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, lengths: np.ndarray, *parameters: Tensor) -> Tensor:
        ctx.save_for_backward(*parameters)
        rows = np.arange(inputs.shape[0] * inputs.shape[1]).reshape(inputs.shape[:2])
        output, ctx.packing, ctx.trace = _forward(
            _table(inputs), rows, lengths, _lay_out(_arrays(parameters)), training=True
        )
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


@Seq2SeqEncoder.register("bilstm")
class BiLstm(Seq2SeqEncoder, Freezable):
    """One layer, with `hidden_size` units in each direction."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.lstm = torch.nn.LSTM(input_size, hidden_size, batch_first=True, bidirectional=True)
        # glibc gives memory back to the system above twice the largest block yet freed, and then each batch's buffers
        # would fault their pages in again. This block is freed untouched.
        np.empty(31 << 20, np.uint8)

    def get_input_dim(self) -> int:
        return self.lstm.input_size

    def get_output_dim(self) -> int:
        return 2 * self.lstm.hidden_size

    def is_bidirectional(self) -> bool:
        return True

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """inputs: (batch, time, input). mask: (batch, time). Returns (batch, time, 2 x hidden), zero in the padding."""
        if mask.shape != inputs.shape[:2]:
            raise ValueError(f"expected a mask of shape {tuple(inputs.shape[:2])}, got {tuple(mask.shape)}")
        lengths = mask.cpu().numpy().sum(axis=1, dtype=np.int64)
        if inputs.device.type != "cpu":
            packed = pack_padded_sequence(inputs, lengths.clip(min=1).tolist(), batch_first=True, enforce_sorted=False)
            output, _ = pad_packed_sequence(self.lstm(packed)[0], batch_first=True, total_length=mask.shape[1])
            return output * mask.unsqueeze(2)
        if torch.is_grad_enabled():
            return _Recurrence.apply(inputs, lengths, *self.lstm.parameters())
        return self.read_table(_table(inputs), np.arange(mask.numel()).reshape(mask.shape), lengths)

    def read_table(self, table: np.ndarray, rows: np.ndarray, lengths: np.ndarray) -> Tensor:
        """`forward` on `table[rows]`, on the CPU and without gradients, projecting each distinct input only once."""
        return _forward(table, rows, lengths, self.prepared_weights, training=False)[0]

    def prepare_weights(self) -> kernels.Weights:
        return _lay_out(_arrays(self.lstm.parameters()))
