import json

import pytest

from weak_ner.corpus.errors import InputError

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
