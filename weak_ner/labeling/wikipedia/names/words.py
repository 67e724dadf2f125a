"""What a wiki's own text says of its words: which are common, and which are written as names."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from weak_ner.labeling.wikipedia.text.articles import Article
from weak_ner.labeling.wikipedia.text.shapes import BREAK, CAPITALISED, is_capitalised, shape

FREQUENT = 3e-4  # a word with this share of all tokens is common, whatever its script

_OPENING = re.compile(f'[{BREAK}"][{CAPITALISED}]')
# Capitalised words, joined by hyphens or by the full stop of an abbreviation.
_RUN = re.compile(f"[{CAPITALISED}](?:(?:-|(?<=I)\\.)?[{CAPITALISED}])*")


@dataclass
class Words:
    lower: set[str] = field(default_factory=set)  # seen in lower case, and not rarely beside their capitalised form
    proper: set[str] = field(default_factory=set)  # mostly capitalised inside sentences
    frequent: set[str] = field(default_factory=set)

    @classmethod
    def count(cls, articles: Iterable[Article]) -> Words:
        counts: Counter[str] = Counter()
        for article in articles:
            tokens = article.tokens()
            counts.update(tokens)
            counts.subtract(tokens[match.start() + 1] for match in _OPENING.finditer(article.shapes))
        often = max(FREQUENT * counts.total(), 10)
        words = cls(frequent={word for word, count in counts.items() if count >= often and not is_capitalised(word)})
        for word, count in counts.items():
            if is_capitalised(word):
                lower = counts.get(word.lower(), 0)
                if count > lower:
                    words.proper.add(word)
                if lower and lower >= count / 10:
                    words.lower.add(word)
        return words

    def is_common(self, word: str) -> bool:
        """Whether a word has a life outside names."""
        return word in self.lower or word in self.frequent or shape(word) == "a"

    def is_full_name(self, tokens: Sequence[str]) -> bool:
        """Whether they are written as most people's names are: two to four words that are nothing else."""
        own = [token for token in tokens if token[0].isalpha()]
        return 2 <= len(own) <= 4 and all(shape(token) in "AI" and token not in self.lower for token in own)

    def runs(self, tokens: Sequence[str], shapes: str) -> list[tuple[int, int]]:
        """The ranges of capitalised words, without those that only open a sentence."""
        runs = []
        for match in _RUN.finditer(shapes):
            start, end = match.span()
            first = tokens[start]
            if shapes[start - 1] in '\n"' and first not in self.proper and (first in self.lower or end == start + 1):
                start += 1
                while start < end and shapes[start] not in CAPITALISED:
                    start += 1
            if start < end:
                runs.append((start, end))
        return runs
