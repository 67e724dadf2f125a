"""Augmentation: labelled names change places with others of the same type and length."""

from dataclasses import replace

import numpy as np

from weak_ner.corpus.scoring import find_spans
from weak_ner.dataset_readers.batch import Batch
from weak_ner.dataset_readers.flat_corpus import FlatCorpus
from weak_ner.dataset_readers.loaders import Lesson
from weak_ner.models.weak_tagger import WeakTagger
from weak_ner.training.revisions import Revision


def _names(batch: Batch) -> list[list[int]]:
    """Each typed name's start and end in the flattened batch, and its type."""
    masks, mask_ids = batch.labels
    rows, time = mask_ids.shape
    return find_spans((masks.gold[mask_ids] * batch.present).ravel(), np.arange(rows + 1) * time).tolist()


@Revision.register("name_swapping")
class NameSwapping(Revision):
    """With probability `rate`, a name becomes the start of one name of the corpus and the end of another, so that the
    model meets names that it cannot know by heart. Each distinct name is as likely as any other."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._pools: dict[tuple[int, int], list[tuple[int, ...]]] = {}  # word ids, by type and length

    def prepare(self, model: WeakTagger, corpus: FlatCorpus) -> None:
        if self._pools:
            return
        distinct = set()
        for batch in corpus.sample():
            words = batch.word_ids.ravel().tolist()
            distinct |= {(kind, tuple(words[start:end])) for start, end, kind in _names(batch)}
        for kind, name in sorted(distinct):
            self._pools.setdefault((kind, len(name)), []).append(name)

    def __call__(self, lesson: Lesson, random: np.random.Generator) -> None:
        words = lesson.batch.word_ids.flatten()
        for start, end, kind in _names(lesson.batch):
            swap, first, second, cut = random.random(4).tolist()
            if swap < self._rate and (pool := self._pools.get((kind, end - start))):
                middle = int(cut * (end - start))
                words[start:end] = pool[int(first * len(pool))][:middle] + pool[int(second * len(pool))][middle:]
        lesson.batch = replace(lesson.batch, word_ids=words.reshape(lesson.batch.word_ids.shape))
