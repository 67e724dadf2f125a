"""The dictionary files of one job, as label sources."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.options import GUESS, ReadingOptions
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.renaming import Renaming
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.labeling.name_lists import names_in_seed, read_dictionary, split_argument
from weak_ner.labeling.name_tables import Entry
from weak_ner.labeling.sources import Dictionary, Source


@dataclass(frozen=True)
class DictionaryFiles:
    dictionaries: Sequence[str] = ()  # each `[TYPE=]PATH`
    seeds: Sequence[str] = ()  # corpora whose names make a dictionary
    phrases: Sequence[str] = ()
    ignore_case: bool = False

    @property
    def paths(self) -> list[Path]:
        return list(map(Path, [*(split_argument(given)[1] for given in self.dictionaries), *self.seeds, *self.phrases]))

    def load(self, renaming: Renaming, characters: bool = False, reading: ReadingOptions = GUESS) -> list[Source]:
        """All typed names are one source, so that the longest wins whichever list it is in. Phrases are another."""
        typed: list[tuple[str, Iterable[Entry]]] = [
            (path, read_dictionary(path, entity_type, reading))
            for entity_type, path in map(split_argument, self.dictionaries)
        ]
        for path in self.seeds:
            names = names_in_seed(map(renaming.sentence, read_corpus(path, reading)), self.ignore_case)
            if not names:
                raise InputError(f"{path} has no labelled names to make a dictionary of.")
            typed.append((path, names))
        untyped = [(path, read_dictionary(path, UNKNOWN, reading)) for path in self.phrases]
        if renaming:
            typed[: len(self.dictionaries)] = [
                (path, _renamed(entries, renaming)) for path, entries in typed[: len(self.dictionaries)]
            ]
        return [
            Dictionary([(Path(path).name, entries) for path, entries in lists], self.ignore_case, characters)
            for lists in (typed, untyped)
            if lists
        ]


def _renamed(entries: Iterable[Entry], renaming: Renaming) -> Iterable[Entry]:
    return ((name, new) for name, old in entries if (new := renaming.names.get(old, old)))
