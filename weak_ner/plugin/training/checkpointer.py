"""Checkpoints that a kill or a full disk cannot leave half written."""

import time
from pathlib import Path
from typing import Any

import torch
from allennlp.common.util import is_distributed
from allennlp.training import Checkpointer, Trainer
from overrides import overrides

from weak_ner.corpus.files import atomic_output
from weak_ner.learning.run_folder import disk_full
from weak_ner.plugin.plain_errors import plain_errors

MAX_SHARE_OF_TIME = 0.02


def save_whole(state: Any, path: str | Path) -> None:
    with plain_errors():
        try:
            with atomic_output(path) as stream:
                torch.save(state, stream)
        except (OSError, RuntimeError) as error:  # PyTorch reports most failed writes as the second
            raise disk_full(Path(path).parent) from error


@Checkpointer.register("atomic")
class AtomicCheckpointer(Checkpointer):
    """Keeps the latest checkpoint: of an epoch's end, or of a step `save_every_num_seconds` after the last one.

    Where saving would slow the run, it skips some. Several workers save only at an epoch's end, since a checkpoint
    holds the random state of only one.
    """

    def __init__(self, serialization_dir: str, save_every_num_seconds: float = 60.0) -> None:
        super().__init__(serialization_dir, save_every_num_seconds=None if is_distributed() else save_every_num_seconds)
        self._next_save = 0.0

    @overrides
    def save_checkpoint(self, trainer: Trainer) -> None:
        started = time.monotonic()
        if started < self._next_save or (checkpoint := trainer.get_checkpoint_state()) is None:
            return
        point = checkpoint.trainer_state["epochs_completed"], checkpoint.trainer_state["batches_in_epoch_completed"]
        save_whole(checkpoint.trainer_state, self._training_state_path(*point))
        save_whole(checkpoint.model_state, self._model_state_path(*point))  # last: recovery looks for this one
        for earlier in self._find_all_checkpoints() - {point}:  # `_remove_checkpoint` would take b10 with b1
            Path(self._model_state_path(*earlier)).unlink()
            Path(self._training_state_path(*earlier)).unlink(missing_ok=True)
        self._last_save_time = time.time()
        self._next_save = started + (time.monotonic() - started) / MAX_SHARE_OF_TIME
