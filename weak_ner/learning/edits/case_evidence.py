"""Corpus evidence for `O`, from letter case."""

import numpy as np

from weak_ner.learning.edits.contract import MaskEdit, Run, TrainingBatch

CAPITALISED_SHARE = 0.6


@MaskEdit.register("case_evidence")
class CaseEvidence(MaskEdit):
    """Where most labelled names of a type start with a capital, no weak name of that type starts with a common word.

    That is a word in lower case, or a sentence's first word if the corpus mostly writes it in lower case. A weak label
    that starts with one loses it. For other types, and in scripts without case, this changes nothing.
    """

    def prepare(self, run: Run) -> None:
        corpus = run.corpus
        words, counts = corpus.lexicon.words, corpus.lexicon.counts
        count_of = dict(zip(words, counts.tolist(), strict=True))
        self._lower = np.array([word.islower() for word in words])
        self._mostly_lower = self._lower | (np.array([count_of.get(word.lower(), 0) for word in words]) > counts)
        capital = np.array([word[:1].isupper() for word in words])
        with_capital, total = np.zeros((2, len(corpus.mask_table.scored)))
        for batch in corpus.sample():
            masks, mask_ids = batch.labels
            tags = masks.gold[mask_ids][batch.present]
            with_capital += np.bincount(tags, capital[batch.word_ids][batch.present], len(total))
            total += np.bincount(tags, minlength=len(total))
        begins = np.arange(len(total)) % 2 == 1
        self._capitalised_tags = np.flatnonzero(begins & (with_capital > CAPITALISED_SHARE * total))

    def __call__(self, training: TrainingBatch, random: np.random.Generator) -> None:
        batch, allowed = training.batch, training.allowed
        common = self._lower[batch.word_ids]
        common[:, 0] = self._mostly_lower[batch.word_ids[:, 0]]
        common &= batch.present & ~training.gold[:, None]
        for begin in self._capitalised_tags:
            while (starts := common & (allowed[:, :, begin] > 0)).any():
                allowed[starts, 0], allowed[starts, begin] = 1, 0
                # The rest of the name may start one token later.
                after = np.roll(starts, 1, axis=1) & (np.arange(starts.shape[1]) > 0) & ~training.unknown
                allowed[after, begin] = np.maximum(allowed[after, begin], allowed[after, begin + 1])
