"""Measuring a corpus's sources: the witness's opinions in, and what each pattern of claims is worth out."""

from dataclasses import dataclass

import numpy as np

from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.learning.letter_case import LetterCase
from weak_ner.learning.reliability.misses import Silences
from weak_ner.learning.reliability.sample import Sample, gold_beside_claims
from weak_ner.learning.reliability.trust import allow_for_slips, believe, correct_by_gold
from weak_ner.learning.reliability.witness import second_opinions


@dataclass
class Measurement:
    """Each array has a row for each of the corpus's patterns."""

    votes: np.ndarray  # (patterns, tags)
    beliefs: np.ndarray  # (patterns, 1 + types): the probability that the claims are void, and of each type
    missed: np.ndarray  # (patterns, types): the weight of a name where they are void; 1 for a type that no reader knows
    miscased: np.ndarray  # (patterns, types): the share of its tokens whose letter case speaks against the type


def measure(corpus: FlatCorpus, letter_case: LetterCase, seed: int) -> Measurement:
    claims, types, sample = corpus.claims, corpus.tag_set.types, Sample.of(corpus)
    votes = claims.votes(corpus.tag_set)
    is_named, by_type = votes.any(axis=1), votes[:, 1::2] + votes[:, 2::2]
    shares = np.column_stack([~is_named, by_type / np.maximum(by_type.sum(axis=1, keepdims=True), 1)])
    known = np.array([np.isin(types, [name for own in one.values() for name in own]) for one in claims.readers])
    known = known[[pattern.readers for pattern in claims.patterns]]
    # A phrase that may be a name, or a name of unknown type, shows neither a find nor a miss.
    is_vague = ~is_named & np.array([any(not one.outside for one in pattern.claims) for pattern in claims.patterns])
    counts = ~sample.is_gold & (known.any(axis=1) & ~is_vague)[sample.patterns]
    is_common = letter_case.common(sample.word_ids, sample.is_first)
    unlikely = is_common[:, None] & np.append(False, letter_case.capitalised)
    random = np.random.default_rng(seed)

    def ask(beliefs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The patterns and words of the tokens that count, and the witness's opinions of them."""
        targets = beliefs[sample.patterns]
        doubted = targets * unlikely
        targets = targets - doubted
        targets[:, 0] += doubted.sum(axis=1)
        targets[sample.is_gold] = np.eye(len(types) + 1)[(sample.tags[sample.is_gold] + 1) // 2]
        teaches = counts | sample.is_gold & sample.is_settled
        opinions = second_opinions(corpus.lexicon, sample.word_ids, sample.sentences, targets, teaches, random)
        judged = counts & (doubted.sum(axis=1) < 0.5)
        return sample.patterns[judged], sample.word_ids[judged], opinions[judged]

    tokens, words, opinions = ask(shares)
    beliefs = believe(claims.patterns, shares, tokens, words, opinions)
    if np.abs(beliefs - shares)[tokens].sum() > 0.05 * is_named[tokens].sum():
        tokens, words, opinions = ask(beliefs)
    silences, labelled = Silences(claims, ~is_named, tokens), beliefs[tokens].sum(axis=0)
    gold_patterns, gold_tags = gold_beside_claims(corpus)
    gold_classes, missed = (gold_tags + 1) // 2, np.ones(known.shape)
    for kind in range(1, len(types) + 1):
        gold = gold_patterns[(gold_classes == kind) & ~is_vague[gold_patterns]]
        missed[:, kind - 1] = silences.missed(opinions[:, kind], labelled[kind], gold)
    beliefs = correct_by_gold(allow_for_slips(beliefs, tokens, opinions), claims.patterns, gold_patterns, gold_classes)
    common = np.bincount(sample.patterns, is_common, len(votes)) / np.bincount(sample.patterns, None, len(votes)).clip(
        1
    )
    return Measurement(votes, beliefs, np.where(known, missed, 1), common[:, None] * letter_case.capitalised)
