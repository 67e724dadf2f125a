"""What `weak-ner train` does around AllenNLP's run: paths, the output folder and a calm terminal."""

import json
import logging
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from weak_ner.cli.text_table import format_table
from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import check_output
from weak_ner.plugin.loading import FOR_TRAINING, import_plugin

CONFIG, ARCHIVE, CHECKPOINTS = "config.json", "model.tar.gz", "*_state_e*.th"
# tqdm reads these when it is imported, and AllenNLP gives no other hold on its bars.
BARS = {
    "TQDM_LEAVE": "",
    "TQDM_DELAY": "0.5",
    "TQDM_NCOLS": str(min(72, shutil.get_terminal_size().columns - 1)),
    "TQDM_ASCII": " =",
    "TQDM_BAR_FORMAT": "  {percentage:3.0f}% |{bar}| {n_fmt}/{total_fmt}, {remaining} left",
}


def located(path: str) -> str:
    """Absolute, so that the saved config runs from any folder."""
    if not os.path.exists(path):
        raise InputError(
            f"{path}: no such file." if path != "-" else "training needs files that it can read again, not -."
        )
    return os.path.abspath(path)


def data_paths(weak: Iterable[str], gold: Iterable[str], dev: str | None) -> dict[str, Any]:
    own_devs = (Path(folder, "dev.jsonl") for folder in weak)
    dev = dev or next((str(path) for path in own_devs if path.is_file() and path.stat().st_size), None)
    return {
        "train_data_path": {"weak": list(map(located, weak)), "gold": list(map(located, gold))},
        "validation_data_path": dev and located(dev),
    }


def saved_config(folder: Path) -> dict[str, Any]:
    if not (folder / CONFIG).is_file():
        raise InputError(f"{folder} holds no run to resume.")
    try:
        config: dict[str, Any] = json.loads((folder / CONFIG).read_bytes())
    except ValueError as error:
        raise InputError(f"{folder / CONFIG} is damaged ({error}). Start again with --force.") from error
    return config


def check_folder(folder: Path, inputs: Iterable[str], force: bool) -> None:
    is_run = (folder / CONFIG).is_file() and (folder / "meta.json").is_file()
    if is_run and not force and not (folder / ARCHIVE).exists():
        raise InputError(f"{folder} holds an unfinished run. Pass --recover to resume it, or --force to start again.")
    if folder.exists() and not is_run and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not a training folder, so it is never replaced. Choose another.")
    check_output(folder, inputs, force)


@contextmanager
def _replacing(folder: Path) -> Iterator[None]:
    """An earlier run is set aside, and comes back if the new one ends before its first checkpoint."""
    existed, earlier = folder.exists(), None
    if existed and any(folder.iterdir()):
        earlier = folder.rename(tempfile.mkdtemp(prefix=f"{folder.name}.replaced-", dir=folder.parent))
    try:
        yield
    except BaseException as error:
        if any(folder.glob(CHECKPOINTS)):
            if earlier:
                click.echo(f"The earlier run is kept in {earlier}.", err=True)
        elif earlier or not isinstance(error, KeyboardInterrupt):
            shutil.rmtree(folder, ignore_errors=True)
            if earlier:
                earlier.rename(folder)
            elif existed:
                folder.mkdir(exist_ok=True)
        raise
    if earlier:
        shutil.rmtree(earlier)


def _train(config: dict[str, Any], folder: Path, recover: bool) -> None:
    os.environ.update(BARS if sys.stderr.isatty() else {"TQDM_DISABLE": "1"})
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logging.raiseExceptions = False  # or a full disk prints a traceback for each line of out.log
    import_plugin(FOR_TRAINING)
    from weak_ner.plugin.training.run import train

    with nullcontext() if recover else _replacing(folder.resolve()):
        train(config, folder, recover)
    for pattern in (CHECKPOINTS, "metrics_epoch_*.json", ".unfinished-*"):
        for path in folder.glob(pattern):
            path.unlink()


def run(config: dict[str, Any], folder: Path, recover: bool) -> None:
    name, archive = shlex.quote(str(folder)), folder / ARCHIVE
    if recover and archive.exists() and not any(folder.glob(CHECKPOINTS)):
        click.echo(f"The run in {folder} has already finished.", err=True)
    else:
        try:
            _train(config, folder, recover)
        except KeyboardInterrupt:
            resumable = (folder / CONFIG).exists() and not archive.exists()
            click.echo("\nInterrupted." + f" Resume with: weak-ner train --out {name} --recover" * resumable, err=True)
            sys.exit(130)
    _show_scores(json.loads((folder / "metrics.json").read_text()))
    click.echo(f"The model is {archive}\nNext: weak-ner tag {shlex.quote(str(archive))} FILE", err=True)


def _show_scores(metrics: dict[str, Any]) -> None:
    prefix = "best_validation_"
    dev = {name.removeprefix(prefix): value for name, value in metrics.items() if name.startswith(prefix)}
    if not dev.get("gold"):
        return
    suffixes = [name.removeprefix("gold") for name in dev if name.startswith("gold-")] + [""]
    rows = [
        (
            suffix[1:] or "all",
            *(f"{100 * dev[kind + suffix]:.2f}" for kind in ("precision", "recall", "f1")),
            dev[f"gold{suffix}"],
        )
        for suffix in suffixes
    ]
    click.echo(format_table([("dev file", "precision", "recall", "F1", "names"), *rows]))
    if "f1-labelled" in dev:
        click.echo(
            f"The file is partly labelled. Without the names found elsewhere, F1 is {100 * dev['f1-labelled']:.2f}."
        )
    if "f1-known-types" in dev:
        click.echo(f"Over the types that the model knows, F1 is {100 * dev['f1-known-types']:.2f}.")
