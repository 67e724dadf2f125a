"""Working out, from the start of a file with one token a line, which column holds what."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise

from weak_ner.corpus.formats.tables import Row, split_rows
from weak_ner.corpus.schemes import looks_like_tag

_TOKEN_HEADER = re.compile(r"(word|token|form|char|character|text)s?")
_TAG_HEADER = re.compile(r"(ner?|bio|iob2?|entity|gold)?[ _-]?(tag|label|ner|ne|bio|iob2?|entity|class)s?")
_SENTENCE_HEADER = re.compile(r"(sentence|sent|doc|document)[ _-]?(#|id|idx|index|no\.?|num|number)?")
_SPACES = re.compile(r"[ \t]+")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    width: int
    token: int
    tag: int
    sentence: int | None  # a column that numbers the sentences
    header_line: int  # 0 if there is no header
    tagged_share: float  # of the sampled lines
    rows: int  # that were sampled

    @property
    def is_plausible(self) -> bool:
        """For a file that is meant to be a corpus."""
        return self.delimiter == "\t" or bool(self.header_line) or self.tagged_share > 0.2

    @property
    def is_certain(self) -> bool:
        """For a file that may also be plain text."""
        if self.header_line or self.delimiter == "\t":
            return self.tagged_share > 0.3
        return self.tagged_share > 0.5 and self.tag > self.token and (self.rows > 2 or self.width == 2)

    @property
    def is_table(self) -> bool:
        """Whether cells may be quoted, as a spreadsheet does it."""
        return self.delimiter in ",;" or self.sentence is not None


def split_on_spaces(line: str) -> list[str]:
    """Not `str.split`, to which a no-break space is no token."""
    return _SPACES.split(line.strip(" \t"))


def find_layout(head: str) -> Layout | None:
    """The layout under which the most lines have a tag."""
    lines = [line[:1000] for line in islice(head.split("\n", 400), 400)]
    layouts = [layout for delimiter in "\t,; " if (layout := _layout(lines, delimiter))]
    return max(layouts, key=lambda layout: layout.tagged_share, default=None)


def _layout(lines: list[str], delimiter: str) -> Layout | None:
    rows: list[Row] = []
    for number, line in enumerate(lines, 1):
        cells = split_on_spaces(line) if delimiter == " " else next(split_rows([line], delimiter))[1]
        cells = [cell.strip() for cell in cells]
        if any(cells) and not (line.startswith(("#", "-DOCSTART-")) and not looks_like_tag(cells[-1])):
            rows.append((number, cells))
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1 and any(map(looks_like_tag, cells)))
    widths = widths or Counter(len(cells) for _, cells in rows if len(cells) > 1 and delimiter == "\t")
    if not widths:
        return None
    width = min(widths, key=lambda width: (-widths[width], width))
    header_line, names = _header(rows)
    body = [cells for number, cells in rows if number > header_line]
    columns = list(zip(*(cells for cells in body if len(cells) == width), strict=True))
    if not columns:
        return None
    # Question marks alone are no evidence after a space, since they end lines of prose too.
    tagged = [sum(map(looks_like_tag, column)) for column in columns]
    tagged = [n * (delimiter != " " or n > column.count("?")) for n, column in zip(tagged, columns, strict=True)]
    tag = _named(names[:width], _TAG_HEADER, last=True)
    if tag is None:
        tag = max(index for index, count in enumerate(tagged) if 2 * count >= max(tagged))
    others = [index for index in range(width) if index != tag]
    token = _named(names[:width], _TOKEN_HEADER)
    if token is None:
        token = next((index for index in others if not _is_numbering(columns[index])), others[0])
    sentence = _named(names[:width], _SENTENCE_HEADER)
    if not names and token > 0 and tag > 0 and delimiter != " " and _is_grouping(columns[0]):
        sentence = 0
    return Layout(delimiter, width, token, tag, sentence, header_line, tagged[tag] / len(body), len(body))


def _header(rows: list[Row]) -> tuple[int, list[str]]:
    """A header may stand under a title, but not under a tagged row."""
    for number, cells in rows[:10]:
        names = [cell.lower() for cell in cells]
        if _named(names, _TOKEN_HEADER) is not None and _named(names, _TAG_HEADER) is not None:
            return number, names
        if len(cells) > 1 and looks_like_tag(cells[-1]):
            break
    return 0, []


def _named(names: list[str], pattern: re.Pattern[str], last: bool = False) -> int | None:
    found = [index for index, name in enumerate(names) if pattern.fullmatch(name)]
    return found[-1 if last else 0] if found else None


def _is_numbering(column: tuple[str, ...]) -> bool:
    return all(not cell or cell[-1].isdigit() for cell in column)


def _is_grouping(column: tuple[str, ...]) -> bool:
    return 2 * sum(cell in ("", previous) for previous, cell in pairwise(column)) >= len(column) - 1 > 0
