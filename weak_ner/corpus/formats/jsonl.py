"""The project's own corpus format: JSON Lines, one sentence a line."""

from functools import lru_cache
from typing import Any

import orjson

from weak_ner.corpus.errors import BadRow, InputError
from weak_ner.corpus.schemes import TagReader
from weak_ner.corpus.sentence import MAX_TOKENS, Label, Sentence, Sources
from weak_ner.corpus.tags import UNKNOWN

FORMAT_VERSION = 2
VERSION_KEY = "weak_ner_format"
TOKEN_KEYS = ("tokens", "words")
TAG_KEYS = ("tags", "ner_tags", "ner", "labels")
_OPTIONAL_FIELDS: dict[str, Any] = {
    "text": str,
    "document": str,
    "position": int,
    "language": str,
    "confidence": int | float,
    "coverage": int | float,
}


def to_line(sentence: Sentence) -> bytes:
    record: dict[str, Any] = {"tokens": sentence.tokens, "tags": sentence.tags}
    if sentence.text is not None:
        record["text"] = sentence.text
    if sentence.offsets is not None:
        record["offsets"] = sentence.offsets
    if sentence.labels:
        _write_claims(sentence.labels, record)
    if sentence.sources:
        record["sources"] = _by_types(tuple(sentence.sources.items()))
    if sentence.confidence is not None:
        record["confidence"] = sentence.confidence and round(sentence.confidence, 4)
    if sentence.coverage is not None:
        record["coverage"] = sentence.coverage and round(sentence.coverage, 4)
    if sentence.document is not None:
        record["document"] = sentence.document
    if sentence.position is not None:
        record["position"] = sentence.position
    if sentence.language is not None:
        record["language"] = sentence.language
    if sentence.characters:
        record["characters"] = True
    if sentence.fields:
        record["fields"] = sentence.fields
    record[VERSION_KEY] = FORMAT_VERSION
    return orjson.dumps(record, default=str, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY)


def _write_claims(labels: list[Label], record: dict[str, Any]) -> None:
    """A source says the same of each range that is no name, so those ranges share one entry."""
    names: list[dict[str, Any]] = []
    outside: dict[tuple[Any, ...], dict[str, Any]] = {}
    for label in labels:
        start, end, types, source, confidence, optional, is_outside = label
        if is_outside:
            entry = outside.setdefault(label[2:], {"ranges": [], "types": types, "source": source})
            entry["ranges"].append((start, end))
        else:
            names.append(entry := {"start": start, "end": end, "types": types, "source": source})
        if confidence != 1:
            entry["confidence"] = round(float(confidence), 4)
        if optional:
            entry["optional"] = True
    if names:
        record["labels"] = names
    if outside:
        record["outside"] = list(outside.values())


@lru_cache(maxsize=256)
def _by_types(sources: tuple[tuple[str, tuple[str, ...]], ...]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for source, types in sources:
        grouped.setdefault("|".join(types), []).append(source)
    return grouped


@lru_cache(maxsize=256)
def _by_source(written: bytes) -> Sources:
    sources = {}
    for types, names in orjson.loads(written).items():
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise ValueError(names)
        sources.update(dict.fromkeys(names, tuple(filter(None, types.split("|")))))
    return sources


def check_version(record: dict[str, Any]) -> None:
    version = record.get(VERSION_KEY, FORMAT_VERSION)
    if version not in (2, 1, "2", "1"):
        raise InputError(
            f"the corpus is in format {version!r}, and this release reads formats 1 and 2. Upgrade weak_ner."
        )


def tags_in(record: dict[str, Any]) -> list[Any] | None:
    for key in TAG_KEYS:
        tags = record.get(key)
        if tags is not None and (key != "labels" or tags and isinstance(tags, list) and not isinstance(tags[0], dict)):
            if not isinstance(tags, list):
                raise BadRow(f'"{key}" must be a list, with one tag a token')
            return tags
    return None


def from_record(record: dict[str, Any], tag_reader: TagReader | None = None) -> Sentence:
    """The sentence in a record that has tokens. Raises `BadRow` if it is malformed."""
    check_version(record)
    tokens: Any = record.get("tokens", record.get("words"))
    try:
        "".join(tokens if isinstance(tokens, list) else None)  # type: ignore[arg-type]
    except TypeError:
        raise BadRow('"tokens" must be a list of strings') from None
    if len(tokens) > MAX_TOKENS:
        raise BadRow(f"the sentence is over the limit of {MAX_TOKENS:,} tokens")
    tags = tags_in(record)
    if tags is not None and len(tags) != len(tokens):
        raise BadRow(f"{len(tokens)} tokens but {len(tags)} tags")
    sentence = Sentence(tokens, [UNKNOWN] * len(tokens) if tags is None else (tag_reader or TagReader()).read(tags))
    if len(record) > 2:
        for name, kind in _OPTIONAL_FIELDS.items():
            if name in record and isinstance(record[name], kind):
                setattr(sentence, name, record[name])
        sentence.characters = record.get("characters") is True
        if VERSION_KEY in record:  # other tools use these keys for other things
            _read_origins(record, sentence)
    return sentence


def _read_origins(record: dict[str, Any], sentence: Sentence) -> None:
    try:
        if "offsets" in record:
            sentence.offsets = [(start, end) for start, end in record["offsets"]]
            if len(sentence.offsets) != len(sentence.tokens):
                raise BadRow(f"{len(sentence.tokens)} tokens but {len(sentence.offsets)} offsets")
        labels = sentence.labels
        for entry in record.get("labels", ()):
            labels.append(Label(int(entry["start"]), int(entry["end"]), *_claim(entry)))
        for entry in record.get("outside", ()):
            claim = _claim(entry)
            labels += [Label(int(start), int(end), *claim, True) for start, end in entry["ranges"]]
        if "fields" in record:
            sentence.fields = dict(record["fields"])
        if "sources" in record:
            sentence.sources = _by_source(orjson.dumps(record["sources"]))
    except AttributeError, KeyError, TypeError, ValueError:
        raise BadRow('"offsets", "labels", "outside" or "sources" is malformed') from None
    for label in labels:
        if not 0 <= label.start < label.end <= len(sentence.tokens):
            raise BadRow(f"a label on tokens {label.start} to {label.end} lies outside the sentence")
        if sentence.sources and label.source not in sentence.sources:
            raise BadRow(f'a label is from {label.source!r}, which "sources" does not list')


def _claim(entry: dict[str, Any]) -> tuple[tuple[str, ...], str, float, bool]:
    types, source = entry["types"], entry["source"]
    if not isinstance(types, list):
        raise TypeError(types)
    source + "".join(types)  # the quickest check that all are strings
    return tuple(types), source, float(entry.get("confidence", 1.0)), bool(entry.get("optional"))
