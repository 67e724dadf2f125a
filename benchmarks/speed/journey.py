"""Each step from lists to a package, by its command and from Python, on a small and a large input. One run each."""

import csv
import shutil
from functools import partial

import weak_ner
from benchmarks.speed.corpora import BC5CDR
from benchmarks.speed.process import command_seconds, isolated, log_to
from benchmarks.speed.timing import duration, ratio, seconds_of, show

SIZES = (5_000, 110_000)  # tokens
RULES = [{"label": "Chemical", "regex": r"\b[a-z]{3,}(?:azole|mycin|olol|cillin)\b"}]
SEQEVAL = """import sys
from seqeval.metrics import classification_report
gold, found = ([[row.split()[-1] for row in one.splitlines()] for one in open(path).read().strip().split("\\n\\n")]
    for path in sys.argv[1:])
print(classification_report(gold, found))"""
SPACY_CONFIG = "-m", "spacy", "init", "config", "--lang", "en", "--pipeline", "ner"


def _inputs(bench, tokens):
    shutil.rmtree(folder := bench.out / "journey", ignore_errors=True)
    (folder / "letters").mkdir(parents=True)
    sentences = BC5CDR.first(bench, tokens)
    texts = list(map(BC5CDR.text_of, sentences))
    bench.write("journey/text.txt", texts)
    bench.write_json("journey/rules.jsonl", RULES)
    bench.write_corpus("journey/gold.jsonl", sentences)
    for start in range(0, len(texts), 20):
        bench.write(f"journey/letters/{start}.txt", texts[start : start + 20])
    with open(folder / "table.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "body"), *enumerate(texts)])
    return folder, texts


def _commands(bench, folder):
    def own(line, *arguments):
        words = [folder / word[1:] if word[0] == "@" else word for word in line.split()]
        return command_seconds("weak-ner", *words, *arguments)

    lists = bench.data / "bc5cdr" / "dictionary.tsv"
    seconds = {
        "label": own("label @text.txt --tokenized --rules @rules.jsonl --out @weak.jsonl --dictionary", lists),
        "train": own("train --weak @weak.jsonl --carry-lists --out @run"),
        "tag a table": own("tag @run/model.tar.gz @table.csv --text-column body --out @entities.csv"),
        "tag documents": own("tag @run/model.tar.gz @letters --documents --out @letters.jsonl"),
        "export": own("export @run --out @package --name my_tagger"),
        "suggest": own("suggest @run/model.tar.gz @weak.jsonl --out @next"),
        "report on a corpus": own("report @weak.jsonl --out @corpus.html"),
    }
    own("tag @run/model.tar.gz @gold.jsonl --out @found.jsonl")
    seconds["score"] = own("score @gold.jsonl @found.jsonl")
    seconds["compare two"] = own("score @gold.jsonl @found.jsonl @weak.jsonl")
    package = "-m", "my_tagger", folder / "table.csv", "--text-column", "body"
    seconds["the package's command"] = command_seconds(
        "python", *package, environment={"PYTHONPATH": f"{folder}/package"}
    )
    for line in ("@gold.jsonl @gold.conll", "@found.jsonl @found.conll", "@weak.jsonl @weak.spacy"):
        own("convert {} --out {}".format(*line.split()))
    command_seconds("python", *SPACY_CONFIG, folder / "spacy.cfg")
    paths = (word for part in ("train", "dev") for word in (f"--paths.{part}", folder / "weak.spacy"))
    debug = "-m", "spacy", "debug", "data", folder / "spacy.cfg", *paths
    seqeval = "-c", SEQEVAL, folder / "gold.conll", folder / "found.conll"
    peers = {"score": ("seqeval", seqeval), "report on a corpus": ("`spacy debug data`", debug)}
    return seconds, {step: (name, command_seconds("python", *line)) for step, (name, line) in peers.items()}


def _functions(bench, folder, texts):
    """Each after a first call on little data, which imports the libraries."""
    log_to(bench.out / "journey.log")
    tagger, gold, found = weak_ner.load(folder / "run"), folder / "gold.jsonl", folder / "found.jsonl"
    label = partial(weak_ner.label, dictionary=bench.data / "bc5cdr" / "dictionary.tsv", rules=RULES, tokenized=True)
    weak_ner.train(label(texts[:20]), out=folder / "warm").tag(texts[:20])
    tagger.tag(texts[:20])
    jobs = {
        "label": partial(label, texts),
        "train": partial(weak_ner.train, folder / "weak.jsonl", carry_lists=True, out=folder / "again"),
        "tag a table": partial(tagger.tag, texts),
        "score": partial(weak_ner.score, gold, found),
        "compare two": partial(weak_ner.score, gold, found, folder / "weak.jsonl"),
        "export": partial(weak_ner.export, folder / "run", folder / "second", "my_tagger"),
    }
    return {step: seconds_of(job) for step, job in jobs.items()}


def run(bench):
    rows = []
    for tokens in SIZES:
        folder, texts = _inputs(bench, tokens)
        (commands, peers), functions = _commands(bench, folder), isolated(_functions, bench, folder, texts)
        for step, seconds in commands.items():
            name, theirs = peers.get(step, ("", 0))
            peer = f"{name}, {duration(theirs)}: {ratio(theirs, seconds, 2)}" if name else ""
            rows.append(
                [step, f"{tokens:,}", duration(seconds), duration(functions[step]) if step in functions else "", peer]
            )
    show(
        "The whole journey",
        ["Step", "Tokens", "Command", "From Python", "The command's peer"],
        sorted(rows, key=lambda row: row[0]),
    )
