"""doccano's exports. A record also has whatever keys it was imported with."""

from typing import Any

from weak_ner.corpus.formats.exports import Annotation, marks_in


def is_record(record: dict[str, Any]) -> bool:
    label = record.get("label")
    return (
        isinstance(label, list)
        and ("Comments" in record or bool(label) and isinstance(label[0], list))
        or ("Comments" in record and "entities" in record)
    )


def read(record: dict[str, Any], text: str) -> Annotation:
    items = record["entities" if "relations" in record and "entities" in record or "label" not in record else "label"]
    # The list is as empty for a text that nobody has opened as for one with no name. Strings are classes of the text.
    marks = marks_in(item for item in items if not isinstance(item, str)) or None
    return Annotation(text, marks, unit="utf-16")
