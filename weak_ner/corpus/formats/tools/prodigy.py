"""Prodigy's exports."""

from typing import Any

from weak_ner.corpus.formats.exports import Annotation, marks_in

_YES_OR_NO_VIEWS = ("ner", "spans")  # the annotator sees one span, and cannot add another


def is_record(record: dict[str, Any]) -> bool:
    return record.get("answer") in ("accept", "reject", "ignore")


def read(record: dict[str, Any], text: str) -> Annotation:
    spans = record.get("spans") or []
    accepted = [span for span in spans if span.get("answer", record["answer"]) == "accept"]
    marks = [mark._replace(score=None) for mark in marks_in(accepted)]  # a person has confirmed what a model found
    if record.get("_view_id") in _YES_OR_NO_VIEWS or any("answer" in span for span in spans):
        return Annotation(text, marks or None, is_complete=False, task=text)
    return Annotation(text, marks if record["answer"] == "accept" else None)
