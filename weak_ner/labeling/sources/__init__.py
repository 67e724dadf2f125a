"""What a label source is. This package has those that need no model, and `weak_ner.teachers` the others."""

from collections.abc import Collection
from typing import Protocol

from weak_ner.corpus.renaming import Renaming
from weak_ner.corpus.sentence import Label
from weak_ner.labeling.sources.dictionary import Dictionary

__all__ = ["Dictionary", "Renamed", "Source"]


class Source(Protocol):
    """Anything that makes claims about tokens. With a `name`, it is known to have read the text where it finds none."""

    @property
    def types(self) -> Collection[str]:
        """The entity types that it can give."""

    def label_tokens(self, sentences: list[list[str]]) -> list[list[Label]]:
        """One list of labels for each sentence."""


class Renamed:
    """A source under other type names."""

    def __init__(self, source: Source, renaming: Renaming) -> None:
        self._source = source
        self._renaming = renaming
        self.name = getattr(source, "name", None)
        self.types = renaming.types(source.types)

    def label_tokens(self, sentences: list[list[str]]) -> list[list[Label]]:
        return list(map(self._renaming.labels, self._source.label_tokens(sentences)))
