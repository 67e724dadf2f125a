"""A stretch of a sentence, cut into plain and marked pieces."""

from collections.abc import Iterable
from typing import NamedTuple

import regex

from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.review.excerpts import with_text

REACH = 30  # tokens shown on each side of the place of interest
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")


class Piece(NamedTuple):
    text: str
    type: str = ""  # empty for plain text
    optional: bool = False


class Excerpt(NamedTuple):
    pieces: list[Piece]
    direction: str
    language: str
    line: int


def type_name(label: Label) -> str:
    return "|".join(label.types) or UNKNOWN


def direction_of(text: str) -> str:
    """By most of the letters. A browser goes by the first, which is wrong for Arabic that opens with a Latin name."""
    return "rtl" if len(_RIGHT_TO_LEFT.findall(text)) > len(_LEFT_TO_RIGHT.findall(text)) else "ltr"


def excerpt(sentence: Sentence, labels: Iterable[Label], start: int, end: int) -> Excerpt:
    """The tokens `[start, end)` and those around them. `labels` are in order and do not overlap."""
    text, offsets = with_text(sentence).located()
    first, last = max(start - REACH, 0), min(min(end, start + REACH) + REACH, len(offsets))
    position, stop = offsets[first][0], offsets[last - 1][1]
    direction = direction_of(text[position:stop])
    pieces = [Piece("… ")] * (first > 0)
    for label in labels:
        if label.start < last and first < label.end:
            begin, finish = max(offsets[label.start][0], position), min(offsets[label.end - 1][1], stop)
            pieces += [Piece(text[position:begin]), Piece(text[begin:finish], type_name(label), label.optional)]
            position = finish
    pieces.append(Piece(text[position:stop] + " …" * (last < len(offsets))))
    return Excerpt([piece for piece in pieces if piece.text], direction, sentence.language or "", sentence.line)
