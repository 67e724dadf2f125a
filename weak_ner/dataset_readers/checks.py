"""What is said about a training corpus, or refused, before any training."""

import logging
from collections import Counter

from weak_ner.corpus.errors import InputError
from weak_ner.dataset_readers.flat_corpus import FlatCorpus, mention_counts

FEW_MENTIONS = 20
MAX_TYPES = 500

logger = logging.getLogger(__name__)


def _listed(mentions: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in sorted(mentions.items())) or "none"


def require_common_type(first: str, first_types: set[str], second: str, second_types: set[str]) -> None:
    if first_types and second_types and not first_types & second_types:
        raise InputError(
            f"{first} ({', '.join(sorted(first_types))}) and {second} ({', '.join(sorted(second_types))}) have no type "
            "in common. Give them the same names with `weak-ner convert --rename OLD=NEW`."
        )


def check_training_corpus(corpus: FlatCorpus) -> None:
    gold, weak = mention_counts(corpus.gold_masks), mention_counts(corpus.weak_masks)
    if not corpus.types:
        raise InputError(f"{', '.join(corpus.files)}: no typed name anywhere, so there is nothing to learn.")
    if len(corpus.types) > MAX_TYPES:
        raise InputError(f"{', '.join(corpus.files)}: {len(corpus.types):,} types, and the limit is {MAX_TYPES}.")
    require_common_type("the weak files", set(weak), "the gold files", set(gold))
    for kind, mentions, count in (("Gold", gold, corpus.gold.sum()), ("Weak", weak, (~corpus.gold).sum())):
        if count:
            logger.info(f"{kind} data: {count:,} sentences. Names: {_listed(mentions)}.")
    for name in corpus.types:
        if (count := gold[name] + weak[name]) < FEW_MENTIONS:
            logger.warning(f"{name} has only {count} labelled names. Expect the model to miss most others.")
