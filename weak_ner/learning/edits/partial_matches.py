"""A weak name may be only part of the true one."""

import numpy as np

from weak_ner.learning.edits.contract import MaskEdit, Run, TrainingBatch

MAX_GROWTH = 2  # tokens on each side


@MaskEdit.register("partial_matches")
class PartialMatches(MaskEdit):
    """A list that knows Vale labels half of Ada Vale, and its silence on Ada says little. So a weak name of a
    capitalised type may take in the unlabelled words beside it that are always capitalised too. Each then counts twice
    as much as a name's further token does elsewhere, which frees it if the sources miss a quarter of names or more.
    """

    def prepare(self, run: Run) -> None:
        self._letter_case = run.letter_case

    def __call__(self, training: TrainingBatch, random: np.random.Generator) -> None:
        allowed, classes = training.allowed, (training.tags + 1) // 2
        is_open = self._letter_case.is_proper[training.batch.word_ids] & training.unknown & (classes == 0)
        classes = classes * np.append(False, self._letter_case.capitalised)[classes] * training.batch.present
        for _ in range(MAX_GROWTH):
            for step in (1, -1):
                beside = np.roll(classes, step, axis=1)
                beside[:, min(step, 0)] = 0  # what rolled round the sentence's end
                rows, places = np.nonzero(is_open & (beside > 0) & (classes == 0))
                classes[rows, places] = beside[rows, places]
                inside = 2 * beside[rows, places]
                weights = np.minimum(2 * allowed[rows, places, inside], 1)
                allowed[rows, places, inside - (step < 0)] = weights
                if step < 0:  # the name's first token may now be its second
                    first = allowed[rows, places + 1, inside - 1]
                    allowed[rows, places + 1, inside] = np.maximum(allowed[rows, places + 1, inside], first)
