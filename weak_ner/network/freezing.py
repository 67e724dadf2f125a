"""Work on a module's weights that tagging need not repeat for each batch."""

from typing import Any

import torch


class Freezable(torch.nn.Module):
    """From `freeze` until the next `train`, the weights are taken not to change."""

    _frozen: Any = None

    def prepare_weights(self) -> Any:
        raise NotImplementedError

    @property
    def uses_frozen(self) -> bool:
        return self._frozen is not None and not torch.is_grad_enabled()

    @property
    def prepared_weights(self) -> Any:
        return self._frozen if self.uses_frozen else self.prepare_weights()

    def freeze(self) -> None:
        with torch.no_grad():
            self._frozen = self.prepare_weights()

    def train(self, mode: bool = True) -> Any:
        if mode:
            self._frozen = None
        return super().train(mode)


def freeze_all(model: torch.nn.Module) -> None:
    for module in model.modules():
        if isinstance(module, Freezable):
            module.freeze()
