"""Giving a sentence the claims of every file that labels it."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.sentence import GOLD, Label, Sentence
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.labeling.claims import rename_sources, with_sources
from weak_ner.labeling.joining.spool import Spool, bare
from weak_ner.labeling.joining.text_index import NOWHERE, TextIndex
from weak_ner.labeling.merging import merge
from weak_ner.labeling.quality import score

logger = logging.getLogger(__name__)


class _Places:
    """Some of a file's sentences, in the order of their places in the index."""

    def __init__(self, numbers: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> None:
        order = np.argsort(starts, kind="stable")
        self._numbers, self._starts, self._ends = (column[order].data for column in (numbers, starts, ends))

    def __iter__(self) -> Iterator[tuple[int, int, int]]:
        return zip(self._numbers, self._starts, self._ends, strict=True)

    def overlapping(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The number and start of each."""
        for rank in range(bisect_right(self._ends, start), bisect_left(self._starts, end)):
            yield self._numbers[rank], self._starts[rank]


class Join:
    """The sentences of `files`, each once. With `inputs`, the sentences of those alone, with the claims of `files`."""

    def __init__(self, files: Sequence[Spool], inputs: Sequence[Spool] = ()) -> None:
        self._own: dict[Spool, _Places] = {}  # the sentences that keep their tokens
        self._joined: dict[Spool, _Places] = {}  # and those that give their claims to others
        self._names: dict[Spool, dict[str, str]] = {file: {} for file in [*inputs, *files]}
        index, shares = TextIndex(), []
        for file in inputs:
            self._keep(file, np.ones(len(file), bool), index)
        files = _without_copies(files)
        for file in sorted(files, key=lambda file: -file.size):
            starts, lengths = index.find(file, same_text=bool(inputs))
            is_found = starts != NOWHERE
            if found := int(is_found.sum()):
                self._joined[file] = _Places(np.flatnonzero(is_found), starts[is_found], (starts + lengths)[is_found])
            if inputs:
                _check_found(file, is_found)
            elif found < len(file):
                self._keep(file, ~is_found, index)
            if inputs or found:
                shares.append(f"{file.name} ({found:,} of its {len(file):,} sentences)")
        if shares:
            others = (
                "the input"
                if inputs
                else "the text of " + ", ".join(file.name for file in self._own if file not in self._joined)
            )
            logger.info(f"Joined to {others}: {', '.join(shares)}.")
        self._has_several = len(self._own) > 1 and not inputs
        self._tell_sources_apart([*inputs, *files])

    def _keep(self, file: Spool, kept: np.ndarray, index: TextIndex) -> None:
        bounds = index.add(text for text, is_kept in zip(file.texts(), kept, strict=True) if is_kept)
        self._own[file] = _Places(np.flatnonzero(kept), bounds[:-1], bounds[1:])

    def sentences(self, file: Spool) -> Iterator[Sentence]:
        """Those that `file` keeps, in its order."""
        for number, start, end in self._own.get(file, ()):
            sentence = rename_sources(file[number], self._names[file])
            origin, claims, is_joined = file, sentence.labels, False
            for other_file, other, shift in self._others(start, end):
                rename_sources(other, self._names[other_file])
                is_same = not shift and other.tokens == sentence.tokens
                claims += other.labels if is_same else _moved(other, sentence, shift)
                sentence.sources, is_joined = with_sources(sentence.sources, other.sources), True
                if is_same and sentence.document is None:
                    origin, sentence.document, sentence.position = other_file, other.document, other.position
            if is_joined:
                sentence.labels, sentence.tags = [], [UNKNOWN] * len(sentence.tokens)
                merge(sentence, dict.fromkeys(claims))
                score(sentence)
            if self._has_several and sentence.document is not None:  # column files all number theirs from 1
                sentence.document = f"{origin.name}: {sentence.document}"
            yield sentence

    def _others(self, start: int, end: int) -> Iterator[tuple[Spool, Sentence, int]]:
        """The sentences that were found in this range of the index, and how far into it each starts."""
        for file, places in self._joined.items():
            for number, own_start in places.overlapping(start, end):
                yield file, file[number], own_start - start

    def _tell_sources_apart(self, files: list[Spool]) -> None:
        """Sources of one name are one source, unless they know other types or label some sentence otherwise."""
        holders: dict[str, list[Spool]] = {}
        known = {file: file.known_types() for file in files}
        for file in files:
            for source in known[file].keys() - {GOLD}:
                holders.setdefault(source, []).append(file)
        shared = {source: own for source, own in holders.items() if len(own) > 1}
        differing = self._differing(shared) if shared and self._joined else set()
        for source, own in sorted(shared.items()):
            for rank, file in enumerate(own):
                first = next(
                    other
                    for other in own[: rank + 1]
                    if known[other][source] == known[file][source] and (source, other, file) not in differing
                )
                if first is not file:
                    self._names[file][source] = self._names[first].get(source, source)
                elif rank:
                    self._names[file][source] = name = f"{file.name}: {source}"
                    logger.info(f"{source} is not the same source in {own[0].name} and {file.name}. One is now {name}.")

    def _differing(self, shared: dict[str, list[Spool]]) -> set[tuple[str, Spool, Spool]]:
        """Each source and pair of files in which it gives some sentence other names."""
        differing: set[tuple[str, Spool, Spool]] = set()
        for file, places in self._own.items():
            for number, start, end in places:
                if not (others := list(self._others(start, end))):
                    continue
                sentence = file[number]
                same = {file: sentence} | {own: other for own, other, _ in others if other.tokens == sentence.tokens}
                for source, own in shared.items():
                    names = {
                        one: {label[:3] for label in same[one].names if label.source == source}
                        for one in own
                        if one in same and source in same[one].sources
                    }
                    differing.update((source, a, b) for a in names for b in names if names[a] != names[b])
        return differing


def _without_copies(files: Sequence[Spool]) -> list[Spool]:
    """Less the plain files that only repeat the tags of another."""
    originals = {file.digest: file for file in reversed(files) if not file.is_plain}
    kept = []
    for file in files:
        if file.is_plain and file.name != GOLD and (original := originals.setdefault(file.digest, file)) is not file:
            logger.info(f"{file.path} has the same sentences and tags as {original.path}, so it counts once.")
        else:
            kept.append(file)
    return kept


def _check_found(file: Spool, is_found: np.ndarray) -> None:
    if not is_found.any():
        raise InputError(f"{file.path} has none of the input's sentences. --labels takes a labelling of the same text.")
    if not is_found.all():
        count, line = int((~is_found).sum()), file[int(is_found.argmin())].line
        logger.warning(f"{file.path}: left out {count:,} sentences that the input lacks, the first at line {line}.")


def _moved(origin: Sentence, target: Sentence, shift: int) -> Iterator[Label]:
    """The claims of `origin`, on the tokens of `target`. A name takes every token that it touches, and `O` no such."""
    theirs = list(accumulate(map(len, map(bare, origin.tokens)), initial=shift))
    ours = list(accumulate(map(len, map(bare, target.tokens)), initial=0))
    for label in origin.labels:
        first, last = max(theirs[label.start], 0), min(theirs[label.end], ours[-1])
        if label.outside:
            start, end = bisect_left(ours, first), bisect_right(ours, last) - 1
        else:
            start, end = bisect_right(ours, first) - 1, bisect_left(ours, last)
        if first < last and start < end:
            yield label._replace(start=start, end=end)
