"""Which prefixes and suffixes a corpus writes onto listed names, as Korean does with its particles."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from weak_ner.labeling.sources.matching import FIRST, LAST, Matcher

MAX_PREFIX, MAX_SUFFIX = 3, 5  # characters
MIN_STEM, MIN_CASED_STEM = 2, 4  # or else "was" would be the town of Wa with an s
SHARE_OF_NAMES = 0.003  # of the distinct names in the text, that must be seen with an affix
CASED_NAMES = 3  # and at least so many, in a script whose capitals say that Korrigan may be a name of its own
SHARE_OF_MATCHES = 0.25  # with fewer affixed matches the language does not inflect names, and they are other words

Match = tuple[int, int, tuple[int, ...]]


@dataclass
class Affixes:
    """A prefix is written as `و-`, and a suffix as `-에서`."""

    known: list[str] = field(default_factory=list)
    capitalised: bool = False  # the names are, so a word in lower case is none of them

    @classmethod
    def learned(
        cls, matcher: Matcher[int], sentences: Sequence[Sequence[str]], bare: Counter[str], capitalised: bool
    ) -> Affixes:
        """`bare` counts the names that the sentences have without an affix."""
        words, names = set(chain.from_iterable(sentences)), defaultdict(set)
        ends = {name.rpartition(" ")[2] for name in bare} | {name.partition(" ")[0] for name in bare}
        splits = {word: list(_splits(matcher, word)) for word in words - ends if not (capitalised and word.islower())}
        for stem, affix in chain.from_iterable(splits.values()):
            names[affix].add(stem)
        least = SHARE_OF_NAMES * len(ends.union(*names.values()))
        found = {
            affix
            for affix, stems in names.items()
            if len(stems) >= max(least, 1 if affix.lower() == affix.upper() else CASED_NAMES)
        }
        affixes = cls(sorted(found), capitalised)
        affixed = sum(map(len, affixes.find(matcher, sentences, matcher.find(sentences))))
        return affixes if affixed > SHARE_OF_MATCHES * (affixed + bare.total()) else cls()

    def find(
        self, matcher: Matcher[int], sentences: Sequence[Sequence[str]], bare: list[list[Match]]
    ) -> list[list[Match]]:
        """The matches that have an affix, and cut none of the `bare` ones. Each takes its whole words."""
        known, stems = set(self.known), {}
        for word in set(chain.from_iterable(sentences)) if known else ():
            if self.capitalised and word.islower():
                continue
            if split := next((one for one in _splits(matcher, word) if one[1] in known), None):
                stems[word] = split
        results: list[list[Match]] = [[] for _ in sentences]
        rows = [row for row, tokens in enumerate(sentences) if not stems.keys().isdisjoint(tokens)] if stems else []
        taken = {row: {place for start, end, _ in bare[row] for place in range(start, end)} for row in rows}
        splits = [
            [stems.get(word, (word, "")) if place not in taken[row] else (word, "") for place, word in enumerate(words)]
            for row in rows
            for words in [sentences[row]]
        ]
        for row, own, matches in zip(rows, splits, matcher.find([[s for s, _ in own] for own in splits]), strict=True):
            for start, end, kinds in matches:
                affixes = [affix for _, affix in own[start:end]]
                is_outer = affixes[0].endswith("-") + affixes[-1].startswith("-") == sum(map(bool, affixes)) > 0
                if is_outer and not any(a < start < b or a < end < b for a, b, _ in bare[row]):
                    results[row].append((start, end, kinds))
        return results


def _splits(matcher: Matcher[int], word: str) -> Iterator[tuple[str, str]]:
    """Each way to see the word as a name's outer word and an affix, the longest name first."""
    room = len(word) - (MIN_STEM if word[-1:].lower() == word[-1:].upper() else MIN_CASED_STEM)
    for size in range(1, min(MAX_SUFFIX, room) + 1):
        if matcher.has_word(word[:-size], LAST):
            yield word[:-size], f"-{word[-size:].lower()}"
        if size <= min(MAX_PREFIX, len(word) - 3) and matcher.has_word(word[size:], FIRST):
            yield word[size:], f"{word[:size].lower()}-"
