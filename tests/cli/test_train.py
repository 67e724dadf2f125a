"""Training on good and bad input, through `weak-ner` and `allennlp` alike."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from weak_ner.learning.run_folder import written_files

PEOPLE = '{"tokens": ["Ann", "sings"], "tags": ["B-PER", "O"]}\n'


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("people").write_text(PEOPLE)


@pytest.fixture(params=["weak-ner", "allennlp"])
def refusal(request, run_weak_ner, run_allennlp, fixtures):
    """The message with which training refuses these files."""

    def refusal(weak, gold=None, dev=None):
        if request.param == "allennlp":
            paths = {"train_data_path": {"weak": [weak], "gold": [gold] * bool(gold)}, "validation_data_path": dev}
            recipe = fixtures.parent / "training_config" / "ours.jsonnet"
            message = run_allennlp("train", recipe, "-s", "run", "-o", json.dumps(paths))
            assert not list(Path("run").glob("*.th"))
            return message
        others = [*["--gold", gold] * bool(gold), *["--dev", dev] * bool(dev)]
        result = run_weak_ner("train", "--weak", weak, *others, "--out", "run")
        assert result.exit_code == 1
        assert not Path("run").exists()
        return result.output

    return refusal


@pytest.mark.parametrize(
    "content, said",
    [
        ("", "no sentences"),
        ("\n \n", "no sentences"),
        ("Ann O\nsings O\n", "no typed name anywhere"),
        ('{"tokens": ["Ann"], "tags": ["B-?"]}\n', "no typed name anywhere"),
        ("Ann sings in a choir, and has done so since she was only six years old.\n", "weak-ner label"),
        (PEOPLE + '{"tokens": ["Bo", "sings"], "tags": ["B-PER"]}\n', "line 2: 2 tokens but 1 tags"),
        (None, "no such file"),
    ],
)
def test_a_corpus_with_nothing_to_learn_is_refused(refusal, content, said):
    if content is not None:
        Path("weak.txt").write_text(content)
    message = refusal("weak.txt")
    assert "weak.txt" in message and said in message


@pytest.mark.parametrize("role", ["gold", "dev"])
def test_files_with_no_type_in_common_are_refused(refusal, role):
    Path("brands").write_text("Acme B-Brand\n")
    message = refusal("people", **{role: "brands"})
    assert "(PER)" in message and "(Brand)" in message and "--rename" in message


def test_a_folder_is_no_dev_file(refusal, fixtures):
    assert "is a folder" in refusal("people", dev=str(fixtures / "corpus"))


def test_rare_and_missing_types_are_named_before_training(run_weak_ner):
    Path("weak").write_text(PEOPLE * 30 + '{"tokens": ["Oslo"], "tags": ["B-LOC"]}\n' * 2 + '{"tokens": 3}\n')
    Path("dev").write_text("Ann B-PER\nof O\nAcme B-ORG\n")
    result = run_weak_ner("train", "--weak", "weak", "--dev", "dev", "--skip-bad-rows", "--out", "run")
    before, _, after = result.output.partition("  loss ")
    for said in ("Skipped 1 sentence", "LOC 2, PER 30", "LOC is labelled only 2 times", "0 names of ORG"):
        assert said in before
    assert "Over the types that the model knows" in after


def test_a_run_prints_only_its_own_lines(small_config, fixtures):
    """In a new process, since much of other libraries' noise comes as they are imported."""
    Path("short.json").write_text(json.dumps(small_config(epochs=1)))
    options = ["--weak", fixtures / "corpus", "--recipe", "short.json", "--out", "my run"]
    result = subprocess.run([sys.executable, "-m", "weak_ner", "train", *options], capture_output=True, text=True)
    lines = result.stderr.splitlines()
    assert [line.split()[0] for line in lines if "dev P" in line] == ["pretraining", "fine-tuning"]
    assert len([line for line in lines if not line.startswith("Note: ")]) < 12 and "Warning" not in result.stderr
    assert lines[-1] == "Next: weak-ner tag 'my run/model.tar.gz' FILE"
    assert [line.split()[0] for line in result.stdout.splitlines()[:5]] == ["dev", "LOC", "ORG", "PER", "all"]


def test_force_replaces_only_what_training_wrote(run_weak_ner):
    def train(out, *more, weak="people"):
        return run_weak_ner("train", "--gold", weak, "--out", out, *more)

    def files():
        return {path: path.read_bytes() for path in Path("run").rglob("*") if path.is_file()}

    assert train("run").exit_code == 0
    assert set(written_files(Path("run"))) == set(files())
    assert "--force" in train("run").output
    own = [Path("run", name) for name in ("data", "vocabulary/notes.txt", "encoder/config.json", "metrics_test.json")]
    for path in own:
        path.parent.mkdir(exist_ok=True)
        path.write_text(PEOPLE)
    first = files()
    assert "would overwrite the input" in train("run", "--force", weak="run/history.json").output
    assert "which it did not write" in train("run", "--force", "--encoder", "run/encoder").output
    Path("empty").touch()
    assert "no sentences" in train("run", "--force", weak="empty").output
    assert files() == first
    for out in ("people", "."):
        assert "never replaced" in train(out, "--force").output
    assert Path("people").read_text() == PEOPLE
    assert train("run", "--force", "--seed", 2, weak="run/data").exit_code == 0
    assert files().keys() == first.keys() and files()[Path("run/best.th")] != first[Path("run/best.th")]
    assert all(path.read_text() == PEOPLE for path in own)
    assert sorted(path.name for path in Path().iterdir()) == ["empty", "people", "run"]


def test_mistakes_are_refused_before_allennlp_is_imported():
    Path("epochs.jsonnet").write_text("(import 'best.jsonnet') + { trainer+: { num_epochs: 3 } }")
    script = """
import sys
from click.testing import CliRunner
from weak_ner.cli.main import main
for options in sys.argv[1:]:
    print(CliRunner().invoke(main, ["train", "--out", "run", *options.split()]).output.splitlines()[-1])
assert not {"allennlp", "torch"} & set(sys.modules)
"""
    mistakes = {
        "--weak absent": "no such file",
        "--weak .": "train.jsonl: no such file",
        "--weak people --dev .": "is a folder",
        "--weak people --vectors absent": "no such file",
        "--weak people --recipe absent": "no recipe",
        "--weak people --recipe epochs.jsonnet": "trainer.num_epochs",
        "--weak people --out people": "never replaced",
        "--recover": "no run to resume",
        "--recover --force": "not both",
    }
    done = subprocess.run([sys.executable, "-c", script, *mistakes], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for line, said in zip(done.stdout.splitlines(), mistakes.values(), strict=True):
        assert said in line


@pytest.mark.parametrize(
    "options, said",
    [
        ([], "--weak, --gold or both"),
        (["--recover"], "no run to resume"),
        (["--weak", "-"], "files that it can read again"),
        (["--gold", "people", "--vectors", "people"], "holds no vectors"),
        (["--gold", "people", "--encoder", "."], "cannot load the Hugging Face model"),
        (["--gold", "people", "--encoder", ".", "--fine-tune", "--vectors", "people"], "Give one of them"),
        (["--weak", "people", "--recipe", "dsner"], "no gold data"),
    ],
)
def test_mistaken_options_are_explained(run_weak_ner, options, said):
    result = run_weak_ner("train", "--out", "run", *options)
    assert result.exit_code in (1, 2) and said in result.output
    assert not Path("run").exists()
