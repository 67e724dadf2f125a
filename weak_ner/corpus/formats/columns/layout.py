"""Working out, from the start of a file with one token a line, which column holds what."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.formats.tables import Row, find_column, split_rows
from weak_ner.corpus.options import InputFile
from weak_ner.corpus.schemes import BLANKS, looks_like_tag
from weak_ner.corpus.tags import OUTSIDE

_TOKEN_HEADER = re.compile(r"(word|token|form|char|character|text)s?")
_TAG_HEADER = re.compile(r"(ner?|bio|iob2?|entity|gold)?[ _-]?(tag|label|ner|ne|bio|iob2?|entity|class)s?")
_SENTENCE_HEADER = re.compile(r"(sentence|sent|doc|document)[ _-]?(#|id|idx|index|no\.?|num|number)?")
_CHUNK = re.compile(r"\w[-_](NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|NC|PC|VC)")
_SPACES = re.compile(r"[ \t]+")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    width: int
    token: int
    tag: int
    sentence: int | None  # a column that numbers the sentences
    header_line: int  # 0 if there is no header

    @property
    def is_table(self) -> bool:
        """Whether cells may be quoted, as a spreadsheet does it."""
        return self.delimiter in ",;" or self.sentence is not None


@dataclass(frozen=True)
class Grid:
    """The first lines, cut by one delimiter."""

    delimiter: str
    header_line: int
    headings: list[str]
    columns: list[tuple[str, ...]]  # of the rows of the commonest width
    tagged: list[int]  # how many tags each column holds
    rows: int  # of any width
    has_gaps: bool  # blank lines between rows

    @property
    def tagged_share(self) -> float:
        return max(self.tagged) / self.rows

    @property
    def is_plausible(self) -> bool:
        """For a file that is meant to be a corpus. With no tag to go by, its rows must not be sentences."""
        has_prose = any(sum(cell.count(" ") > 2 for cell in column) > self.rows / 2 for column in self.columns)
        return self.tagged_share > 0.2 or (self.delimiter == "\t" or bool(self.header_line)) and not has_prose

    @property
    def is_certain(self) -> bool:
        """For a file that may also be plain text."""
        if self.header_line or self.delimiter == "\t":
            return self.tagged_share > 0.3
        return max(self.tagged[1:]) > self.rows / 2 and (self.rows > 2 or len(self.columns) == 2)


def split_on_spaces(line: str) -> list[str]:
    """Not `str.split`, to which a no-break space is no token."""
    return _SPACES.split(line.strip(" \t"))


def find_grid(head: str, file: InputFile) -> Grid | None:
    """The grid in which the most lines have a tag."""
    lines = [line[:1000] for line in islice(head.split("\n", 400), 400)]
    grids = [grid for delimiter in "\t,; " if (grid := _grid(lines, delimiter, file))]
    return max(grids, key=lambda grid: grid.tagged_share, default=None)


def _grid(lines: list[str], delimiter: str, file: InputFile, header: Row | None = None) -> Grid | None:
    rows: list[Row] = []
    for number, line in enumerate(lines, 1):
        cells = split_on_spaces(line) if delimiter == " " else next(split_rows([line], delimiter))[1]
        cells = [cell.strip() for cell in cells]
        if any(cells) and not line.startswith("-DOCSTART-") and (line[0] != "#" or looks_like_tag(cells[-1])):
            rows.append((number, cells))
    wide = [cells for _, cells in rows if len(cells) > 1]
    tagged_rows = [cells for cells in wide if any(map(looks_like_tag, cells))]
    is_told = delimiter == "\t" or file.options.class_names or file.own.keys() & {"format", "tag_column"}
    # A type with a space in it widens its rows, but never those of O.
    outside_rows = [cells for cells in tagged_rows if cells[-1] == OUTSIDE and delimiter == " "]
    widths = Counter(map(len, outside_rows or tagged_rows or (wide if is_told else ())))
    if not widths:
        return None
    width = min(widths, key=lambda width: (-widths[width], width))
    header_line, headings = header or _header(rows, file)
    body = {number: cells for number, cells in rows if number > header_line}
    columns = list(zip(*(cells for cells in body.values() if len(cells) == width), strict=True))
    if not columns:
        return None
    # Question marks alone are no evidence after a space, since they end lines of prose too.
    tagged = [
        _count_tags(column) * (delimiter != " " or set(filter(looks_like_tag, column)) != {"?"}) for column in columns
    ]
    if not any(tagged) and file.options.class_names:
        tagged[-1] = sum(map(str.isdecimal, columns[-1]))
    column = columns[tagged.index(max(tagged))]
    if not header_line and len(rows[0][1]) == width and _is_heading(column, delimiter):
        return _grid(
            [""] * rows[0][0] + lines[rows[0][0] :], delimiter, file, (rows[0][0], [c.lower() for c in rows[0][1]])
        )
    has_gaps = any(not line.strip() for line in lines[min(body) : max(body)])
    return Grid(delimiter, header_line, (headings + [""] * width)[:width], columns, tagged, len(body), has_gaps)


def _is_heading(column: Sequence[str], delimiter: str) -> bool:
    """Whether the first cell of a column of tags heads it. A word in capitals may be a bare type."""
    first = column[0]
    if _count_tags(column[1:]) != len(column) - 1 or len(column) < 3 or looks_like_tag(first) or first in BLANKS:
        return False
    return bool(_TAG_HEADER.fullmatch(first.lower())) or delimiter != " " and first != first.upper()


def _count_tags(column: Sequence[str]) -> int:
    tags = sum(map(looks_like_tag, column))
    return tags and tags + sum(cell in (*BLANKS, "I") for cell in column)


def find_layout(grid: Grid, file: InputFile, with_labels: bool) -> Layout:
    headings, columns = grid.headings, grid.columns
    named = [index for index, heading in enumerate(headings) if _TAG_HEADER.fullmatch(heading)]
    by_number = {str(number): column for number, column in enumerate(columns, 1)}
    if len(named) == 1 and 2 * grid.tagged[named[0]] >= max(grid.tagged) and file.options.tag_column is None:
        tag = named[0]
    else:
        found = find_tag_column(by_number, file, with_labels, headings)
        tag = int(found) - 1 if found else named[-1] if named else len(columns) - 1
    others = [index for index in range(len(columns)) if index != tag]
    token = None if file.options.text_column is None else find_column(file.options.text_column, headings)
    if file.options.text_column is not None and (
        token not in others or "text_column" not in file.own and not headings[0]
    ):
        file.decline("text_column", "its tokens are in no column of that heading")
        token = None
    if token is None:
        token = _named(headings, _TOKEN_HEADER)
    if token is None or token == tag:
        token = next((index for index in others if not _is_numbering(columns[index])), others[0])
        if grid.header_line and _is_numbering(columns[token]):
            raise InputError(
                f"{file.path}: no column holds tokens, only numbers. If they are the tokens, head them word."
            )
        if grid.header_line:
            file.say(f"took line {grid.header_line} for a header, and column {token + 1} for the tokens.")
    sentences = [index for index, heading in enumerate(headings) if _SENTENCE_HEADER.fullmatch(heading)]
    sentences = [index for index in sentences if headings[index][0] == "s"] or ([] if grid.has_gaps else sentences)
    if not any(headings) and token > 0 and tag > 0 and _numbers_sentences(columns[0], grid):
        sentences = [0]
    return Layout(grid.delimiter, len(columns), token, tag, sentences[0] if sentences else None, grid.header_line)


def find_tag_column(
    columns: Mapping[str, Sequence[str]], file: InputFile, with_labels: bool, headings: Sequence[str] = ()
) -> str | None:
    """The column that holds the names, by its key. Others may hold chunks, or names nested in those."""
    counts = {name: _count_tags(column) for name, column in columns.items()}
    found = [name for name, count in counts.items() if count and 2 * count >= max(counts.values())]
    found = found[1:] if found[1:] and found[0] == "1" else found  # tokens may look like tags
    if (given := file.options.tag_column) is not None:
        index = find_column(given, headings)
        name = str(given if index is None else index + 1)
        if name in columns and (name in found or not found or "tag_column" in file.own):
            return name
        file.decline("tag_column", f"it has no tags in a column {given}")
    if len(found) < 2 or not with_labels:
        return found[-1] if found else None
    tagged = {name: {row for row, cell in enumerate(columns[name]) if cell not in (OUTSIDE, *BLANKS)} for name in found}
    layers = [name for name in found if 2 * sum(map(bool, map(_CHUNK.fullmatch, columns[name]))) <= len(tagged[name])]
    first, *rest = [name for name in layers if tagged[name]] or layers or found
    is_dense = len(tagged[first]) > 0.6 * len(columns[first]) + 10  # as parts of speech are
    if rest and (is_dense or not all(tagged[name] <= tagged[first] for name in rest)):
        raise InputError(
            f"{file.path}: columns {' and '.join([first, *rest])} hold tags. Choose one with --tag-column."
        )
    file.say(f"columns {' and '.join(found)} hold tags. Took column {first}; --tag-column overrules that.")
    return first


def _header(rows: list[Row], file: InputFile) -> tuple[int, list[str]]:
    """A header may stand under a title, but not under a tagged row."""
    given = list(filter(None, (file.options.tag_column, file.options.text_column)))
    for number, cells in rows[:10]:
        names = [cell.lower() for cell in cells]
        is_given = any(str(name).lower() in names for name in given if not str(name).isdecimal())
        if is_given or _named(names, _TOKEN_HEADER) is not None and _named(names, _TAG_HEADER) is not None:
            return number, names
        if len(cells) > 1 and looks_like_tag(cells[-1]):
            break
    return 0, []


def _named(names: list[str], pattern: re.Pattern[str]) -> int | None:
    return next((index for index, name in enumerate(names) if pattern.fullmatch(name)), None)


def _is_numbering(column: tuple[str, ...]) -> bool:
    return all(not cell or cell[-1].isdigit() for cell in column)


def _numbers_sentences(column: tuple[str, ...], grid: Grid) -> bool:
    """Words are numbered too, where each is cut into several rows. Those runs are short, and their numbers recur."""
    runs = [cell for previous, cell in pairwise(("", *filter(None, column))) if cell != previous]
    if grid.delimiter == " " or len(set(runs)) < len(runs) or len(column) < 2:
        return False
    return (
        not grid.has_gaps and len(column) >= 4 * len(runs)
        if grid.delimiter == "\t"
        else len(column) >= 2 * len(runs) - 1
    )
