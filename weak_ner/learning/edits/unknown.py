"""What the unlabelled tokens of weak sentences become in training."""

import numpy as np

from weak_ner.learning.edits.contract import MaskEdit, Run, TrainingBatch
from weak_ner.learning.edits.statistics import word_statistics
from weak_ner.learning.labelled_batch import LabelledBatch


@MaskEdit.register("free")
class Free(MaskEdit):
    """Any tag: the partial CRF of Yang et al. 2018."""

    def __call__(self, training: TrainingBatch, random: np.random.Generator) -> None:
        """Unknown tokens start so."""


@MaskEdit.register("outside")
class Outside(MaskEdit):
    """`O`, as a plain CRF has it. With `above_coverage`, only in sentences of higher coverage; the rest stay free."""

    def __init__(self, above_coverage: float = -1.0) -> None:
        self._above_coverage = np.float32(above_coverage)

    def prepare(self, run: Run) -> None:
        self._coverage = run.corpus.sentences["coverage"]

    def __call__(self, training: TrainingBatch, random: np.random.Generator) -> None:
        covered = self._coverage[training.batch.sentences, None] > self._above_coverage
        training.allowed[training.unknown & covered, 1:] = 0


@MaskEdit.register("sampled")
class NonEntitySampling(MaskEdit):
    """Cao et al. 2019, Eq 8: of each sentence's unknown tokens, floor(`alpha` x their number) become `O`.

    They are drawn without replacement, by the weight `adjacent` x f1 + `outside_names` x (1 - f2) + `common` x f3.
    """

    def __init__(self, alpha: float = 0.9, adjacent: float = 0.0, outside_names: float = 0.9, common: float = 0.1):
        self._alpha = alpha
        self._lambdas = adjacent, outside_names, common

    def prepare(self, run: Run) -> None:
        statistics, counts = word_statistics(run.corpus), run.corpus.lexicon.counts
        self._share_in_names = statistics.in_names / counts
        self._tf_df = counts.astype(np.float64) * statistics.documents

    def features(self, batch: LabelledBatch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """f1, f2 and f3, each (batch, time)."""
        masks, mask_ids = batch.labels
        in_name = np.pad(masks.in_name[mask_ids] & batch.present, ((0, 0), (1, 1)))
        tf_df = self._tf_df[batch.word_ids]
        return (
            in_name[:, :-2] | in_name[:, 2:],
            self._share_in_names[batch.word_ids],
            tf_df / tf_df.max(1, keepdims=True),
        )

    def __call__(self, training: TrainingBatch, random: np.random.Generator) -> None:
        if not (unknown := training.unknown).any():
            return
        f1, f2, f3 = self.features(training.batch)
        weight = self._lambdas[0] * f1 + self._lambdas[1] * (1 - f2) + self._lambdas[2] * f3
        # The order in which exponential clocks ring is a weighted draw without replacement. Weight 0 rings last.
        clocks = np.where(unknown, random.exponential(size=unknown.shape) / (weight + 1e-30), np.inf)
        quota = np.floor(self._alpha * unknown.sum(axis=1, keepdims=True) + 1e-9)
        training.allowed[unknown & (clocks.argsort(axis=1).argsort(axis=1) < quota), 1:] = 0
