"""What each command imports. These run in new processes, since this one has imported everything."""

import subprocess
import sys

SCRIPT = """
import shlex, sys
from weak_ner.cli.main import main
for command in sys.argv[1:]:
    main(shlex.split(command), standalone_mode=False)
print(*sys.modules)
"""


def imported_by(commands, folder, fixtures):
    (folder / "fixtures").symlink_to(fixtures)
    done = subprocess.run([sys.executable, "-c", SCRIPT, *commands], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def test_help_imports_no_large_library(tmp_path, fixtures):
    imported = imported_by(["--help", "train --help", "tag --help"], tmp_path, fixtures)
    assert "click" in imported
    assert not imported & {"torch", "numpy", "duckdb", "numba"}


def test_commands_that_need_no_model_never_import_torch(tmp_path, fixtures):
    commands = [
        "wiki fixtures/wiki.xml --types fixtures/types.json --out corpus --workers 1",
        "types fixtures/wiki.xml --workers 1",
        "label fixtures/text.txt --dictionary-from fixtures/gold.conll --out labelled.jsonl --workers 1",
        "convert fixtures/gold.conll --out gold.jsonl",
        "score fixtures/gold.conll gold.jsonl",
        "vectors corpus/dev.jsonl --out vectors.txt",
    ]
    assert "torch" not in imported_by(commands, tmp_path, fixtures)


def test_tagging_leaves_out_the_libraries_that_allennlp_needs_for_other_work(tmp_path, fixtures, archive):
    imported = imported_by([f"tag '{archive}' fixtures/text.txt --out tagged.jsonl"], tmp_path, fixtures)
    assert "allennlp" in imported
    assert not imported & {"spacy", "sklearn", "nltk"}


AFTER_LOADING = """
import builtins, sys
import weak_ner
hook = builtins.__import__
weak_ner.load(sys.argv[1]).tag("Ann left")
assert builtins.__import__ is hook and not {"spacy", "sklearn", "nltk"} & set(sys.modules)

import pytest, spacy, torch
from allennlp.common import Params
from allennlp.common.util import sanitize
from allennlp.data.fields import TextField
from allennlp.modules.transformer import ActivationLayer
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.metrics import Auc

tokens = list(spacy.blank("en")("Ann left"))
assert sanitize(tokens) == ["Ann", "left"] and len(TextField(tokens)) == 2
with pytest.raises(Exception, match="must be passed Tokens"):
    TextField(["Ann"])
layer, metric = ActivationLayer(2, 3, "relu"), Auc()
assert layer(torch.randn(9, 2)).min() >= 0
metric(torch.tensor([0.1, 0.9]), torch.tensor([0, 1]))
assert metric.get_metric() == 1
optimizer = torch.optim.SGD(layer.parameters(), 0.5)
assert LearningRateScheduler.from_params(Params({"type": "constant"}), optimizer=optimizer).get_values() == [0.5]
"""


def test_loading_puts_off_those_libraries_and_the_rest_of_allennlp_still_works(archive):
    done = subprocess.run([sys.executable, "-c", AFTER_LOADING, archive], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
