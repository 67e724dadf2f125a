"""Finding what may be a name in an article: its links, known names, and runs of capitalised words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from weak_ner.labeling.token_search import JOIN, TokenSearch
from weak_ner.labeling.wikipedia.names.words import Words
from weak_ner.labeling.wikipedia.text.articles import MAX_NAME_TOKENS, Article
from weak_ner.labeling.wikipedia.text.shapes import is_capitalised, shape

MAX_LINKING_WORDS = 2  # as in "Bank of the North"


class Mention(NamedTuple):
    start: int
    end: int
    name: str
    target: str | None = None  # where it links to


def acronym_after(tokens: Sequence[str], start: int, end: int) -> str | None:
    """The acronym in brackets that follows a name and begins as it does."""
    if end - start > 1 and tokens[end] == "(" and shape(acronym := tokens[end + 1]) == "U" and tokens[end + 2] == ")":
        return acronym if acronym[0] in {token[0] for token in tokens[start:end]} else None
    return None


class NameSet:
    def __init__(self, names: Iterable[str], words: Words) -> None:
        def is_run(tokens: list[str]) -> bool:
            return tokens[0] in words.proper and all(map(is_capitalised, tokens))

        self.names = set(names)
        self._search = TokenSearch(name for name in self.names if not is_run(name.split(JOIN)))  # runs are found anyway

    def find(self, tokens: Sequence[str], inside: bytearray) -> list[tuple[int, int]]:
        """Every occurrence, but for those that start or end `inside` a longer name."""
        return [(start, end) for start, end in self._search.find(tokens) if not inside[start] and not inside[end]]


@dataclass
class MentionFinder:
    words: Words
    known: NameSet
    heads: set[tuple[str, str]] = field(default_factory=set)  # how longer names go on, such as ("University", "of")
    honorifics: set[str] = field(default_factory=set)

    def find(self, article: Article, tokens: Sequence[str], local: Iterable[str] = ()) -> list[Mention]:
        """Mentions in order, none overlapping. `local` names are known in this article alone."""
        runs = self._joined(self.words.runs(tokens, article.shapes), tokens)
        inside = _marked(((start + 1, end) for start, end in runs if end - start > 1), len(tokens))
        own = NameSet(local, self.words)
        spans = [
            (start, end)
            for start, end in self.known.find(tokens, inside) + own.find(tokens, inside)
            # A plain word that opens a sentence is no name, unless it is one in lower case too, as foods are.
            if end - start > 1
            or tokens[start] not in self.words.lower
            or any(tokens[start].lower() in names.names for names in (self.known, own))
        ]
        # Italics are mostly titles of works, and foreign words.
        taken = _marked([anchor[:2] for anchor in article.anchors] + article.italics, len(tokens))
        mentions = [Mention(start, end, JOIN.join(tokens[start:end]), target) for start, end, target in article.anchors]
        for start, end in article.subjects + sorted(spans + runs, key=lambda span: (span[0], -span[1])):
            if taken.find(1, start, end) < 0 and end - start <= MAX_NAME_TOKENS:
                taken[start:end] = b"\1" * (end - start)
                mentions.append(Mention(start, end, JOIN.join(tokens[start:end])))
        return self.without_honorifics(sorted(mentions), tokens)

    def _joined(self, runs: list[tuple[int, int]], tokens: Sequence[str]) -> list[tuple[int, int]]:
        joined: list[tuple[int, int]] = []
        end = -MAX_LINKING_WORDS - 1
        for run in runs:
            if (
                run[0] - end <= MAX_LINKING_WORDS
                and (tokens[end - 1], tokens[end]) in self.heads
                and shape(tokens[run[0] - 1]) == "a"
            ):
                run = joined.pop()[0], run[1]
            joined.append(run)
            end = run[1]
        return joined

    def without_honorifics(self, mentions: list[Mention], tokens: Sequence[str]) -> list[Mention]:
        """Links and known names keep theirs, since they need not be people."""
        trimmed = mentions.copy()
        for number, (start, end, name, target) in enumerate(mentions if self.honorifics else ()):
            if end - start > 1 and not target and name not in self.known.names:
                start += self.honorific_length(tokens[start:end])
                trimmed[number] = Mention(start, end, JOIN.join(tokens[start:end]))
        return trimmed

    def honorific_length(self, name: Sequence[str]) -> int:
        """How many tokens of a name come before the person's own: two of "Former President Khumalo"."""
        if self.honorifics.isdisjoint(name[:-1]):
            return 0
        length = 1 + max(position for position, word in enumerate(name[:-1]) if word in self.honorifics)
        length += name[length] == "." and length + 1 < len(name)
        return length if is_capitalised(name[length]) else 0


def _marked(ranges: Iterable[tuple[int, int]], length: int) -> bytearray:
    marks = bytearray(length)
    for start, end in ranges:
        marks[start:end] = b"\1" * (end - start)
    return marks
