"""Tables 1 to 3 of Yang et al. 2018, beside our runs."""

import json
import random
from itertools import compress
from statistics import mean

from benchmarks.accuracy.runs import SEEDS, Run, mean_and_spread, results, table, weak_ner_command
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.renaming import Renaming
from weak_ner.corpus.scoring.evaluation import evaluate
from weak_ner.corpus.tags import UNKNOWN, Span, spans_of, tags_of
from weak_ner.corpus.writing import write_corpus

VECTORS = "chinese-characters-100d.txt"
AT_RANDOM = "{ more_callbacks:: [{ type: 'instance_selector', shuffle: true }] }"
SYSTEMS = {  # the recipe, an extension, and the paper's dev and test F1 on EC and on NEWS
    "LSTM-CRF on H": ("lstm_crf_seed", "{}", {"ec": (62.49, 59.19), "news": (81.94, 76.45)}),
    "LSTM-CRF on H+A": ("lstm_crf", "{}", {"ec": (59.42, 54.59), "news": (74.54, 69.09)}),
    "LSTM-CRF+SL": ("lstm_crf_sl", "{}", {"ec": (60.66, 56.23), "news": (78.72, 73.19)}),
    "LSTM-CRF-PA": ("lstm_crf_pa", "{}", {"ec": (62.35, 60.08), "news": (82.77, 78.38)}),
    "LSTM-CRF-PA+SL": ("dsner", "{}", {"ec": (63.04, 61.45), "news": (83.40, 79.22)}),
    "LSTM-CRF-PA, random selector": ("dsner", AT_RANDOM, {}),
}
DICT_BASED = {"ec": (42.41, 44.02), "news": (52.14, 47.75)}
TABLE_3 = {25: (40.57, 45.29), 50: (48.73, 51.21), 100: (59.19, 61.45)}  # test F1 of LSTM-CRF and of -PA+SL
EC_TYPES = ["Product=cp", "Brand=pp", "Model=xh", "Specification=gg", "Material="]
CORRUPT_SHARE = 0.3
AS_TEXT = ["--ignore-case", "--input-labels", "ignore"]


def dictionary_options(name, data):
    if name == "news":
        return ["--dictionary", f"PER={data / name / 'dictionary'}"]
    return ["--dictionary", data / name / "dictionary", *(f"--rename={pair}" for pair in EC_TYPES)]


def _runs(name, recipe, extension, folder, gold, weak):
    files = {"dev": folder / "dev", "scored": {part: folder / part for part in ("dev", "test")}}
    files |= {"gold": [gold], "weak": [] if recipe == "lstm_crf_seed" else [weak], "vectors": folder.parent / VECTORS}
    return [Run(name, recipe, seed=seed, extension=extension, **files) for seed in SEEDS]


def _system_runs(name, system, data):
    recipe, extension, _ = SYSTEMS[system]
    return _runs(f"{name} {system}", recipe, extension, data / name, data / name / "train", data / name / "ds_pa")


def _dictionary_row(name, data, out):
    scores = []
    for part in ("dev", "test"):
        gold, matched = data / name / part, out / "corpora" / f"{name}-{part}-matched.jsonl"
        weak_ner_command("label", gold, *dictionary_options(name, data), *AS_TEXT, out=matched)
        scores.append(evaluate(gold, matched, None, Renaming({}), False).to_json())
    dev, test = scores
    ours = [f"{100 * value:.2f}" for value in (dev["f1"], test["precision"], test["recall"], test["f1"])]
    return ["Dict-based", f"{DICT_BASED[name][0]:.2f}", ours[0], f"{DICT_BASED[name][1]:.2f}", *ours[1:], ""]


def main_table(name, data, out):
    runs = [run for system in SYSTEMS for run in _system_runs(name, system, data)]

    def report():
        rows = [_dictionary_row(name, data, out)]
        for system, (_, _, published) in SYSTEMS.items():
            found = results(runs, out, f"{name} {system}")
            dev, test = (f"{value:.2f}" for value in published[name]) if published else ("", "")
            ours = [mean_and_spread(one["test"][kind] for one in found) for kind in ("precision", "recall", "f1")]
            kept = [one["metrics"]["selector_keep_rate"] for one in found if "selector_keep_rate" in one["metrics"]]
            ours_dev = mean_and_spread(one["dev"]["f1"] for one in found)
            rows.append([system, dev, ours_dev, test, *ours, mean_and_spread(kept) if kept else ""])
        return table(
            ["System", "Paper's dev F1", "Dev F1", "Paper's test F1", "Test P", "Test R", "Test F1", "% kept"], rows
        )

    return runs, report


def seed_sizes(data, out):
    """Table 3. The paper's raw pool is not published, so each smaller seed's dictionary relabels `ds_pa`'s text."""
    systems = ("LSTM-CRF on H", "LSTM-CRF-PA+SL")
    runs = [run for system in systems for run in _system_runs("ec", system, data)]
    sentences = list(read_corpus(data / "ec" / "train"))
    random.Random(0).shuffle(sentences)
    for share in (25, 50):
        seed, distant = (out / "corpora" / f"ec-{kind}-{share}.jsonl" for kind in ("seed", "distant"))
        write_corpus(seed, sentences[: len(sentences) * share // 100], "jsonl")
        weak_ner_command(
            "label", data / "ec" / "ds_pa", "--dictionary-from", seed, *AS_TEXT, "--only-matched", out=distant
        )
        for system in systems:
            runs += _runs(f"ec {share} {system}", SYSTEMS[system][0], "{}", data / "ec", seed, distant)

    def report():
        rows = []
        for share, published in TABLE_3.items():
            rows.append([f"{share}%"])
            for system, paper in zip(systems, published, strict=True):
                found = results(runs, out, f"ec {system}" if share == 100 else f"ec {share} {system}")
                rows[-1] += [f"{paper:.2f}", mean_and_spread(one["test"]["f1"] for one in found)]
        return table(["Share of H", "Paper's LSTM-CRF", "Ours", "Paper's -PA+SL", "Ours"], rows)

    return runs, report


def corrupted(data, out):
    """Does the selector drop sentences whose labels were replaced by a random span?"""
    sentences, draw = list(read_corpus(data / "ec" / "ds_pa")), random.Random(0)
    types = sorted({span.label for sentence in sentences for span in spans_of(sentence.tags)})
    is_corrupt = [draw.random() < CORRUPT_SHARE for _ in sentences]
    for sentence in compress(sentences, is_corrupt):
        start = draw.randrange(length := len(sentence.tokens))
        span = Span(start, min(length, start + draw.randint(1, 3)), draw.choice(types))
        sentence.tags = tags_of([span], length, rest=UNKNOWN)
    write_corpus(distant := out / "corpora" / "ec-corrupted.jsonl", sentences, "jsonl")
    runs = _runs("ec corrupted", "dsner", "{ joint+:: { epochs: 15 } }", data / "ec", data / "ec" / "train", distant)

    def report():
        exports = [run.folder(out) / "keep_probabilities.jsonl" for run in runs if run.result(out)]
        kept = [[json.loads(line)["keep"] for line in path.read_bytes().splitlines()] for path in exports]
        groups = {"Corrupted": is_corrupt, "Left alone": [not one for one in is_corrupt]}
        rows = [
            [name, sum(chosen), mean_and_spread(mean(compress(one, chosen)) for one in kept)]
            for name, chosen in groups.items()
        ]
        return table(["Distant sentences", "Count", "Keep probability, %"], rows)

    return runs, report
