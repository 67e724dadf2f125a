"""A trained model beside its own sources, on some of its training text."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from weak_ner.corpus.sentence import GOLD
from weak_ner.learning.diagnosis.finding import ENOUGH, Finding
from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.learning.reliability.rates import Rates

FAR = 3  # times


class Tagged(NamedTuple):
    """Each array is (tokens,)."""

    patterns: np.ndarray
    labelled: np.ndarray  # the tags of the merged labels
    predicted: np.ndarray


def agreement(corpus: FlatCorpus, tagged: Tagged) -> dict[str, dict[str, float]]:
    """By source: the share of its labelled tokens that the model has `kept`, with their type, and the share of the
    model's that it has `added`, among the types and sentences that the source knows."""
    claims, types, found = corpus.claims, corpus.tag_set.types, {}
    counts = np.zeros((len(claims.patterns), 1 + len(types)))
    np.add.at(counts, (tagged.patterns, (tagged.predicted + 1) // 2), 1)
    for source in sorted({source for sources in claims.readers for source in sources} - {GOLD}):
        says = np.zeros((len(claims.patterns), len(types)), bool)
        for row, pattern in zip(says, claims.patterns, strict=True):
            for claim in pattern.claims:
                if claim.source == source and claim.is_name:
                    row |= np.isin(types, claim.types)
        knows = np.array([np.isin(types, sources.get(source, ())) for sources in claims.readers])
        labelled, kept = counts[says.any(axis=1)].sum(), counts[:, 1:][says].sum()
        predicted = counts[:, 1:][knows[[pattern.readers for pattern in claims.patterns]]].sum()
        if labelled:
            found[source] = {
                "kept": round(kept / labelled, 3),
                "added": round(1 - kept / predicted if predicted else 0, 3),
            }
    return found


def diagnose_model(corpus: FlatCorpus, tagged: Tagged, rates: Rates) -> list[Finding]:
    """Where the sources miss names, the model is meant to find more than they do."""
    types = corpus.tag_set.types
    labelled, predicted = (
        dict(zip(types, np.bincount(tags, minlength=2 * len(types) + 1)[1::2].tolist(), strict=False))
        for tags in (tagged.labelled, tagged.predicted)
    )
    missed = {name: min((own[name]["missed"] for own in rates.values() if name in own), default=0) for name in types}
    return list(unlikely_counts(labelled, predicted, "some of its training text", missed))


def unlikely_counts(
    labelled: Mapping[str, int], predicted: Mapping[str, int], place: str, missed: Mapping[str, float] | None = None
) -> Iterator[Finding]:
    for name, count in labelled.items():
        found, share = predicted[name], (missed or {}).get(name, 0)
        problem = f"In {place}, the model finds {found:,} {name} names where the labels have {count:,}."
        if count >= ENOUGH and FAR * found < count:
            cure = f"Its {name} labels are too few or too much alike. Add varied ones, or try --encoder."
            yield Finding(1 - found / count, problem, cure)
        elif found >= ENOUGH and found * (1 - share) > FAR * count:
            cure = f"It takes other words for {name}. Some gold sentences, or a rule with the label O, will curb that."
            yield Finding(1 - count / found, problem, cure)
