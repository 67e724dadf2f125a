"""Records with spans by character offset, as doccano, Label Studio and Prodigy export them."""

import logging
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from weak_ner.corpus.errors import BadRow
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN, Span, tags_of
from weak_ner.corpus.tokenizer import Tokenizer, sentence_ranges
from weak_ner.corpus.type_names import is_type_name

LONG_RECORD = 200  # tokens; a longer record is a document, and is cut into sentences
_TEXT_KEYS = ("text", "sentence", "data", "content")
SPAN_KEYS = ("spans", "entities", "label", "labels", "ents")

logger = logging.getLogger(__name__)


def text_in(record: dict[str, Any]) -> str:
    fields = record["data"] if isinstance(record.get("data"), dict) else record
    for key in _TEXT_KEYS:
        if isinstance(fields.get(key), str):
            return fields[key]
    strings = [value for value in fields.values() if isinstance(value, str)]
    if fields is not record and len(strings) == 1:  # a Label Studio project names its field freely
        return strings[0]
    raise BadRow('expected "tokens" and "tags", or a "text" or "sentence"')


def spans_in(record: dict[str, Any], text: str) -> list[Span] | None:
    """The spans, in characters. None if nobody has labelled the record."""
    try:
        if (record.get("answer") or "accept") != "accept":  # doccano writes null for a key that a record lacks
            return None
        if isinstance(record.get("data"), dict):
            done = [work for work in record.get("annotations", ()) if not work.get("was_cancelled")]
            if not done:
                return None
            best = max(reversed(done), key=lambda work: bool(work.get("ground_truth")))
            items = [result["value"] for result in best["result"] if "labels" in result.get("value", ())]
        else:
            lists = (record[key] for key in SPAN_KEYS if isinstance(record.get(key), list))
            items = next((items for items in lists if items and not isinstance(items[0], str)), [])
            # doccano writes the same empty list for a text with no name and for one that nobody has opened.
            if not items and record.get("answer") != "accept" and not record.get("annotation_id"):
                return None
        return [_span(item, text) for item in items]
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise BadRow("a span lacks its start, end or label") from None


def _span(item: Any, text: str) -> Span:
    if isinstance(item, list):
        item = dict(zip(("start", "end", "label"), item, strict=False))
    start, end = (int(item[key] if key in item else item[f"{key}_offset"]) for key in ("start", "end"))
    label = item["labels"][0] if "labels" in item else item["label"] if "label" in item else item["type"]
    quoted = item.get("text")
    if isinstance(quoted, str) and "".join(text[start:end].split()) != "".join(quoted.replace("\\n", "").split()):
        # A browser counts an emoji as two characters.
        units = text.encode("utf-16-le")
        start, end = (len(units[: 2 * offset].decode("utf-16-le", "ignore")) for offset in (start, end))
        if text[start:end] != quoted:
            raise BadRow(f"the span {quoted[:40]!r} is not at its offsets, where the text has {text[start:end][:40]!r}")
    if not 0 <= start < end <= len(text) or text[start:end].isspace():
        raise BadRow(f"the span from {start} to {end} is empty, or outside the text's {len(text)} characters")
    if not is_type_name(label):
        raise BadRow(f"the label {label!r} is not the name of a type")
    return Span(start, end, label)


def sentences_in(text: str, spans: list[Span] | None, tokenizer: Tokenizer, where: str) -> Iterator[Sentence]:
    """Tokenises a text so that no span starts or ends inside a token."""
    kept = _without_overlaps(spans or [], text, where)
    cuts = sorted({0, len(text), *(offset for span in kept for offset in span[:2])})
    offsets = [(start + a, start + b) for start, end in pairwise(cuts) for a, b in tokenizer.offsets(text[start:end])]
    starts = [start for start, _ in offsets]
    on_tokens = (Span(bisect_left(starts, start), bisect_left(starts, end), label) for start, end, label in kept)
    tags = tags_of((span for span in on_tokens if span.start < span.end), len(offsets), OUTSIDE)
    if spans is None:
        tags = [UNKNOWN] * len(offsets)
    bounds = {0, len(offsets)}
    if len(offsets) > LONG_RECORD:
        firsts = (bisect_left(starts, start) for start, _ in sentence_ranges(text, tokenizer.language))
        bounds.update(first for first in firsts if first < len(tags) and tags[first][0] != "I")
    for first, last in pairwise(sorted(bounds)):
        base, end = (0, len(text)) if len(bounds) == 2 else (offsets[first][0], offsets[last - 1][1])
        yield Sentence(
            [text[a:b] for a, b in offsets[first:last]],
            tags[first:last],
            text[base:end],
            [(a - base, b - base) for a, b in offsets[first:last]],
            language=tokenizer.language,
            characters=tokenizer.by_character,
        )


def _without_overlaps(spans: list[Span], text: str, where: str) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(set(spans), key=lambda span: (span.start, -span.end, span.label)):
        if kept and span.start < kept[-1].end:
            kept[-1], dropped = sorted([kept[-1], span], key=lambda span: span.start - span.end)
            first, second = (f"{text[start:end][:40]!r} ({label})" for start, end, label in (kept[-1], dropped))
            logger.warning("%s: %s overlaps %s, which is left out.", where, first, second)
        else:
            kept.append(span)
    return kept
