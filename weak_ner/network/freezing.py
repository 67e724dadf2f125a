"""The switches of modules that have a kernel behind their plain PyTorch."""

from typing import Any

import torch
from torch import Tensor

CPU = torch.device("cpu")


class Freezable(torch.nn.Module):
    """A kernel reads a copy of the weights in its own layout. From `freeze_all` until the next `train` or
    `load_state_dict`, the weights are taken not to change, and that copy is made only once."""

    uses_kernels = True
    _frozen = False
    _prepared: Any = None  # never a view of the weights, which PyTorch may move

    def has_kernel_for(self, values: Tensor) -> bool:
        return self.uses_kernels and values.dtype == torch.float32 and values.device == CPU

    def prepare_weights(self) -> Any:
        raise NotImplementedError

    @property
    def is_frozen(self) -> bool:
        return self._frozen and self.uses_kernels and not torch.is_grad_enabled()

    @property
    def prepared_weights(self) -> Any:
        if not self.is_frozen:
            return self.prepare_weights()
        if self._prepared is None:
            self._prepared = self.prepare_weights()
        return self._prepared

    def train(self, mode: bool = True) -> Any:
        if mode:
            self._frozen, self._prepared = False, None
        return super().train(mode)

    def _apply(self, *arguments: Any, **keys: Any) -> Any:
        self._prepared = None  # the weights may go to another device
        return super()._apply(*arguments, **keys)

    def _load_from_state_dict(self, *arguments: Any) -> None:
        self._prepared = None
        super()._load_from_state_dict(*arguments)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_prepared": None}


def freeze_all(model: torch.nn.Module) -> None:
    for module in model.eval().modules():
        if isinstance(module, Freezable):
            module._frozen = True
