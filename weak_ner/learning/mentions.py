"""Counting a corpus's names."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from weak_ner.corpus.scoring.matches import find_spans
from weak_ner.learning.labelled_batch import LabelledBatch

Name = tuple[int, tuple[int, ...]]  # type and word ids


def typed_spans(batch: LabelledBatch) -> list[list[int]]:
    """Each typed name's start and end in the flattened batch, and its type."""
    masks, mask_ids = batch.labels
    rows, time = mask_ids.shape
    return find_spans((masks.gold[mask_ids] * batch.present).ravel(), np.arange(rows + 1) * time).tolist()


def count_names(batches: Iterable[LabelledBatch]) -> Counter[Name]:
    names: Counter[Name] = Counter()
    for batch in batches:
        words = batch.word_ids.ravel().tolist()
        names.update((kind, tuple(words[start:end])) for start, end, kind in typed_spans(batch))
    return names


def count_occurrences(
    names: Counter[Name], batches: Iterable[LabelledBatch], unlabelled: bool = False
) -> Counter[Name]:
    """All of them, or only those in `unlabelled` text."""
    by_first_word, found = defaultdict(set), Counter[Name]()
    for kind, words in names:
        by_first_word[words[0]].add((kind, len(words)))
    for batch in batches:
        masks, mask_ids = batch.labels
        rows = np.where(masks.unlabelled[mask_ids], batch.word_ids, -1) if unlabelled else batch.word_ids
        for row, length in zip(rows.tolist(), batch.lengths.tolist(), strict=True):
            for start in range(length):
                for kind, size in by_first_word.get(row[start], ()):
                    if start + size <= length and (name := (kind, tuple(row[start : start + size]))) in names:
                        found[name] += 1
    return found
