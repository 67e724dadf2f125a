"""A batch of a corpus's sentences, with their tag masks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weak_ner.corpus.tags import OUTSIDE, UNKNOWN, TagSet, is_typed, types_in
from weak_ner.network.batch import Batch


class MaskTable:
    """What each distinct tag mask of a corpus means to a model with some tag set. Every array is indexed by mask."""

    def __init__(self, masks: Sequence[str], tag_set: TagSet) -> None:
        self.allowed = np.array([tag_set.allowed(mask) for mask in masks], np.float32).reshape(-1, len(tag_set))
        self.allowed[~self.allowed.any(axis=1)] = 1  # a type that the model lacks says nothing about those it has
        self.unlabelled = np.array([mask in (OUTSIDE, UNKNOWN) for mask in masks], bool)
        self.outside = np.array([mask == OUTSIDE for mask in masks], bool)
        self.typed = np.array([is_typed(mask) for mask in masks], bool)
        self.in_name = self.allowed[:, 0] == 0
        self.continues = self.in_name & ~self.allowed[:, 1::2].any(axis=1)
        unseen = {name for mask in masks for name in types_in(mask)} - set(tag_set.types)
        self.scored = TagSet([*tag_set.types, *sorted(unseen)])
        self.gold = np.array([self.scored.tags.index(mask) if is_typed(mask) else 0 for mask in masks], np.int64)


@dataclass
class LabelledBatch(Batch):
    masks: MaskTable
    mask_ids: np.ndarray  # (batch, time): rows of `masks`
    sentences: np.ndarray  # (batch,): each sentence's number in the corpus
    places: np.ndarray  # (batch, time): each token's position in the corpus's flat arrays; the padding repeats the last

    @property
    def labels(self) -> tuple[MaskTable, np.ndarray]:
        return self.masks, self.mask_ids
