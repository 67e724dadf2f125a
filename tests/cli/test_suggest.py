import csv

from click.testing import CliRunner

from weak_ner.cli.main import main
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.tags import spans_of


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_the_names_are_a_dictionary_that_matches_as_often_as_promised(archive, fixtures, tmp_path):
    text, names = fixtures / "text.txt", tmp_path / "next" / "new-names.csv"
    assert run("suggest", archive, text, "--out", tmp_path / "next", "--count", 1).exit_code == 0
    (row,) = csv.DictReader(names.read_text(encoding="utf-8-sig").splitlines())
    assert run("label", text, "--dictionary", names, "--out", tmp_path / "weak.jsonl").exit_code == 0
    types = [span.label for sentence in read_corpus(tmp_path / "weak.jsonl") for span in spans_of(sentence.tags)]
    assert types == [row["type"]] * int(row["matches"])


def test_a_wiki_folder_gives_full_lists_that_are_not_overwritten(archive, fixtures, tmp_path):
    command = "suggest", archive, fixtures / "corpus", "--out", tmp_path, "--count", 5, "--to", "label-studio"
    assert run(*command).exit_code == 0
    assert len(list(read_corpus(tmp_path / "to-label.json"))) == 5
    assert len((tmp_path / "doubtful-labels.csv").read_bytes().splitlines()) == 6
    assert "--force" in run(*command).output


def test_a_missing_corpus_is_named(archive, tmp_path):
    result = run("suggest", archive, tmp_path / "absent.jsonl", "--out", tmp_path / "next")
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "absent.jsonl: no such file" in result.output
