"""Taking the lack of a label as evidence for `O`, but not as proof."""

import logging
from collections.abc import Sequence

import numpy as np

from weak_ner.learning.edits.contract import MaskEdit, Run, TrainingBatch
from weak_ner.learning.edits.reach import reach
from weak_ner.learning.flat_corpus import mention_counts

MAX_FOUND = 0.9  # no source finds every name

logger = logging.getLogger(__name__)


@MaskEdit.register("evidence")
class SilenceAsEvidence(MaskEdit):
    """If sources miss the share `missed` of names, the likelihood of an unlabelled token counts name tags by that much.

    With `balance`, a type that has fewer labels than the others is taken to be missed more. Gold shows `O` better than
    silence does, so the weight rises to 1 as gold nears `enough_gold` of the tokens. It is 1 for a type whose labels
    reach less than `min_reach` of the names that the gold lacks: the model would learn the rest as `O`, by heart.

    In a file that records its labels' sources, an `O` is some source's claim, and a name there counts only by `denied`;
    elsewhere it may just mean "not matched". Neither says anything about a type that the weak data lacks.
    """

    def __init__(
        self,
        missed: float = 0.7,
        denied: float = 0.05,
        enough_gold: float = 0.2,
        balance: bool = True,
        min_reach: float = 0.6,
    ) -> None:
        self._missed, self._denied, self._enough_gold, self._balance = missed, denied, enough_gold, balance
        self._min_reach = min_reach

    def prepare(self, run: Run) -> None:
        corpus = run.corpus
        mentions, types = mention_counts(corpus.weak_masks), corpus.tag_set.types
        counts = np.array([mentions[name] for name in types])
        present = counts > 0
        relative = counts * present.sum() / max(counts.sum(), 1) if self._balance else present
        gold_share = corpus.lengths[corpus.gold].sum() / corpus.lengths.sum()
        reliance = max(0.0, 1 - gold_share / self._enough_gold)
        found = np.minimum((1 - self._missed) * relative, MAX_FOUND) * reliance
        if gold_share and reliance:
            reached = reach(corpus)
            found[reached < self._min_reach] = 0
            logger.info(f"  Share of the names beyond the gold's that weak labels reach: {_listed(types, reached)}.")
        self._if_unmatched, self._if_denied = (1 - found).repeat(2), np.where(present, self._denied, 1).repeat(2)
        self._means_outside = np.isin(corpus.sentences["file"], list(corpus.sourced_files))
        listed = _listed(types, 1 - found)
        logger.info(f"  Weight of a name in unlabelled text (0 makes that text O, 1 leaves it free): {listed}.")

    def __call__(self, training: TrainingBatch, random: np.random.Generator) -> None:
        batch, unknown = training.batch, training.unknown
        denied = batch.masks.outside[batch.mask_ids] & self._means_outside[batch.sentences, None]
        training.allowed[unknown, 1:] = np.where(denied[unknown, None], self._if_denied, self._if_unmatched)


def _listed(types: Sequence[str], values: np.ndarray) -> str:
    return ", ".join(f"{name} {value:.2f}" for name, value in zip(types, values, strict=True))
