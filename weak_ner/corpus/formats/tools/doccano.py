"""doccano's exports. A record also has whatever keys it was imported with."""

from typing import Any

from weak_ner.corpus.formats.exports import Annotation, marks_in


def is_record(record: dict[str, Any]) -> bool:
    label = record.get("label")
    if "Comments" in record:
        return isinstance(label, list) or "entities" in record
    return isinstance(label, list) and bool(label) and isinstance(label[0], list)


def read(record: dict[str, Any], text: str) -> Annotation:
    items = record["entities" if "relations" in record and "entities" in record or "label" not in record else "label"]
    marks = marks_in(item for item in items if not isinstance(item, str))  # strings are classes of the whole text
    # The list is as empty for a text that nobody has opened as for one with no name, so `suggest` marks its own.
    return Annotation(text, marks if marks or record.get("annotation_id") else None, unit="utf-16")
