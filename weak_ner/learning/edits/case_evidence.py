"""Corpus evidence for `O`, from letter case."""

import numpy as np

from weak_ner.learning.edits.contract import MaskEdit, Run, TrainingBatch


@MaskEdit.register("case_evidence")
class CaseEvidence(MaskEdit):
    """Where most labelled names of a type start with a capital, no weak name of that type starts with a common word.

    That is punctuation, a word in lower case, or a sentence's first word if the corpus mostly writes it in lower case.
    A weak label that starts with one loses it. For other types, and in scripts without case, this changes nothing.
    """

    def prepare(self, run: Run) -> None:
        self._letter_case = run.letter_case

    def __call__(self, training: TrainingBatch, random: np.random.Generator) -> None:
        batch, allowed, tags = training.batch, training.allowed, training.tags
        common = self._letter_case.common(batch.word_ids, np.arange(batch.word_ids.shape[1]) == 0)
        common &= batch.present & ~training.gold[:, None]
        for begin in 2 * np.flatnonzero(self._letter_case.capitalised) + 1:
            starting, inside = allowed[:, :, begin], allowed[:, 1:, begin + 1] * ~training.unknown[:, 1:]
            while (removed := starting * common).any():
                np.maximum(allowed[:, :, 0], removed, out=allowed[:, :, 0])
                starting -= removed
                # The rest of the name may start one token later.
                np.maximum(starting[:, 1:], np.minimum(removed[:, :-1], inside), out=starting[:, 1:])
                cut = common & (tags == begin)
                tags[cut] = 0
                tags[:, 1:][cut[:, :-1] & (tags[:, 1:] == begin + 1)] = begin
