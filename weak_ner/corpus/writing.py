"""Writing a corpus in any supported format, and counting what the format cannot hold."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from weak_ner.corpus.files import PathLike, atomic_output, plain_name
from weak_ner.corpus.formats.docbin import to_docbin
from weak_ner.corpus.formats.jsonl import to_line
from weak_ner.corpus.formats.tables import is_quoted
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.spreadsheet import to_cell
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN, is_settled, spans_of

Loss = tuple[str, Callable[[Sentence], object]]  # what is lost, and whether a sentence has it
_LINE_BREAKS = str.maketrans("\t\n\r", "   ")


def to_columns(sentence: Sentence) -> bytes:
    cells = (token.translate(_LINE_BREAKS) or " " for token in sentence.tokens)
    quoted = ('"' + cell.replace('"', '""') + '"' if is_quoted(cell) else cell for cell in cells)
    return ("".join(f"{cell}\t{tag}\n" for cell, tag in zip(quoted, sentence.tags, strict=True)) + "\n").encode()


def _csv(sentences: Iterable[Sentence]) -> Iterator[bytes]:
    yield "sentence,word,tag\r\n".encode("utf-8-sig")  # without the mark, Excel assumes a legacy encoding
    for number, sentence in enumerate(sentences, 1):
        cells = (to_cell(token.translate(_LINE_BREAKS) or " ") for token in sentence.tokens)
        rows = io.StringIO()
        csv.writer(rows).writerows((number, *row) for row in zip(cells, sentence.tags, strict=True))
        yield rows.getvalue().encode()


def _character_spans(sentence: Sentence) -> tuple[str, list[tuple[int, int, str]]]:
    text, offsets = sentence.located()
    return text, [(offsets[start][0], offsets[end - 1][1], label) for start, end, label in spans_of(sentence.tags)]


def _tokenizer_keys(sentence: Sentence) -> dict[str, Any]:
    keys = {"language": sentence.language, "characters": sentence.characters}
    return {key: value for key, value in keys.items() if value}


def doccano_record(sentence: Sentence) -> dict[str, Any]:
    text, spans = _character_spans(sentence)

    def units(offset: int) -> int:
        return len(text[:offset].replace("\r\n", "\n").encode("utf-16-le")) // 2

    # A browser counts an emoji as two characters, and may count a Windows line end as one or as two.
    label = [(units(start), units(end), name) for start, end, name in spans]
    return {"text": text.replace("\r\n", "\n"), "label": label, **_tokenizer_keys(sentence)}


def prodigy_record(sentence: Sentence) -> dict[str, Any]:
    text, spans = _character_spans(sentence)
    record: dict[str, Any] = {
        "text": text,
        "spans": [{"start": start, "end": end, "label": label} for start, end, label in spans],
    }
    record |= _tokenizer_keys(sentence)
    return record | {"answer": "accept"} if is_settled(sentence.tags) else record


def label_studio_task(sentence: Sentence) -> dict[str, Any]:
    """For the names `label` and `text` of its stock template. Partial labels become predictions, to be confirmed."""
    text, spans = _character_spans(sentence)
    values = ({"start": start, "end": end, "text": text[start:end], "labels": [label]} for start, end, label in spans)
    result = [{"from_name": "label", "to_name": "text", "type": "labels", "value": value} for value in values]
    data = {"text": text, **_tokenizer_keys(sentence)}
    return {"data": data, "annotations" if is_settled(sentence.tags) else "predictions": [{"result": result}]}


def _label_studio(sentences: Iterable[Sentence]) -> Iterator[bytes]:
    yield b"["
    for number, sentence in enumerate(sentences):
        yield (b",\n" if number else b"\n") + orjson.dumps(label_studio_task(sentence))
    yield b"\n]\n"


def _each(encode: Callable[[Sentence], bytes]) -> Callable[[Iterable[Sentence]], Iterable[bytes]]:
    return lambda sentences: map(encode, sentences)


def _json_lines(record: Callable[[Sentence], dict[str, Any]]) -> Callable[[Iterable[Sentence]], Iterable[bytes]]:
    return _each(lambda sentence: orjson.dumps(record(sentence)) + b"\n")


_ORIGINS: Loss = (
    "where labels came from, their confidence, the document or the language",
    lambda s: s.labels or s.sources or s.confidence is not None or s.document or s.language,
)
_SPACING: Loss = ("the text's own spacing", lambda s: s.text is not None and s.text != " ".join(s.tokens))
_BREAKS: Loss = ("tabs and line ends inside tokens", lambda s: not set("\t\n\r").isdisjoint("".join(s.tokens)))
_MASKS: Loss = (
    "untyped names and alternatives",
    lambda s: not is_settled(set(s.tags) - {UNKNOWN}),
)
_UNKNOWN: Loss = ("the difference between unknown and O", lambda s: UNKNOWN in s.tags and spans_of(s.tags))
_TOKENS: Loss = ("token boundaries", lambda s: True)
_CHECKED: Loss = ("that a sentence was found to have no name", lambda s: set(s.tags) == {OUTSIDE})
_LABELS: Loss = ("labels", lambda s: set(s.tags) != {UNKNOWN})


@dataclass(frozen=True)
class Format:
    encode: Callable[[Iterable[Sentence]], Iterable[bytes]]
    losses: tuple[Loss, ...] = ()
    suffixes: tuple[str, ...] = ()


FORMATS = {
    "jsonl": Format(_each(to_line), suffixes=(".jsonl",)),
    "conll": Format(_each(to_columns), (_ORIGINS, _SPACING, _BREAKS), (".conll", ".tsv", ".bio", ".iob")),
    "csv": Format(_csv, (_ORIGINS, _SPACING, _BREAKS), (".csv",)),
    "spacy": Format(lambda sentences: [to_docbin(sentences)], (_ORIGINS, _MASKS), (".spacy",)),
    "doccano": Format(_json_lines(doccano_record), (_ORIGINS, _MASKS, _UNKNOWN, _CHECKED, _TOKENS)),
    "prodigy": Format(_json_lines(prodigy_record), (_ORIGINS, _MASKS, _UNKNOWN, _TOKENS)),
    "label-studio": Format(_label_studio, (_ORIGINS, _MASKS, _UNKNOWN, _TOKENS)),
    "text": Format(_each(lambda s: s.located()[0].translate(_LINE_BREAKS).encode() + b"\n"), (_LABELS, _TOKENS)),
}


def format_of(path: PathLike) -> str | None:
    suffix = plain_name(path).suffix.lower()
    return next((name for name, target in FORMATS.items() if suffix in target.suffixes), None)


def write_corpus(path: PathLike, sentences: Iterable[Sentence], format_name: str = "jsonl") -> tuple[int, Counter[str]]:
    """Returns how many sentences were written, and in how many of them the format lost what."""
    target = FORMATS[format_name]
    lost: Counter[str] = Counter()
    written = 0

    def counted() -> Iterator[Sentence]:
        nonlocal written
        for sentence in sentences:
            written += 1
            lost.update(what for what, has_it in target.losses if has_it(sentence))
            yield sentence

    with atomic_output(path) as stream:
        for chunk in target.encode(counted()):
            stream.write(chunk)
    return written, lost
