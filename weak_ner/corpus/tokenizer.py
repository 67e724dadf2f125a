"""Splitting text into tokens, with offsets."""

from dataclasses import dataclass

import regex

UNSPACED_LANGUAGES = frozenset({"zh", "ja", "th", "lo", "km", "my", "bo", "wuu", "gan", "yue", "lzh"})

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(
    rf"(?:\p{{Lu}}\.){{2,}}|\d+(?:[.,]\d+)+|['’]s\b|[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[{_UNSPACED}]]+|(?=\S)\X",
    regex.V1,
)
_CHARACTER = regex.compile(r"(?=\S)\X")


@dataclass(frozen=True)
class Tokenizer:
    language: str | None = None
    characters: bool = False

    @property
    def by_character(self) -> bool:
        return self.characters or (self.language or "").split("-")[0] in UNSPACED_LANGUAGES

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """The character range of each token."""
        return [match.span() for match in (_CHARACTER if self.by_character else _WORD).finditer(text)]
