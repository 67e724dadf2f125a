"""Giving entity types other names, or dropping them, so that files from different places agree."""

from collections.abc import Collection, Iterable, Mapping

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN


class Renaming:
    """Maps old type names to new ones. An empty new name, or `O`, drops the type."""

    def __init__(self, names: Mapping[str, str] | None = None) -> None:
        self.names = {old: "" if new == OUTSIDE else new for old, new in (names or {}).items()}
        self._tags: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self.names)

    def __repr__(self) -> str:
        return f"Renaming({self.names})"

    def types(self, types: Iterable[str]) -> tuple[str, ...]:
        return tuple(filter(None, dict.fromkeys(self.names.get(name, name) for name in types)))

    def labels(self, labels: Iterable[Label]) -> list[Label]:
        return [
            label._replace(types=types) for label in labels if (types := self.types(label.types)) or not label.types
        ]

    def tag(self, mask: str) -> str:
        if mask not in self._tags:
            options = (self._option(option) for option in mask.split("|"))
            self._tags[mask] = "|".join(sorted(set(options)))
        return self._tags[mask]

    def _option(self, option: str) -> str:
        if option in (OUTSIDE, UNKNOWN):
            return option
        name = self.names.get(option[2:], option[2:])
        return option[:2] + name if name else OUTSIDE

    def sentence(self, sentence: Sentence) -> Sentence:
        """Renames in place."""
        if self.names:
            sentence.tags = list(map(self.tag, sentence.tags))
            sentence.labels = self.labels(sentence.labels)
            sentence.sources = {source: self.types(types) for source, types in sentence.sources.items()}
        return sentence


def check_shared_types(first: str, first_types: Collection[str], second: str, second_types: Collection[str]) -> None:
    """Refuses two sets of files, named `first` and `second`, that both have types but none in common."""
    if first_types and second_types and set(first_types).isdisjoint(second_types):
        raise InputError(
            f"No type is in both {first} ({', '.join(sorted(first_types))}) and {second} "
            f"({', '.join(sorted(second_types))}). Give them the same names with --rename OLD=NEW, "
            "an option of `weak-ner label`, `convert` and `score`."
        )
