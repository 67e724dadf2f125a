"""Which matches of a list are doubtful, going by how the corpus writes those words.

A gazetteer has cities called Most and March, and finds York in New York Times. Such a match may be no name. Only lists
whose entries the corpus mostly writes with a capital are judged.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from weak_ner.corpus.sentence import Label

FEW_USES = 3


def _is_in_longer_name(tokens: Sequence[str], start: int, end: int) -> bool:
    """A sentence's first word has its capital anyway."""
    before, after = tokens[start - 1] if start > 1 else "", tokens[end] if end < len(tokens) else ""
    return before[:1].isupper() and not before.isupper() or after[:1].isupper() and not after.isupper()


def _is_by_number(tokens: Sequence[str], start: int, end: int) -> bool:
    return any(word[:1].isdigit() for word in chain(tokens[max(start - 1, 0) : start], tokens[end : end + 1]))


@dataclass
class Doubts:
    """For each judged list, by its name."""

    common: dict[str, list[str]] = field(default_factory=dict)  # entries that are mostly written in lower case
    bound: dict[str, list[str]] = field(default_factory=dict)  # entries that hardly occur as a name by themselves
    whole: list[str] = field(default_factory=list)  # the lists that mostly match whole names, unlike one of surnames

    def __post_init__(self) -> None:
        self._sets = {source: (set(words), set(self.bound[source])) for source, words in self.common.items()}

    @classmethod
    def learned(cls, sentences: Sequence[Sequence[str]], matches: list[list[Label]]) -> Doubts:
        counts, uses = Counter(chain.from_iterable(sentences)), defaultdict(list)
        entries: dict[str, set[str]] = defaultdict(set)
        for tokens, labels in zip(sentences, matches, strict=True):
            for start, end, _, source, *_ in labels:
                entries[source].add((name := " ".join(tokens[start:end])).lower())
                if start:
                    uses[source].append(
                        (name, _is_in_longer_name(tokens, start, end), _is_by_number(tokens, start, end))
                    )
        common, bound, whole = {}, {}, []
        for source, own in uses.items():
            forms = {name for name, _, _ in own}
            if 2 * sum(name[0].isupper() for name in forms) <= len(forms):
                continue
            capitals = [(name.lower(), in_name, by_number) for name, in_name, by_number in own if name[0].isupper()]
            total = Counter(name for name, _, _ in capitals)
            common[source] = sorted(name for name in entries[source] if counts[name] > total[name] / 2)
            if is_whole := 2 * sum(in_name for _, in_name, _ in capitals) < len(capitals):
                whole.append(source)
            tied = Counter(name for name, in_name, by_number in capitals if by_number or in_name and is_whole)
            bound[source] = sorted(name for name, count in tied.items() if count >= max(FEW_USES, 0.75 * total[name]))
        return cls(common, bound, whole)

    def apply_to(self, tokens: Sequence[str], start: int, end: int, source: str) -> bool:
        if source not in self._sets:
            return False
        common, bound = self._sets[source]
        name = " ".join(tokens[start:end]).lower()
        if name in bound or name in common and (start == 0 or not tokens[start][0].isupper()):
            return True
        return source in self.whole and _is_in_longer_name(tokens, start, end)
