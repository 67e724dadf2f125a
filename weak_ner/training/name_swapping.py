"""Augmentation: labelled names change places with others of the same type and length."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from weak_ner.corpus.scoring import find_spans
from weak_ner.dataset_readers.batch import Batch, Lexicon, Numbering
from weak_ner.dataset_readers.flat_corpus import FlatCorpus
from weak_ner.dataset_readers.loaders import Lesson
from weak_ner.labeling.name_lists import read_dictionary, split_argument
from weak_ner.models.weak_tagger import WeakTagger
from weak_ner.training.revisions import Revision

Name = tuple[int, ...]  # word ids
Pools = dict[tuple[int, int], list[Name]]  # by type and length


def _names(batch: Batch) -> list[list[int]]:
    """Each typed name's start and end in the flattened batch, and its type."""
    masks, mask_ids = batch.labels
    rows, time = mask_ids.shape
    return find_spans((masks.gold[mask_ids] * batch.present).ravel(), np.arange(rows + 1) * time).tolist()


def _pools(names: Iterable[tuple[int, Name]]) -> Pools:
    pools: Pools = {}
    for kind, name in sorted(set(names)):
        pools.setdefault((kind, len(name)), []).append(name)
    return pools


@Revision.register("name_swapping")
class NameSwapping(Revision):
    """With probability `rate`, a name becomes the start of one name of the corpus and the end of another, so that the
    model meets names that it cannot know by heart. Half of those come from `dictionaries` (`[TYPE=]PATH`), if given."""

    def __init__(self, rate: float, dictionaries: list[str] | None = None) -> None:
        self._rate, self._dictionaries = rate, dictionaries or []
        self._sources: list[Pools] = []

    def prepare(self, model: WeakTagger, corpus: FlatCorpus) -> None:
        if self._sources:
            return
        seen = set()
        for batch in corpus.sample():
            words = batch.word_ids.ravel().tolist()
            seen |= {(kind, tuple(words[start:end])) for start, end, kind in _names(batch)}
        self._sources, self._lexicon = [_pools(seen)], corpus.lexicon
        if self._dictionaries:
            self._add_dictionaries(model)

    def _add_dictionaries(self, model: WeakTagger) -> None:
        numbers, types = (
            Numbering((word, number) for number, word in enumerate(self._lexicon.words)),
            model.tag_set.types,
        )
        entries = (
            entry for kind, path in map(split_argument, self._dictionaries) for entry in read_dictionary(path, kind)
        )
        listed = _pools(
            (types.index(kind), tuple(map(numbers.__getitem__, model.tokenizer.tokens(name))))
            for name, kind in entries
            if kind in types
        )
        counts = self._lexicon.counts
        self._lexicon = Lexicon(list(numbers), np.pad(counts, (0, len(numbers) - len(counts)), constant_values=1))
        self._sources.append(self._sources[0] | listed)

    def __call__(self, lesson: Lesson, random: np.random.Generator) -> None:
        words = lesson.batch.word_ids.flatten()
        for start, end, kind in _names(lesson.batch):
            swap, source, first, second, cut = random.random(5).tolist()
            pool = self._sources[int(source * len(self._sources))].get((kind, end - start))
            if swap < self._rate and pool:
                middle = int(cut * (end - start))
                words[start:end] = pool[int(first * len(pool))][:middle] + pool[int(second * len(pool))][middle:]
        lesson.batch = replace(lesson.batch, lexicon=self._lexicon, word_ids=words.reshape(lesson.batch.word_ids.shape))
