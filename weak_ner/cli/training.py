"""What `weak-ner train` does around AllenNLP's run: paths, the output folder and a calm terminal."""

import json
import logging
import os
import shlex
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import corpus_file
from weak_ner.corpus.text_table import format_table
from weak_ner.learning import run_folder
from weak_ner.learning.run_folder import ARCHIVE, CONFIG
from weak_ner.plugin.loading import import_plugin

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
    for path in (*weak, *gold):
        corpus_file(path)
    if dev and os.path.isdir(dev):
        raise InputError(f"{dev} is a folder. Name the file to score on.")
    own_devs = (Path(folder, "dev.jsonl") for folder in weak)
    dev = dev or next((str(path) for path in own_devs if path.is_file() and path.stat().st_size), None)
    return {
        "train_data_path": {"weak": list(map(located, weak)), "gold": list(map(located, gold))},
        "validation_data_path": dev and located(dev),
    }


def _train(config: dict[str, Any], folder: Path, recover: bool, force: bool) -> None:
    os.environ.update(BARS if sys.stderr.isatty() else {"TQDM_DISABLE": "1"})
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logging.raiseExceptions = False  # or a full disk prints a traceback for each line of out.log
    import_plugin()
    from weak_ner.plugin.training.run import train

    with run_folder.locked(folder) if recover else run_folder.new_run(folder, config, force):
        train(config, folder, recover)
        run_folder.tidy(folder)


def run(config: dict[str, Any], folder: Path, recover: bool, force: bool = False) -> None:
    name, archive = shlex.quote(str(folder)), folder / ARCHIVE
    if not recover:  # now too, since importing AllenNLP takes seconds
        run_folder.check_replaceable(folder, config, force)
    try:
        if recover and archive.exists() and not run_folder.has_checkpoint(folder):
            click.echo(f"The run in {folder} has already finished.", err=True)
        else:
            _train(config, folder, recover, force)
    except KeyboardInterrupt:
        resumable = (folder / CONFIG).exists() and not archive.exists()
        click.echo("\nInterrupted." + f" Resume with: weak-ner train --out {name} --recover" * resumable, err=True)
        sys.exit(130)
    finally:
        for earlier in run_folder.earlier_runs(folder):
            click.echo(f"The earlier run is kept in {earlier}.", err=True)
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
