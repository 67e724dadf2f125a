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


def test_tagging_never_imports_allennlp(tmp_path, fixtures, archive):
    imported = imported_by([f"tag '{archive}' fixtures/text.txt --out tagged.jsonl"], tmp_path, fixtures)
    assert "torch" in imported
    assert not imported & {"allennlp", "spacy", "sklearn", "transformers"}
