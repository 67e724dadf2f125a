"""A stack of convolutions over the sentence: the encoder of Cao et al.'s CNN-CRF baseline."""

import torch
from allennlp.modules.seq2seq_encoders import Seq2SeqEncoder
from torch import Tensor


@Seq2SeqEncoder.register("convolutions")
class Convolutions(Seq2SeqEncoder):
    """AllenNLP's own convolutional sequence encoder looks one way at a time, and keeps its input's width."""

    def __init__(self, input_size: int, hidden_size: int, layers: int, width: int = 3) -> None:
        super().__init__()
        self._sizes = [input_size] + [hidden_size] * layers
        self.layers = torch.nn.ModuleList(
            torch.nn.Conv1d(size, hidden_size, width, padding="same") for size in self._sizes[:-1]
        )

    def get_input_dim(self) -> int:
        return self._sizes[0]

    def get_output_dim(self) -> int:
        return self._sizes[-1]

    def is_bidirectional(self) -> bool:
        return False

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        hidden = inputs.transpose(1, 2)  # (batch, features, time)
        for layer in self.layers:
            hidden = torch.relu(layer(hidden * mask.unsqueeze(1)))
        return hidden.transpose(1, 2)
