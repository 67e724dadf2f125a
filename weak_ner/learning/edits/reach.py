"""How far weak labels reach beyond the names that a gold seed has already."""

import numpy as np

from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.learning.mentions import Name, count_names, count_occurrences

SAMPLE = 1_000_000  # tokens of each kind


def reach(corpus: FlatCorpus) -> np.ndarray:
    """(types,): of the mentions in the weak text whose names the gold lacks, the share whose names the sources know.

    The number of those mentions has two estimates: from the gold's density of names, and from how often the gold's
    names recur in the weak text (capture and recapture). Each overcounts where the other does not, so the lower is
    taken. A source that labels a name only now and then, as links do, knows more than it labels. A type that the gold
    cannot speak for gets 1.
    """
    gold, weak = (list(corpus.sample(SAMPLE, among)) for among in (corpus.gold, ~corpus.gold))
    known, labelled = count_names(gold), count_names(weak)

    def by_type(counts: dict[Name, int]) -> np.ndarray:
        return np.bincount([kind for kind, _ in counts], list(counts.values()), len(corpus.mask_table.scored.types))

    mentions, once = by_type(known), by_type({name: 1 for name, count in known.items() if count == 1})
    unseen = (once + 1) / (mentions + 2)  # Good-Turing: the share of further mentions that have new names
    gold_tokens, weak_tokens = (sum(int(batch.lengths.sum()) for batch in side) for side in (gold, weak))
    by_density = mentions * weak_tokens / max(gold_tokens, 1)
    by_recapture = by_type(count_occurrences(known, weak)) / (1 - unseen)
    expected = unseen * np.minimum(by_density, by_recapture)
    again = by_type({name: count - 1 for name, count in labelled.items()}) + 1
    steadiness = again / (again + by_type(count_occurrences(labelled, weak, unlabelled=True)))
    new = by_type({name: count for name, count in labelled.items() if name not in known}) / steadiness
    return np.where(new < expected, new / np.maximum(expected, 1e-9), 1.0)[: len(corpus.tag_set.types)]
