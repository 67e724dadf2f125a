"""Streaming the objects of a JSON file: one a line, spread over lines, or in one array."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from weak_ner.corpus.errors import BadRow, InputError
from weak_ner.corpus.files import MAX_LINE, PathLike, lines_of, plain_name, whole_lines

_START = re.compile(r'\s*(?:\[\s*)?\{\s*(?:"[^"\n]*"\s*:|\})|\s*\[\s*\]\s*$')
_ONE_A_LINE = re.compile(r'\s*\{[^\S\n]*["}](?![^\n]*[,\[{][^\S\n]*\n\s*["\]])')
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")

Record = tuple[int, dict[str, Any] | BadRow]  # with its line


def is_json(path: PathLike, head: str) -> bool:
    return bool(_START.match(head)) or plain_name(path).suffix.lower() in (".json", ".jsonl")


def read_json(path: PathLike, head: str, blocks: Iterable[str]) -> Iterator[Record]:
    """`head` is the start of the text, and `blocks` all of it."""
    if _ONE_A_LINE.match(head) or not head.lstrip().startswith(("{", "[")):
        return _read_lines(whole_lines(blocks, path))
    return _read_objects(blocks, path)


def _read_lines(blocks: Iterable[str]) -> Iterator[Record]:
    for line, text in enumerate(lines_of(blocks), 1):
        try:
            record = orjson.loads(text)
        except orjson.JSONDecodeError as error:
            if text.strip():
                yield line, BadRow(f"not valid JSON at column {error.colno}: {error.msg}", line)
            continue
        yield from _records(record, line)


def _records(value: Any, line: int) -> Iterator[Record]:
    """spaCy's older training data is pairs of a text and its entities, which may stand under `annotations`."""
    if not isinstance(value, dict):
        is_pair = isinstance(value, list) and list(map(type, value)) == [str, dict]
        yield (
            line,
            {**value[1], "text": value[0], "is_labelled": True} if is_pair else BadRow("not a JSON object", line),
        )
    elif "classes" in value and isinstance(value.get("annotations"), list):
        yield from (record for pair in value["annotations"] if pair for record in _records(pair, line))
    else:
        yield line, value


def _read_objects(blocks: Iterable[str], path: PathLike) -> Iterator[Record]:
    """For blocks that may end anywhere."""
    blocks = iter(blocks)
    decoder = json.JSONDecoder()
    text, position, line, first = "", 0, 1, None
    while True:
        start = _BETWEEN_OBJECTS.match(text, position).end()  # type: ignore[union-attr]
        line += text.count("\n", position, start)
        try:
            record, position = decoder.raw_decode(text, start)
            orjson.dumps(record)  # refuses what `orjson.loads` would: deep nesting and halves of surrogate pairs
        except json.JSONDecodeError as error:
            text, position = text[start:], 0
            where = f"{path}, line {line + text.count(chr(10), 0, error.pos - start)}"
            if len(text) > MAX_LINE:
                raise InputError(f"{where}: not valid JSON, or a record over {MAX_LINE:,} characters.") from None
            size = len(text)
            while len(text) <= 2 * size and (block := next(blocks, None)) is not None:
                text += block
            if not text:
                yield from _records(first, line) if first is not None else ()
                return
            if len(text) == size:
                raise InputError(f"{where}: not valid JSON: {error.msg}.") from None
            continue
        except (RecursionError, ValueError, TypeError) as error:
            raise InputError(f"{path}, line {line}: JSON that cannot be read: {error}.") from None
        if first is None and isinstance(record, str):  # of a pair, whose brackets are passed over
            first = record
        else:
            yield from _records(record if first is None else [first, record], line)
            first = None
        line += text.count("\n", start, position)
