"""What is said about a training corpus, or refused, before any training."""

import logging
from collections import Counter

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.renaming import check_shared_types
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.learning.flat_corpus import FlatCorpus, mention_counts

FEW_MENTIONS = 20
MAX_TYPES = 500
MIN_DEV_NAMES = 100  # with fewer, the best epoch is mostly luck

logger = logging.getLogger(__name__)


def _listed(mentions: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in sorted(mentions.items())) or "none"


def check_training_corpus(corpus: FlatCorpus) -> None:
    gold, weak = mention_counts(corpus.gold_masks), mention_counts(corpus.weak_masks)
    if not corpus.types:
        raise InputError(f"{', '.join(corpus.files)}: no typed name anywhere, so there is nothing to learn.")
    if len(corpus.types) > MAX_TYPES:
        raise InputError(f"{', '.join(corpus.files)}: {len(corpus.types):,} types, and the limit is {MAX_TYPES}.")
    check_shared_types("the weak files", weak, "the gold files", gold)
    for kind, mentions, count in (("Gold", gold, corpus.gold.sum()), ("Weak", weak, (~corpus.gold).sum())):
        if count:
            logger.info(f"{kind} data: {count:,} sentences. Names: {_listed(mentions)}.")
    for name in corpus.types:
        if (count := gold[name] + weak[name]) < FEW_MENTIONS:
            logger.warning(f"{name} is labelled only {count} time{'s' * (count != 1)}. Expect the model to miss most.")


def dev_can_select(training: FlatCorpus, dev: FlatCorpus, trust_partial: bool) -> bool:
    """Whether it can tell the best epoch. With unknown tokens, F1 rewards missing the names that the file misses."""
    check_shared_types("the training data", training.types, "the dev file", dev.types)
    if unseen := sorted(set(dev.types) - set(training.types)):
        logger.warning(f"The training data has 0 names of {', '.join(unseen)}. The dev file's count as misses.")
    masks = dev.gold_masks + dev.weak_masks
    if (names := mention_counts(masks).total()) < MIN_DEV_NAMES:
        logger.info(f"The dev file has only {names} names, too few to choose an epoch by. Each phase keeps its last.")
        return False
    if masks[UNKNOWN] and not trust_partial:
        logger.info("The dev file is only partly labelled, so its score is rough. Each phase keeps its last epoch.")
        return False
    return True
