"""Augmentation: labelled names change places with others of the same type and length."""

from dataclasses import replace

import numpy as np

from weak_ner.learning.edits.contract import MaskEdit, Run, TrainingBatch
from weak_ner.learning.mentions import count_names, typed_spans


@MaskEdit.register("name_swapping")
class NameSwapping(MaskEdit):
    """With probability `rate`, a name becomes the start of one name of the corpus and the end of another, so that the
    model meets names that it cannot know by heart. Each distinct name is as likely as any other."""

    def __init__(self, rate: float) -> None:
        self._rate = rate

    def prepare(self, run: Run) -> None:
        self._pools: dict[tuple[int, int], list[tuple[int, ...]]] = {}  # word ids, by type and length
        for kind, name in run.once("names", lambda: sorted(count_names(run.corpus.sample()))):
            self._pools.setdefault((kind, len(name)), []).append(name)

    def __call__(self, training: TrainingBatch, random: np.random.Generator) -> None:
        words = training.batch.word_ids.flatten()
        for start, end, kind in typed_spans(training.batch):
            swap, first, second, cut = random.random(4).tolist()
            if swap < self._rate and (pool := self._pools.get((kind, end - start))):
                middle = int(cut * (end - start))
                words[start:end] = pool[int(first * len(pool))][:middle] + pool[int(second * len(pool))][middle:]
        training.batch = replace(training.batch, word_ids=words.reshape(training.batch.word_ids.shape))
