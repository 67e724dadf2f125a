"""An exported package's command, which tags a column of a table. It may import only what such a package has."""

import argparse
import csv
import sys
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, TextIO

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.spreadsheet import START, csv_rows
from weak_ner.tagging.results import COLUMNS, headings
from weak_ner.tagging.tagger import Tagger

MAX_CELL = 20_000_000  # characters
ROWS_AT_ONCE = 1000


def _rows(file: TextIO, column: str) -> Iterator[list[str]]:
    """The header comes first. The delimiter is the one that leaves it with the `column`."""
    first = file.readline(MAX_CELL)
    for delimiter in ",;\t":
        if column in (header := [cell.strip() for cell in next(csv.reader([first], delimiter=delimiter), [])]):
            break
    else:
        raise InputError(f"{file.name}, line 1: there is no column {column!r} in {first.strip()[:200]!r}.")
    yield header
    quoting: Any = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    reader, line = csv.reader(chain(["\n"], file), delimiter=delimiter, quoting=quoting, strict=True), 1
    try:
        for row in reader:
            if any(row[len(header) :]):
                raise csv.Error(f"it has {len(row)} cells, and the header {len(header)}")
            if any(row):
                yield (row + [""] * len(header))[: len(header)]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{file.name}, line {line}: {error}. Check its quotation marks.") from error


def _tag(tagger: Tagger[Any], rows: Iterator[list[str]], column: str, min_confidence: float) -> Iterator[bytes]:
    place = (header := next(rows)).index(column)
    yield START + csv_rows([headings(header[:place] + header[place + 1 :])])
    while some := list(islice(rows, ROWS_AT_ONCE)):
        results = tagger.tag([row.pop(place) for row in some], min_confidence)
        pairs = zip(some, results, strict=True)
        yield csv_rows(row + [entity[key] for key in COLUMNS] for row, one in pairs for entity in one["entities"])


def main(name: str, load: Callable[[], Tagger[Any]]) -> None:
    parser = argparse.ArgumentParser(f"python -m {name}", description="Writes a row of CSV for each entity of a table.")
    parser.add_argument("table", help="a CSV or TSV file with a header")
    parser.add_argument("--text-column", default="text", metavar="NAME", help="the column to tag; the others are kept")
    parser.add_argument("--min-confidence", type=float, default=0.0, metavar="P", help="leave out less likely names")
    parser.add_argument("--encoding", default="utf-8-sig", metavar="NAME", help="UTF-8 if left out")
    options = parser.parse_args()
    csv.field_size_limit(MAX_CELL)
    try:
        with open(options.table, encoding=options.encoding, newline="") as file:
            rows = _rows(file, options.text_column)
            sys.stdout.buffer.writelines(_tag(load(), rows, options.text_column, options.min_confidence))
    except UnicodeError:
        sys.exit(f"{options.table} is in another encoding. Name it, as in --encoding cp1252.")
    except (InputError, OSError, LookupError, csv.Error) as error:
        sys.exit(str(error))
