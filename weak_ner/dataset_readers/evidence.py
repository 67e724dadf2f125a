"""Taking the lack of a label as evidence for `O`, but not as proof."""

import logging

import numpy as np

from weak_ner.dataset_readers.batch import Batch
from weak_ner.dataset_readers.flat_corpus import FlatCorpus, mention_counts
from weak_ner.dataset_readers.unknown import UnknownPolicy

logger = logging.getLogger(__name__)


@UnknownPolicy.register("evidence")
class Evidence(UnknownPolicy):
    """If the sources miss the share `missed` of all names, an unlabelled token's name tags are weighted by that.

    Gold shows what `O` is better than silence does, so the weight rises to 1 as gold nears `enough_gold` of the tokens.
    In a file that records its labels' sources, an `O` is some source's claim, and names there count only by `denied`.
    In other files it may just mean "not matched". Neither says anything about a type that only the gold data has.
    """

    def __init__(self, missed: float = 0.7, denied: float = 0.2, enough_gold: float = 0.2) -> None:
        self._missed, self._denied, self._enough_gold = missed, denied, enough_gold

    def prepare(self, corpus: FlatCorpus) -> None:
        gold_share = corpus.lengths[corpus.gold].sum() / corpus.lengths.sum()
        self._weight = self._missed + (1 - self._missed) * min(1.0, gold_share / self._enough_gold)
        self._means_outside = np.isin(corpus.sentences["file"], list(corpus.sourced_files))
        gold_only = set(mention_counts(corpus.gold_masks)) - set(mention_counts(corpus.weak_masks))
        self._gold_only = np.array([tag[2:] in gold_only for tag in corpus.tag_set.tags[1:]])
        logger.info(
            f"  A name in unlabelled text counts {self._weight:.2f} (0 would make that text O, 1 leaves it free)."
        )

    def name_weights(
        self, batch: Batch, sentences: np.ndarray, unknown: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        masks, mask_ids = batch.labels
        denied = masks.outside[mask_ids] & self._means_outside[sentences, None]
        return np.maximum(np.where(denied, self._denied, self._weight)[:, :, None], self._gold_only)
