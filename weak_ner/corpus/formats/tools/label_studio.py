"""Label Studio's exports: JSON has a record for each task, and JSON-MIN one for each annotation."""

import re
from typing import Any

from weak_ner.corpus.errors import BadRow
from weak_ner.corpus.formats.exports import Annotation, marks_in, span_keys

_OWN_KEYS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_ADDRESS = re.compile(r"(?:(?P<upload>/data/(?:upload|local-files)/).*|[a-z][a-z3-]+://\S+)")


def is_record(record: dict[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) or "annotation_id" in record


def as_task(record: dict[str, Any]) -> dict[str, Any]:
    """A record of JSON-MIN in the shape of the full JSON."""
    if isinstance(record.get("data"), dict):
        return record
    result = [{"value": value} for key in span_keys(record) for value in record[key]]  # a key is a control's name
    return {
        "data": {key: value for key, value in record.items() if key not in _OWN_KEYS},
        "annotations": [record | {"result": result}] if result or record["annotation_id"] else [],
        "shared_id": record.get("id"),
    }


def read(task: dict[str, Any], text: str) -> Annotation:
    works = task.get("annotations") or task.get("completions") or ()
    done = [work for work in works if not work.get("was_cancelled") and not work.get("skipped")]
    best = max(reversed(done), key=_rank, default=None)
    marks = None
    if best is not None:
        regions = [result["value"] for result in best["result"] if "start" in result.get("value", ())]
        # Other controls, such as a note on a span, repeat its offsets.
        typed = {(v["start"], v["end"]) for v in regions if v.get("labels")}
        spans = [v for v in regions if v.get("labels") or (v["start"], v["end"]) not in typed and "labels" not in v]
        marks = marks_in(spans if spans or not regions else regions)
    address = _ADDRESS.fullmatch(text)
    if address and (address["upload"] or any(not mark.quoted or mark.quoted not in text for mark in marks or ())):
        raise BadRow(
            f"the text is not in the file, only its address {text[:60]!r}. Put each text in place of its address, "
            'or import the texts into Label Studio without valueType="url"'
        )
    shared = None if task.get("shared_id") is None else (str(task["shared_id"]), text)
    return Annotation(text, marks, task=shared, rank=_rank(best) if best else ())


def _rank(work: dict[str, Any]) -> tuple[bool, str]:
    return bool(work.get("ground_truth")), str(work.get("updated_at") or work.get("created_at") or "")
