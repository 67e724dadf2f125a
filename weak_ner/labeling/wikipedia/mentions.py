"""Finding what may be a name in an article: its links, known names, and runs of capitalised words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from weak_ner.labeling.wikipedia.articles import JOIN, MAX_NAME_TOKENS, Article
from weak_ner.labeling.wikipedia.words import Words, is_capitalised, shape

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
    """Names by their first token. Unlike an automaton, it costs nothing to build one for each article."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = set(names)
        lengths: dict[str, set[int]] = {}
        for name in self.names:
            lengths.setdefault(name.partition(JOIN)[0], set()).add(name.count(JOIN) + 1)
        self.lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def find(self, tokens: Sequence[str]) -> list[tuple[int, int]]:
        """Every occurrence, also those that overlap."""
        names, lengths = self.names, self.lengths
        return [
            (start, start + length)
            for start, token in enumerate(tokens)
            if token in lengths
            for length in lengths[token]
            if JOIN.join(tokens[start : start + length]) in names and start + length < len(tokens)
        ]


@dataclass
class MentionFinder:
    words: Words
    known: NameSet
    heads: set[tuple[str, str]] = field(default_factory=set)  # how longer names go on, such as ("University", "of")
    honorifics: set[str] = field(default_factory=set)

    def find(self, article: Article, tokens: Sequence[str], local: Iterable[str] = ()) -> list[Mention]:
        """Mentions in order, none overlapping. `local` names are known in this article alone."""
        runs = self._joined(self.words.runs(tokens), tokens)
        inside = bytearray(len(tokens) + 1)  # the gaps before tokens, where no name may start or end
        for start, end in runs:
            inside[start + 1 : end] = b"\1" * (end - start - 1)
        taken = bytearray(len(tokens))
        for start, end, _ in article.anchors:
            taken[start:end] = b"\1" * (end - start)
        for start, end in article.italics:  # titles of works, and foreign words
            taken[start:end] = b"\1" * (end - start)
        found = self.known.find(tokens) + (NameSet(local).find(tokens) if local else [])
        openings = {start for start, _ in runs}
        spans = [
            (start, end)
            for start, end in found
            if not inside[start]
            and not inside[end]
            and (
                start in openings
                or end - start > 1
                or tokens[start] not in self.words.lower
                or self._is_word(tokens[start])
            )
        ]
        mentions = [Mention(start, end, JOIN.join(tokens[start:end]), target) for start, end, target in article.anchors]
        for start, end in article.subjects + sorted(spans + runs, key=lambda span: (span[0], -span[1])):
            if taken.find(1, start, end) < 0 and end - start <= MAX_NAME_TOKENS:
                taken[start:end] = b"\1" * (end - start)
                mentions.append(Mention(start, end, JOIN.join(tokens[start:end])))
        return [self.without_honorific(mention, tokens) for mention in sorted(mentions)]

    def _is_word(self, token: str) -> bool:
        """Whether a known name is a common noun, such as a food, which opens a sentence here."""
        return token.lower() in self.known.names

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

    def without_honorific(self, mention: Mention, tokens: Sequence[str]) -> Mention:
        start, end, name, target = mention
        if end - start < 2 or target or name in self.known.names:
            return mention
        start += self.honorific_length(tokens[start:end])
        return mention if start == mention.start else Mention(start, end, JOIN.join(tokens[start:end]))

    def honorific_length(self, name: Sequence[str]) -> int:
        """How many tokens of a name come before the person's own: two of "Former President Khumalo"."""
        if self.honorifics.isdisjoint(name[:-1]):
            return 0
        length = 1 + max(position for position, word in enumerate(name[:-1]) if word in self.honorifics)
        length += name[length] == "." and length + 1 < len(name)
        return length if is_capitalised(name[length]) else 0
