"""Name lists as label sources."""

from collections.abc import Iterable, Sequence

from weak_ner.corpus.sentence import Label, Sources
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.labeling.sources.matching import Matcher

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
        numbered = (
            (name, kinds.setdefault((source, entity_type), len(kinds)))
            for source, entries in lists
            for name, entity_type in entries
        )
        self._matcher = Matcher(numbered, ignore_case, characters)
        self._kinds = list(kinds)
        self._claims: dict[tuple[int, ...], list[_Claim]] = {}
        self.types = sorted({entity_type for _, entity_type in kinds} - {UNKNOWN})
        self.lists: Sources = {source: types for types, source, _, _ in self._claims_of(tuple(kinds.values()))}

    def __len__(self) -> int:
        return len(self._matcher)

    def label_tokens(self, sentences: Sequence[Sequence[str]]) -> list[list[Label]]:
        claims = self._claims
        return [
            [
                Label(start, end, *claim)
                for start, end, kinds in matches
                for claim in claims.get(kinds) or self._claims_of(kinds)
            ]
            for matches in self._matcher.find(sentences)
        ]

    def _claims_of(self, kinds: tuple[int, ...]) -> list[_Claim]:
        """One for each list that has the name."""
        types: dict[str, set[str]] = {}
        for source, entity_type in map(self._kinds.__getitem__, kinds):
            types.setdefault(source, set()).update({entity_type} - {UNKNOWN})
        self._claims[kinds] = [(tuple(sorted(named)), source, 1.0, not named) for source, named in types.items()]
        return self._claims[kinds]
