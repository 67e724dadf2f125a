"""Reading a file of weights without running anything that it brings."""

import os

import torch
from torch import Tensor

from weak_ner.corpus.errors import InputError


def read_weights(path: str | os.PathLike[str]) -> dict[str, Tensor]:
    try:
        weights = torch.load(path, "cpu", weights_only=True)
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(f"{os.path.basename(path)} is damaged, or holds more than tensors") from error
    if not isinstance(weights, dict):
        raise InputError(f"{os.path.basename(path)} holds no named weights")
    return weights
