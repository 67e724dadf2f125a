import csv

import pytest

from weak_ner.cli.commands.convert import FORMAT_NAMES
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.writing import FORMATS

SUFFIXES = {"spacy": "spacy", "label-studio": "json", "csv": "csv", "conll": "conll"}


def tagged(path):
    return [(sentence.tokens, sentence.tags) for sentence in read_corpus(path)]


def test_the_command_offers_every_format():
    assert list(FORMATS) == FORMAT_NAMES


@pytest.mark.parametrize("name", FORMAT_NAMES[:-1])
def test_a_gold_corpus_survives_each_format(run_weak_ner, corpus_file, tmp_path, name):
    source = corpus_file('"/O Zoë/B-PER Lee/I-PER Ann/B-PER ,/O =/O 😀/O Oslo/B-creative-work', "#/O Bob/B-PER")
    out = tmp_path / f"out.{SUFFIXES.get(name, 'jsonl')}"
    assert run_weak_ner("convert", source, "--out", out, "--to", name).exit_code == 0
    assert tagged(out) == tagged(source)


@pytest.mark.parametrize(
    ("name", "tags", "loss"),
    [
        ("conll", ["B-PER", "?", "B-?", "O"], None),
        ("spacy", ["B-PER", "?", "?", "O"], "untyped names and alternatives: lost in 1 of them"),
        ("doccano", ["B-PER", "O", "O", "O"], "the difference between unknown and O: lost in 1 of them"),
        ("label-studio", ["?"] * 4, "untyped names and alternatives"),
    ],
)
def test_it_says_what_a_format_cannot_hold(run_weak_ner, corpus_file, tmp_path, name, tags, loss):
    out = tmp_path / f"out.{SUFFIXES.get(name, 'jsonl')}"
    said = run_weak_ner("convert", corpus_file("Ann/B-PER saw Oslo/B-? ./O"), "--out", out, "--to", name).output
    assert loss in said if loss else "cannot hold" not in said
    assert tagged(out)[0][1] == tags


def test_formulas_stay_text_in_a_spreadsheet(run_weak_ner, corpus_file, tmp_path):
    source = corpus_file("=1+1/O @a/O -/O '=b/O 'c/O")
    run_weak_ner("convert", source, "--out", tmp_path / "out.csv")
    with open(tmp_path / "out.csv", encoding="utf-8-sig") as file:
        assert [row["word"] for row in csv.DictReader(file)] == ["'=1+1", "'@a", "'-", "''=b", "'c"]
    assert tagged(tmp_path / "out.csv") == tagged(source)


def test_renaming_and_dropping_types(run_weak_ner, corpus_file, tmp_path):
    source = corpus_file("a/B-Brand b/I-Brand c/B-MISC d/B-MISC|B-Brand")
    run_weak_ner("convert", source, "--out", tmp_path / "out.conll", "--rename", "Brand=pp", "--rename", "MISC=")
    assert tagged(tmp_path / "out.conll")[0][1] == ["B-pp", "I-pp", "O", "B-pp|O"]


def test_what_cannot_be_done_is_refused(run_weak_ner, corpus_file, tmp_path):
    source = corpus_file("a/O")
    (tmp_path / "not.spacy").write_text("text")
    assert "--to" in run_weak_ner("convert", source, "--out", tmp_path / "out.xyz").output
    assert "would overwrite the input" in run_weak_ner("convert", source, "--out", source, "--force").output
    assert "not a spaCy DocBin" in run_weak_ner("convert", tmp_path / "not.spacy", "--out", "-").output
