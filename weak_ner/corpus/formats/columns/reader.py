"""Files with one token a line: CoNLL-style columns, and tables from a spreadsheet."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from unicodedata import normalize

from weak_ner.corpus.errors import BadRow, InputError
from weak_ner.corpus.files import MAX_LINE, lines_of
from weak_ner.corpus.formats.columns.layout import Layout, split_on_spaces
from weak_ner.corpus.formats.tables import Row, split_columns, split_rows
from weak_ner.corpus.options import InputFile
from weak_ner.corpus.schemes import TagReader, looks_like_tag
from weak_ner.corpus.sentence import MAX_TOKENS, Sentence
from weak_ner.corpus.spreadsheet import from_cell

DOCUMENT_START = "-DOCSTART-"
_UP_TO_LAST_BLANK_LINE = re.compile(r".*\n[^\S\n]*\n", re.DOTALL)
_COMMENT = re.compile(r"#\s*[\w. -]{1,40} = ")
_NO_VALUE = ("", "nan", "na", "n/a", "#n/a", "null", "none")
_REMARK = re.compile(r"#+ +\S")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*:(?=.)")  # before every token of WikiANN


class ColumnReader:
    def __init__(self, file: InputFile, layout: Layout, head: str) -> None:
        self._path = file.path
        self._layout = layout
        self._documents = self._position = 0
        self._one_word_types: set[str] | None = None
        rows = self._rows(dict.fromkeys(head.split("\n")[layout.header_line :]), 1, tolerant=True)
        sample = [cells for _, cells in rows if len(cells) == layout.width and not self._is_remark(cells)]
        self._one_word_types = {cells[layout.tag][2:] for cells in sample}
        self._tags = TagReader((cells[layout.tag] for cells in sample), layout.delimiter == " ", file)
        tokens = [cells[layout.token] for cells in sample if DOCUMENT_START not in cells]
        self._has_language = len(tokens) > 1 and "text_column" not in file.own and all(map(_LANGUAGE.match, tokens))
        if self._has_language:
            file.say(f"left out the language before each token, as in {tokens[0]!r}. --text-column N keeps it.")

    def _is_remark(self, cells: list[str]) -> bool:
        """A comment that happens to have as many cells as a row."""
        return cells[0][:1] == "#" and bool(_REMARK.match(cells[0])) and not any(map(looks_like_tag, cells[1:]))

    def read(self, blocks: Iterable[str]) -> Iterator[Sentence | BadRow]:
        if self._layout.is_table:
            yield from self._read_rows(self._rows(lines_of(blocks), 1))
            return
        line = 1
        for paragraph in self._paragraphs(blocks):
            length = paragraph.count("\n") + 1
            if length <= MAX_TOKENS and (sentence := self._read_regular(paragraph, line)):
                yield sentence
            else:
                yield from self._read_rows(self._rows(paragraph.split("\n"), line))
            line += length + 1

    def _paragraphs(self, blocks: Iterable[str]) -> Iterator[str]:
        """Runs of lines, each followed by one blank line that is left out."""
        rest, line = "", 1
        for block in blocks:
            rest += block
            if whole := _UP_TO_LAST_BLANK_LINE.match(rest, max(rest.rfind("\n", 0, len(rest) - len(block)), 0)):
                text, rest = rest[: whole.end()], rest[whole.end() :]
                yield from text[: text.rindex("\n", 0, -1)].split("\n\n")
                line += text.count("\n")
            elif len(rest) > MAX_LINE or rest.count("\n") > MAX_TOKENS:
                raise self._too_long(line)
        yield rest.removesuffix("\n")

    def _read_regular(self, paragraph: str, line: int) -> Sentence | None:
        """The fast way, with no loop over tokens, for a sentence in which every row is as expected."""
        layout = self._layout
        columns = split_columns(paragraph, layout.delimiter, layout.width, (layout.token, layout.tag))
        if columns is None or line <= layout.header_line:
            return None
        tokens, tags = columns
        if "" in tokens or self._may_hold_more_than_tokens(paragraph, tokens):
            return None
        try:
            return self._sentence(tokens, tags, line, [])
        except BadRow:
            return None

    def _may_hold_more_than_tokens(self, paragraph: str, tokens: list[str]) -> bool:
        if self._layout.delimiter == " ":
            return "\t" in paragraph or paragraph[0] == "#" or DOCUMENT_START in tokens
        return " " in paragraph or paragraph.count('"') > tokens.count('"') or DOCUMENT_START in tokens

    def _sentence(self, tokens: list[str], tags: list[str], line: int, lines: list[int]) -> Sentence:
        if self._has_language:
            tokens = [token[match.end() :] if (match := _LANGUAGE.match(token)) else token for token in tokens]
        sentence = Sentence(tokens, self._tags.read(tags), line=line, token_lines=lines)
        if self._documents:
            sentence.document, sentence.position = str(self._documents), self._position
            self._position += 1
        return sentence

    def _rows(self, lines: Iterable[str], first_line: int, tolerant: bool = False) -> Iterator[Row]:
        if not self._layout.is_table or self._layout.delimiter == " ":
            return enumerate(map(self._cells, lines), first_line)
        if tolerant:
            return (next(split_rows([line[:1000]], self._layout.delimiter)) for line in islice(lines, 10_000))
        return split_rows(lines, self._layout.delimiter, self._path)

    def _cells(self, line: str) -> list[str]:
        layout = self._layout
        if "\t" in line:
            cells = next(split_rows([line], "\t"))[1] if '"' in line else line.split("\t")
            if len(cells) > layout.width:  # columns aligned with several tabs, or a tab at the end
                cells = [cell for cell in cells if cell.strip()] or [""]
            if len(cells) == layout.width or layout.delimiter == "\t":
                return cells
        cells = split_on_spaces(line)
        if len(cells) == layout.width - 1 and line[:1] == " " and looks_like_tag(cells[-1]):
            return [" ", *cells]
        if layout.delimiter == "\t" and not looks_like_tag(cells[-1]) or _COMMENT.match(line):
            return [line]
        if len(cells) > layout.width == layout.tag + 1 and self._has_spaced_type(cells):
            return [*cells[: layout.tag], " ".join(cells[layout.tag :])]
        if (layout.width, layout.tag) == (2, 1) and len(cells) > 2 and line[0] != "#":
            is_one_token = not any(map(looks_like_tag, cells[1:-1]))  # rather than two rows run together
            return [" ".join(cells[:-1]), cells[-1]] if is_one_token else cells
        return cells

    def _has_spaced_type(self, cells: list[str]) -> bool:
        """`Ann B-Person Name`, unless Person is a type by itself: then the row is damaged. Label Studio writes -X-."""
        tag, *rest = cells[self._layout.tag :]
        if self._one_word_types is None or tag[:2] not in ("B-", "I-") or any(map(looks_like_tag, rest)):
            return False
        return "-X-" in cells or tag[2:] not in self._one_word_types

    def _read_rows(self, rows: Iterable[Row]) -> Iterator[Sentence | BadRow]:
        layout = self._layout
        tokens: list[str] = []
        tags: list[str] = []
        lines: list[int] = []
        start, group, is_bad = 0, "", False
        for line, cells in _then_a_blank(rows):
            is_blank = not "".join(cells).strip()
            if line and (line <= layout.header_line or is_blank and layout.sentence is not None):
                continue
            is_document_start = not is_blank and DOCUMENT_START in cells[: layout.token + 1]
            is_new_group = False
            if layout.sentence is not None and len(cells) >= layout.width:
                number = normalize("NFKC", cells[layout.sentence]).strip()  # an input method may type it full-width
                if number.lower() not in _NO_VALUE:
                    is_new_group, group = group not in ("", number), number
            if is_blank or is_document_start or is_new_group:
                if tokens and not is_bad:
                    yield self._sentence(tokens, tags, start, lines)
                tokens, tags, lines, start, is_bad = [], [], [], 0, False
                if is_document_start:
                    self._documents, self._position = self._documents + 1, 0
                if is_blank or is_document_start:
                    continue
            if not start and self._is_remark(cells):
                continue
            try:
                token, tag = self._token_and_tag(cells)
            except BadRow as problem:
                if not (cells[0].startswith("#") and (not start or _COMMENT.match(cells[0]))):
                    yield BadRow(f"{problem}, in {layout.delimiter.join(cells)[:60]!r}", line, is_first=not is_bad)
                    start, is_bad = start or line, True
                continue
            start = start or line
            tokens.append(token)
            tags.append(tag)
            lines.append(line)
            if len(tokens) > MAX_TOKENS:
                raise self._too_long(start)

    def _token_and_tag(self, cells: list[str]) -> tuple[str, str]:
        layout = self._layout
        if len(cells) <= max(layout.tag, layout.token):
            raise BadRow("the tag is missing" if len(cells) == 1 else f"{len(cells)} columns, not {layout.width}")
        if any(cell.strip() for cell in cells[layout.width :]):
            raise BadRow(f"{len(cells)} columns, not {layout.width}")
        token, tag = cells[layout.token], cells[layout.tag]
        if not token:
            raise BadRow("the token is missing")
        if "\n" in token.strip():
            raise BadRow("a quotation mark is left open")
        self._tags.mask(tag)
        token = token.strip(" ") or " "
        return from_cell(token) if layout.is_table else token, tag

    def _too_long(self, line: int) -> InputError:
        return InputError(
            f"{self._path}, line {line}: the sentence is over the limit of {MAX_TOKENS:,} tokens "
            f"or {MAX_LINE:,} characters. Put a blank line after each sentence."
        )


def _then_a_blank(rows: Iterable[Row]) -> Iterator[Row]:
    yield from rows
    yield 0, []
