"""Measuring a corpus's sources: the witness's opinions in, and what each pattern of claims is worth out."""

from dataclasses import dataclass

import numpy as np

from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.learning.letter_case import LetterCase
from weak_ner.learning.reliability.lone_claims import ceilings, confirmed_types, under
from weak_ner.learning.reliability.misses import Silences, allow_for_unseen_kinds
from weak_ner.learning.reliability.sample import Sample, gold_beside_claims
from weak_ner.learning.reliability.trust import allow_for_few_words, allow_for_slips, believe, correct_by_gold, top
from weak_ner.learning.reliability.witness import second_opinions

WORTH_ASKING_AGAIN = 0.05  # how far the beliefs must move from the votes, for each claimed token
MAX_MISSED = 0.95  # nearer to 1, only gold would keep a model from calling every word a name


@dataclass
class Measurement:
    """Each array has a row for each of the corpus's patterns."""

    votes: np.ndarray  # (patterns, tags)
    begins: np.ndarray  # (patterns, types): the share of the votes that are for a name's first token
    beliefs: np.ndarray  # (patterns, 1 + types): the probability that the claims are void, and of each type
    missed: np.ndarray  # (patterns, types): the weight of a name where they are void; 1 for a type that no reader knows
    may_be_missed: np.ndarray  # the same, but leaning high, since too high costs training less than too low
    miscased: np.ndarray  # (patterns, types): the share of its tokens whose letter case speaks against the type


def measure(corpus: FlatCorpus, letter_case: LetterCase, seed: int) -> Measurement:
    claims, types, sample = corpus.claims, corpus.tag_set.types, Sample.of(corpus)
    votes, known = claims.votes(corpus.tag_set), claims.known(corpus.tag_set)
    is_named, by_type = votes.sum(axis=1) > 0, votes[:, 1::2] + votes[:, 2::2]
    shares = np.column_stack([~is_named, by_type / np.maximum(by_type.sum(axis=1, keepdims=True), 1)])
    # A type begins here as often as the votes for it say, or, if it has none, as those for any type.
    starting, going_on = (votes[:, first::2] + 1e-6 * votes[:, first::2].sum(1, keepdims=True) for first in (1, 2))
    begins = starting / np.maximum(starting + going_on, 1e-9)
    # A phrase that may be a name, or a name of unknown type, shows neither a find nor a miss.
    is_vague = ~is_named & np.array([any(not one.outside for one in pattern.claims) for pattern in claims.patterns])
    counts = ~sample.is_gold & (known.any(axis=1) & ~is_vague)[sample.patterns]
    is_common, random = letter_case.common(sample.word_ids, sample.is_first), np.random.default_rng(seed)

    def ask(beliefs: np.ndarray, taught: np.ndarray = counts) -> tuple[np.ndarray, np.ndarray]:
        """Marks the tokens that can be judged, and gives the witness's opinions of all."""
        targets = beliefs[sample.patterns]
        miscased = targets * (is_common[:, None] & np.append(False, letter_case.capitalised))
        targets = targets - miscased
        targets[:, 0] += miscased.sum(axis=1)
        targets[sample.is_gold] = np.eye(len(types) + 1)[(sample.tags[sample.is_gold] + 1) // 2]
        teaches = taught | sample.is_gold & sample.is_settled
        opinions = second_opinions(corpus.lexicon, sample.word_ids, sample.sentences, targets, teaches, random)
        return counts & (miscased.sum(axis=1) < 0.5), opinions

    def is_far(beliefs: np.ndarray, earlier: np.ndarray) -> bool:
        return np.abs(beliefs - earlier)[tokens].sum() > WORTH_ASKING_AGAIN * is_named[tokens].sum()

    judged, opinions = ask(shares)
    tokens, words, ceiling = sample.patterns[judged], sample.word_ids[judged], np.ones(len(votes))
    if (is_confirmed := confirmed_types(by_type).any(axis=1)).any():
        strict = ask(shares, counts & (is_confirmed | ~is_named)[sample.patterns])[1]
        ceiling = ceilings(claims.patterns, by_type, tokens, words, opinions[judged], strict[judged])
    if is_far(plausible := under(ceiling, shares), shares):
        opinions = ask(plausible)[1]
    beliefs = believe(claims.patterns, plausible, tokens, opinions[judged])
    is_plain = shares[:, 1:] @ letter_case.capitalised == 0  # a capital is a sign that all words of a name share
    beliefs[is_plain] = allow_for_few_words(beliefs, shares, claims.patterns, tokens, words)[is_plain]
    if is_far(beliefs := under(ceiling, beliefs), plausible):
        judged, opinions = ask(beliefs)
    tokens, opinions = sample.patterns[judged], opinions[judged]

    gold_patterns, gold_tags = gold_beside_claims(corpus)
    gold_classes, kinds = (gold_tags + 1) // 2, range(1, len(types) + 1)
    gold_names = [gold_patterns[(gold_classes == kind) & ~is_vague[gold_patterns]] for kind in kinds]
    silences, labelled = Silences(claims, known, ~is_named, tokens), np.bincount(tokens, minlength=len(votes))
    likeliest = [top(opinions[:, kind], labelled @ beliefs[:, kind]) for kind in kinds]
    missed = silences.missed([tokens[own] for own in likeliest])
    labels = labelled @ (beliefs[:, 1:] * begins)
    # Among the likeliest tokens are the witness's own mistakes, which no source labels. Its surest half has few.
    surest = [top(opinions[:, kind], labelled @ beliefs[:, kind] / 2) for kind in kinds]
    plainly_missed = silences.missed([tokens[own] for own in surest])
    may_be_missed = silences.correct_by_gold(allow_for_unseen_kinds(plainly_missed, missed, labels), gold_names)
    may_be_missed = np.where(known, may_be_missed.clip(max=MAX_MISSED), 1)
    if corpus.gold.any():  # a list that was made from the gold finds all of its names, and no other
        is_new = sample.is_new[judged]
        may_be_missed = np.maximum(may_be_missed, silences.missed([tokens[own[is_new[own]]] for own in likeliest]))
    missed = silences.correct_by_gold(missed, gold_names)

    beliefs = allow_for_slips(beliefs, tokens, sample.word_ids[judged], opinions)
    beliefs = correct_by_gold(beliefs, claims.patterns, gold_patterns, gold_classes)
    common, total = (np.bincount(sample.patterns, weights, len(votes)) for weights in (is_common, None))
    miscased = np.outer(common / total.clip(1), letter_case.capitalised)
    return Measurement(votes, begins, beliefs, missed, may_be_missed, miscased)
