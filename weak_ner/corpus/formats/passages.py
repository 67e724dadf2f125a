"""Text that has no tokens yet."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from weak_ner.corpus.files import PathLike, lines_of, plain_name, whole_lines
from weak_ner.corpus.formats.tables import find_delimiter, split_rows
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.corpus.tokenizer import Tokenizer, last_break, sentence_ranges

MAX_PASSAGE = 2_000_000  # characters; a longer line comes in several passages
_TEXT_HEADERS = ("text", "sentence", "content")


class Passage(NamedTuple):
    text: str
    line: int
    start: int = 0  # where in its line the passage starts
    tokenizer: Tokenizer | None = None  # if its record names one

    def sentences(self, tokenizer: Tokenizer) -> list[Sentence]:
        if self.tokenizer:
            tokenizer = self.tokenizer
        language, characters = tokenizer.language, tokenizer.by_character
        return [
            Sentence(tokens, [UNKNOWN] * len(tokens), text, language=language, characters=characters, line=self.line)
            for start, end in ([(0, len(self.text))] if tokenizer.tokenized else sentence_ranges(self.text, language))
            if (tokens := tokenizer.tokens(text := self.text[start:end]))
        ]


def read_passages(path: PathLike, head: str, blocks: Iterable[str]) -> Iterator[Passage]:
    """One passage a line, or of a spreadsheet with a column headed `text`, one a row. `head` is the first block."""
    suffix = plain_name(path).suffix.lower()
    if suffix in (".csv", ".tsv"):
        for line, text in enumerate(head.split("\n", 5)[:5], 1):
            delimiter = find_delimiter([text]) or ("," if suffix == ".csv" else "\t")
            names = [cell.strip().lower() for cell in next(split_rows([text[:10_000]], delimiter))[1]]
            if columns := [names.index(name) for name in _TEXT_HEADERS if name in names]:
                rows = split_rows(lines_of(whole_lines(blocks, path)), delimiter, path)
                cut = slice(columns[0], columns[0] + 1 if len(names) > 1 else None)
                return (Passage(delimiter.join(cells[cut]), number) for number, cells in rows if number > line)
    return _read_lines(blocks)


def _read_lines(blocks: Iterable[str]) -> Iterator[Passage]:
    rest, line, start = "", 1, 0
    for block in blocks:
        *whole, rest = (rest + block).split("\n")
        for text in whole:
            yield Passage(text, line, start)
            line, start = line + 1, 0
        if len(rest) > MAX_PASSAGE:
            cut = last_break(rest)
            yield Passage(rest[:cut], line, start)
            rest, start = rest[cut:], start + cut
    if rest:
        yield Passage(rest, line, start)
