"""Prodigy's exports."""

from typing import Any

from weak_ner.corpus.formats.exports import Annotation, marks_in, span_keys

_YES_OR_NO_VIEWS = ("ner", "spans")  # the annotator sees one span, and cannot add another


def is_record(record: dict[str, Any]) -> bool:
    return record.get("answer") in ("accept", "reject", "ignore")


def read(record: dict[str, Any], text: str) -> Annotation:
    spans: list[Any] = next((record[key] for key in span_keys(record)), [])
    answers = [span.get("answer") if isinstance(span, dict) else None for span in spans]
    accepted = [span for span, answer in zip(spans, answers, strict=True) if (answer or record["answer"]) == "accept"]
    marks = marks_in(accepted)
    if record.get("_view_id") in _YES_OR_NO_VIEWS or any(answers):
        return Annotation(text, marks or None, is_complete=False, task=text)
    return Annotation(text, marks if record["answer"] == "accept" else None)
