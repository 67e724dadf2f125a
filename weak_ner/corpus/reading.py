"""Reading a corpus, or text to label, in any supported format. Everything streams."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from weak_ner.corpus.errors import BadRow, InputError
from weak_ner.corpus.files import PathLike, plain_name, read_blocks, signature, unzipped, whole_lines
from weak_ner.corpus.formats.columns.conllu import is_conllu, read_conllu
from weak_ner.corpus.formats.columns.layout import find_grid, find_layout
from weak_ner.corpus.formats.columns.reader import ColumnReader
from weak_ner.corpus.formats.docbin import read_docbin
from weak_ner.corpus.formats.foreign import refuse_foreign
from weak_ner.corpus.formats.json_records import Record, is_json, read_json
from weak_ner.corpus.formats.jsonl import TAG_KEYS
from weak_ner.corpus.formats.parquet import read_parquet, stored_class_names
from weak_ner.corpus.formats.passages import Passage, line_passages, read_passages
from weak_ner.corpus.formats.records import read_records
from weak_ner.corpus.options import GUESS, InputFile, ReadingOptions
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tokenizer import Tokenizer, is_by_character, is_unspaced
from weak_ner.corpus.writing import format_of

_LISTED_ROWS = 5
_JSON_FORMATS = ("jsonl", "doccano", "prodigy", "label-studio")
_SIGNATURES = {b"PAR1\x15": "parquet", b"x\x9c": "spacy"}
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
    members = unzipped(path)
    if len(members) != 1:  # doccano exports a file for each annotator, with all the texts in each
        if not members or not all(str(member).endswith(".jsonl") for member in members):
            raise InputError(f"{path} holds {len(members)} files. Unpack it, and name those to read.")
        records = chain.from_iterable(_json_records(member, reading) for member in members)
        return read_records(records, InputFile(path, reading), tokenizer, by_id=True)
    file = InputFile(members[0], reading)
    start = signature(file.path)
    binary = _SIGNATURES.get(start) or _SIGNATURES.get(start[:2]) or plain_name(file.path).suffix.lower()[1:]
    binary = file.own.get("format", binary)
    if binary == "spacy":
        return read_docbin(file.path)
    if binary == "parquet":
        columns = (str(file.options.tag_column), *TAG_KEYS)
        if names := stored_class_names(file.path, columns):
            file.options = replace(file.options, class_names=file.own.get("class_names", names))
        return read_records(read_parquet(file.path), file, tokenizer)
    return _read_text(file, *_head_and_blocks(file.path, reading), tokenizer, allow_text)


def _head_and_blocks(path: PathLike, reading: ReadingOptions) -> tuple[str, Iterator[str]]:
    blocks = read_blocks(path, reading)
    head = next(blocks, "")
    return head, chain([head], blocks)


def _json_records(path: PathLike, reading: ReadingOptions) -> Iterator[Record]:
    return read_json(path, *_head_and_blocks(path, reading))


def _read_text(
    file: InputFile, head: str, blocks: Iterator[str], tokenizer: Tokenizer | None, allow_text: bool
) -> Iterator[_Item]:
    """A format given for this file is obeyed. One given for all files only settles what a file leaves open."""
    path, own, shared = file.path, file.own.get("format"), file.options.format
    if own == "text":
        return line_passages(blocks)
    if own in _JSON_FORMATS or not own and is_json(path, head):
        if shared not in (None, *_JSON_FORMATS):
            file.decline("format", "it is JSON")
        return read_records(read_json(path, head, blocks), file, tokenizer)
    if is_conllu(head):
        return read_conllu(file, head, whole_lines(blocks, path), tokenizer is not None)
    grid = find_grid(head, file)
    if shared == "text" and allow_text:
        if not (grid and grid.is_certain and format_of(path) == "conll"):
            return line_passages(blocks)
        file.decline("format", "its name and its rows are those of a corpus")
    if not own:
        refuse_foreign(path, head)
    is_corpus = not allow_text or shared == "conll" or "tag_column" in file.own
    if grid and (own == "conll" or grid.is_certain or grid.is_plausible and is_corpus):
        layout = find_layout(grid, file, tokenizer is not None)
        return ColumnReader(file, layout, head).read(whole_lines(blocks, path))
    if allow_text and own != "conll" or not head.strip():
        return read_passages(file, head, blocks, unwrap=not (tokenizer and tokenizer.tokenized))
    first = head.lstrip().partition("\n")[0]
    raise InputError(
        f"{path}, line {head.count(chr(10), 0, head.index(first)) + 1}: the tag is missing, in {first[:60]!r}, and no "
        "other line has one. A corpus is JSON Lines, or a token and its tag a line. Label plain text with "
        "`weak-ner label`. If the tags are numbers, pass --class-names."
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
