"""A text with spans, as annotation tools and models export it, and its way to tokens and tags."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from weak_ner.corpus.errors import BadRow
from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN, tags_of
from weak_ner.corpus.tokenizer import Tokenizer, sentence_ranges

LONG_RECORD = 200  # tokens; a longer record is a document, and is cut into sentences
TEXT_KEYS = ("text", "sentence", "data", "content")
_SPAN_KEYS = ("spans", "entities", "label", "labels", "ents")
_LABEL_KEYS = ("labels", "taxonomy", "label", "type", "entity_group", "entity", "tag")

logger = logging.getLogger(__name__)


class Mark(NamedTuple):
    """A span as a file gives it."""

    start: int
    end: int
    label: Any
    quoted: str | None = None  # the span's text, if the file repeats it
    score: float | None = None  # if a model found it


@dataclass
class Annotation:
    text: str
    marks: list[Mark] | None  # None if nobody has labelled the text
    is_complete: bool = True  # what is not marked is no name
    unit: str = "characters"  # what this tool's offsets usually count
    tokens: list[str] | None = None  # if the offsets may count these
    task: Hashable = None  # shared by records that are about one text
    rank: tuple[Any, ...] = ()  # of a task's complete annotations, the highest stands


def text_in(record: dict[str, Any]) -> str:
    fields = record["data"] if isinstance(record.get("data"), dict) else record
    for key in TEXT_KEYS:
        if isinstance(fields.get(key), str):
            return fields[key]
    keys = [key for key, value in fields.items() if isinstance(value, str)]
    if fields is not record and len(keys) == 1:  # a Label Studio project names its field freely
        return fields[keys[0]]
    choice = f". Choose one of {', '.join(keys[:9])} with --text-column" * bool(keys)
    raise BadRow('expected "tokens" and "tags", or a "text" or "sentence"' + choice)


def span_keys(record: dict[str, Any]) -> list[str]:
    """The keys that hold spans, the usual ones first."""
    lists = {key: value[0] for key, value in record.items() if value and isinstance(value, list)}
    usual = [key for key in _SPAN_KEYS if isinstance(lists.get(key), list | dict)]
    return usual + [key for key, first in lists.items() if key not in usual and _is_span(first)]


def _is_span(item: Any) -> bool:
    if isinstance(item, dict):
        return not item.keys().isdisjoint(("start", "start_offset", "span")) and not item.keys().isdisjoint(_LABEL_KEYS)
    return isinstance(item, list) and list(map(type, item)) == [int, int, str]


def marks_in(items: Iterable[Any], scored: bool = False) -> list[Mark]:
    """A score is kept only if `scored`: in an annotation tool, a person has confirmed what the model found."""
    return [_mark(item, scored) for item in items]


def _mark(item: Any, scored: bool) -> Mark:
    if isinstance(item, list):
        return Mark(int(item[0]), int(item[1]), item[2])
    if "index" in item and "entity" in item:
        raise BadRow('these are word pieces, not spans. Run the pipeline with aggregation_strategy="first"')
    start, end = item.get("span") or (item[key] if key in item else item[f"{key}_offset"] for key in ("start", "end"))
    label = [item[key] for key in _LABEL_KEYS if key in item][0]
    if isinstance(label, list):
        label = label[0][-1] if isinstance(label[0], list) else label[0]  # a taxonomy gives paths
    quoted, score = item.get("text"), float(item["score"]) if scored and item.get("score") is not None else None
    return Mark(int(start), int(end), label, quoted if isinstance(quoted, str) else None, score)


def sentences_in(annotation: Annotation, tokenizer: Tokenizer, source: str, where: str) -> Iterator[Sentence]:
    """For marks that count characters. A person's span splits the token that it ends in; a model's takes all of it."""
    text, marks = annotation.text, annotation.marks or []
    is_model = any(mark.score is not None for mark in marks)
    if annotation.tokens:
        offsets = Sentence(annotation.tokens, [], text).located()[1]
    else:
        marks = marks if is_model else _without_overlaps(marks, text, where)
        cuts = sorted({0, len(text), *(offset for mark in marks if not is_model for offset in mark[:2])})
        offsets = [
            (a + first, b + first) for first, last in pairwise(cuts) for a, b in tokenizer.offsets(text[first:last])
        ]
    starts = [start for start, _ in offsets]
    if is_model or annotation.tokens:
        ends = [end for _, end in offsets]
        ranges = ((mark, bisect_right(ends, mark.start), bisect_left(starts, mark.end)) for mark in marks)
        whole = [mark._replace(start=starts[a], end=ends[b - 1]) for mark, a, b in ranges if a < b]
        marks = _without_overlaps(whole, text, where)
    moved = (Mark(bisect_left(starts, mark.start), bisect_left(starts, mark.end), *mark[2:]) for mark in marks)
    marks = [mark for mark in moved if mark.start < mark.end]
    rest = OUTSIDE if annotation.is_complete and not is_model else UNKNOWN
    tags = tags_of((mark[:3] for mark in marks), len(offsets), rest)
    bounds = {0, len(offsets)}
    if len(offsets) > LONG_RECORD:
        firsts = (bisect_left(starts, start) for start, _ in sentence_ranges(text, tokenizer.language))
        bounds.update(first for first in firsts if first < len(tags) and tags[first][0] != "I")
    for first, last in pairwise(sorted(bounds)):
        base, end = (0, len(text)) if len(bounds) == 2 else (offsets[first][0], offsets[last - 1][1])
        found = marks[bisect_left(marks, (first,)) : bisect_left(marks, (last,))] if is_model else []
        yield Sentence(
            [text[a:b] for a, b in offsets[first:last]],
            tags[first:last],
            text[base:end],
            [(a - base, b - base) for a, b in offsets[first:last]],
            language=tokenizer.language,
            labels=[Label(a - first, b - first, (name,), source, _share(score)) for a, b, name, _, score in found],
            characters=tokenizer.by_character,
        )


def _share(score: float | None) -> float:
    return score if score is not None and 0 <= score <= 1 else 1.0


def _without_overlaps(marks: Sequence[Mark], text: str, where: str) -> list[Mark]:
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end, -(mark.score or 0), mark.label)):
        if not kept or mark.start >= kept[-1].end:
            kept.append(mark)
        elif mark[:3] != kept[-1][:3]:
            kept[-1], dropped = sorted([kept[-1], mark], key=lambda mark: mark.start - mark.end)
            first, second = (f"{text[one.start : one.end][:40]!r} ({one.label})" for one in (kept[-1], dropped))
            logger.warning("%s: %s overlaps %s, which is left out.", where, first, second)
    return kept
