"""CSV that is safe to open in a spreadsheet, which would run a cell such as =1+1 as a formula."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence

START = codecs.BOM_UTF8  # by which Excel knows the encoding
_FORMULA = re.compile(r"'* *[=+\-@\t\r\n＝＋－＠]")  # after any apostrophes, so that escaping can be undone


def to_cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def from_cell(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def csv_rows(rows: Iterable[Sequence[object]]) -> bytes:
    """Text is quoted, so that a spreadsheet which parts cells at semicolons finds no formula inside it."""
    written = io.StringIO()
    csv.writer(written, quoting=csv.QUOTE_NONNUMERIC).writerows(map(to_cell, row) for row in rows)
    return written.getvalue().encode(errors="replace")
