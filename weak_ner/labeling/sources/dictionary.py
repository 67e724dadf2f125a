"""Name lists as label sources."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain

from weak_ner.corpus.sentence import Label, Sentence, Sources
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.labeling.sources.affixes import Affixes, Match
from weak_ner.labeling.sources.matching import BEFORE_STOP, Matcher
from weak_ner.labeling.sources.ordinary_words import Doubts

AFFIXED = " with affixes"  # ends the name of the source that has a list's affixed matches
_Claim = tuple[tuple[str, ...], str, float, bool]  # a label, less its range


class Dictionary:
    """Labels the longest matches of some lists, each a source. A name of type `?` is a phrase that may be no name."""

    def __init__(
        self,
        lists: Iterable[tuple[str, Iterable[tuple[str, str]]]],
        ignore_case: bool = False,
        characters: bool = False,
    ) -> None:
        """`lists` has, for each list, what to record as the source, and its pairs of name and type."""
        kinds: dict[tuple[str, str], int] = {}
        self.entries: Counter[str] = Counter()  # read, by list

        def numbered() -> Iterator[tuple[str, int]]:
            for source, entries in lists:
                count = 0
                for count, (name, entity_type) in enumerate(entries, 1):  # noqa: B007 (the last count is used)
                    yield name, kinds.setdefault((source, entity_type), len(kinds))
                self.entries[source] += count

        self._matcher, self._characters = Matcher(numbered(), ignore_case, characters), characters
        self._kinds = list(kinds)
        self._claims: dict[tuple[int, ...], list[_Claim]] = {}
        self.types = sorted({entity_type for _, entity_type in kinds} - {UNKNOWN})
        self.affixes, self.doubts = Affixes(), Doubts()

    def __len__(self) -> int:
        return len(self._matcher)

    @property
    def lists(self) -> Sources:
        """The sources that it stands for, with their types."""
        lists = {source: types for types, source, _, _ in self._claims_of(tuple(range(len(self._kinds))))}
        return lists | {source + AFFIXED: types for source, types in lists.items() if self.affixes.known}

    def learn_from(self, sentences: Sequence[Sequence[str]]) -> None:
        """Finds from a sample of the text which entries are ordinary words, and which affixes names take."""
        if self._characters or not self.types:
            return
        self.affixes, self.doubts = Affixes(), Doubts()
        labels = self.label_tokens(sentences)
        self.doubts = Doubts.learned(sentences, labels)
        pairs = zip(sentences, labels, strict=True)
        bare = Counter(" ".join(tokens[start:end]) for tokens, own in pairs for start, end in {one[:2] for one in own})
        self.affixes = Affixes.learned(self._matcher, sentences, bare, capitalised=bool(self.doubts.common))

    def label_tokens(self, sentences: Sequence[Sequence[str]]) -> list[list[Label]]:
        bare = self._matcher.find(sentences)
        if not self.affixes.known:
            return list(map(self._labels, sentences, bare, strict=True))
        results = []
        for tokens, own, affixed in zip(
            sentences, bare, self.affixes.find(self._matcher, sentences, bare), strict=True
        ):
            kept = [one for one in own if not any(start <= one[0] < end for start, end, _ in affixed)]
            more = [one._replace(source=one.source + AFFIXED) for one in self._labels(tokens, affixed)]
            results.append(self._labels(tokens, kept) + more)
        return results

    def label_text(self, sentences: Sequence[Sentence]) -> list[list[Label]]:
        results = self.label_tokens([sentence.tokens for sentence in sentences])
        return list(map(_in_whole_words, sentences, results, strict=True)) if self._characters else results

    def false_ends(self, sentences: list[list[str]]) -> set[int]:
        """Which of a passage's sentences end inside a name, or at its abbreviation, and so go on in the next."""
        matcher = self._matcher
        stops = [
            number
            for number, tokens in enumerate(sentences[:-1] if matcher.has_stops else ())
            if tokens[-1] != "." and tokens[-1].endswith(".") or matcher.has_word("".join(tokens[-2:-1]), BEFORE_STOP)
        ]
        if not stops:
            return set()
        tokens, ends = list(chain.from_iterable(sentences)), list(accumulate(map(len, sentences)))
        (matches,) = matcher.find([tokens])
        inner = {place for start, end, _ in matches for place in range(start + 1, end + 1)}
        last = {end for _, end, _ in matches}
        return {n for n in stops if ends[n] in inner and not (ends[n] in last and tokens[ends[n]][0].isupper())}

    def _labels(self, tokens: Sequence[str], matches: list[Match]) -> list[Label]:
        claims, is_doubtful = self._claims, self.doubts.apply_to
        return [
            Label(start, end, types, source, 1.0, optional or is_doubtful(tokens, start, end, source))
            for start, end, kinds in matches
            for types, source, _, optional in claims.get(kinds) or self._claims_of(kinds)
        ]

    def _claims_of(self, kinds: tuple[int, ...]) -> list[_Claim]:
        """One for each list that has the name."""
        types: dict[str, set[str]] = {}
        for source, entity_type in map(self._kinds.__getitem__, kinds):
            types.setdefault(source, set()).update({entity_type} - {UNKNOWN})
        self._claims[kinds] = [(tuple(sorted(named)), source, 1.0, not named) for source, named in types.items()]
        return self._claims[kinds]


def _in_whole_words(sentence: Sentence, labels: list[Label]) -> list[Label]:
    """Text that is cut into characters still has words in Latin letters, and Meta is not in Metal."""
    if not labels or sentence.text is None:
        return labels
    text, offsets = sentence.located()

    def cuts_a_word(place: int) -> bool:
        pair = text[max(place - 1, 0) : place + 1]
        return len(pair) == 2 and all(letter.lower() != letter.upper() for letter in pair)

    return [
        one for one in labels if not cuts_a_word(offsets[one.start][0]) and not cuts_a_word(offsets[one.end - 1][1])
    ]
