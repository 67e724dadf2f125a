"""Working out who claims what, in a file that has not recorded it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from weak_ner.corpus.files import STANDARD_STREAM, PathLike
from weak_ner.corpus.sentence import GOLD, Label, Sentence, Sources
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN, is_settled, types_in

INPUT = "input"  # the source of tags that come through a pipe, and in format 1 of those of any weak input


def source_names(paths: Iterable[PathLike]) -> dict[PathLike, str]:
    """For each file its name, with as many of its folders as tell it from the others."""
    whole = {path: Path(os.path.abspath(path)).parts for path in paths}
    by_name = defaultdict(set)
    for parts in whole.values():
        by_name[parts[-1]].add(parts)
    names = {}
    for path, parts in whole.items():
        length = 2 if parts[-1] == GOLD else 1  # a file is not trusted for its name alone
        while any(other != parts and other[-length:] == parts[-length:] for other in by_name[parts[-1]]):
            length += 1
        names[path] = INPUT if str(path) == STANDARD_STREAM else Path(*parts[-length:]).as_posix()
    return names


def labels_in(tags: Sequence[str], source: str) -> list[Label]:
    """The names that some masks stand for."""
    labels: list[Label] = []
    for position, tag in enumerate(tags):
        if tag in (OUTSIDE, UNKNOWN):
            continue
        options = tag.split("|")
        if labels and labels[-1].end == position and any(option[0] == "I" for option in options):
            labels[-1] = labels[-1]._replace(end=position + 1)
        else:
            types = () if any(option[2:] == UNKNOWN for option in options) else types_in(tag)
            labels.append(Label(position, position + 1, types, source, 1.0, OUTSIDE in options))
    return labels


def outside_labels(
    is_outside: Iterable[bool], types: tuple[str, ...], source: str, optional: bool = False
) -> list[Label]:
    """The claim, for each run of marked tokens, that it holds no name of these types."""
    labels, start = [], 0
    for marked, run in groupby(is_outside):
        end = start + len(list(run))
        if marked and types:
            labels.append(Label(start, end, types, source, 1.0, optional, True))
        start = end
    return labels


class FileSources:
    """The sources of a file's sentences that have none: `survey` them first, and then `fill_in` each.

    Plain tags are one source, `name`, which knows the types that occur. If `trusted`, fully tagged sentences are gold.
    With `may_be_text`, a file with no tags at all is no source.
    Format 1 recorded the source of each name, but not which sources had read a sentence, nor who said `O`.
    """

    def __init__(self, name: str, trusted: bool = False, may_be_text: bool = False) -> None:
        self.name, self._trusted, self._may_be_text = name, trusted, may_be_text
        self._tags: set[str] = set()
        self._recorded: Counter[tuple[str, tuple[str, ...]]] = Counter()  # labels, by source and types
        self._plain: Sources = {}
        self._readers: Sources = {}
        self._gold_types: tuple[str, ...] = ()
        self._says_outside = name

    def survey(self, sentences: Iterable[Sentence]) -> None:
        for sentence in sentences:
            if sentence.sources:
                continue
            if sentence.labels:
                self._recorded.update((label.source, label.types) for label in sentence.labels)
            else:
                self._tags.update(sentence.tags)
        self._plain = {self.name: tuple(sorted({name for tag in self._tags for name in types_in(tag)}))}
        known: dict[str, set[str]] = defaultdict(set)
        counts: Counter[str] = Counter()
        for (source, types), count in self._recorded.items():
            known[source].update(types)
            counts[source] += count
        self._gold_types = tuple(sorted(known.pop(GOLD, ())))
        # An `O` came with the input if there was one, and otherwise from a model: probably the busiest source.
        if GOLD in counts or INPUT in counts:
            self._says_outside = INPUT
            known[INPUT].update(self._gold_types)
        elif counts:
            self._says_outside = counts.most_common(1)[0][0]
        self._readers = {source: tuple(sorted(types)) for source, types in known.items()}

    def worked_out(self) -> Sources:
        """All but gold."""
        return self._readers | self._plain if self._tags else self._readers

    def fill_in(self, sentence: Sentence) -> Sentence:
        if sentence.sources or self._may_be_text and not self._recorded and self._tags <= {UNKNOWN}:
            return sentence
        tags = sentence.tags
        if self._recorded and (sentence.labels or {OUTSIDE, UNKNOWN}.issuperset(tags)):
            source, sentence.sources = self._says_outside, self._readers
            if any(label.source == GOLD for label in sentence.labels):
                source, sentence.sources = GOLD, self._readers | {GOLD: self._gold_types}
            is_unsure = source == INPUT
        else:
            source, sentence.sources = self.name, self._plain
            if self._trusted and self._plain[source] and is_settled(tags):
                source, sentence.sources = GOLD, {GOLD: self._plain[source]}
            sentence.labels, is_unsure = labels_in(tags, source), source != GOLD
        if OUTSIDE in tags:
            sentence.labels += outside_labels(map(OUTSIDE.__eq__, tags), sentence.sources[source], source, is_unsure)
        return sentence


def rename_sources(sentence: Sentence, names: dict[str, str]) -> Sentence:
    """Renames in place."""
    if not names.keys().isdisjoint(sentence.sources):
        sentence.sources = {names.get(source, source): types for source, types in sentence.sources.items()}
        sentence.labels = [label._replace(source=names.get(label.source, label.source)) for label in sentence.labels]
    return sentence


def with_sources(known: Sources, more: Sources) -> Sources:
    """Both together. A source that is in both knows the types of either."""
    both = known | more
    if len(both) < len(known) + len(more):
        both.update((source, tuple(sorted({*known[source], *more[source]}))) for source in known.keys() & more.keys())
    return both
