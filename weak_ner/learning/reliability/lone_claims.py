"""How many of the claims that no second source confirms can be names at all.

Suppose an LLM gives MISC to thousands of numbers. They are then most of that type's claims, so they would pass for its
best ones. But they look nothing like the names on which two sources agree, and no pattern tells them from the numbers
that were left alone. A good list or rule fails at most one of those two tests.
"""

from collections.abc import Sequence

import numpy as np

from weak_ner.learning.claims import Pattern, by_names
from weak_ner.learning.reliability.trust import PRIOR_LABELS, once_a_word

ECHO = 3  # a witness finds some of whatever it was taught, so its recognition counts only when nearly whole


def confirmed_types(votes: np.ndarray) -> np.ndarray:
    """(patterns, types), as `votes` is: marks the type that several sources claim, where none claims another."""
    return (votes > 1) & (votes == votes.sum(axis=1, keepdims=True))


def ceilings(
    patterns: Sequence[Pattern], votes: np.ndarray, tokens: np.ndarray, words: np.ndarray, *opinions: np.ndarray
) -> np.ndarray:
    """(patterns,): the highest probability of a name that either of two witnesses allows.

    `tokens` (tokens,) are given as their patterns. The first `opinions` (tokens, classes) are from a witness that was
    taught all claims, and the second from one that was taught only the confirmed ones.
    """
    groups, confirmed, is_named = by_names(patterns), confirmed_types(votes), votes.any(axis=1)
    weights = once_a_word(groups[tokens], words)
    sizes = np.bincount(groups[tokens], weights, groups.max() + 1)[groups]

    def recognised(own: np.ndarray, lenient: bool) -> np.ndarray:
        """0 where the witness sees no more names than among unclaimed tokens, and 1 where as many as are confirmed."""
        is_name, is_silent = 1 - own[:, 0], ~is_named[tokens]
        chance = is_name @ is_silent / max(is_silent.sum(), 1)
        by_type = (weights * is_name) @ confirmed[tokens] / (weights @ confirmed[tokens] + PRIOR_LABELS)
        recall = np.where(votes > 0, by_type, 1).min(axis=1)
        # The fewer confirmed names a witness finds, the less it can know of other kinds of name.
        expected = (recall - chance) * (recall if lenient else 1)
        found = np.bincount(groups[tokens], weights * (is_name - chance), groups.max() + 1)[groups].clip(0)
        share = (found / expected.clip(1e-9) + PRIOR_LABELS) / (sizes + PRIOR_LABELS)
        return np.where(expected > 0, share.clip(max=1), 1)

    allowed = np.maximum(recognised(opinions[0], lenient=False) ** ECHO, recognised(opinions[1], lenient=True))
    return np.where(is_named & ~confirmed.any(axis=1), allowed, 1)


def under(ceiling: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    """`beliefs` (patterns, classes), with what is over the `ceiling` (patterns,) moved to `O`."""
    names = beliefs[:, 1:] * (ceiling / beliefs[:, 1:].sum(axis=1).clip(1e-9)).clip(max=1)[:, None]
    return np.column_stack([beliefs[:, 0] + (beliefs[:, 1:] - names).sum(axis=1), names])
