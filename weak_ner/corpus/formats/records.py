"""Telling what kind of sentence or text each object of a JSON file holds."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from weak_ner.corpus.errors import BadRow, InputError
from weak_ner.corpus.files import PathLike
from weak_ner.corpus.formats.exports import SPAN_KEYS, sentences_in, spans_in, text_in
from weak_ner.corpus.formats.json_records import Record
from weak_ner.corpus.formats.jsonl import check_version, from_record, tags_in
from weak_ner.corpus.formats.passages import Passage
from weak_ner.corpus.schemes import TagReader
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.corpus.type_names import TypeNames

logger = logging.getLogger(__name__)


def read_records(
    records: Iterator[Record], path: PathLike, tokenizer: Tokenizer | None
) -> Iterator[Sentence | Passage | BadRow]:
    head = list(islice(records, 100))
    tag_reader, type_names = _survey([record for _, record in head if isinstance(record, dict)])
    labelled = unlabelled = 0
    for line, record in chain(head, records):
        try:
            if isinstance(record, BadRow):
                raise record
            if _has_tokens(record):
                sentence = from_record(record, tag_reader)
                sentence.line = line
                yield sentence
                continue
            check_version(record)
            text = text_in(record)
            if tokenizer is None or (spans := spans_in(record, text)) is None:
                unlabelled += 1
                yield Passage(text, line, tokenizer=tokenizer and _own_tokenizer(record, tokenizer))
                continue
            labelled += 1
            spans = [span._replace(label=type_names[span.label]) for span in spans]
            for sentence in sentences_in(
                text, spans, _own_tokenizer(record, tokenizer) or tokenizer, f"{path}, line {line}"
            ):
                sentence.line = line
                yield sentence
        except BadRow as problem:
            yield BadRow(str(problem), line)
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if labelled and unlabelled:
        total = labelled + unlabelled
        logger.warning("%s: %d of %d records have no labels yet. Their tags are unknown.", path, unlabelled, total)


def _own_tokenizer(record: dict[str, Any], default: Tokenizer) -> Tokenizer | None:
    """Annotation tools carry a record's other keys from import to export, so these two come back."""
    fields = record["data"] if isinstance(record.get("data"), dict) else record
    language = default.language or (fields["language"] if isinstance(fields.get("language"), str) else None)
    own = Tokenizer(language, default.characters or fields.get("characters") is True, default.tokenized)
    return None if own == default else own


def _survey(records: list[dict[str, Any]]) -> tuple[TagReader, TypeNames]:
    tags: list[str] = []
    types: list[str] = []
    for record in records:
        with suppress(BadRow):
            if _has_tokens(record):
                tags += (tag for tag in tags_in(record) or () if isinstance(tag, str))
            else:
                types += (span.label for span in spans_in(record, text_in(record)) or ())
    return TagReader(tags), TypeNames(types)


def _has_tokens(record: dict[str, Any]) -> bool:
    """Prodigy has tokens too, but as objects, and its labels are spans of the text."""
    tokens = record.get("tokens", record.get("words"))
    if tokens is None or isinstance(tokens, list) and tokens and isinstance(tokens[0], dict):
        return False
    return tags_in(record) is not None or not any(map(record.get, SPAN_KEYS))
