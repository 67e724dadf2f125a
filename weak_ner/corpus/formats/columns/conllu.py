"""CoNLL-U, whose names stand in the MISC column, as in `name=B-PER`, or in a column of their own."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from more_itertools import split_at

from weak_ner.corpus.errors import BadRow
from weak_ner.corpus.files import lines_of
from weak_ner.corpus.formats.columns.layout import find_tag_column
from weak_ner.corpus.options import InputFile
from weak_ner.corpus.schemes import TagReader
from weak_ner.corpus.sentence import MAX_TOKENS, Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN

_FIRST_WORD = re.compile(r"(?:#.*\n|\n)*1(?:-\d+)?\t(?:[^\t\n]+\t){5}(?:\d+|_)(?:\t[^\t\n]+){3}")
_NO_WORD = re.compile(r"#|\d+[-.]\d+\t")  # a comment, a contraction of the next words, or an elided word


def is_conllu(head: str) -> bool:
    return bool(_FIRST_WORD.match(head))


def _fields(cells: list[str]) -> dict[str, str]:
    """The cells by their numbers, and the items of MISC by their keys."""
    items = (item.partition("=") for item in cells[9].split("|")) if len(cells) > 9 else ()
    return {key: value for key, _, value in items if value} | {str(n): cell for n, cell in enumerate(cells, 1)}


def read_conllu(file: InputFile, head: str, blocks: Iterable[str], with_labels: bool) -> Iterator[Sentence | BadRow]:
    words = (line for line in head.split("\n")[:-1] if line.strip() and not _NO_WORD.match(line))
    sample = [_fields(line.split("\t")) for line in islice(words, 5000)] or [{}]
    names = [name for name in dict.fromkeys(name for row in sample for name in row) if name not in ("1", "2", "3")]
    columns = {name: [row.get(name, "_") for row in sample] for name in names}
    column = find_tag_column(columns, file, with_labels) if with_labels else None
    missing = OUTSIDE if column else UNKNOWN
    tag_reader = TagReader((row.get(column, missing) for row in sample) if column else (), file=file)
    documents = position = 0
    for block in split_at(enumerate(lines_of(blocks), 1), lambda row: not row[1].strip()):
        if any(text.startswith("# newdoc") for _, text in block):
            documents, position = documents + 1, 0
        rows = {line: _fields(text.split("\t")) for line, text in block if not _NO_WORD.match(text)}
        line = next(iter(rows), 0)
        try:
            for line, fields in rows.items():  # noqa: B007 (the error names it)
                if "10" not in fields or not fields["2"] or len(rows) > MAX_TOKENS:
                    raise BadRow(f"expected a word's 10 columns, in a sentence of at most {MAX_TOKENS:,}")
                tag_reader.mask(fields.get(column or "", missing))
        except BadRow as problem:
            yield BadRow(str(problem), line)
            continue
        if rows:
            tags = tag_reader.read([fields.get(column or "", missing) for fields in rows.values()])
            sentence = Sentence([fields["2"] for fields in rows.values()], tags, line=min(rows), token_lines=list(rows))
            if documents:
                sentence.document, sentence.position, position = str(documents), position, position + 1
            yield sentence
