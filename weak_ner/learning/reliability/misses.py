"""How many names the sources miss.

Suppose they label 1,000 tokens as PER. Take the 1,000 tokens that look most like PER to the witness. If 300 of these
have no label, the sources miss about three in ten.
"""

import numpy as np

from weak_ner.learning.claims import Claims
from weak_ner.learning.reliability.trust import top
from weak_ner.network.batch import Numbering

MAX_MISSED = 0.95  # nearer to 1, nothing would keep a model from calling every word a name
PRIOR_TOKENS = 30  # what the witness's estimate is worth, beside gold tokens of that type


class Silences:
    """The patterns that have no name, in groups: by who read the sentence, and who of them said "no name here".

    A model's `O` hides fewer names than its "I am not sure", and a file that nobody labelled hides them all.
    """

    def __init__(self, claims: Claims, is_silent: np.ndarray, tokens: np.ndarray) -> None:
        """is_silent: (patterns,). tokens: (tokens,), their patterns."""
        numbers = Numbering()
        keys = (
            (one.readers, frozenset(claim.source for claim in one.claims if claim.outside)) for one in claims.patterns
        )
        self._groups = np.fromiter(map(numbers.__getitem__, keys), np.int64)
        self._readers = np.array([pattern.readers for pattern in claims.patterns])
        self._is_silent, self._tokens = is_silent, tokens
        in_group, read_alike = self._count(tokens[is_silent[tokens]])
        self._share = (in_group + 1) / (read_alike + 1)  # of the silent tokens that the same sources read

    def _count(self, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each pattern: how many of `tokens` are silent and in its group, and how many have its readers."""
        size = len(self._groups)
        in_group = np.bincount(self._groups[tokens], self._is_silent[tokens], size)
        return in_group[self._groups], np.bincount(self._readers[tokens], minlength=size)[self._readers]

    def missed(self, opinions: np.ndarray, labelled: float, gold: np.ndarray) -> np.ndarray:
        """(patterns,): how much likelier a name of one type is to get this pattern's silence than an `O` is.

        opinions: (tokens,), of that type. labelled: how many tokens have it. gold: the patterns of gold tokens of it.
        """
        in_group, read_alike = self._count(self._tokens[top(opinions, labelled)])
        estimate = (in_group + self._share) / (read_alike + 1.5)
        in_group, read_alike = self._count(gold)
        estimate = (in_group + PRIOR_TOKENS * estimate) / (read_alike + PRIOR_TOKENS)
        return np.minimum(estimate / self._share, MAX_MISSED)
