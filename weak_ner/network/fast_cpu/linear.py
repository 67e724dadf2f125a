"""A linear layer for the few numbers of one sentence, on which PyTorch's own call takes longer than the arithmetic."""

import numpy as np
import torch
from torch import Tensor

from weak_ner.network.embedder import CPU
from weak_ner.network.freezing import Freezable

FEW_PRODUCTS = 1 << 18  # above this, NumPy's BLAS starts threads that compete with PyTorch's


class SmallLinear(torch.nn.Linear, Freezable):
    def prepare_weights(self) -> tuple[np.ndarray, np.ndarray]:
        return self.weight.detach().cpu().numpy().T, self.bias.detach().cpu().numpy()

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.uses_frozen or inputs.device != CPU or inputs.numel() * self.out_features > FEW_PRODUCTS:
            return super().forward(inputs)
        weight, bias = self._frozen
        return torch.from_numpy(inputs.numpy() @ weight + bias)
