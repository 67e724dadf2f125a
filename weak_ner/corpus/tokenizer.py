"""Splitting text into sentences and tokens, with offsets."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import repeat

import regex
import sentencex

UNSPACED_LANGUAGES = frozenset({"zh", "ja", "th", "lo", "km", "my", "bo", "wuu", "gan", "yue", "lzh"})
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
    "run": rf"[WORD]+|[^{_INVISIBLE}]",
}
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_SENTENCE_WINDOW = 5_000  # characters given to sentencex at once


@cache
def _pattern(name: str, last_code_point: int) -> re.Pattern[str]:
    """`re` is twice as fast as `regex`, but has no Unicode properties: spell them out, as far as the text needs."""
    alphabet = "".join(map(chr, range(last_code_point + 1)))
    pattern = _PATTERNS[name]
    for placeholder, properties in _CLASSES.items():
        runs = regex.findall(properties + "+", alphabet, regex.V1)
        pattern = pattern.replace(placeholder, "".join(f"{run[0]}-{run[-1]}" for run in runs) or r"\u0300")
    return re.compile(f" ?({pattern})")  # taking the space saves trying every alternative on it


def pattern_for(text: str, name: str) -> re.Pattern[str]:
    return _pattern(name, 0x7F if text.isascii() else 0x1FFFF if _ASTRAL.search(text) else 0xFFFF)


@dataclass(frozen=True)
class Tokenizer:
    language: str | None = None
    characters: bool = False
    tokenized: bool = False  # each text is one sentence, with spaces between its tokens

    @property
    def by_character(self) -> bool:
        return self.characters or _base(self.language) in UNSPACED_LANGUAGES

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """The character range of each token."""
        return list(map(re.Match.span, pattern_for(text, self._kind).finditer(text), repeat(1)))

    def tokens(self, text: str) -> list[str]:
        """The tokens alone, which is twice as fast."""
        return pattern_for(text, self._kind).findall(text)

    @cached_property
    def _kind(self) -> str:
        if self.tokenized:
            return "spaced"
        if self.by_character:
            return "character"
        return "word with apostrophes" if _base(self.language) in _APOSTROPHE_LANGUAGES else "word"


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
