import json
import re
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from weak_ner.cli.main import main


def report(*arguments, out="-"):
    return CliRunner().invoke(main, ["report", *map(str, arguments), "--out", str(out)])


def copy_of(archive, folder, **config):
    for name in ("history.json", "model.tar.gz"):
        shutil.copy(archive.parent / name, folder)
    (folder / "config.json").write_text(json.dumps(json.loads((archive.parent / "config.json").read_text()) | config))
    return folder


def test_a_corpus_comes_through_a_pipe_without_torch(fixtures):
    code = (
        "import sys; from weak_ner.cli.main import main; main(standalone_mode=False); sys.exit('torch' in sys.modules)"
    )
    corpus = (fixtures / "corpus" / "train.jsonl").read_bytes()
    done = subprocess.run([sys.executable, "-c", code, "report", "-", "--out", "-"], input=corpus, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    page = done.stdout.decode()
    assert f"<b>{len(corpus.splitlines()):,}</b> sentences" in page
    assert page.index('id="findings"') < page.index('id="counts"') < page.index('id="sources"')


def test_a_silver_file_with_few_names_gives_no_headline(archive, corpus_file):
    page = report(archive, "--gold", corpus_file("Ann/B-PER left the town")).output
    assert "</b> F1" not in page and "too few names of LOC, ORG, PER" in page


def test_a_run_shows_its_own_score_and_phases(archive):
    page = report(archive.parent).output
    f1 = json.loads((archive.parent / "metrics.json").read_text())["best_validation_f1"]
    assert f1 > 0
    assert f"<b>{100 * f1:.1f}</b> F1" in page
    assert re.findall('y="14">(.*?)<', page) == ["pretraining", "fine-tuning"] * 2
    assert page.count('class="kept"') == 4
    assert report(archive).output == page


@pytest.mark.parametrize(("dev", "said"), [(None, "had no dev file"), ("moved.conll", "no longer there")])
def test_a_run_without_its_dev_file_is_scored_on_another(archive, fixtures, tmp_path, dev, said):
    folder = copy_of(archive, tmp_path, validation_data_path=dev)
    history = json.loads((folder / "history.json").read_text())
    (folder / "history.json").write_text(json.dumps([row | {"dev": {}, "loss": None} for row in history]))
    assert said in report(folder).output
    assert 'id="confusion"' in report(folder, "--gold", fixtures / "gold.conll").output


def test_bad_input_is_named_and_nothing_is_written(archive, fixtures, tmp_path):
    (tmp_path / "empty.jsonl").touch()
    (tmp_path / "food.conll").write_text("rice\tB-FOOD\n")
    (tmp_path / "config.json").write_text("{}")
    for arguments, said in [
        ([tmp_path / "empty.jsonl"], "is empty"),
        ([tmp_path / "absent"], "no such file"),
        ([tmp_path], "must be finished"),
        ([archive, "--gold", tmp_path / "food.conll"], "--rename"),
        ([fixtures / "corpus", "--gold", fixtures / "gold.conll"], "no training folder"),
    ]:
        result = report(*arguments, out=tmp_path / "report.html")
        assert result.exit_code and said in result.output
    assert not (tmp_path / "report.html").exists()


def test_an_input_is_never_overwritten(archive, tmp_path):
    folder = copy_of(archive, tmp_path)
    assert "would overwrite" in report(folder, "--force", out=folder / "model.tar.gz").output
    assert report(folder, out=folder / "report.html").exit_code == 0
    assert "--force" in report(folder, out=folder / "report.html").output
