"""Tagging's results as CSV, with a row for each entity."""

import tempfile
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from weak_ner.corpus.spreadsheet import START, csv_rows
from weak_ner.tagging.job import RESULT_KEYS
from weak_ner.tagging.results import COLUMNS, headings


def entity_table(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """From chunks of JSON Lines. They wait on disk, since the last record may bring a column of its own."""
    fields: dict[str, None] = {}
    with tempfile.TemporaryFile() as waiting:
        for line in (line for chunk in chunks for line in chunk.splitlines()):
            result = orjson.loads(line)
            own = {key: value for key, value in result.items() if key not in RESULT_KEYS}
            fields |= dict.fromkeys(own)
            waiting.write(orjson.dumps([own, result["entities"]]) + b"\n" if result["entities"] else b"")
        yield START + csv_rows([headings(fields)])
        waiting.seek(0)
        for own, entities in map(orjson.loads, waiting):
            cells = [_cell(own.get(key)) for key in fields]
            yield csv_rows(cells + [entity[key] for key in COLUMNS] for entity in entities)


def _cell(value: Any) -> Any:
    return orjson.dumps(value).decode() if isinstance(value, list | dict) else value
