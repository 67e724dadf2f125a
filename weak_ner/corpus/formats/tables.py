"""CSV and TSV, as spreadsheets save them."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import MAX_LINE, PathLike, read_lines
from weak_ner.corpus.spreadsheet import from_cell

DELIMITERS = "\t;,|"
Row = tuple[int, list[str]]  # the line number and the cells


def split_rows(lines: Iterable[str], delimiter: str, path: PathLike = "", first_line: int = 1) -> Iterator[Row]:
    if delimiter == "\t":  # most TSV is written without quoting, so a lone quotation mark is a plain character
        for number, line in enumerate(lines, first_line):
            yield number, _unquoted(line.split("\t")) if '"' in line else line.split("\t")
        return
    csv.field_size_limit(MAX_LINE)
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter)
    number = first_line
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + first_line
    except csv.Error as error:
        raise InputError(f"{path}, line {number}: {error}. Is a quotation mark left open?") from error


def split_columns(text: str, delimiter: str, width: int, wanted: Iterable[int]) -> list[list[str]] | None:
    """The wanted columns, with no loop over lines, if every line has `width` cells. Quotation marks mean nothing."""
    lines, step = text.count("\n") + 1, width + 1
    cells = text.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)
    if len(cells) != lines * step - 1 or cells[width::step].count("\n") != lines - 1:
        return None
    return [cells[column::step] for column in wanted]


def is_quoted(cell: str) -> bool:
    """Whether a cell is what a spreadsheet makes of one that holds a quotation mark or a comma."""
    return _in_quotes(cell) and ('"' in cell[1:-1] or "," in cell)


def _in_quotes(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")


def _unquoted(cells: list[str]) -> list[str]:
    all_quoted = sum(map(_in_quotes, cells)) > 1
    needs_it = _in_quotes if all_quoted else is_quoted
    return [cell[1:-1].replace('""', '"') if needs_it(cell) else cell for cell in cells]


def find_delimiter(lines: Iterable[str]) -> str | None:
    """The delimiter that cuts the most lines into equally many cells, if it does so for half of them."""
    sample = [line[:10_000] for line in islice(filter(str.strip, lines), 200)]

    def agreement(delimiter: str) -> int:
        widths = Counter(len(cells) for line in sample for _, cells in split_rows([line], delimiter))
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(DELIMITERS, key=agreement)
    return best if 2 * agreement(best) >= max(len(sample), 1) else None


def find_column(given: int | str, headings: Sequence[str]) -> int | None:
    """The index of a column that is given by its heading, or by its number from 1."""
    names = [heading.strip().lower() for heading in headings]
    if str(given).isdecimal():
        return int(given) - 1 if 0 < int(given) <= len(names) else None
    return names.index(name) if (name := str(given).strip().lower()) in names else None


def read_table(path: PathLike) -> Iterator[Row]:
    """The rows that are not empty, with their cells stripped. A file with no delimiter is one column."""
    lines = read_lines(path)
    head = list(islice(lines, 1000))
    return table_rows(chain(head, lines), find_delimiter(head) or "\t", path)


def table_rows(lines: Iterable[str], delimiter: str, path: PathLike, first_line: int = 1) -> Iterator[Row]:
    for number, cells in split_rows(lines, delimiter, path, first_line):
        cells = [from_cell(cell.strip()) for cell in cells]
        if "\n" in "".join(cells):
            raise InputError(f"{path}, line {number}: a cell holds a line break. Is a quotation mark left open?")
        if any(cells):
            yield number, cells
