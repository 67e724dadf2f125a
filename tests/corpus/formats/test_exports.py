import json
import zipfile

import pytest

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.writing import doccano_record

TEXT = "Ann Lee saw Oslo."
TOKENS = ["Ann", "Lee", "saw", "Oslo", "."]
LABELLED = (TOKENS, ["B-PER", "I-PER", "O", "B-LOC", "O"])
SPANS = [(0, 7, "PER"), (12, 16, "LOC")]


def lines(*records):
    return "\n".join(map(json.dumps, records))


def studio_result(text, spans):
    return [{"type": "labels", "value": {"start": a, "end": b, "text": text[a:b], "labels": [t]}} for a, b, t in spans]


@pytest.mark.parametrize(
    "record",
    [
        {"id": 1, "text": TEXT, "label": SPANS, "Comments": []},
        {"data": TEXT, "labels": SPANS},
        {"text": TEXT, "entities": [{"id": 1, "label": t, "start_offset": a, "end_offset": b} for a, b, t in SPANS]},
        {
            "text": TEXT,
            "tokens": [{"text": "Ann", "start": 0, "end": 3, "id": 0}],
            "spans": [{"start": a, "end": b, "label": t} for a, b, t in SPANS],
            "answer": "accept",
        },
        {"data": {"story": TEXT}, "annotations": [{"result": studio_result(TEXT, SPANS) + [{"type": "relation"}]}]},
        {"text": TEXT, "label": [result["value"] for result in studio_result(TEXT, SPANS)], "annotation_id": 4},
        {"text": TEXT, "label": [(0, 8, "PER"), (11, 16, "LOC")]},
    ],
    ids=["doccano", "old doccano", "doccano relations", "Prodigy", "Label Studio", "JSON-MIN", "spaces selected"],
)
def test_spans_by_character_offset(read, record):
    assert read(lines(record)) == read(json.dumps([record], indent=1)) == [LABELLED]


@pytest.mark.parametrize(
    ("record", "tag"),
    [
        ({"text": TEXT, "label": []}, "?"),
        ({"text": TEXT, "spans": [], "answer": "accept"}, "O"),
        ({"text": TEXT, "label": [], "answer": None, "annotation_id": 1}, "O"),
        ({"text": TEXT, "spans": [{"start": 0, "end": 3, "label": "PER"}], "answer": "ignore"}, "?"),
        ({"data": {"text": TEXT}, "annotations": [], "predictions": [{"result": studio_result(TEXT, SPANS)}]}, "?"),
        ({"data": {"text": TEXT}, "annotations": [{"result": [], "was_cancelled": True}]}, "?"),
        ({"data": {"text": TEXT}, "annotations": [{"result": []}]}, "O"),
    ],
)
def test_a_record_is_all_outside_only_if_somebody_said_so(read, record, tag):
    assert read(lines({"text": TEXT, "label": SPANS}, record)) == [LABELLED, (TOKENS, [tag] * 5)]


def test_a_span_that_ends_inside_a_token_splits_it(read):
    assert read(lines({"text": "ex Oslobanen", "label": [(3, 7, "LOC")]})) == [
        (["ex", "Oslo", "banen"], ["O", "B-LOC", "O"])
    ]


def test_overlaps_are_reported_and_the_longer_span_stands(read, caplog):
    assert read(lines({"text": TEXT, "label": [(0, 3, "ORG"), *SPANS]})) == [LABELLED]
    assert "line 1: 'Ann Lee' (PER) overlaps 'Ann' (ORG)" in caplog.text


def test_offsets_counted_by_a_browser(read):
    value = {"start": 3, "end": 7, "text": "Oslo", "labels": ["LOC"]}
    record = {"data": {"text": "😀 Oslo!"}, "annotations": [{"result": [{"value": value}]}]}
    assert read(lines(record)) == [(["😀", "Oslo", "!"], ["O", "B-LOC", "O"])]


@pytest.mark.parametrize(
    "span", [(12, 99, "LOC"), (3, 3, "LOC"), (0, 3), (0, 3, 7), {"start": 0, "end": 3, "label": "X", "text": "Bob"}]
)
def test_a_span_that_does_not_fit_its_text(read, span):
    with pytest.raises(InputError, match="line 1: .*(span|label)"):
        read(lines({"text": TEXT, "label": [span]}))


def test_a_document_is_cut_into_sentences_but_never_inside_a_span(read):
    text = "We saw Stop. Go today. " * 50
    sentences = read(lines({"text": text, "label": [(7 + 23 * n, 15 + 23 * n, "ART") for n in range(50)]}))
    assert (
        sentences
        == [(["We", "saw", "Stop", ".", "Go", "today", "."], ["O", "O", "B-ART", "I-ART", "I-ART", "O", "O"])] * 50
    )


def test_a_record_may_choose_its_tokeniser(read):
    records = lines(
        {"text": "ab", "label": [(0, 2, "X")], "characters": True}, {"data": {"text": "ab", "language": "zh"}}
    )
    assert read(records) == [(["a", "b"], ["B-X", "I-X"]), (["a", "b"], ["?", "?"])]


def test_a_type_has_one_spelling(read):
    records = lines(*({"text": "Oslo", "label": [(0, 4, name)]} for name in ["loc", "LOC", "LOC", " LOC"]))
    assert read(records) == [(["Oslo"], ["B-LOC"])] * 4


def names(sentences):
    return [token for tokens, tags in sentences for token, tag in zip(tokens, tags, strict=True) if tag[0] in "BI"]


VALUES = [result["value"] for result in studio_result(TEXT, SPANS)]
PATHS = [{"value": {"start": a, "end": b, "taxonomy": [["Name", t]]}} for a, b, t in SPANS]
NOTE = {"value": {"start": 0, "end": 7, "text": ["a note"]}}
EARLIER = {"result": studio_result(TEXT, SPANS[:1]), "created_at": "2020-01-01T10:00"}
LATER = {"result": studio_result(TEXT, SPANS), "created_at": "2020-03-01T10:00"}
SAME = {
    "imported answer": [{"text": TEXT, "answer": "reject", "label": SPANS, "Comments": []}],
    "imported tags": [{"text": TEXT, "tokens": TOKENS, "ner_tags": ["B-X"] * 5, "label": SPANS, "Comments": []}],
    "own control": [{"story": TEXT, "names": VALUES, "id": 1, "annotation_id": 1, "created_at": "2020"}],
    "two annotators": [
        {"text": TEXT, "id": 1, "label": VALUES, "annotation_id": 2, "created_at": "2021"},
        {"text": TEXT, "id": 1, "label": VALUES[:1], "annotation_id": 1, "created_at": "2020"},
    ],
    "confirmed guesses": [{"text": TEXT, "label": [v | {"score": 0.4} for v in VALUES], "annotation_id": 1}],
    "taxonomy": [{"data": {"text": TEXT}, "annotations": [{"result": PATHS}]}],
    "a note": [{"data": {"text": TEXT}, "annotations": [{"result": [NOTE, *LATER["result"]]}]}],
    "completions": [{"data": {"text": TEXT}, "completions": [LATER, {"result": [], "skipped": True}]}],
    "latest first": [{"data": {"text": TEXT}, "annotations": [LATER, EARLIER]}],
    "token offsets": [{"text": TEXT, "tokens": TOKENS, "entities": [(0, 2, "PER"), (3, 4, "LOC")]}],
    "tokens alone": [{"tokens": TOKENS, "entities": [{"start": 0, "end": 2, "type": "PER"}, (3, 4, "LOC")]}],
    "GLiNER's training data": [{"tokenized_text": TOKENS, "ner": [(0, 1, "PER"), (3, 3, "LOC")]}],
    "pairs of offsets": [{"text": TEXT, "mentions": [{"span": [a, b], "type": t} for a, b, t in SPANS]}],
    "spaCy's pairs": [[TEXT, {"entities": SPANS}]],
    "with classes": [{"classes": ["PER", "LOC"], "annotations": [[TEXT, {"entities": SPANS}], None]}],
}


@pytest.mark.parametrize("shape", SAME)
def test_other_shapes_of_the_same_annotation(read, shape):
    assert read(lines(*SAME[shape]), "a.jsonl") == read(json.dumps(SAME[shape], indent=1), "a.json") == [LABELLED]


@pytest.mark.parametrize(
    ("text", "span", "unit"),
    [
        ("🎉🎉 we saw Oslo today", (12, 16), "utf-16"),
        ("🎉🎉 we saw Oslo today", (10, 14), None),
        ("one\r\ntwo\r\nwe saw Oslo today", (15, 19), "utf-16-lf"),
        ("ce\u0301de\u0301 we saw Oslo today", (12, 16), "graphemes"),
        ("क्या हम Oslo गए", (6, 10), "graphemes"),
    ],
)
def test_offsets_are_taken_in_the_unit_that_fits(read, caplog, text, span, unit):
    assert names(read(lines({"text": text, "label": [(*span, "LOC")]}))) == ["Oslo"]
    assert f"count {unit}." in caplog.text if unit else not caplog.text


def test_a_unit_holds_for_the_whole_file(read):
    clear, unclear = (
        {"text": "🎉🎉 Oslo won", "label": [(3, 7, "LOC")]},
        {"text": "🎉去北京了", "label": [(2, 4, "LOC")]},
    )
    assert names(read(lines(unclear, clear))) == ["北", "京", "Oslo"]
    assert names(read(lines(unclear))) == ["去", "北"]  # as doccano counts


def test_offsets_that_fit_under_no_unit_are_refused_until_one_is_named(read):
    record = lines({"text": "🎉 Oslobanen opened", "label": [(5, 9, "LOC")]})
    with pytest.raises(InputError, match="line 1: the spans do not fit.*--offset-unit"):
        read(record)
    assert names(read(record, offset_unit="utf-16")) == ["loba"]


def test_doccano_is_given_its_own_units(read):
    record = doccano_record(Sentence(["🎉", "to", "Oslo"], ["O", "O", "B-LOC"], "🎉\r\nto Oslo"))
    assert record == {"text": "🎉\nto Oslo", "label": [(6, 10, "LOC")]}
    assert names(read(lines(record))) == ["Oslo"]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": TEXT, "annotations": [{"label": 3, "start_offset": 0, "end_offset": 7}]}, "label 3 is a number"),
        ({"data": {"text": "/data/upload/2/a.txt"}, "annotations": [{"result": PATHS}]}, "text is not in the file"),
        ({"data": {"text": "s3://bucket/some/a.txt"}, "annotations": [LATER]}, "text is not in the file"),
        ({"text": TEXT, "entities": [{"entity": "B-PER", "index": 1, "start": 0, "end": 3}]}, "aggregation_strategy"),
    ],
)
def test_an_export_that_lacks_something_is_refused(read, record, message):
    with pytest.raises(InputError, match=message):
        read(lines(record))


def test_answers_of_yes_or_no_say_nothing_of_the_rest(read):
    spans = [{"start": a, "end": b, "label": t, "score": 0.5} for a, b, t in [*SPANS, (8, 11, "ORG")]]
    answers = list(zip(spans, ["accept", "accept", "reject"], strict=True))
    one_by_one = [{"text": TEXT, "spans": [span], "answer": answer, "_view_id": "ner"} for span, answer in answers]
    merged = {"text": TEXT, "spans": [span | {"answer": answer} for span, answer in answers], "answer": "accept"}
    assert read(lines(*one_by_one)) == read(lines(merged)) == [(TOKENS, ["B-PER", "I-PER", "?", "B-LOC", "?"])]


@pytest.mark.parametrize("key", ["label", "entity_group"])
def test_a_models_entities_are_weak_labels_of_whole_tokens(write, key):
    found = [{"start": 0, "end": 7, key: "PER", "score": 0.9}, {"start": 12, "end": 14, key: "LOC", "score": 0.6}]
    [sentence] = read_corpus(write(lines({"text": TEXT, "entities": found}), "model.jsonl"))
    assert (sentence.tokens, sentence.tags) == (TOKENS, ["B-PER", "I-PER", "?", "B-LOC", "?"])
    assert [label.confidence for label in sentence.labels] == [0.9, 0.6]


@pytest.mark.parametrize("annotators", [[SPANS], [[], SPANS, []]])
def test_doccanos_zip_gives_each_text_once(tmp_path, annotators):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, spans in enumerate(annotators):
            archive.writestr(f"user{number}.jsonl", lines({"id": 1, "text": TEXT, "label": spans, "Comments": []}))
    assert [(sentence.tokens, sentence.tags) for sentence in read_corpus(tmp_path / "export.zip")] == [LABELLED]
