import json
from pathlib import Path

import pytest

FILES = {
    "layers.tsv": "Łódź\tO\tB-LOC\nwon\tB-X\tO\n".encode("cp1250"),
    "plain.conll": "Zoë\tB-PER\nleft\tO\n".encode(),
    "corpus.jsonl": '{"tokens": ["São"], "tags": ["B-LOC"]}'.encode(),
    "text.txt": "Zoë saw Łódź".encode(),
    "towns.txt": "Łódź".encode("cp1250"),
}


@pytest.fixture
def run(run_weak_ner, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).write_bytes(content)

    def run(command):
        result = run_weak_ner(*command.split(), "--out", "-")
        records = map(json.loads, result.stdout.splitlines())
        tagged = [f"{token}/{tag}" for one in records for token, tag in zip(one["tokens"], one["tags"], strict=True)]
        return result.stderr if result.exit_code else " ".join(tagged)

    return run


@pytest.mark.parametrize(
    "options",
    ["--format conll --tag-column 3 --encoding cp1250", "--tag-column layers.tsv=3 --encoding layers.tsv=cp1250"],
)
def test_an_option_for_one_file_leaves_the_others_as_they_are(run, options):
    assert (
        run(f"convert layers.tsv plain.conll corpus.jsonl {options}") == "Łódź/B-LOC won/O Zoë/B-PER left/O São/B-LOC"
    )


def test_the_encoding_of_a_name_list_is_not_that_of_the_text(run):
    assert run("label text.txt --dictionary LOC=towns.txt --encoding cp1250") == "Zoë/? saw/? Łódź/B-LOC"


def test_an_option_for_the_only_file_is_obeyed(run):
    assert run("convert plain.conll --encoding latin-1") == "ZoÃ«/B-PER left/O"
    assert run("label plain.conll --phrases text.txt --format text").startswith("Zoë/? B/?")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--tag-column 3", "--tag-column does not fit"),
        ("--encoding klingon", "not an encoding"),
        ("--format brat", "none of jsonl"),
        ("--encoding missing.txt=cp1252", "missing.txt: no such file"),
    ],
)
def test_an_option_that_cannot_hold_is_refused(run, options, message):
    assert message in run(f"convert plain.conll {options}")
