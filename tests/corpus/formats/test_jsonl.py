import json
from pathlib import Path

import pytest

from weak_ner.corpus import files
from weak_ner.corpus.errors import InputError
from weak_ner.corpus.formats.jsonl import to_line
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.sentence import Label

SAMPLE = Path(__file__).parent / "samples" / "format-1.jsonl"
RECORDS = [{"tokens": ["Ann", "]"], "tags": ["B-PER", "O"]}, {"tokens": ["{"]}]


def test_the_stored_sample_of_format_1_still_loads():
    first, second = read_corpus(SAMPLE)
    assert first.tags == ["B-PER", "I-PER", "?", "B-LOC|B-ORG", "I-LOC|I-ORG", "O"]
    assert [first.text[start:end] for start, end in first.offsets] == first.tokens
    assert first.labels == [Label(0, 2, ("PER",), "anchor", 0.75), Label(3, 5, ("LOC", "ORG"), "lists")]
    assert (first.confidence, first.coverage, first.document, first.language) == (
        0.25,
        0.3333,
        "A synthetic page",
        "en",
    )
    assert (second.characters, second.labels[0].optional, second.line) == (True, True, 2)
    assert to_line(first) + to_line(second) == SAMPLE.read_bytes().replace(b'format":1', b'format":2')


def test_the_stored_sample_of_format_2_still_loads():
    path = SAMPLE.with_name("format-2.jsonl")
    (sentence,) = read_corpus(path)
    assert sentence.labels == [
        Label(0, 1, ("PER",), "tagger", 0.75),
        Label(2, 3, ("FOOD",), "FOOD.txt"),
        Label(1, 3, ("LOC", "PER"), "tagger", outside=True),
        Label(0, 1, ("PER",), "rules.conll", optional=True, outside=True),
        Label(2, 3, ("PER",), "rules.conll", optional=True, outside=True),
    ]
    assert sentence.sources == {"tagger": ("LOC", "PER"), "FOOD.txt": ("FOOD",), "rules.conll": ("PER",), "terms": ()}
    assert (sentence.document, sentence.position) == ("notes.txt", 4)
    assert to_line(sentence) == path.read_bytes()


def test_a_newer_format_is_refused_by_name_even_when_skipping(read):
    with pytest.raises(InputError, match="line 1: the corpus is in format 3, and this release reads formats 1 and 2"):
        read('{"tokens": ["a"], "weak_ner_format": 3}', skip_bad_rows=True)


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        '{"words": ["Ann", "]"], "tags": ["B-PER", "O"], "entities": [{"start": 0}]}\n{"sentence": "{"}',
        '{"id": 1, "tokens": ["Ann", "]"], "ner_tags": ["B-PER", "O"]}\n{"tokens": []}\n{"text": "{"}',
    ],
)
def test_the_shapes_of_a_json_corpus(read, monkeypatch, text):
    monkeypatch.setattr(files, "BLOCK", 30)
    assert read(text) == [(["Ann", "]"], ["B-PER", "O"]), (["{"], ["?"])]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"tokens": ["a", "b"], "tags": ["O"]}', "2 tokens but 1 tags"),
        ('{"tokens": "a b"}', '"tokens" must be a list of strings'),
        ('{"tokens": ["a"], "tags": "O"}', '"tags" must be a list'),
        ('{"tokens": ["a"], "tags": [3]}', "the label 3 is a number"),
        ('{"tokens": ["a"], "tags": [null]}', "the tag None is not"),
        ('{"tokens": ["a"], "tags": [["O"]]}', ".* is not a name"),
        ('{"tokens": ["a"], "spans": [[0, 2, "X"]]}', "the span from 0 to 2"),
        ('{"tokens": ["a"], "labels": [{"start": 0}], "tags": ["O"], "weak_ner_format": 1}', ".* is malformed"),
        ('{"tokens": ["a"], "sources": {"X": "list"}, "weak_ner_format": 2}', ".* is malformed"),
        (
            '{"tokens": ["a"], "outside": [{"ranges": [[0, 2]], "types": [], "source": ""}], "weak_ner_format": 2}',
            "a label",
        ),
        ('{"tokens": ["a"', "not valid JSON"),
        ("[" * 10_000, "not valid JSON"),
        ("3", "not a JSON object"),
    ],
)
def test_a_bad_record_is_named_or_skipped(read, line, cause):
    text = f'{{"tokens": ["x"]}}\n{line}\n{{"tokens": ["y"]}}\n'
    with pytest.raises(InputError, match=f"corpus.txt, line 2: {cause}"):
        read(text)
    assert read(text, skip_bad_rows=True) == [(["x"], ["?"]), (["y"], ["?"])]


@pytest.mark.parametrize("rest", ['{"tokens": ["b"', '{"tokens": ' + "[" * 100_000])
def test_a_broken_array_is_named_by_line(read, rest):
    with pytest.raises(InputError, match="line 3: .*JSON"):
        read('[\n{"tokens": ["a"]},\n' + rest)
