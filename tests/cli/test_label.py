import json
from pathlib import Path

import pytest

from weak_ner.corpus.reading import read_corpus


@pytest.fixture
def label(run_weak_ner, tmp_path, monkeypatch):
    """Labels a file with this content, and gives each sentence's tags, or else the error."""
    monkeypatch.chdir(tmp_path)
    Path("names.tsv").write_text("Paris\tLOC\nParis\tPER\nOslo\tLOC\nOslo Metro\tORG\nAnn\tPER\n")

    def label(content, *options, out="out.jsonl"):
        Path("input.txt").write_text(content, encoding="utf-8")
        result = run_weak_ner("label", "input.txt", "--dictionary", "names.tsv", "--out", out, *options)
        return result.output if result.exit_code else [" ".join(sentence.tags) for sentence in read_corpus(out)]

    return label


def test_raw_text(label):
    assert label("Ann took Oslo Metro. No name.\n\nParis") == ["B-PER ? B-ORG I-ORG ?", "? ? ?", "B-LOC|B-PER"]


def test_only_matched_sentences_ignoring_case_as_columns(label):
    assert label("No name.\nOSLO!", "--only-matched", "--ignore-case", out="out.conll") == ["B-LOC ?"]
    assert Path("out.conll").read_text() == "OSLO\tB-LOC\n!\t?\n\n"


def test_a_dropped_type_does_not_hide_a_shorter_name(label):
    assert label("Oslo Metro Paris", "--rename", "ORG=", "--rename", "LOC=GPE") == ["B-GPE ? B-GPE|B-PER"]


def test_phrases_shield_their_tokens(label):
    Path("phrases.txt").write_text("Oslo\nold town\n")
    assert label("Oslo old town", "--phrases", "phrases.txt") == ["B-LOC B-?|O I-?|O"]


def test_a_dictionary_from_a_seed_by_character(label):
    Path("seed.txt").write_text("i\tB-X\n6\tI-X\n好\tO\n", encoding="utf-8")
    assert label("我想要买i66", "--dictionary-from", "seed.txt") == ["? ? ? ? B-X I-X ?"]
    assert next(read_corpus("out.jsonl")).characters


def test_tokenised_text_keeps_its_tokens(label):
    assert label("Ann-Marie left . Ann", "--tokenized") == ["? ? ? B-PER"]


@pytest.mark.parametrize(
    ("options", "tags"),
    [
        ([], "B-FOOD ? B-PER ? B-LOC"),
        (["--input-labels", "weak"], "B-FOOD|B-LOC B-LOC B-PER ? B-LOC"),
        (["--input-labels", "ignore"], "B-LOC B-LOC B-PER ? ?"),
    ],
)
def test_the_labels_of_an_input(label, options, tags):
    assert label("Oslo\tB-FOOD\nOslo\tO\nAnn\tO\nin\tO\nRome\tB-LOC\n", *options) == [tags]


def test_a_labelled_corpus_takes_more_sources(label, run_weak_ner):
    Path("more.txt").write_text("Metro\nAnn\nRome\n")
    label("Ann took Oslo Metro to Rome")
    first = Path("out.jsonl").read_text()
    result = run_weak_ner("label", "-", "--dictionary", "LOC=more.txt", "--out", "two.jsonl", input=first)
    record = json.loads(Path("two.jsonl").read_text())
    assert record["tags"] == ["B-LOC|B-PER", "?", "B-ORG|O", "B-LOC|I-ORG", "?", "B-LOC"]
    assert {label["source"] for label in record["labels"]} == {"names.tsv", "more.txt"}
    assert "Next: weak-ner train --weak two.jsonl" in result.output


def test_the_summary_names_types_with_few_labels_and_idle_renamings(label, run_weak_ner):
    options = ["--dictionary", "names.tsv", "--rename", "PERS=X", "--out", "-"]
    result = run_weak_ner("label", "-", *options, input="Ann.\n" * 20 + "Oslo")
    assert "Too few labels to learn from: LOC (1), ORG (0)." in result.output
    assert "there is no PERS" in result.output
    assert result.output.count('"tokens"') == 21


def test_outputs_are_protected(label):
    assert label("Ann") == ["B-PER"]
    assert "--force" in label("Oslo")
    assert label("Oslo", "--force") == ["B-LOC"]
    for source in ("input.txt", "names.tsv"):
        assert "would overwrite the input" in label("Ann", "--force", out=source)


@pytest.mark.parametrize(
    ("content", "message"), [(" \n", "no text"), ("a\tO\nb\nc\tO\n", "line 2: the tag is missing")]
)
def test_bad_input_leaves_nothing_behind(label, content, message):
    assert message in label(content)
    assert sorted(path.name for path in Path().iterdir()) == ["input.txt", "names.tsv"]


@pytest.mark.parametrize(("trust", "source"), [("gold", "gold"), ("weak", "input.txt")])
def test_an_o_says_nothing_of_a_type_that_its_file_lacks(label, trust, source):
    assert label("Bo\tB-PER\nlikes\tO\nOslo\tO\n", "--input-labels", trust) == ["B-PER ? B-LOC"]
    (sentence,) = read_corpus("out.jsonl")
    assert sentence.sources == {source: ("PER",), "names.tsv": ("LOC", "ORG", "PER")}
    assert [label[:4] for label in sentence.labels if label.outside] == [(1, 3, ("PER",), source)]


def test_a_name_that_gold_overrules_is_still_recorded(label):
    assert label("Ann\tO\nBo\tB-PER\n", "--rename", "LOC=", "--rename", "ORG=") == ["O B-PER"]
    assert [name[:4] for name in next(read_corpus("out.jsonl")).names][0] == (0, 1, ("PER",), "names.tsv")


def test_each_list_is_a_source_with_a_name_of_its_own(label):
    for folder in ("old", "new"):
        Path(folder).mkdir()
        Path(folder, "PER.txt").write_text("Ann\n")
    Path("new/FOOD.txt").write_text("figs\n")
    assert label("Ann left", "--dictionary", "old", "--dictionary", "new") == ["B-PER ?"]
    (sentence,) = read_corpus("out.jsonl")
    assert {name.source for name in sentence.names} == {"names.tsv", "old/PER.txt", "new/PER.txt"}
    assert sentence.sources["FOOD.txt"] == ("FOOD",)


def test_labellings_that_were_made_elsewhere(label):
    Path("llm.conll").write_text("Figs\tB-FOOD\ngrow.\tO\n\nAnn\tO\nsaw\tO\nBo\tB-NAME\n.\tO\n\nOther\tO\ntext\tO\n")
    Path("checked.conll").write_text("Oslo\tB-ORG\nwon\tO\n!\tO\n")
    options = "--labels", "llm.conll", "--labels", "gold=checked.conll", "--rename", "NAME=PER"
    assert label("Ann saw Bo. Oslo won!\nFigs grow.", *options) == ["B-PER ? B-PER ?", "B-ORG ? ?", "B-FOOD ? ?"]
    first, second, third = read_corpus("out.jsonl")
    assert (set(first.sources), set(second.sources)) == ({"llm.conll", "names.tsv"}, {"gold", "names.tsv"})
    assert (third.document, third.position) == ("input.txt", 2)
    assert "llm.conll has none of the input's sentences" in label("Nothing alike.", *options, "--force")
