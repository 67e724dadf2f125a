"""Whole commands on one sentence, from start to exit."""

import tempfile
from functools import partial

from benchmarks.speed.corpora import SETSWANA
from benchmarks.speed.models import spacy_pipeline, trained_default
from benchmarks.speed.process import command_seconds
from benchmarks.speed.timing import duration, in_turn, show


def run(bench):
    archive, pipeline = trained_default(bench, SETSWANA), spacy_pipeline(bench, SETSWANA)
    sentence = next(one for one in SETSWANA.sentences(bench, "train") if set(one.tags) != {"O"})
    text = SETSWANA.text_of(sentence)
    records = bench.write_json("one.jsonl", [{"sentence": text}])
    commands = {
        "`weak-ner --help`": ["weak-ner", "--help"],
        "`import torch`, and nothing else": ["python", "-c", "import torch"],
        "`weak-ner tag`": ["weak-ner", "tag", archive, records],
        "`weak_ner.load(...).tag(...)`": [
            "python",
            "-c",
            f"import weak_ner; weak_ner.load({str(archive)!r}).tag({text!r})",
        ],
        "`spacy.load(...)(...)`": ["python", "-c", f"import spacy; spacy.load({str(pipeline)!r})({text!r})"],
        "`allennlp predict`": ["allennlp", "predict", archive, records, "--include-package", "weak_ner"],
    }
    with tempfile.TemporaryDirectory() as empty:
        compiling = command_seconds(*commands["`weak-ner tag`"], environment={"NUMBA_CACHE_DIR": empty})
    seconds = in_turn({name: partial(command_seconds, *command) for name, command in commands.items()}, bench.rounds)
    seconds["`weak-ner tag`, the first time after installation (one run)"] = compiling
    show("Start-up", ["Command", "Time"], [(name, duration(value)) for name, value in seconds.items()])
