"""Reading a corpus, or text to label, in any supported format. Everything streams."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain

from weak_ner.corpus.errors import BadRow, InputError
from weak_ner.corpus.files import PathLike, plain_name, read_blocks, whole_lines
from weak_ner.corpus.formats.columns import ColumnReader
from weak_ner.corpus.formats.docbin import read_docbin
from weak_ner.corpus.formats.json_records import is_json, read_json
from weak_ner.corpus.formats.layout import find_layout
from weak_ner.corpus.formats.passages import Passage, read_passages
from weak_ner.corpus.formats.records import read_records
from weak_ner.corpus.options import GUESS, ReadingOptions
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tokenizer import Tokenizer, is_by_character, is_unspaced

_LISTED_ROWS = 5
_Item = Sentence | Passage | BadRow

logger = logging.getLogger(__name__)


def read_corpus(
    path: PathLike, reading: ReadingOptions = GUESS, tokenizer: Tokenizer | None = None
) -> Iterator[Sentence]:
    """The sentences of a corpus, none of them empty. `tokenizer` serves records that have text but no tokens."""
    return _sentences(path, reading, tokenizer or Tokenizer(), allow_text=False)


def read_sentences(
    path: PathLike, reading: ReadingOptions = GUESS, tokenizer: Tokenizer | None = None
) -> Iterator[Sentence]:
    """As `read_corpus`, but plain text is read too, and cut into sentences."""
    return _sentences(path, reading, tokenizer or Tokenizer(), allow_text=True)


def read_inputs(
    path: PathLike, reading: ReadingOptions = GUESS, tokenizer: Tokenizer | None = None
) -> Iterator[Sentence | Passage]:
    """What there is to label or tag, in order, empty inputs included.

    A `Passage` for each line of plain text and each record of unlabelled text; a `Sentence` for the rest.
    Without a `tokenizer`, a record of text with spans is a `Passage` too.
    """
    return _checked(_read(path, reading, tokenizer, allow_text=True), path, reading.skip_bad_rows)


def choose_tokenizer(sample: Iterable[Sentence | Passage], asked: Tokenizer) -> Tokenizer:
    """Fills in, from the first inputs, what the user has left out."""
    items = list(sample)
    sentences = [item for item in items if isinstance(item, Sentence)]
    text = "".join(item.text[:1000] for item in items if isinstance(item, Passage))
    language = asked.language or next((sentence.language for sentence in sentences if sentence.language), None)
    characters = (
        asked.characters
        or any(sentence.characters for sentence in sentences)
        or is_by_character(sentence.tokens for sentence in sentences)
        or (asked.language is None and not asked.tokenized and is_unspaced(text))
    )
    return Tokenizer(language, characters, asked.tokenized)


def _sentences(path: PathLike, reading: ReadingOptions, tokenizer: Tokenizer, allow_text: bool) -> Iterator[Sentence]:
    for item in _checked(_read(path, reading, tokenizer, allow_text), path, reading.skip_bad_rows):
        if isinstance(item, Passage):
            yield from item.sentences(tokenizer)
        elif item.tokens:
            yield item


def _read(path: PathLike, reading: ReadingOptions, tokenizer: Tokenizer | None, allow_text: bool) -> Iterator[_Item]:
    if plain_name(path).suffix.lower() == ".spacy":
        return read_docbin(path)
    blocks = read_blocks(path, reading)
    head = next(blocks, "")
    blocks = chain([head], blocks)
    if is_json(path, head):
        return read_records(read_json(path, head, blocks), path, tokenizer)
    layout = find_layout(head)
    if layout and (layout.is_certain or layout.is_plausible and not allow_text):
        return ColumnReader(path, layout, head).read(whole_lines(blocks, path))
    if allow_text or not head.strip():
        return read_passages(path, head, blocks)
    first = head.lstrip().partition("\n")[0]
    raise InputError(
        f"{path}, line {head.count(chr(10), 0, head.index(first)) + 1}: the tag is missing, in {first[:60]!r}, and no "
        "other line has one. A corpus is JSON Lines, or a token and its tag a line. Label plain text with "
        "`weak-ner label`."
    )


def _checked(items: Iterable[_Item], path: PathLike, skip_bad_rows: bool) -> Iterator[Sentence | Passage]:
    listed: list[str] = []
    skipped = 0
    for item in items:
        if isinstance(item, BadRow):
            skipped += item.is_first
            if len(listed) < _LISTED_ROWS:
                listed.append(f"{path}, line {item.line}: {item}")
            elif not skip_bad_rows:
                listed.append("and more")
                break
        elif skip_bad_rows or not listed:
            yield item
    if listed and not skip_bad_rows:
        raise InputError("\n".join([*listed, "Mend these rows, or pass --skip-bad-rows to drop their sentences."]))
    if listed:
        logger.warning("Skipped %d sentence%s with bad rows. The first: %s", skipped, "s" * (skipped > 1), listed[0])
