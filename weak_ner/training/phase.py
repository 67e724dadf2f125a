"""One phase of training, as a config describes it."""

import math
from typing import Optional

import numpy as np
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from weak_ner.dataset_readers.loaders import Lesson
from weak_ner.dataset_readers.unknown import UnknownPolicy
from weak_ner.models.weak_tagger import LOSSES
from weak_ner.training.revisions import Revision

PARTS = ("gold", "weak", "high_quality", "noisy")
WARM_UP = 0.06


class Phase(FromParams):
    """`data` lists parts of the corpus; a part named twice counts twice. The phase is skipped if they are all empty,
    or if any part in `needs` is. `unknown` replaces the reader's policy.

    It lasts `epochs`, or until dev F1 has not risen for `patience` epochs. With `tokens`, it lasts only as many
    epochs as read that many tokens, and at least `min_epochs`. `learning_rate` multiplies the optimizer's; with
    `decay` it warms up and then falls to zero over the phase.
    """

    def __init__(
        self,
        name: str,
        data: list[str],
        epochs: int,
        batch_size: int,
        loss: str = "crf",
        patience: int | None = None,
        needs: list[str] | None = None,
        unknown: Optional[UnknownPolicy] = None,  # noqa: UP045 (AllenNLP builds no `X | None`)
        revisions: Optional[list[Revision]] = None,  # noqa: UP045
        tokens: int | None = None,
        min_epochs: int = 1,
        learning_rate: float = 1.0,
        decay: bool = False,
    ) -> None:
        self.name, self.data, self.needs = name, data, needs or []
        self.epochs, self.tokens, self.min_epochs, self.patience = epochs, tokens, min_epochs, patience
        self.batch_size, self.loss, self.unknown, self.revisions = batch_size, loss, unknown, revisions or []
        self._learning_rate, self._decay = learning_rate, decay
        if loss not in LOSSES:
            raise ConfigurationError(f"phase {name}: expected a loss among {LOSSES}, got {loss}")
        if not set(data + self.needs) <= set(PARTS):
            raise ConfigurationError(f"phase {name}: expected parts among {PARTS}, got {data + self.needs}")
        if min(epochs, batch_size, patience or 1) < 1:
            raise ConfigurationError(f"phase {name}: epochs, batch_size and patience must be at least 1")

    def missing(self, parts: dict[str, np.ndarray]) -> list[str]:
        """The empty parts for lack of which the phase cannot run."""
        empty = [name for name in PARTS if not parts[name].any()]
        return [name for name in empty if name in self.needs or name in self.data and set(self.data) <= set(empty)]

    def sentences(self, parts: dict[str, np.ndarray]) -> np.ndarray:
        return np.concatenate([np.flatnonzero(parts[name]) for name in self.data])

    def epochs_over(self, tokens: int) -> int:
        if self.tokens is None:
            return self.epochs
        return min(self.epochs, max(self.min_epochs, math.ceil(self.tokens / tokens)))

    def learning_rate(self, progress: float) -> float:
        """The factor on the optimizer's rate, when the share `progress` of the phase is done."""
        return self._learning_rate * (min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP)) if self._decay else 1)

    def set_loss(self, lesson: Lesson, random: np.random.Generator) -> None:
        lesson.options["loss"] = self.loss
