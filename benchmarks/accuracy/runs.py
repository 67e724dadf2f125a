"""Training runs for the accuracy benchmarks: several at a time, on a thread each, skipping those that are finished."""

import argparse
import atexit
import json
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import time
import traceback
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

SEEDS = (1, 2, 3)


@dataclass
class Run:
    """What `weak-ner train --recipe` would run, and the files to score its model on. `extension` is Jsonnet."""

    name: str
    recipe: str
    weak: list[Path] = field(default_factory=list)
    gold: list[Path] = field(default_factory=list)
    dev: Path | None = None
    scored: dict[str, Path] = field(default_factory=dict)
    seed: int = 1
    vectors: Path | None = None
    encoder: str | None = None
    fine_tune: bool = False
    start_from: Path | None = None
    distil: bool = False
    extension: str = "{}"
    only: tuple[str, ...] | None = None
    keep_model: bool = False

    def folder(self, out):
        return Path(out) / "runs" / self.name.replace(" ", "_") / f"seed-{self.seed}"

    def result(self, out):
        path = self.folder(out) / "result.json"
        return json.loads(path.read_text()) if path.exists() else None

    def config(self):
        from weak_ner.learning.recipes import fill_in

        fields = {
            "seed": self.seed,
            "train_data_path": {"weak": list(map(str, self.weak)), "gold": list(map(str, self.gold))},
            "validation_data_path": self.dev and str(self.dev),
            "vectors": self.vectors and str(self.vectors),
            "pretrained_encoder": self.encoder,
            "fine_tune": self.fine_tune,
            "start_from": self.start_from and str(self.start_from),
        }
        return fill_in(self.recipe, fields, extension=self.extension)


def score(tagger, path, only=None):
    from weak_ner.corpus.options import ReadingOptions
    from weak_ner.corpus.reading import read_corpus
    from weak_ner.corpus.scoring.matches import Comparison

    gold = list(read_corpus(path, ReadingOptions(skip_bad_rows=True)))
    predicted = tagger.tag_tokens(sentence.tokens for sentence in gold)
    comparison = Comparison([sentence.tags for sentence in gold], [one["tags"] for one in predicted], only)
    overall = comparison.overall
    figures = {"precision": overall.precision, "recall": overall.recall, "f1": overall.f1, **overall._asdict()}
    by_type = {name: one.f1 for name, one in comparison.by_type.items()}
    calibration = calibration_error(gold, predicted)
    return figures | {"interval": comparison.f1_interval(), "by_type": by_type, "calibration_error": calibration}


def calibration_error(gold, predicted):
    """Over the predicted names, in ten bins: the mean gap between confidence and the share that is right."""
    from weak_ner.corpus.tags import spans_of

    gaps, count = [0.0] * 10, 0
    for sentence, result in zip(gold, predicted, strict=True):
        right = set(spans_of(sentence.tags))
        for span, entity in zip(spans_of(result["tags"]), result["entities"], strict=True):
            gaps[min(int(10 * entity["confidence"]), 9)] += entity["confidence"] - (span in right)
            count += 1
    return sum(map(abs, gaps)) / max(count, 1)


def _execute(out, threads, run):
    import torch

    import weak_ner
    from weak_ner.corpus.options import ReadingOptions
    from weak_ner.plugin.loading import import_plugin

    torch.set_num_threads(threads)
    import_plugin()
    from weak_ner.plugin.training.distillation import distil
    from weak_ner.plugin.training.run import train

    folder, started = run.folder(out), time.process_time()
    try:
        train(run.config(), folder, recover=(folder / "config.json").exists())
        history = json.loads((folder / "history.json").read_text())
        result = {"seconds": time.process_time() - started, "history": history}
        result["metrics"] = json.loads((folder / "metrics.json").read_text())
        tagger = weak_ner.load(folder)
        if frozen := tagger.model.network.frozen:
            frozen.use_cache()  # so that the seeds share the reading of the dev and test text too
        result |= {name: score(tagger, path, run.only) for name, path in run.scored.items()}
        if tagger.model.carried:
            tagger.model.carried = None
            result["test without lists"] = score(tagger, run.scored["test"], run.only)
        if run.distil:
            distil(folder, [], ReadingOptions())
            small = weak_ner.load(folder / "small.tar.gz")
            result["small"] = {name: score(small, path, run.only) for name, path in run.scored.items()}
    except Exception:  # one failed run must not cost the others
        return f"{run.name}, seed {run.seed} failed:\n{traceback.format_exc()}"
    for pattern in ["*.th", "metrics_epoch_*"] + ([] if run.keep_model else ["model.tar.gz"]):
        for path in folder.glob(pattern):
            path.unlink()
    shutil.rmtree(folder / "vocabulary")
    (folder / "result.part").write_text(json.dumps(result))
    (folder / "result.part").replace(folder / "result.json")
    scores = "dev P {precision:.1%}, R {recall:.1%}, F1 {f1:.2%}".format(**result["dev"])
    return f"{run.name}, seed {run.seed}: {scores}  ({len(history)} epochs, {result['seconds']:.0f} s of CPU)"


@cache
def _workers(jobs):
    """They last as long as this process, so that each imports PyTorch and AllenNLP once."""
    os.environ["TQDM_DISABLE"] = "1"
    pool = multiprocessing.get_context("spawn").Pool(jobs)  # CUDA does not survive a fork
    atexit.register(pool.terminate)
    return pool


def run_all(runs, out, jobs, threads=1):
    if waiting := {run.folder(out): run for run in runs if run.result(out) is None}:
        for line in _workers(jobs).imap_unordered(partial(_execute, out, threads), waiting.values()):
            print(line, file=sys.stderr, flush=True)


def results(runs, out, name):
    return [result for run in runs if run.name == name and (result := run.result(out))]


def mean_and_spread(values):
    """In percent: the mean, and the standard deviation where there are several."""
    values = [100 * value for value in values]
    if not values:
        return "not run"
    return f"{statistics.mean(values):.2f}" + (f" ± {statistics.stdev(values):.2f}" if len(values) > 1 else "")


def table(header, rows):
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def weak_ner_command(*arguments, out):
    """Runs a `weak-ner` command, unless its output is there already."""
    if not Path(out).exists():
        subprocess.run([sys.executable, "-m", "weak_ner", *map(str, arguments), "--out", str(out)], check=True)
    return Path(out)


def command_line(description, sections):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "sections", nargs="*", default=list(sections), help=f"any of {', '.join(sections)}; all if none"
    )
    parser.add_argument("--data", type=Path, required=True, help="the data folder, as docs/benchmarks/ lays it out")
    parser.add_argument("--out", type=Path, default=Path("runs"), help="where runs, tables and plots go")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at a time; 0 only writes the tables")
    parser.add_argument("--background", action="store_true", help="return at once, and log to OUT/log.txt")
    return parser


def regenerate(options, sections):
    """A section is a function of the data and output folders. It gives its runs, and a function to report them."""
    data, out = options.data.resolve(), options.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    if unknown := set(options.sections) - set(sections):
        sys.exit(f"There is no section {', '.join(unknown)}. The sections are {', '.join(sections)}.")
    if options.background:
        with open(out / "log.txt", "a") as log:
            command = [sys.executable, *(argument for argument in sys.orig_argv[1:] if argument != "--background")]
            job = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        print(f"Running as process {job.pid}. Follow {out / 'log.txt'}; the same command resumes it.")
        return
    for name in options.sections:
        runs, report = sections[name](data, out)
        if options.jobs:
            run_all(runs, out, options.jobs)
        (out / f"{name}.md").write_text(text := report() + "\n", encoding="utf-8")
        print(f"## {name}\n\n{text}", flush=True)
