"""Splitting text into sentences and tokens, with offsets."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import chain, repeat
from typing import Any

import regex
import sentencex

from weak_ner.corpus.conventions import Conventions, learn_conventions

UNSPACED_LANGUAGES = frozenset({"zh", "ja", "th", "lo", "km", "my", "bo", "wuu", "gan", "yue", "lzh"})
_UNSPACED_SCRIPTS = frozenset(
    {"hani", "hans", "hant", "hanb", "bopo", "jpan", "hira", "kana", "hrkt", "thai", "laoo", "khmr", "mymr", "tibt"}
)
_ROMANISED = frozenset({"nan", "cdo", "hak", "hakka", "pinyin", "wadegile", "jyutping", "hepburn"})  # as in zh-min-nan
# Here an apostrophe inside a word is a letter. Elsewhere it parts a name from its affix: l'Italie, İzmir'de.
_APOSTROPHE_LANGUAGES = frozenset({"ay", "be", "br", "gn", "ha", "haw", "nv", "om", "qu", "sm", "so", "sw", "uk", "uz"})

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_CLASSES = {
    "WORD": rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d\xad]--[{_UNSPACED}]]",
    "UPPER": r"\p{Lu}",
    "MARK": r"[\p{M}\u200c\u200d\p{Emoji_Modifier}\u1160-\u11ff]",
}
_INVISIBLE = r"\s\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_JOINED_EMOJI = r"(?<=\u200d)[\u2190-\u2bff\U0001f000-\U0001faff]"
# A flag, or a character with its marks.
_GRAPHEME = rf"[\U0001f1e6-\U0001f1ff]{{2}}|[^{_INVISIBLE}](?:[MARK\U000e0020-\U000e01ef](?:{_JOINED_EMOJI})?)*"
_PATTERNS = {
    "character": _GRAPHEME,
    "word": rf"[a-z][WORD]*|(?:[UPPER]\.){{2,}}|\d+(?:[.,]\d+)+|[WORD]+|['’]s(?![WORD])|{_GRAPHEME}",
    "word with apostrophes": rf"(?:[UPPER]\.){{2,}}|\d+(?:[.,]\d+)+|[WORD]+(?:['’‘][WORD]+)*|{_GRAPHEME}",
    "spaced": r"\S+",
    "piece": rf"(?:[UPPER]\.){{2,}}|[WORD]+|{_GRAPHEME}",
    "chunk": f"[^{_INVISIBLE}]+",
    "run": rf"[WORD]+|[^{_INVISIBLE}]",
}
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_TYPED_STOP = re.compile("(?<=[\u1200-\u135a])(፡፡|::)")
_INDIC_DOT = re.compile(r"(?<=[\u0900-\u0b7f])\.")
_REMEMBERED_CHUNKS = 50_000
_SENTENCE_WINDOW = 5_000  # characters given to sentencex at once


@cache
def _pattern(name: str, last_code_point: int) -> re.Pattern[str]:
    """`re` is twice as fast as `regex`, but has no Unicode properties: spell them out, as far as the text needs."""
    pattern = _PATTERNS[name]
    for placeholder, ranges in _ranges(last_code_point).items():
        pattern = pattern.replace(placeholder, ranges)
    return re.compile(f" ?({pattern})")  # taking the space saves trying every alternative on it


@cache
def _ranges(last_code_point: int) -> dict[str, str]:
    alphabet = "".join(map(chr, range(last_code_point + 1)))
    found = {name: regex.findall(properties + "+", alphabet, regex.V1) for name, properties in _CLASSES.items()}
    return {name: "".join(f"{run[0]}-{run[-1]}" for run in runs) or r"\u0300" for name, runs in found.items()}


def pattern_for(text: str, name: str) -> re.Pattern[str]:
    return _pattern(name, 0x7F if text.isascii() else 0x1FFFF if _ASTRAL.search(text) else 0xFFFF)


@dataclass(frozen=True)
class Tokenizer:
    language: str | None = None
    characters: bool = False
    tokenized: bool = False  # each text is one sentence, with spaces between its tokens
    conventions: Conventions | None = None  # of the corpus that a model was trained on

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Tokenizer:
        lists = settings.get("conventions")
        conventions = Conventions(**{name: frozenset(items) for name, items in lists.items()}) if lists else None
        return cls(settings["language"], settings["characters"], conventions=conventions)

    def settings(self) -> dict[str, Any]:
        """What an archive stores, as JSON."""
        lists = self.conventions and {name: sorted(items) for name, items in asdict(self.conventions).items()}
        return {"language": self.language, "characters": self.by_character, "conventions": lists}

    def fitted_to(self, sentences: Iterable[Sequence[str]]) -> Tokenizer:
        """This tokeniser, made to cut raw text as these sentences were cut."""
        if self.characters:
            return self
        plain = replace(self, conventions=None)
        return replace(self, conventions=learn_conventions(sentences, _pieces, plain.tokens))

    @property
    def by_character(self) -> bool:
        return self.characters or _is_unspaced_language(self.language)

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """The character range of each token."""
        if self.conventions and not self.tokenized:
            return offsets_of(self.tokens(text), text)
        return list(map(re.Match.span, pattern_for(text, self._kind).finditer(text), repeat(1)))

    def tokens(self, text: str) -> list[str]:
        """The tokens alone, which is twice as fast."""
        if self.conventions and not self.tokenized:
            return list(chain.from_iterable(map(_chunks(self.conventions).__getitem__, text.split())))
        return pattern_for(text, self._kind).findall(text)

    def sentence_ranges(self, text: str) -> list[tuple[int, int]]:
        """As the function of this name, but no sentence ends at one of the corpus's abbreviations."""
        found = sentence_ranges(text, self.language)
        if not self.conventions:
            return found
        ranges = found[:1]
        for start, end in found[1:]:
            first, last = ranges[-1]
            before = self.tokens(text[max(first, last - 40) : last].rsplit(None, 1)[-1])
            goes_on = before and self.conventions.ends_no_sentence(before[-1]) and "\n" not in text[last:start]
            ranges[-1:] = [(first, end)] if goes_on else [(first, last), (start, end)]
        return ranges

    @cached_property
    def _kind(self) -> str:
        if self.tokenized:
            return "spaced"
        if self.by_character:
            return "character"
        return "word with apostrophes" if _base(self.language) in _APOSTROPHE_LANGUAGES else "word"


def _pieces(text: str) -> list[str]:
    return pattern_for(text, "piece").findall(text)


class _Chunks(dict[str, list[str]]):
    """The tokens of each stretch of text between spaces. Most stretches come again, so they are cut once."""

    def __init__(self, conventions: Conventions) -> None:
        self._conventions = conventions

    def __missing__(self, chunk: str) -> list[str]:
        if chunk.isascii() and chunk.isalnum():
            tokens = [chunk]
        elif chunk.isascii():
            tokens = self._conventions.tokens(chunk, _pattern("piece", 0x7F).findall)
        elif len(tokens := _pieces(chunk)) > 1:
            visible = pattern_for(chunk, "chunk").findall(chunk)
            tokens = [token for part in visible for token in self._conventions.tokens(part, _pieces)]
        if len(self) >= _REMEMBERED_CHUNKS:
            self.clear()
        if len(chunk) < 40:
            self[chunk] = tokens
        return tokens


_chunks = lru_cache(4)(_Chunks)


def offsets_of(tokens: Iterable[str], text: str, position: int = 0) -> list[tuple[int, int]]:
    """Only space lies between tokens, so each is the next occurrence of its text."""
    offsets = []
    for token in tokens:
        start = text.index(token, position)
        position = start + len(token)
        offsets.append((start, position))
    return offsets


@cache
def _is_unspaced_language(language: str | None) -> bool:
    """A subtag of four letters names a script (BCP 47), as in ja-Latn."""
    base, *subtags = re.split("[-_]", (language or "").lower())
    if scripts := {subtag for subtag in subtags if len(subtag) == 4 and subtag.isalpha()}:
        return base in UNSPACED_LANGUAGES and scripts <= _UNSPACED_SCRIPTS
    return base in UNSPACED_LANGUAGES and _ROMANISED.isdisjoint(subtags)


@cache
def _base(language: str | None) -> str:
    return re.split("[-_]", language or "")[0].lower()


def is_by_character(sentences: Iterable[Sequence[str]]) -> bool:
    """Whether these tokens are single characters, but for one in a thousand."""
    tokens = [token for sentence in sentences for token in sentence]
    longer = sum(len(token) > 1 and len(pattern_for(token, "character").findall(token)) > 1 for token in tokens)
    return bool(tokens) and longer <= len(tokens) // 1000


def is_unspaced(text: str) -> bool:
    """Whether a text is mostly in scripts that put no space between words."""
    return 2 * len(regex.findall(f"[{_UNSPACED}]", text)) > len(regex.findall(r"[\p{L}\p{M}]", text))


def last_break(text: str) -> int:
    """Where best to cut a text that is too long: after a late sentence, else after a late space, else at its end."""
    for mark in ("\n", ". ", "。", " "):
        if (found := text.rfind(mark, len(text) // 2)) >= 0:
            return found + len(mark)
    return len(text)


def sentence_ranges(text: str, language: str | None = None) -> list[tuple[int, int]]:
    """The character range of each sentence, without the space around it. Together they hold every token."""
    ranges, start = [], 0
    while start < len(text):
        window = text[start : start + _SENTENCE_WINDOW]
        if "፡" in window or "::" in window:  # Ethiopic's full stop, as it is often typed; the length stays the same
            window = _TYPED_STOP.sub("።።", window)
        if "।" in window:  # where sentences end with this, a dot marks an abbreviation
            window = _INDIC_DOT.sub(",", window)
        pieces = sentencex.segment(_base(language) or "en", window)
        if "".join(pieces) != window:
            pieces = [window]
        if start + len(window) < len(text):  # the last sentence may go on, so the next window takes it up
            last = len(pieces.pop())
            if 2 * last > len(window):
                pieces.append(window[-last : last_break(window)])
        for piece in pieces:
            if stripped := piece.strip():
                first = start + piece.index(stripped[0])
                ranges.append((first, first + len(stripped)))
            start += len(piece)
    return ranges
