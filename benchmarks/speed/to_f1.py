"""The training time to the dev F1 at which spaCy's NER peaks, from a gold seed and distant labels.

Neither side has pretrained vectors. spaCy has the faster of one thread and all. Seconds leave out reading the corpus
and scoring.
"""

import json
import statistics
import time
from contextlib import suppress
from functools import partial
from itertools import accumulate

from threadpoolctl import threadpool_limits

from benchmarks.speed import spacy_ner
from benchmarks.speed.corpora import EC, NEWS
from benchmarks.speed.models import train_quietly
from benchmarks.speed.process import isolated
from benchmarks.speed.timing import duration, in_turn, ratio, seconds_of, show
from weak_ner.corpus.reading import read_corpus
from weak_ner.jobs.executor import all_cores
from weak_ner.learning.recipes import fill_in

DISTANT = {EC: "ec/ds_pa", NEWS: "news/ds_pa"}
DEV_SENTENCES = 1000  # spaCy would spend as long on scoring all of NEWS's as on training
RECIPE = "best"
TRIAL_TOKENS = 10_000


def _trial_seconds(training, threads):
    with threadpool_limits(threads):
        return seconds_of(partial(training.read, TRIAL_TOKENS))


def _spacy_curve(bench, corpus):
    """Kept between runs, since it takes minutes and does not depend on our code."""
    path = bench.out / f"{corpus.name}-spacy-{bench.spacy_seconds:.0f}s.json"
    if not path.exists():
        sentences = corpus.sentences(bench, "train") + list(read_corpus(bench.data / DISTANT[corpus]))
        trial = spacy_ner.Training(corpus, sentences)
        seconds = in_turn({threads: partial(_trial_seconds, trial, threads) for threads in {1, all_cores()}}, 3)
        threadpool_limits(min(seconds, key=seconds.get))
        curve = []
        for point in spacy_ner.Training(corpus, sentences).curve(corpus.sentences(bench, "dev")[:DEV_SENTENCES]):
            curve.append(point)
            if point[0] >= bench.spacy_seconds:
                break
        bench.write_json(path.name, [curve])
    return json.loads(path.read_text())


def _our_curve(bench, corpus, seed, goal, threads):
    import torch
    from allennlp.training import TrainerCallback

    torch.set_num_threads(threads)
    epochs = []

    class Reached(Exception):
        pass

    @TrainerCallback.register("stopwatch")
    class Stopwatch(TrainerCallback):
        def on_start(self, *arguments, **options):
            self.started = time.perf_counter()

        def on_batch(self, *arguments, is_training, **options):
            if is_training:
                self.seconds = time.perf_counter() - self.started

        def on_epoch(self, trainer, metrics, **options):
            epochs.append((self.seconds, metrics["validation_f1"]))
            if metrics["validation_f1"] >= goal:
                raise Reached
            self.started = time.perf_counter()

    dev = bench.write_corpus(f"{corpus.name}-dev.jsonl", corpus.sentences(bench, "dev")[:DEV_SENTENCES])
    files = {"gold": [str(bench.data / corpus.train)], "weak": [str(bench.data / DISTANT[corpus])]}
    config = fill_in(RECIPE, {"seed": seed, "train_data_path": files, "validation_data_path": str(dev)})
    config["trainer"]["callbacks"].append({"type": "stopwatch"})
    with suppress(Reached):
        train_quietly(config, bench.out / "to-f1")
    seconds, scores = zip(*epochs, strict=True)
    return list(zip(accumulate(seconds), scores, strict=True))


def run(bench):
    rows = []
    for corpus in (one for one in bench.corpora if one in DISTANT):
        points = isolated(_spacy_curve, bench, corpus)
        theirs, peak = max(points, key=lambda point: point[1])
        stopped = " (stopped early)" * (len(points) - 1 - points.index([theirs, peak]) < spacy_ner.PATIENCE)
        for threads in sorted({1, all_cores()}, reverse=True):
            isolated(_our_curve, bench, corpus, 1, 0, threads)  # compiles the kernels, if nothing has yet
            curves = [isolated(_our_curve, bench, corpus, seed + 1, peak, threads) for seed in range(bench.rounds)]
            times = [curve[-1][0] if curve[-1][1] >= peak else float("inf") for curve in curves]
            by_seed = ", ".join(
                duration(seconds) if seconds < float("inf") else f"never ({max(f1 for _, f1 in curve):.1%})"
                for seconds, curve in zip(times, curves, strict=True)
            )
            speed_up = ratio(theirs, statistics.median(times), 10)
            rows.append([corpus.name, f"{peak:.1%}{stopped}", duration(theirs), threads, by_seed, speed_up])
    header = ["Corpus", "spaCy's peak F1", "spaCy", "Our threads", f"`{RECIPE}`, by seed", "Ratio"]
    show("Training time to spaCy's best dev F1", header, rows)
