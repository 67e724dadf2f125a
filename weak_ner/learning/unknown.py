"""What the unlabelled tokens of weak sentences become in training."""

import numpy as np
from allennlp.common import Registrable

from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.learning.labelled_batch import LabelledBatch
from weak_ner.learning.statistics import word_statistics


class UnknownPolicy(Registrable):
    default_implementation = "free"

    def prepare(self, corpus: FlatCorpus) -> None:
        """Called once, before the first batch."""

    def name_weights(
        self, batch: LabelledBatch, sentences: np.ndarray, unknown: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """(batch, time), read where `unknown` is set: 0 makes a token `O`, 1 leaves it free, and a value between
        counts a name there by that much. `sentences` are the batch's rows in the corpus."""
        raise NotImplementedError


@UnknownPolicy.register("free")
class Free(UnknownPolicy):
    """Any tag: the partial CRF of Yang et al. 2018."""

    def name_weights(
        self, batch: LabelledBatch, sentences: np.ndarray, unknown: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        return np.ones(unknown.shape)


@UnknownPolicy.register("outside")
class Outside(UnknownPolicy):
    """`O`, as a plain CRF has it. With `above_coverage`, only in sentences of higher coverage; the rest stay free."""

    def __init__(self, above_coverage: float = -1.0) -> None:
        self._above_coverage = np.float32(above_coverage)

    def prepare(self, corpus: FlatCorpus) -> None:
        self._coverage = corpus.sentences["coverage"]

    def name_weights(
        self, batch: LabelledBatch, sentences: np.ndarray, unknown: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        return np.broadcast_to(self._coverage[sentences, None] <= self._above_coverage, unknown.shape)


@UnknownPolicy.register("sampled")
class NonEntitySampling(UnknownPolicy):
    """Cao et al. 2019, Eq 8: of each sentence's unknown tokens, floor(`alpha` x their number) become `O`.

    They are drawn without replacement, by the weight `adjacent` x f1 + `outside_names` x (1 - f2) + `common` x f3.
    """

    def __init__(self, alpha: float = 0.9, adjacent: float = 0.0, outside_names: float = 0.9, common: float = 0.1):
        self._alpha = alpha
        self._lambdas = adjacent, outside_names, common

    def prepare(self, corpus: FlatCorpus) -> None:
        statistics, counts = word_statistics(corpus), corpus.lexicon.counts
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

    def name_weights(
        self, batch: LabelledBatch, sentences: np.ndarray, unknown: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        f1, f2, f3 = self.features(batch)
        weight = self._lambdas[0] * f1 + self._lambdas[1] * (1 - f2) + self._lambdas[2] * f3
        # The order in which exponential clocks ring is a weighted draw without replacement. Weight 0 rings last.
        clocks = np.where(unknown, random.exponential(size=unknown.shape) / (weight + 1e-30), np.inf)
        quota = np.floor(self._alpha * unknown.sum(axis=1, keepdims=True) + 1e-9)
        return clocks.argsort(axis=1).argsort(axis=1) >= quota
