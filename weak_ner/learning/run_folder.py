"""The folder of a training run. Needs neither AllenNLP nor torch."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import atomic_output

CONFIG, INPUTS, HISTORY, REPORTS = "config.json", "inputs.json", "history.json", "reports.json"
WEIGHTS, ARCHIVE = "best.th", "model.tar.gz"

_locked: set[Path] = set()


def saved_config(folder: Path) -> dict[str, Any]:
    if not (folder / CONFIG).is_file():
        raise InputError(f"{folder} holds no run to resume.")
    try:
        config: dict[str, Any] = json.loads((folder / CONFIG).read_bytes())
    except ValueError as error:
        raise InputError(f"{folder / CONFIG} is damaged ({error}). Start again with --force.") from error
    return config


def write_json(path: Path, value: Any) -> None:
    with atomic_output(path) as stream:
        stream.write(orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other processes from training here. The system lifts the lock when this one dies."""
    if (path := folder.resolve()) in _locked:
        yield
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run is training in {folder}. Wait for it, or choose another folder.") from None
        _locked.add(path)
        yield
    finally:
        _locked.discard(path)
        os.close(descriptor)
