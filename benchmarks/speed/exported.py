"""Exported packages, each alone in a new environment: size, memory, start-up, speed and agreement with the archive.

python -m benchmarks.speed.exported --data FOLDER [SECTION...]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import weak_ner
from benchmarks.speed import corpora, models
from benchmarks.speed.corpora import ENGLISH, NEWS, SETSWANA
from benchmarks.speed.timing import duration, in_turn, ratio, show
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.scoring.matches import Comparison

TEST_FILES = {SETSWANA: "setswana/test.txt", ENGLISH: "wikigold/test.conll", NEWS: "news/test"}
ENCODER = "dslim/bert-base-NER"
LIST_TOKENS, SINGLE_TOKENS, ENCODER_TOKENS = 20_000, 5_000, 1_000
# Each side's script defines `tag(texts)` and `tag_one(text)`. MODEL and THREADS are filled in.
OURS = "import MODEL; tag = tag_one = MODEL.load(THREADS).tag"
SPACY = """
import spacy, thinc.api
thinc.api.set_current_ops(thinc.api.NumpyOps(use_blis=False))
nlp = spacy.load("MODEL")
names = lambda doc: [(one.text, one.label_, one.start_char, one.end_char) for one in doc.ents]
tag, tag_one = lambda texts: list(map(names, nlp.pipe(texts, batch_size=256))), lambda text: names(nlp(text))
"""
PIPELINE = """
import transformers
tag_one = transformers.pipeline("token-classification", "MODEL", aggregation_strategy="simple")
tag = lambda texts: tag_one(sorted(texts, key=len), batch_size=8)
"""
TIMED = """
import json, sys, time
texts, few = json.load(sys.stdin)
tag(texts[:5])
started = time.perf_counter(); tag(texts); middle = time.perf_counter(); list(map(tag_one, few))
print(json.dumps([middle - started, time.perf_counter() - middle]))
"""
TAGGED = """
import json, re, sys
results = tag(json.load(sys.stdin))
print(json.dumps([results, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024]))
"""


def _run(python, script, model, given=None, threads=1):
    script = script.replace("MODEL", str(model)).replace("THREADS", str(threads))
    environment = os.environ | {"OMP_NUM_THREADS": str(threads), "CUDA_VISIBLE_DEVICES": ""}
    command = [python, "-I", "-c", script]
    done = subprocess.run(command, input=json.dumps(given), env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout or "null")


def _installed(bench, archive, name, *options):
    """The Python of a new environment that has only this export, and no pip."""
    package, environment = bench.out / "packages" / name, bench.out / "environments" / name
    python = environment / "bin" / "python"
    if not package.exists():
        shutil.rmtree(environment, ignore_errors=True)
        export = ["weak_ner", "export", archive, "--out", package, "--name", name, *options]
        for command in (
            export,
            ["venv", "--without-pip", environment],
            ["pip", "--python", python, "install", package],
        ):
            subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.DEVNULL)
    return python


def _bilstm(bench, corpus):
    name = f"{corpus.name.lower()}_tagger"
    return _installed(bench, models.trained_default(bench, corpus), name), name


def _encoders(bench):
    archive = models.trained_encoder(bench, ENGLISH, ENCODER)
    return [(_installed(bench, archive, name, *flags), name) for name, *flags in (["floats"], ["integers", "--int8"])]


def _megabytes(folder):
    return f"{sum(path.lstat().st_size for path in folder.rglob('*')) / 1e6:.0f} MB"


def _texts(bench, corpus, *sizes):
    parts = [corpus.first(bench, size) if size else [] for size in sizes]
    return [list(map(corpus.text_of, part)) for part in parts], [sum(len(s.tokens) for s in part) for part in parts]


def _names(results):
    names = ((row, one) for row, result in enumerate(results) for one in result["entities"])
    return {(row, one["start"], one["end"], one["label"]): one["confidence"] for row, one in names}


def prepare(bench):
    """Trains and installs what the other sections need, which they otherwise do themselves."""
    for corpus in TEST_FILES:
        _bilstm(bench, corpus), models.spacy_pipeline(bench, corpus)
    _encoders(bench)


def agreement(bench):
    rows = []
    for corpus, file in TEST_FILES.items():
        (python, name), texts = _bilstm(bench, corpus), list(map(corpus.text_of, read_corpus(bench.data / file)))
        results, memory = _run(python, OURS + TAGGED, name, texts, threads=0)
        found, expected = _names(results), _names(weak_ner.load(models.trained_default(bench, corpus)).tag(texts))
        same = found.keys() & expected.keys()
        gap = max(abs(found[key] - expected[key]) for key in same)
        sizes = _megabytes(python.parents[1]), f"{memory / 1e6:.0f} MB"
        rows.append((corpus.name, len(expected), len(found), len(same), f"{gap:.4f}", *sizes))
    header = ["Test file", "Archive's names", "Package's", "Same", "Largest gap", "Installed", "Peak memory"]
    show("The whole test file in one call", header, rows)


def start_up(bench):
    def seconds(python, script, model):
        started = time.perf_counter()
        _run(python, f"{script}\ntag_one({text!r})", model, threads=os.cpu_count())
        return time.perf_counter() - started

    (python, name), text = _bilstm(bench, SETSWANA), _texts(bench, SETSWANA, 1)[0][0][0]
    peer = partial(seconds, sys.executable, SPACY, models.spacy_pipeline(bench, SETSWANA))
    times = in_turn({"ours": partial(seconds, python, OURS, name), "peer": peer}, bench.rounds)
    row = duration(times["ours"]), duration(times["peer"]), ratio(times["peer"], times["ours"])
    show("One sentence, from start to exit", ["Package", "spaCy", "Ratio"], [row])


def _rates(bench, sides, texts, tokens):
    """For each side, the median tokens a second in one list, and text by text."""
    rounds = [{name: _run(*side, texts) for name, side in sides.items()} for _ in range(bench.rounds)]
    medians = {name: [sorted(one[name][i] for one in rounds)[len(rounds) // 2] for i in (0, 1)] for name in sides}
    return {name: [count / max(one, 1e-9) for count, one in zip(tokens, medians[name], strict=True)] for name in sides}


def bilstm(bench):
    rows = []
    for corpus in TEST_FILES:
        python, name = _bilstm(bench, corpus)
        peer = sys.executable, SPACY + TIMED, models.spacy_pipeline(bench, corpus)
        sides = {"ours": (python, OURS + TIMED, name), "peer": peer}
        rates = _rates(bench, sides, *_texts(bench, corpus, LIST_TOKENS, SINGLE_TOKENS))
        for call, ours, theirs in zip(("A list", "One by one"), rates["ours"], rates["peer"], strict=True):
            rows.append((call, corpus.name, f"{ours:,.0f}", f"{theirs:,.0f}", ratio(ours, theirs)))
    show("The BiLSTM on one thread", ["Texts", "Corpus", "Package, tokens/s", "spaCy, tokens/s", "Ratio"], sorted(rows))


def encoder(bench):
    sides = {name: (python, OURS + TIMED, name) for python, name in _encoders(bench)}
    sides["pipeline"] = sys.executable, PIPELINE + TIMED, ENCODER
    rates = _rates(bench, sides, *_texts(bench, ENGLISH, ENCODER_TOKENS, 0))
    rows = [(name, f"{rate:,.0f}", ratio(rate, rates["pipeline"][0])) for name, (rate, _) in rates.items()]
    show(f"{ENCODER} on one thread", ["", "Tokens/s", "Ratio"], rows)


def rounding(bench):
    gold, rows, floats = list(read_corpus(bench.data / TEST_FILES[ENGLISH])), [], None
    for python, name in _encoders(bench):
        script = f"{OURS}_tokens{TAGGED}"
        results, memory = _run(python, script, name, [one.tokens for one in gold])
        f1 = Comparison([one.tags for one in gold], [result["tags"] for result in results]).overall.f1
        floats = floats or _names(results)
        same = f"{len(floats.keys() & _names(results).keys())} of {len(floats)}"
        rows.append((name, f"{f1:.1%}", same, _megabytes(python.parents[1]), f"{memory / 1e6:.0f} MB"))
    show(f"{ENCODER} on {ENGLISH.name}'s test file", ["", "F1", "Floats' names", "Installed", "Peak memory"], rows)


def main():
    sections = {one.__name__: one for one in (prepare, agreement, start_up, bilstm, encoder, rounding)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(sections)}; all if left out")
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--out", type=Path, default=Path("runs/speed"), help="for models, packages and environments")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    bench = corpora.Bench(arguments.data.resolve(), arguments.out.resolve(), arguments.rounds, list(TEST_FILES), 0)
    bench.out.mkdir(parents=True, exist_ok=True)
    for section in arguments.sections or sections:
        sections[section](bench)


if __name__ == "__main__":
    main()
