"""The parts that read a sentence's vectors in context. Their keys are those of AllenNLP's parts of the same names."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from weak_ner.network.embedders import look_up
from weak_ner.network.fast_cpu import lstm
from weak_ner.network.freezing import Freezable
from weak_ner.network.settings import Part, build


class Encoder(nn.Module):
    """`forward` takes inputs (batch, time, input_size) and lengths (batch,), and gives (batch, time, dim)."""

    dim: int

    def read_words(self, words: Tensor, places: Tensor, lengths: Tensor) -> Tensor:
        """`forward` on `words[places]`."""
        return self(look_up(words, places), lengths)


def mask_of(inputs: Tensor, lengths: Tensor) -> Tensor:
    """(batch, time): false in the padding."""
    return torch.arange(inputs.shape[1], device=inputs.device) < lengths[:, None]


class Recurrent(Encoder):
    """PyTorch's LSTM, GRU or RNN, with its own keys."""

    def __init__(self, kind: type[nn.RNNBase], input_size: int, hidden_size: int, **keys: Any) -> None:
        super().__init__()
        if keys.pop("stateful", False):
            raise ValueError("an encoder cannot be stateful: a sentence's tags would depend on the batch before")
        self.rnn = kind(input_size=input_size, hidden_size=hidden_size, batch_first=True, **keys)
        self.dim = hidden_size * (1 + self.rnn.bidirectional)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        packed = pack_padded_sequence(inputs, lengths.cpu(), batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(self.rnn(packed)[0], batch_first=True, total_length=inputs.shape[1])[0]


class BiLstm(Recurrent, Freezable):
    """One layer, with `hidden_size` units in each direction. On a CPU a kernel gives the same results."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__(nn.LSTM, input_size, hidden_size, bidirectional=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        if not self.has_kernel_for(inputs):
            return super().forward(inputs, lengths)
        if torch.is_grad_enabled():
            return lstm.Recurrence.apply(inputs, lengths.numpy(), *self.rnn.parameters())
        return lstm.read(inputs, None, lengths, self.prepared_weights)

    def read_words(self, words: Tensor, places: Tensor, lengths: Tensor) -> Tensor:
        if self.has_kernel_for(words) and not torch.is_grad_enabled():
            return lstm.read(words, places, lengths, self.prepared_weights)
        return super().read_words(words, places, lengths)

    def prepare_weights(self) -> Any:
        return lstm.lay_out(self.rnn.parameters())


class Convolutions(Encoder):
    """The encoder of Cao et al.'s CNN-CRF baseline."""

    def __init__(self, input_size: int, hidden_size: int, layers: int, width: int = 3) -> None:
        super().__init__()
        *sizes, self.dim = [input_size] + [hidden_size] * layers
        self.layers = nn.ModuleList(nn.Conv1d(size, hidden_size, width, padding="same") for size in sizes)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        hidden, mask = inputs.transpose(1, 2), mask_of(inputs, lengths)[:, None]  # (batch, features, time)
        for layer in self.layers:
            hidden = torch.relu(layer(hidden * mask))
        return hidden.transpose(1, 2)


class SelfAttention(Encoder):
    """A transformer that is trained from scratch (Vaswani et al. 2017)."""

    def __init__(
        self,
        input_dim: int,
        num_layers: int,
        feedforward_hidden_dim: int = 2048,
        num_attention_heads: int = 8,
        positional_encoding: str | None = None,
        positional_embedding_size: int = 512,
        dropout_prob: float = 0.1,
        activation: str = "relu",
    ) -> None:
        super().__init__()
        if positional_encoding not in (None, "sinusoidal", "embedding") or input_dim % num_attention_heads:
            raise ValueError(f"expected sinusoidal or embedding positions, and heads that divide {input_dim}")
        self.dim, self._is_sinusoidal = input_dim, positional_encoding == "sinusoidal"
        layer = nn.TransformerEncoderLayer(
            input_dim, num_attention_heads, feedforward_hidden_dim, dropout_prob, activation
        )
        self.transformer = nn.TransformerEncoder(layer, num_layers, enable_nested_tensor=False)
        for matrix in (one for one in self.parameters() if one.dim() == 2):
            nn.init.xavier_uniform_(matrix)
        is_learned = positional_encoding == "embedding"
        self.positions = nn.Embedding(positional_embedding_size, input_dim) if is_learned else None

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        positions = torch.arange(inputs.shape[1], device=inputs.device)
        if self.positions is not None:
            inputs = inputs + self.positions(positions.clamp(max=self.positions.num_embeddings - 1))
        elif self._is_sinusoidal:
            half = self.dim // 2
            rates = torch.exp(torch.arange(half, device=inputs.device) * -math.log(1e4) / (half - 1))
            angles = positions[:, None] * rates
            inputs = inputs + nn.functional.pad(torch.cat([angles.sin(), angles.cos()], dim=1), (0, self.dim % 2))
        return self.transformer(inputs.transpose(0, 1), src_key_padding_mask=~mask_of(inputs, lengths)).transpose(0, 1)


ENCODERS: dict[str, Callable[..., Encoder]] = {
    "bilstm": BiLstm,
    "lstm": partial(Recurrent, nn.LSTM),
    "gru": partial(Recurrent, nn.GRU),
    "rnn": partial(Recurrent, nn.RNN),
    "convolutions": Convolutions,
    "pytorch_transformer": SelfAttention,
}
_PLAIN = "ELU GELU Hardtanh Mish PReLU ReLU ReLU6 SELU Sigmoid Softplus Softshrink Softsign Tanh Tanhshrink Threshold"
ACTIVATIONS: dict[str, Callable[..., nn.Module]] = {name.lower(): getattr(nn, name) for name in _PLAIN.split()} | {
    "linear": nn.Identity,
    "leaky_relu": nn.LeakyReLU,
    "log_sigmoid": nn.LogSigmoid,
    "swish": nn.SiLU,
    "gelu_new": partial(nn.GELU, "tanh"),
    "gelu_fast": partial(nn.GELU, "tanh"),
}


class FeedForward(nn.Module):
    """Each of the last three keys is a list with an item for each layer, or one value for all."""

    def __init__(
        self,
        input_dim: int,
        num_layers: int,
        hidden_dims: int | list[int],
        activations: str | Part | list[str | Part],
        dropout: float | list[float] = 0.0,
    ) -> None:
        super().__init__()
        lists: list[Any] = [
            one if isinstance(one, list) else [one] * num_layers for one in (hidden_dims, activations, dropout)
        ]
        if set(map(len, lists)) != {num_layers}:
            raise ValueError(f"expected the feedforward's lists to have num_layers = {num_layers} items")
        sizes = [input_dim, *map(int, lists[0])]
        self.dim, self._dropouts = sizes[-1], lists[2]
        self.layers = nn.ModuleList(map(nn.Linear, sizes[:-1], sizes[1:], strict=True))
        self.activations = nn.ModuleList(build(ACTIVATIONS, one) for one in lists[1])

    def forward(self, hidden: Tensor) -> Tensor:
        for layer, activation, rate in zip(self.layers, self.activations, self._dropouts, strict=True):
            hidden = nn.functional.dropout(activation(layer(hidden)), rate, self.training)
        return hidden
