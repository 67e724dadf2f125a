"""Running a config through AllenNLP's `train_model`, with AllenNLP's own talk kept to the folder's out.log."""

import logging
import os
import sys
import warnings
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError

from weak_ner.corpus.errors import InputError


def train(config: dict[str, Any], folder: Path, recover: bool = False) -> None:
    root = logging.getLogger()
    archive = folder / "model.tar.gz"
    written = archive.stat().st_mtime_ns if archive.exists() else None
    before = root.handlers[:], root.level, sys.excepthook
    try:
        with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            train_model(Params(config).duplicate(), folder, recover=recover, include_package=["weak_ner"])
    except BaseException as error:
        if archive.exists() and archive.stat().st_mtime_ns != written:  # AllenNLP writes it in place, so it is cut off
            archive.unlink()
        if recover and isinstance(error, ConfigurationError) and isinstance(error.__cause__, RuntimeError):
            raise InputError(f"the checkpoint in {folder} does not fit the data, which must have changed.") from error
        if isinstance(error, ConfigurationError):
            raise InputError(f"the recipe does not work: {error}") from error
        raise
    finally:
        for handler in set(root.handlers) - set(before[0]):
            with suppress(OSError):  # a full disk
                handler.close()
        root.handlers[:], sys.excepthook = before[0], before[2]
        root.setLevel(before[1])
