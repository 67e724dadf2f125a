"""The names that a model finds in unlabelled text, ranked as dictionary entries."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import types_in
from weak_ner.labeling.token_search import JOIN, TokenSearch
from weak_ner.review.frequent import Frequent
from weak_ner.review.suggestions.opinions import Opinion

SHORTLIST = 20  # candidates for each name that is asked for
Words = tuple[str, ...]


class NewName(NamedTuple):
    type: str
    matches: int  # the unlabelled places that it would label
    confidence: float  # the mean probability of this name and type, over those places
    example: Sentence
    start: int
    end: int


def _is_unlabelled(sentence: Sentence, start: int, end: int) -> bool:
    return not any(map(types_in, sentence.tags[start:end]))


class NewNames:
    """An entry labels all its matches, so it must probably be right at most. The rank is matches x confidence³."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._expected: Frequent[tuple[Words, str]] = Frequent()  # mentions, as a sum of probabilities

    def add(self, opinions: Iterable[Opinion]) -> None:
        found: dict[tuple[Words, str], float] = defaultdict(float)
        for opinion in opinions:
            for (start, end, label), probability in zip(opinion.names, opinion.confidences, strict=True):
                words = tuple(opinion.sentence.tokens[start:end])
                if _is_unlabelled(opinion.sentence, start, end) and any(map(str.isalnum, "".join(words))):
                    found[words, label] += probability
        self._expected.update(found)

    def ranked(self, sentences: Iterable[Sentence]) -> list[NewName]:
        """`sentences` are those that were added, once more."""
        shortlist: dict[Words, tuple[str, float]] = {}
        for (words, label), expected in self._expected.counts.most_common(SHORTLIST * self._count):
            shortlist.setdefault(words, (label, expected))
        search = TokenSearch(map(JOIN.join, shortlist))
        matches: Counter[Words] = Counter()
        examples: dict[Words, tuple[Sentence, int, int]] = {}
        for sentence in sentences:
            for start, end in search.find(sentence.tokens):
                if _is_unlabelled(sentence, start, end):
                    matches[words := tuple(sentence.tokens[start:end])] += 1
                    examples.setdefault(words, (sentence, start, end))
        names = [
            NewName(label, matches[words], expected / matches[words], *examples[words])
            for words, (label, expected) in shortlist.items()
            if 0 < matches[words] < 2 * expected  # a token with a tab in it is never found
        ]
        return sorted(names, key=lambda name: -name.matches * name.confidence**3)[: self._count]
