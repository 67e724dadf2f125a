"""Running a config through AllenNLP's `train_model`, with AllenNLP's own talk kept to the folder's out.log."""

import logging
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError

from weak_ner.corpus.errors import InputError


def train(config: dict[str, Any], folder: Path, recover: bool = False) -> None:
    with _quietly(), _whole_or_absent(folder / "model.tar.gz"), _explained(folder):
        train_model(Params(config).duplicate(), folder, recover=recover, include_package=["weak_ner"])


@contextmanager
def _quietly() -> Iterator[None]:
    """AllenNLP takes over the process's logging, and never gives it back."""
    root = logging.getLogger()
    handlers, level, excepthook = root.handlers[:], root.level, sys.excepthook
    try:
        with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        for handler in set(root.handlers) - set(handlers):
            with suppress(OSError):  # a full disk
                handler.close()
        root.handlers[:], sys.excepthook = handlers, excepthook
        root.setLevel(level)


@contextmanager
def _whole_or_absent(archive: Path) -> Iterator[None]:
    """AllenNLP writes the archive in place, so one that a failed run has touched is cut off."""
    written = archive.stat().st_mtime_ns if archive.exists() else None
    try:
        yield
    except BaseException:
        if archive.exists() and archive.stat().st_mtime_ns != written:
            archive.unlink()
        raise


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    """The failures that the user can mend, as an `InputError`."""
    try:
        yield
    except (ConfigurationError, TypeError, ValueError) as error:
        callers = {frame.name for frame in traceback.extract_tb(error.__traceback__)}
        if isinstance(error, ConfigurationError) and isinstance(error.__cause__, RuntimeError):
            raise InputError(f"the checkpoint in {folder} does not fit the data, which must have changed.") from error
        if isinstance(error, ConfigurationError) or isinstance(error, TypeError) and "from_params" in callers:
            raise InputError(f"the recipe does not work: {error}") from error
        if str(error) == "nan loss encountered":
            raise InputError("training has diverged. Lower the recipe's learning rate.") from error
        raise
