"""`allennlp train`, `evaluate` and `predict`, on `weak_tagger` and on allennlp-models' `crf_tagger`."""

import json
from functools import partial

from benchmarks.speed import configs
from benchmarks.speed.process import allennlp_seconds, isolated, log_to
from benchmarks.speed.timing import duration, in_turn, ratio, show

PACKAGES = {
    "ours": ["weak_ner"],
    "peer": ["crf_tagger", "benchmarks.speed.stock_predictor", "weak_ner.plugin.training.optimizer"],
}


def _included(side):
    return [word for package in PACKAGES[side] for word in ("--include-package", package)]


def _data_file(bench, side, name, sentences):
    return bench.write_corpus(f"{name}.jsonl", sentences) if side == "ours" else bench.write_pairs(name, sentences)


def _config(bench, corpus, side, count=None):
    name, build = f"{corpus.name}-{side}-{count}", configs.ours if side == "ours" else configs.crf_tagger
    files = (
        _data_file(bench, side, f"{name}-{part}", corpus.sentences(bench, part)[:count]) for part in ("train", "dev")
    )
    return bench.write_json(f"{name}.json", [build(corpus, *files)])


def _train(bench, side, warm_up, config, folder):
    """The seconds of the epoch with its validation, by AllenNLP's own clock."""
    log_to(bench.out / "allennlp.log")
    for one in (warm_up, config):
        allennlp_seconds("train", one, "-s", folder, "--force", *_included(side))
    hours, minutes, seconds = json.loads((folder / "metrics.json").read_text())["training_duration"].split(":")
    return 3600 * int(hours) + 60 * int(minutes) + float(seconds)


def _training(bench, corpus, side):
    pair = _config(bench, corpus, side, 30), _config(bench, corpus, side)
    return partial(isolated, _train, bench, side, *pair, bench.out / f"{corpus.name}-{side}")


def epoch(bench):
    rows = []
    for corpus in bench.corpora:
        seconds = in_turn({side: _training(bench, corpus, side) for side in PACKAGES}, bench.rounds)
        sizes = (f"{sum(len(one.tokens) for one in corpus.sentences(bench, part)):,}" for part in ("train", "dev"))
        rows.append([corpus.name, " + ".join(sizes), *_cells(seconds, 5)])
    show("An epoch with validation, by `allennlp train`", ["Corpus", "Tokens", "Ours", "`crf_tagger`", "Ratio"], rows)


def _cells(seconds, target):
    return duration(seconds["ours"]), duration(seconds["peer"]), ratio(seconds["peer"], seconds["ours"], target)


def _less_start_up(bench, command, archive, one_sentence, whole, *options):
    """The command's seconds on a whole file, less those on one sentence."""
    log_to(bench.out / "allennlp.log")
    paths = one_sentence, one_sentence, whole
    _, start_up, total = (allennlp_seconds(command, archive, path, *options) for path in paths)
    return total - start_up


def _archive(bench, corpus, side):
    """The one that `epoch` left."""
    archive = bench.out / f"{corpus.name}-{side}" / "model.tar.gz"
    if not archive.exists():
        _training(bench, corpus, side)()
    return archive


def inference(bench):
    rows = []
    for corpus in bench.corpora:
        archives = {side: _archive(bench, corpus, side) for side in PACKAGES}
        for command, batch, target, tokens in (
            ("evaluate", None, 4, 50_000),
            ("predict", 1, 2, 5_000),
            ("predict", 64, 4, 30_000),
        ):
            sentences, measures = corpus.first(bench, tokens), {}
            for side, archive in archives.items():
                options, parts = _included(side), {f"{side}-one": sentences[:1], f"{side}-all": sentences}
                if command == "evaluate":
                    files = [_data_file(bench, side, name, part) for name, part in parts.items()]
                else:
                    files = [
                        bench.write_json(name, ({"tokens": s.tokens} for s in part)) for name, part in parts.items()
                    ]
                    options += ["--batch-size", batch, "--silent", "--output-file", bench.out / "predicted.jsonl"]
                    options += ["--predictor", "tokens"] * (side == "peer")
                measures[side] = partial(isolated, _less_start_up, bench, command, archive, *files, *options)
            work = f"`{command}`" + (f", batch {batch}" if batch else "")
            size = sum(len(one.tokens) for one in sentences)
            rows.append([work, corpus.name, f"{size:,}", *_cells(in_turn(measures, bench.rounds), target)])
    header = ["Command", "Corpus", "Tokens", "Ours", "`crf_tagger`", "Ratio"]
    show("`allennlp evaluate` and `predict`, less start-up", header, sorted(rows, key=lambda row: row[0]))
