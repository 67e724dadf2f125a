"""A bidirectional LSTM encoder that gives `torch.nn.LSTM`'s results at several times its speed on a CPU."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
import torch
from allennlp.modules.seq2seq_encoders import Seq2SeqEncoder
from overrides import overrides
from threadpoolctl import ThreadpoolController
from torch import Tensor
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from weak_ner.modules import lstm_kernels as kernels

SENTENCES_PER_TASK = 32  # matrix products on fewer rows run well below the processor's peak
_one_at_a_time = threading.Lock()  # the thread limits below are the whole process's


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _run(each_task: Callable[..., None], all_tasks: Callable[..., None], tasks: int, *arguments: Any) -> None:
    threads = torch.get_num_threads()
    with _one_at_a_time, _blas().limit(limits=1):
        if threads == 1:
            for task in range(tasks):
                each_task(task, *arguments)
        else:
            numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
            all_tasks(*arguments)


def _forward(
    table: Tensor, rows: np.ndarray, lengths: np.ndarray, weights: kernels.Weights, training: bool
) -> tuple[Tensor, kernels.Packing, kernels.Trace]:
    (batch, time), size = rows.shape, weights.recurrent.shape[2]
    groups = max(1, min(torch.get_num_threads() // 2, batch // SENTENCES_PER_TASK))
    packing = kernels.pack(lengths, np.argsort(-lengths, kind="stable"), time, groups)
    traced = len(packing.places) if training else 0
    trace = kernels.Trace(*(np.empty((traced, width), np.float32) for width in (table.shape[1], 4 * size, size, size)))
    output = np.empty((batch, time, 2 * size), np.float32)
    output[np.arange(time) >= lengths[:, None]] = 0
    inputs = table.detach().float().contiguous().numpy(), rows.astype(np.int64, copy=False).ravel()
    _run(
        kernels.forward_task,
        kernels.forward_tasks,
        2 * groups,
        *inputs,
        packing,
        weights,
        trace,
        output.reshape(-1, 2, size),
    )
    return torch.from_numpy(output), packing, trace


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: np.ndarray, lengths: np.ndarray, *parameters: Tensor) -> Tensor:
        ctx.weights = _kernel_weights(*parameters)
        output, ctx.packing, ctx.trace = _forward(table, rows, lengths, ctx.weights, training=True)
        return output

    @staticmethod
    def backward(ctx: Any, by_output: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        weights, tasks = ctx.weights, len(ctx.packing.sizes)
        trace, ctx.trace = ctx.trace, None
        if trace is None:
            raise RuntimeError("the `bilstm` encoder can be differentiated only once; use `lstm` to retain the graph")
        by_token = by_output.contiguous().numpy().reshape(-1, 2, weights.recurrent.shape[2])
        gradients = kernels.Gradients(
            np.zeros((2, len(by_token), weights.input.shape[2]), np.float32),
            *(
                np.zeros((tasks, *part.shape[1:]), np.float32)
                for part in (weights.input, weights.recurrent, weights.bias)
            ),
        )
        _run(kernels.backward_task, kernels.backward_tasks, tasks, by_token, ctx.packing, weights, trace, gradients)
        tokens, *by_task = map(torch.from_numpy, gradients)
        by_parameter = (part if tasks == 2 else part.view(-1, 2, *part.shape[1:]).sum(0) for part in by_task)
        return tokens[0] + tokens[1], None, None, *by_parameter


def _kernel_weights(from_input: Tensor, recurrent: Tensor, bias: Tensor) -> kernels.Weights:
    parts = from_input, recurrent, recurrent.transpose(1, 2), bias
    return kernels.Weights(*(np.ascontiguousarray(part.detach().numpy()) for part in parts))


@Seq2SeqEncoder.register("bilstm")
class BiLstm(Seq2SeqEncoder):
    """One layer, with `hidden_size` units in each direction."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.lstm = torch.nn.LSTM(input_size, hidden_size, batch_first=True, bidirectional=True)
        self._frozen: kernels.Weights | None = None

    def get_input_dim(self) -> int:
        return self.lstm.input_size

    def get_output_dim(self) -> int:
        return 2 * self.lstm.hidden_size

    def is_bidirectional(self) -> bool:
        return True

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """inputs: (batch, time, input). mask: (batch, time). Returns (batch, time, 2 x hidden), zero in the padding."""
        lengths = mask.sum(dim=1).cpu()
        if inputs.device.type != "cpu":
            packed = pack_padded_sequence(inputs, lengths.clamp(min=1), batch_first=True, enforce_sorted=False)
            output, _ = pad_packed_sequence(self.lstm(packed)[0], batch_first=True, total_length=mask.shape[1])
            return output * mask.unsqueeze(2)
        table, rows = inputs.flatten(0, 1), np.arange(mask.numel()).reshape(mask.shape)
        if torch.is_grad_enabled():
            return _Recurrence.apply(table, rows, lengths.numpy(), *self._stacked())
        return self.read_table(table, rows, lengths.numpy())

    def read_table(self, table: Tensor, rows: np.ndarray, lengths: np.ndarray) -> Tensor:
        """`forward` on `table[rows]`, on the CPU and without gradients, projecting each distinct input only once."""
        return _forward(table, rows, lengths, self._frozen or _kernel_weights(*self._stacked()), training=False)[0]

    def freeze(self) -> None:
        """Lays the weights out for the kernels once, which is most of the time that one short sentence takes."""
        self._frozen = _kernel_weights(*(part.cpu() for part in self._stacked()))

    @overrides(check_signature=False)
    def train(self, mode: bool = True) -> "BiLstm":
        if mode:
            self._frozen = None
        return super().train(mode)

    def _stacked(self) -> tuple[Tensor, Tensor, Tensor]:
        from_input, recurrent, bias, second_bias = map(torch.stack, zip(*self.lstm.all_weights, strict=True))
        return from_input, recurrent, bias + second_bias
