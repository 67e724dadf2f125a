"""The dictionary files of one job, as label sources."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.options import GUESS, ReadingOptions
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.renaming import Renaming
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.labeling.claims import source_names
from weak_ner.labeling.name_lists import list_files, names_in_seed, read_lists, split_argument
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
        """Each file is a source. All typed names are matched at once, so that the longest wins, and phrases apart."""
        names = source_names(file for path in self.paths for file in list_files(path))
        groups = [self._typed(renaming, reading)] if self.dictionaries or self.seeds else []
        if self.phrases:
            groups.append(one for path in self.phrases for one in read_lists(path, UNKNOWN, reading))
        return [
            Dictionary(((names[file], entries) for file, entries in lists), self.ignore_case, characters)
            for lists in groups
        ]

    def _typed(self, renaming: Renaming, reading: ReadingOptions) -> Iterator[tuple[Path, Iterable[Entry]]]:
        for entity_type, path in map(split_argument, self.dictionaries):
            for file, entries in read_lists(path, entity_type, reading):
                yield file, _renamed(entries, renaming) if renaming else entries
        for path in self.seeds:
            names = names_in_seed(map(renaming.sentence, read_corpus(path, reading)), self.ignore_case)
            if not names:
                raise InputError(f"{path} has no labelled names to make a dictionary of.")
            yield Path(path), names


def _renamed(entries: Iterable[Entry], renaming: Renaming) -> Iterable[Entry]:
    return ((name, new) for name, old in entries if (new := renaming.names.get(old, old)))
