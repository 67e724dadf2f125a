"""The project's own corpus format: JSON Lines, one sentence a line."""

from typing import Any

import orjson

from weak_ner.corpus.errors import BadRow, InputError
from weak_ner.corpus.schemes import TagReader
from weak_ner.corpus.sentence import MAX_TOKENS, Label, Sentence
from weak_ner.corpus.tags import UNKNOWN

FORMAT_VERSION = 1
VERSION_KEY = "weak_ner_format"
TOKEN_KEYS = ("tokens", "words")
TAG_KEYS = ("tags", "ner_tags", "ner", "labels")
_OPTIONAL_FIELDS: dict[str, Any] = {
    "text": str,
    "document": str,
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
        record["labels"] = list(map(_label_record, sentence.labels))
    if sentence.confidence is not None:
        record["confidence"] = sentence.confidence and round(sentence.confidence, 4)
    if sentence.coverage is not None:
        record["coverage"] = sentence.coverage and round(sentence.coverage, 4)
    if sentence.document is not None:
        record["document"] = sentence.document
    if sentence.language is not None:
        record["language"] = sentence.language
    if sentence.characters:
        record["characters"] = True
    record[VERSION_KEY] = FORMAT_VERSION
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY)


def _label_record(label: Label) -> dict[str, Any]:
    start, end, types, source, confidence, optional, _ = label
    record = {"start": start, "end": end, "types": types, "source": source}
    if confidence != 1:
        record["confidence"] = round(float(confidence), 4)
    if optional:
        record["optional"] = True
    return record


def check_version(record: dict[str, Any]) -> None:
    version = record.get(VERSION_KEY, FORMAT_VERSION)
    if version not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise InputError(
            f"the corpus is in format {version!r}, and this release reads format {FORMAT_VERSION}. Upgrade weak_ner."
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
        for label in record.get("labels", ()):
            start, end, types, source = int(label["start"]), int(label["end"]), tuple(label["types"]), label["source"]
            if not 0 <= start < end <= len(sentence.tokens):
                raise BadRow(f"a label on tokens {start} to {end} lies outside the sentence")
            confidence = float(label.get("confidence", 1.0))
            sentence.labels.append(Label(start, end, types, source, confidence, label.get("optional", False)))
    except (KeyError, TypeError, ValueError):
        raise BadRow('"offsets" or "labels" is malformed') from None
