"""What `weak-ner train` says around a run."""

import json
import logging
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from weak_ner.api import training
from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.text_table import format_table
from weak_ner.labeling.quality import FEW_HELD_OUT
from weak_ner.learning import run_folder
from weak_ner.learning.run_folder import ARCHIVE, CONFIG, SMALL

SHOWN_FINDINGS = 3
# tqdm reads these when it is imported, and AllenNLP gives no other hold on its bars.
BARS = {
    "TQDM_LEAVE": "",
    "TQDM_DELAY": "0.5",
    "TQDM_NCOLS": str(min(72, shutil.get_terminal_size().columns - 1)),
    "TQDM_ASCII": " =",
    "TQDM_BAR_FORMAT": "  {percentage:3.0f}% |{bar}| {n_fmt}/{total_fmt}, {remaining} left",
}


def calm_the_terminal() -> None:
    os.environ.update(BARS if sys.stderr.isatty() else {"TQDM_DISABLE": "1"})
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logging.raiseExceptions = False  # or a full disk prints a traceback for each line of out.log


def run(
    config: dict[str, Any],
    folder: Path,
    recover: bool,
    force: bool,
    distil: bool,
    texts: Sequence[str],
    reading: ReadingOptions,
) -> None:
    archive, files = folder / ARCHIVE, training.check_distilling(config, distil, texts)
    try:
        if recover and archive.exists() and not run_folder.has_checkpoint(folder):
            click.echo(f"The run in {folder} has already finished.", err=True)
        else:
            training.run(config, folder, recover, force)
        if distil:
            training.distil(folder, files, reading)
    except KeyboardInterrupt:
        resumable = (folder / CONFIG).exists() and (distil or not archive.exists())
        options = ["--out", str(folder), "--recover", *["--distil"] * distil, *(f"--text={path}" for path in texts)]
        click.echo("\nInterrupted." + f" Resume with: weak-ner train {shlex.join(options)}" * resumable, err=True)
        sys.exit(130)
    finally:
        for earlier in run_folder.earlier_runs(folder):
            click.echo(f"The earlier run is kept in {earlier}.", err=True)
    _show_scores(json.loads((folder / "metrics.json").read_text()))
    _show_findings(folder)
    small = f", and the small one {folder / SMALL}" * distil
    click.echo(f"The model is {archive}{small}\nNext: weak-ner tag {shlex.quote(str(archive))} FILE", err=True)


def _show_findings(folder: Path) -> None:
    findings = run_folder.saved_reports(folder).get("findings", [])
    for finding in findings[:SHOWN_FINDINGS]:
        click.echo(f"Note: {finding['problem']} {finding['cure']}", err=True)
    if len(findings) > SHOWN_FINDINGS:
        click.echo(f"For all {len(findings)} findings: weak-ner report {shlex.quote(str(folder))}", err=True)


def _show_scores(metrics: dict[str, Any]) -> None:
    prefix = "best_validation_"
    dev = {name.removeprefix(prefix): value for name, value in metrics.items() if name.startswith(prefix)}
    if not dev.get("gold"):
        return
    suffixes = [name.removeprefix("gold") for name in dev if name.startswith("gold-")] + [""]
    few = [suffix[1:] for suffix in suffixes[:-1] if dev[f"gold{suffix}"] < FEW_HELD_OUT]
    if few and dev.get("unlabelled"):  # such a file holds only the easiest names, and any model scores near 100
        click.echo(f"The dev file is partly labelled, with too few names of {', '.join(few)} to give a score.")
        return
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
