"""Which types are written with a capital, and which tokens therefore cannot start such a name."""

import numpy as np

from weak_ner.learning.flat_corpus import FlatCorpus

CAPITALISED_SHARE = 0.6
PROPER_ODDS = 10  # how much more often a proper name has a capital than none


class LetterCase:
    """`capitalised` (types,) marks the types most of whose names start with a capital, and `is_proper` (words,) the
    words that nearly always do."""

    def __init__(self, corpus: FlatCorpus) -> None:
        words, counts, types = corpus.lexicon.words, corpus.lexicon.counts, corpus.tag_set.types
        count_of = dict(zip(words, counts.tolist(), strict=True))
        capital = np.array([word[:1].isupper() for word in words])
        in_lower_case = np.array([count_of.get(word.lower(), 0) for word in words])
        self._lower = np.array([word.islower() or not any(map(str.isalnum, word)) for word in words])
        self._mostly_lower = self._lower | (in_lower_case > counts)
        self.is_proper = capital & (PROPER_ODDS * in_lower_case < counts) & np.array([len(word) > 1 for word in words])
        # Names on which sources agree count for far more, so that one source that labels too much cannot decide.
        weights = corpus.claims.votes(corpus.tag_set)[:, 1::2] ** 3
        with_capital, total = np.zeros((2, len(types)))
        for batch in corpus.sample():
            own = weights[corpus.pattern_ids[batch.places[batch.present]]]
            gold = batch.masks.gold[batch.mask_ids] * corpus.gold[batch.sentences, None]
            own = own + (gold[batch.present, None] == 2 * np.arange(len(types)) + 1)
            with_capital += capital[batch.word_ids[batch.present]] @ own
            total += own.sum(axis=0)
        self.capitalised = with_capital > CAPITALISED_SHARE * total

    def common(self, word_ids: np.ndarray, is_first: np.ndarray) -> np.ndarray:
        """Marks punctuation, words in lower case, and a sentence's first word if it is mostly in lower case."""
        return np.where(is_first, self._mostly_lower[word_ids], self._lower[word_ids])
