"""A wiki's language and namespaces, and the form that MediaWiki gives its titles."""

import html
import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import read_start

NAMESPACES = "siteinfo-namespaces.json"  # in the name of the file that has the aliases
ARTICLE, FILE, TEMPLATE, CATEGORY = 0, 6, 10, 14

# These work on every wiki, beside the local names that <siteinfo> lists.
CANONICAL_NAMESPACES = {
    "media": -2,
    "special": -1,
    "talk": 1,
    "user": 2,
    "project": 4,
    "wikipedia": 4,
    "file": FILE,
    "image": FILE,
    "template": TEMPLATE,
    "help": 12,
    "category": CATEGORY,
}

_DOTTED_I_LANGUAGES = frozenset({"tr", "az", "kk", "kaa"})
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_LONG_NUMBER = re.compile(r"&#\d{8,}")  # no character, and too long for `int`


def decode_entities(text: str) -> str:
    return html.unescape(_LONG_NUMBER.sub("\ufffd", text))


@dataclass(frozen=True)
class Site:
    language: str | None = None
    first_letter: bool = True  # titles are capitalised, rather than case-sensitive
    namespaces: Mapping[str, int] = field(default_factory=CANONICAL_NAMESPACES.copy)  # by lower-case name

    def resolve(self, written: str) -> tuple[int, str]:
        """The namespace and title of a link's target. A `#section` is left on, for the caller to judge."""
        title = _tidy(written).removeprefix(":").lstrip()
        prefix, colon, rest = title.partition(":")
        if colon and (namespace := self.namespaces.get(prefix.rstrip().lower())) is not None:
            return namespace, self._capitalise(rest.lstrip())
        return ARTICLE, self._capitalise(title)

    def title_in(self, namespace: int, written: str) -> str:
        """The title of a page known to be in `namespace`, written with or without its prefix."""
        found, title = self.resolve(written)
        return (title if found == namespace else self._capitalise(_tidy(written))).partition("#")[0].rstrip()

    def _capitalise(self, title: str) -> str:
        if not self.first_letter or not title:
            return title
        # Title case leaves Georgian alone, and a letter such as ß that has no single capital stays as it is.
        first = "İ" if title[0] == "i" and self.language in _DOTTED_I_LANGUAGES else title[0].title()
        return first + title[1:] if len(first) == 1 else title


def with_aliases(site: Site, path: Path) -> Site:
    """From the answer to MediaWiki's `siteinfo` query, which Wikimedia dumps. <siteinfo> has no aliases."""
    try:
        listed = json.loads(read_start(path, 1 << 24))["query"]["namespacealiases"]
        aliases = {(one.get("alias") or one["*"]).lower(): int(one["id"]) for one in listed}
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} lists no namespace aliases. Download it again, or leave it out.") from error
    return replace(site, namespaces=aliases | dict(site.namespaces))


def _tidy(title: str) -> str:
    if "%" in title:
        title = unquote(title)
    if "&" in title:
        title = decode_entities(title)
    if not title.isascii():
        title = unicodedata.normalize("NFC", _DIRECTION_MARKS.sub("", title))
    return " ".join(title.replace("_", " ").split())


def without_qualifier(title: str) -> str:
    """The name in a title such as "Harry Aston (footballer)"."""
    return re.sub(r" \(.*|(?<=\w{4})\.$", "", title[:255])
