"""How far to believe each pattern of claims.

Sources that agree are not thereby right, since one may copy another, and sources that never agree are not thereby
wrong, since two lists may hold different names. So the judge is the witness. If it recognises eight in ten of the
tokens that have the best claims to a type, and four in ten of those with some other pattern, that pattern is right half
of the time. A regression on who claims what pools the rare patterns, and gives two copies the weight of one.

A class is 0 for `O`, and one more than its number for a type.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from weak_ner.learning.claims import Pattern, by_names

BEST_SHARE = 0.5  # of the tokens that are claimed for a type: those with the best claims, which are taken to be right
SUREST_SHARE = 0.25  # of a class's tokens: those of which the witness is so sure that it is taken to be right
PRIOR_LABELS = 30  # right ones, beside those that are counted: on a tiny corpus the witness knows nothing
MAX_SLIPS = 0.4  # a type is what most of its labels say it is
PRIOR_TOKENS = 4  # what a pattern's estimate is worth, beside gold tokens with that pattern


def top(scores: np.ndarray, count: float) -> np.ndarray:
    """The places of the highest scores."""
    count = min(round(count), len(scores))
    return np.argpartition(-scores, count - 1)[:count] if count else np.empty(0, np.int64)


def once_a_word(groups: np.ndarray, words: np.ndarray) -> np.ndarray:
    """(tokens,): weights by which the tokens of one word in one group count as one. The witness errs alike on them."""
    _, pairs, repeats = np.unique(groups.astype(np.int64) << 32 | words, return_inverse=True, return_counts=True)
    return 1 / repeats[pairs]


def _features(pattern: Pattern) -> dict[str, float]:
    features = {}
    for claim in pattern.claims:
        features[repr((claim.source, claim.types, claim.optional, claim.outside))] = 1.0
        if claim.confidence < 1:
            features[repr((claim.source, claim.outside))] = 1 - claim.confidence
    return features


def believe(
    patterns: Sequence[Pattern],
    shares: np.ndarray,
    tokens: np.ndarray,
    opinions: np.ndarray,
) -> np.ndarray:
    """(patterns, classes): each class's probability.

    shares: (patterns, classes), of the votes. tokens: (tokens,), their patterns. opinions: (tokens, classes).
    """
    counts, beliefs = np.bincount(tokens, minlength=len(patterns)), shares.copy()
    features = DictVectorizer().fit_transform([_features(pattern) or {"": 1.0} for pattern in patterns])
    for kind in range(1, shares.shape[1]):
        claimed = np.flatnonzero(shares[:, kind])
        recognised = top(opinions[:, kind], counts @ shares[:, kind])
        hits = np.bincount(tokens[recognised], minlength=len(patterns))[claimed]
        misses = counts[claimed] - hits
        if not hits.any() or not misses.any():
            continue
        regression = LogisticRegression(max_iter=1000, tol=1e-6)
        regression.fit(features[np.tile(claimed, 2)], np.repeat([1, 0], len(claimed)), np.concatenate([hits, misses]))
        rates = regression.predict_proba(features[claimed])[:, 1]
        by_token, names = np.repeat(rates, counts[claimed]), counts[claimed] @ (1 - shares[claimed, 0])
        beliefs[claimed, kind] = rates / by_token[top(by_token, max(1, BEST_SHARE * names))].mean()
    beliefs[:, 0] = 0
    beliefs /= np.maximum(beliefs.sum(axis=1, keepdims=True), 1)
    beliefs[:, 0] = np.maximum(1 - beliefs.sum(axis=1), 0)
    return beliefs


def allow_for_few_words(
    beliefs: np.ndarray, shares: np.ndarray, patterns: Sequence[Pattern], tokens: np.ndarray, words: np.ndarray
) -> np.ndarray:
    """The witness errs alike on all tokens of a word. If a list of prices is mostly the word "cheap", a thousand
    tokens that it fails to recognise are one mistake. So a source of few words is believed by its votes' `shares`."""
    pairs = np.unique(tokens.astype(np.int64) << 32 | words)
    keys = [frozenset((claim.source, claim.types) for claim in one.claims if claim.is_name) for one in patterns]
    sizes = Counter(key for pattern in (pairs >> 32).tolist() for key in keys[pattern])
    evidence = np.array([min(map(sizes.__getitem__, own), default=0) for own in keys])[:, None]
    return beliefs + (shares - beliefs) / (1 + (evidence / PRIOR_LABELS) ** 2)


def allow_for_slips(beliefs: np.ndarray, tokens: np.ndarray, words: np.ndarray, opinions: np.ndarray) -> np.ndarray:
    """Even the best claims are wrong as often as they contradict the witness where it is surest.

    This finds the mistakes that a source makes now and then. Those that it always makes, the witness has learned too.
    """
    labels = beliefs.argmax(axis=1)[tokens]
    weights, sizes = once_a_word(labels, words), np.bincount(labels, minlength=beliefs.shape[1])
    origins = np.zeros((len(sizes), len(sizes)))  # of the tokens believed to be of one class, the share of each other
    for kind in np.flatnonzero(sizes * SUREST_SHARE >= 1):
        surest = top(opinions[:, kind], SUREST_SHARE * sizes[kind])
        slips = np.bincount(labels[surest], weights[surest], len(sizes))
        origins[:, kind] = slips / SUREST_SHARE / (sizes + PRIOR_LABELS)
    origins[0] = 0  # what the sources miss is measured apart
    np.fill_diagonal(origins, 0)
    origins /= np.maximum(origins.sum(axis=1, keepdims=True) / MAX_SLIPS, 1)
    return beliefs @ (origins + np.diag(1 - origins.sum(axis=1)))


def correct_by_gold(
    beliefs: np.ndarray, patterns: Sequence[Pattern], tokens: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """Moves each pattern's beliefs towards the `classes` that gold gives the `tokens` with the same names claimed."""
    groups = by_names(patterns)
    counts = np.zeros((groups.max() + 1, beliefs.shape[1]))
    np.add.at(counts, (groups[tokens], classes), groups[tokens] > 0)
    return (counts[groups] + PRIOR_TOKENS * beliefs) / (counts[groups].sum(axis=1, keepdims=True) + PRIOR_TOKENS)
