"""The callback that brings Yang et al.'s instance selector into a run."""

import logging
import os
from typing import Any

import orjson
from allennlp.common.checks import ConfigurationError
from allennlp.training import GradientDescentTrainer, TrainerCallback
from overrides import overrides

from weak_ner.corpus.files import atomic_output
from weak_ner.learning.edits.contract import MaskEdit, Run
from weak_ner.learning.selector import Selector

EXPORT = "keep_probabilities.jsonl"

logger = logging.getLogger(__name__)


@TrainerCallback.register("instance_selector")
class InstanceSelector(TrainerCallback):
    """Holds a `Selector`, which the `phases` callback before it starts, and asks before each epoch."""

    def __init__(
        self,
        serialization_dir: str,
        hidden_size: int = 100,
        learning_rate: float = 0.001,
        state_length: int = 75,
        max_bag: int = 32,
        shuffle: bool = False,
    ) -> None:
        super().__init__(serialization_dir)
        self._settings = hidden_size, learning_rate, state_length, max_bag, shuffle
        self._recovered: dict[str, Any] = {}

    def start(self, run: Run, unknown: MaskEdit) -> Selector:
        self._selector = Selector(run, unknown, *self._settings)
        if self._recovered:
            self._selector.load_state_dict(self._recovered)
        return self._selector

    @overrides
    def state_dict(self) -> dict[str, Any]:
        return self._selector.state_dict()

    @overrides
    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._recovered = state_dict

    @overrides
    def on_start(self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any) -> None:
        if not hasattr(self, "_selector"):
            raise ConfigurationError("the instance_selector callback must come after the phases callback")

    @overrides
    def on_end(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any] | None = None,
        epoch: int | None = None,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        if metrics is None or not is_primary:
            return
        metrics["selector_keep_rate"] = rate = self._selector.keep_rate()
        path = os.path.join(self.serialization_dir, EXPORT)
        with atomic_output(path) as stream:
            stream.writelines(orjson.dumps(record) + b"\n" for record in self._selector.records())
        logger.info(f"The selector last kept {rate:.0%} of the distant sentences; see {path}.")
