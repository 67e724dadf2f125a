"""Text that has no tokens yet."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.corpus.tokenizer import Tokenizer, last_break, sentence_ranges

MAX_PASSAGE = 2_000_000  # characters; a longer line comes in several passages


class Passage(NamedTuple):
    text: str
    line: int
    start: int = 0  # where in its line the passage starts

    def sentences(self, tokenizer: Tokenizer) -> list[Sentence]:
        language, characters = tokenizer.language, tokenizer.by_character
        return [
            Sentence(tokens, [UNKNOWN] * len(tokens), text, language=language, characters=characters, line=self.line)
            for start, end in ([(0, len(self.text))] if tokenizer.tokenized else sentence_ranges(self.text, language))
            if (tokens := tokenizer.tokens(text := self.text[start:end]))
        ]


def read_passages(blocks: Iterable[str]) -> Iterator[Passage]:
    """One passage a line, for blocks that may end anywhere."""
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
