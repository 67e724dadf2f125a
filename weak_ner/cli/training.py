"""What `weak-ner train` does around AllenNLP's run: paths, the output folder and a calm terminal."""

import json
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from weak_ner.cli.text_table import format_table
from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import check_output
from weak_ner.plugin import FOR_TRAINING, import_plugin

CONFIG = "config.json"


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
    config: dict[str, Any] = json.loads((folder / CONFIG).read_text())
    return config


def check_folder(folder: Path, inputs: Iterable[str], force: bool) -> None:
    is_run = (folder / CONFIG).is_file() and (folder / "meta.json").is_file()
    if is_run and not force and not (folder / "model.tar.gz").exists():
        raise InputError(f"{folder} holds an unfinished run. Pass --recover to resume it, or --force to start again.")
    check_output(folder, inputs, force)
    if folder.exists() and not is_run and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is not a training folder, so even --force leaves it alone. Choose another.")


@contextmanager
def _replacing(folder: Path) -> Iterator[None]:
    """An earlier run is set aside, and comes back if the new one fails before it has anything to resume from."""
    earlier = None
    if folder.exists() and any(folder.iterdir()):
        earlier = folder.rename(tempfile.mkdtemp(prefix=f"{folder.name}.replaced-", dir=folder.parent))
    try:
        yield
    except BaseException:
        if not any(folder.glob("model_state_*")):
            shutil.rmtree(folder, ignore_errors=True)
            if earlier:
                earlier.rename(folder)
        elif earlier:
            click.echo(f"The earlier model is kept in {earlier}.", err=True)
        raise
    if earlier:
        shutil.rmtree(earlier)


def run(config: dict[str, Any], folder: Path, recover: bool) -> None:
    # tqdm reads these when it is imported, and AllenNLP gives no other hold on its bars.
    os.environ.update({"TQDM_LEAVE": "", "TQDM_DELAY": "0.5"} if sys.stderr.isatty() else {"TQDM_DISABLE": "1"})
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    import_plugin(FOR_TRAINING)
    from weak_ner.training.run import train

    name = shlex.quote(str(folder))
    try:
        if recover:
            train(config, folder, recover=True)
        else:
            with _replacing(folder.resolve()):
                train(config, folder)
    except KeyboardInterrupt:
        resumable = any(folder.glob("model_state_*"))
        click.echo(
            f"\nInterrupted. Resume with: weak-ner train --out {name} --recover" if resumable else "\nInterrupted.",
            err=True,
        )
        sys.exit(130)
    _show_scores(json.loads((folder / "metrics.json").read_text()))
    click.echo(f"Wrote {folder / 'model.tar.gz'}\nNext: weak-ner tag {name}/model.tar.gz FILE", err=True)


def _show_scores(metrics: dict[str, Any]) -> None:
    prefix = "best_validation_"
    dev = {name.removeprefix(prefix): value for name, value in metrics.items() if name.startswith(prefix)}
    if not dev:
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
            f"The file is partly labelled. Leaving out names found in its unlabelled text, F1 is {100 * dev['f1-labelled']:.2f}."
        )
