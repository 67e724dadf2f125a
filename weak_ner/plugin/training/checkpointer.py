"""Checkpoints that a kill or a full disk cannot leave half written."""

import time
from typing import Any

import torch
from allennlp.training import Checkpointer, Trainer

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import atomic_output
from weak_ner.plugin.plain_errors import plain_errors

MAX_SHARE_OF_TIME = 0.02


def save_whole(state: Any, path: str) -> None:
    with plain_errors():
        try:
            with atomic_output(path) as stream:
                torch.save(state, stream)
        except (OSError, RuntimeError) as error:  # PyTorch reports most failed writes as the second
            raise InputError(f"cannot write {path}. Is the disk full? Make room, and resume with --recover.") from error


@Checkpointer.register("atomic")
class AtomicCheckpointer(Checkpointer):
    """Keeps the latest finished epoch. Where epochs are so short that saving would slow the run, it skips some."""

    def __init__(self, serialization_dir: str) -> None:
        super().__init__(serialization_dir)
        self._next_save = 0.0

    def save_checkpoint(self, trainer: Trainer) -> None:
        started = time.monotonic()
        if started < self._next_save or (checkpoint := trainer.get_checkpoint_state()) is None:
            return
        point = checkpoint.trainer_state["epochs_completed"], 0
        save_whole(checkpoint.trainer_state, self._training_state_path(*point))
        save_whole(checkpoint.model_state, self._model_state_path(*point))  # last: recovery looks for this one
        for earlier in self._find_all_checkpoints() - {point}:
            self._remove_checkpoint(*earlier)
        self._next_save = started + (time.monotonic() - started) / MAX_SHARE_OF_TIME
