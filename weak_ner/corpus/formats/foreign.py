"""Formats that are not read, and that would pass for plain text or columns."""

import re

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import PathLike

_AS_JSON = 'Convert it to JSON Lines, as {"text": "...", "label": [[start, end, "TYPE"], ...]}.'
_AS_TEXT = "Save it as plain text, or pass --format text to take the markup for text."
# Each format's name, how it starts, and the cure.
_FOREIGN = [
    ("brat's standoff format", r"(?:[#AEMNR*]\d*\t.*\n)*T\d+\t\S+ \d+ \d+[;\t]", _AS_JSON),
    ("PubTator", r"\w+\|t\|.*\n\w+\|a\|", _AS_JSON),
    ("WebAnno TSV", r"#FORMAT=WebAnno", "Export the project as CoNLL 2002."),
    ("HTML", r"(?is:<\?xml.*?>\s*)?(?is:<!--.*?-->\s*)?(?i:<!doctype html|<(?:html|head|body)[\s>])", _AS_TEXT),
    ("HTML", r"(?is:<(p|div|h1|table|article|ul)[\s>].*</\1>\s*\Z)", _AS_TEXT),
    ("XML", r"<\?xml ", _AS_TEXT + " A Wikipedia dump is for `weak-ner wiki`."),
    ("RTF", r"\{\\rtf", _AS_TEXT),
    ("PDF", r"%PDF-", "Save it as plain text."),
]


def refuse_foreign(path: PathLike, head: str) -> None:
    for name, start, cure in _FOREIGN:
        if re.match(start, head.lstrip()):
            raise InputError(f"{path} is in {name}, which is not read. {cure}")
