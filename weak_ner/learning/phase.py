"""One phase of training, as a config describes it."""

import math

import numpy as np
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from weak_ner.learning.edits.contract import MaskEdit
from weak_ner.network.network_crf import LOSSES

SUBSETS = ("gold", "weak", "high_quality", "noisy")
WARM_UP = 0.06
MAX_GOLD_REPEATS = 8
MIN_BATCHES = 16


class Phase(FromParams):
    """`data` lists subsets of the corpus. The phase is skipped if they are all empty, or if any in `needs` is.
    Gold sentences are repeated until they make up about `gold_share`. `unknown` replaces the reader's edit.

    It lasts `epochs`, or until dev F1 has not risen for `patience` epochs. With `updates`, it fits itself to the
    data: it lasts only the epochs that make so many updates, at least `min_epochs`, and a tiny corpus gets smaller
    batches. `learning_rate` multiplies the optimizer's; with `decay` it warms up and then falls to zero.

    With `max_epoch_tokens`, an epoch takes only about so many tokens of the weak sentences, and so many of the gold.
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
        unknown: MaskEdit | None = None,
        revisions: list[MaskEdit] | None = None,
        gold_share: float = 0.0,
        updates: int | None = None,
        min_epochs: int = 1,
        learning_rate: float = 1.0,
        decay: bool = False,
        max_epoch_tokens: int | None = None,
    ) -> None:
        self.name, self.data, self.needs = name, data, needs or []
        self.epochs, self.updates, self.min_epochs, self.patience = epochs, updates, min_epochs, patience
        self.batch_size, self.loss, self.unknown, self.revisions = batch_size, loss, unknown, revisions or []
        self._gold_share, self._learning_rate, self._decay = gold_share, learning_rate, decay
        self._max_epoch_tokens = math.inf if max_epoch_tokens is None else max_epoch_tokens
        if loss not in LOSSES:
            raise ConfigurationError(f"phase {name}: expected a loss among {LOSSES}, got {loss}")
        if not set(data + self.needs) <= set(SUBSETS):
            raise ConfigurationError(f"phase {name}: expected subsets among {SUBSETS}, got {data + self.needs}")
        if not 0 <= gold_share < 1:
            raise ConfigurationError(f"phase {name}: expected a gold_share from 0 and below 1, got {gold_share}")
        if min(epochs, batch_size, patience or 1, self._max_epoch_tokens) < 1:
            raise ConfigurationError(f"phase {name}: its sizes and its patience must be at least 1")

    def missing(self, subsets: dict[str, np.ndarray]) -> list[str]:
        """The empty subsets for lack of which the phase cannot run."""
        empty = [name for name in SUBSETS if not subsets[name].any()]
        return [name for name in empty if name in self.needs or name in self.data and set(self.data) <= set(empty)]

    def pool(self, subsets: dict[str, np.ndarray]) -> np.ndarray:
        return np.any([subsets[name] for name in self.data], axis=0)

    def sentences(self, subsets: dict[str, np.ndarray], lengths: np.ndarray, seed: int, epoch: int) -> np.ndarray:
        """Those of the run's `epoch`. Where it cannot take all, the epochs go round one shuffled order."""
        pool = self.pool(subsets)
        for kind in ("gold", "weak"):
            members = np.flatnonzero(pool & subsets[kind])
            if (tokens := lengths[members].sum()) > self._max_epoch_tokens:
                count = math.ceil(len(members) * self._max_epoch_tokens / tokens)
                pool[np.roll(np.random.default_rng(seed).permutation(members), -epoch * count)[count:]] = False
        chosen = np.flatnonzero(pool)
        gold = subsets["gold"][chosen]
        repeats = round(self._gold_share / (1 - self._gold_share) * (~gold).sum() / max(gold.sum(), 1))
        return np.repeat(chosen, np.where(gold, min(max(repeats, 1), MAX_GOLD_REPEATS), 1))

    def size(self, sentences: int) -> tuple[int, int]:
        """The number of epochs and the batch size, for this many sentences."""
        if self.updates is None:
            return self.epochs, self.batch_size
        batch_size = min(self.batch_size, math.ceil(sentences / MIN_BATCHES))
        return min(self.epochs, max(self.min_epochs, math.ceil(self.updates * batch_size / sentences))), batch_size

    def learning_rate(self, progress: float) -> float:
        """The factor on the optimizer's rate, when the share `progress` of the phase is done."""
        return self._learning_rate * (min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP)) if self._decay else 1)
