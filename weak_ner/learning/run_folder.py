"""The folder of a training run. Needs neither AllenNLP nor torch."""

import fcntl
import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import atomic_output, check_output

CONFIG, INPUTS, HISTORY, REPORTS = "config.json", "inputs.json", "history.json", "reports.json"
META, WEIGHTS, ARCHIVE = "meta.json", "best.th", "model.tar.gz"
SMALL = "small.tar.gz"  # the BiLSTM that an encoder model has taught
OWN_CONFIG = ".config.json"  # while config.json is the copy without paths that goes into the archive
EARLIER = "earlier-run-"  # starts the name of the folder in which a replaced run waits for the new one to finish
# What training writes. Every other file in the folder is the user's.
_TEMPORARY = r"(model|training)_state_e\d+_b\d+\.th|metrics_epoch_\d+\.json|\.unfinished-\d{8}-[^/]+"
_WRITTEN = (
    r"(\.?config|meta|inputs|history|reports|metrics)\.json|best\.th|(model|small)\.tar\.gz|keep_probabilities\.jsonl"
    r"|out(_worker\d+)?\.log|vocabulary/(\.lock|\.settings\.json|(tokens|\w+_labels|non_padded_namespaces)\.txt)"
    rf"|{_TEMPORARY}"
)
_ENCODER = (
    r"encoder/((config|tokenizer|tokenizer_config|special_tokens_map|added_tokens|vocab)\.json"
    r"|(vocab|merges)\.txt|bpe\.codes|(spiece|spm|sentencepiece|sentencepiece\.bpe|tokenizer)\.model)"
)

_locked: set[Path] = set()


def saved_reports(folder: Path) -> dict[str, Any]:
    """What training found out about its sources. A run without phases has none."""
    return dict(orjson.loads((folder / REPORTS).read_bytes())) if (folder / REPORTS).exists() else {}


def saved_config(folder: Path) -> dict[str, Any]:
    if not (folder / CONFIG).is_file():
        raise InputError(f"{folder} holds no run to resume.")
    try:
        config: dict[str, Any] = json.loads(
            (folder / (OWN_CONFIG if (folder / OWN_CONFIG).is_file() else CONFIG)).read_bytes()
        )
    except ValueError as error:
        raise InputError(f"{folder / CONFIG} is damaged ({error}). Start again with --force.") from error
    return config


def restore_config(folder: Path) -> None:
    if (folder / OWN_CONFIG).is_file():
        os.replace(folder / OWN_CONFIG, folder / CONFIG)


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


def has_checkpoint(folder: Path) -> bool:
    return any(folder.glob("model_state_e*_b*.th"))


def disk_full(folder: Path) -> InputError:
    advice = "resume with --recover" if has_checkpoint(folder) else "start the run again"
    return InputError(f"cannot write in {folder}. Is the disk full? Make room, and {advice}.")


def has_encoder(config: str) -> bool:
    return bool(re.search(r'"type": *"(frozen_)?transformer"', config))


def written_files(folder: Path) -> list[Path]:
    """In an order in which a kill may cut their removal short: the archive and the checkpoints' markers go first."""
    is_pretrained = (folder / CONFIG).is_file() and has_encoder((folder / CONFIG).read_text(errors="replace"))
    pattern = f"{_WRITTEN}|{_ENCODER}" if is_pretrained else _WRITTEN
    files = [path for glob in ("*", "vocabulary/*", "encoder/*") for path in folder.glob(glob) if path.is_file()]
    written = [path for path in files if re.fullmatch(pattern, path.relative_to(folder).as_posix())]
    return sorted(written, key=lambda path: (not path.name.startswith("model"), path.name in (CONFIG, META)))


def _clear(folder: Path, move_to: Path | None = None) -> None:
    for path in written_files(folder):
        if move_to:
            (target := move_to / path.relative_to(folder)).parent.mkdir(exist_ok=True)
            path.rename(target)
        else:
            path.unlink()
        if path.parent != folder:
            _remove_if_empty(path.parent)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def earlier_runs(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{EARLIER}{'?' * 8}/"))


def check_replaceable(folder: Path, config: dict[str, Any], force: bool) -> None:
    if folder.is_dir():
        with locked(folder):
            if any(folder.iterdir()):
                _check_earlier_run(folder, config, force)
    elif folder.exists():
        raise InputError(f"{folder} is a file, so it is never replaced. Name a folder.")


def _check_earlier_run(folder: Path, config: dict[str, Any], force: bool) -> None:
    if not ((folder / CONFIG).is_file() and (folder / META).is_file() or earlier_runs(folder)):
        raise InputError(f"{folder} exists and is not a training folder, so it is never replaced. Choose another.")
    if not force and not (folder / ARCHIVE).exists():
        raise InputError(f"{folder} holds an unfinished run. Pass --recover to resume it, or --force to start again.")
    check_output(folder, (), force)
    written = {path.resolve() for path in written_files(folder)}
    if lost := next((path for path in _input_files(config) if path.resolve() in written), None):
        raise InputError(f"{folder} would overwrite the input {lost}. Choose another output.")
    if has_encoder(json.dumps(config)):
        for path in folder.glob("encoder/*"):
            if re.fullmatch(_ENCODER, f"encoder/{path.name}") and path.resolve() not in written:
                raise InputError(f"training would overwrite {path}, which it did not write. Move it away.")


@contextmanager
def new_run(folder: Path, config: dict[str, Any], force: bool) -> Iterator[None]:
    """An earlier run's files are set aside, and come back if the new run ends before its first checkpoint."""
    existed = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        check_replaceable(folder, config, force)
        earlier = Path(tempfile.mkdtemp(prefix=EARLIER, dir=folder)) if written_files(folder) else None
        _clear(folder, earlier)
        try:
            yield
        except BaseException as error:
            is_paused = isinstance(error, KeyboardInterrupt) and not earlier and (folder / CONFIG).exists()
            if not has_checkpoint(folder) and not (folder / ARCHIVE).exists() and not is_paused:
                _clear(folder)
                if earlier:
                    _clear(earlier, move_to=folder)
                    _remove_if_empty(earlier)
                if not existed:
                    _remove_if_empty(folder)
            raise


def tidy(folder: Path) -> None:
    """Removes what a finished run no longer needs."""
    for earlier in earlier_runs(folder):
        _clear(earlier)
        _remove_if_empty(earlier)
    for path in written_files(folder):
        if re.fullmatch(_TEMPORARY, path.name):
            path.unlink()


def _input_files(value: Any, key: str = "") -> Iterator[Path]:
    """The files that a config trains from. Of a folder, its corpus, or else the files of its encoder."""
    is_input = key in ("train_data_path", "validation_data_path", "pretrained_file", "start_from")
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _input_files(inner, key if is_input else name)
    elif isinstance(value, list):
        for inner in value:
            yield from _input_files(inner, key)
    elif is_input and isinstance(value, str):
        inside = Path(value).glob("train.jsonl" if key.endswith("_path") else "*") if os.path.isdir(value) else ()
        yield from (path for path in (Path(value), *inside) if os.path.isfile(path))


def _digest(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_inputs(folder: Path) -> None:
    """Records the content of a run's inputs. A run that has a checkpoint goes on only with the same."""
    digests = {str(path): _digest(path) for path in set(_input_files(saved_config(folder)))}
    if not has_checkpoint(folder):
        return write_json(folder / INPUTS, digests)
    if not (folder / INPUTS).is_file():
        raise InputError(f"{folder} has no {INPUTS}, so its data cannot be checked. Start again with --force.")
    recorded = json.loads((folder / INPUTS).read_bytes())
    if changed := sorted({path for path, _ in digests.items() ^ recorded.items()}):
        raise InputError(
            f"{', '.join(changed)} changed after the run in {folder} began. Restore it, or start again with --force."
        )
    return None
