"""Reading a file of weights without running anything that it brings."""

import inspect
import os
import pickle
import tarfile
import zipfile
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from weak_ner.corpus.errors import InputError

UNPICKLES_FREELY = "weights_only" not in inspect.signature(torch.load).parameters  # PyTorch 1.12
_ALLOWED = {"collections.OrderedDict", "torch._utils._rebuild_tensor_v2", "torch._utils._rebuild_parameter"}
_ALLOWED |= {f"torch.{kind}Storage" for kind in ("Float", "Half", "BFloat16", "Double", "Long", "Int", "Byte", "Bool")}


class _TensorUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" not in _ALLOWED:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}")
        return super().find_class(module, name)


_TENSORS_ONLY = SimpleNamespace(
    __name__="pickle", Unpickler=_TensorUnpickler, load=lambda file, **keys: _TensorUnpickler(file, **keys).load()
)


def _load_restricted(path: str | os.PathLike[str]) -> Any:
    """PyTorch opens two other kinds of file past any unpickler: its oldest format, and TorchScript programs."""
    with open(path, "rb") as file:
        is_zip = file.read(2) == b"PK"
    if is_zip:
        with zipfile.ZipFile(path) as members:
            if any("constants.pkl" in name.lower() for name in members.namelist()):
                raise pickle.UnpicklingError("it is a program")
    elif tarfile.is_tarfile(path):
        raise pickle.UnpicklingError("it is a tar file")
    return torch.load(path, "cpu", _TENSORS_ONLY)


def read_weights(path: str | os.PathLike[str]) -> dict[str, Tensor]:
    try:
        weights = _load_restricted(path) if UNPICKLES_FREELY else torch.load(path, "cpu", weights_only=True)
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(f"{os.path.basename(path)} is damaged, or holds more than tensors") from error
    if not isinstance(weights, dict):
        raise InputError(f"{os.path.basename(path)} holds no named weights")
    return weights
