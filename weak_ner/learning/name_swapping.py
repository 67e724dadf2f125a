"""Augmentation: labelled names change places with others of the same type and length."""

from dataclasses import replace

import numpy as np

from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.learning.mentions import count_names, typed_spans
from weak_ner.learning.revisions import Revision
from weak_ner.plugin.loaders import Lesson
from weak_ner.plugin.model import WeakTagger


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
        for kind, name in sorted(count_names(corpus.sample())):
            self._pools.setdefault((kind, len(name)), []).append(name)

    def __call__(self, lesson: Lesson, random: np.random.Generator) -> None:
        words = lesson.batch.word_ids.flatten()
        for start, end, kind in typed_spans(lesson.batch):
            swap, first, second, cut = random.random(4).tolist()
            if swap < self._rate and (pool := self._pools.get((kind, end - start))):
                middle = int(cut * (end - start))
                words[start:end] = pool[int(first * len(pool))][:middle] + pool[int(second * len(pool))][middle:]
        lesson.batch = replace(lesson.batch, word_ids=words.reshape(lesson.batch.word_ids.shape))
