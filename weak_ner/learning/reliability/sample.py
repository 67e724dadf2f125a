"""The tokens on which the sources are measured."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from weak_ner.learning.flat_corpus import FlatCorpus

MAX_TOKENS = 500_000  # of the weak sentences, and of the gold
MAX_CELLS = 20_000_000  # tokens times types


@dataclass
class Sample:
    """Whole sentences in a row. Each array is (tokens,)."""

    word_ids: np.ndarray
    sentences: np.ndarray
    patterns: np.ndarray
    is_gold: np.ndarray
    tags: np.ndarray  # the merged view, where that is one tag; else `O`
    is_settled: np.ndarray  # whether it is

    @classmethod
    def of(cls, corpus: FlatCorpus) -> Sample:
        limit = min(MAX_TOKENS, MAX_CELLS // (len(corpus.tag_set.types) + 1))
        chosen = np.concatenate([corpus.spread(limit, among) for among in (corpus.gold, ~corpus.gold)])
        places, sentences = corpus.places(chosen), np.repeat(chosen, corpus.lengths[chosen])
        masks, mask_ids = corpus.mask_table, corpus.mask_ids[places]
        tags = masks.gold[mask_ids]
        is_settled = (masks.typed | masks.outside)[mask_ids] & (tags < len(corpus.tag_set))
        words, patterns = corpus.word_ids[places], corpus.pattern_ids[places]
        return cls(words, sentences, patterns, corpus.gold[sentences], tags * is_settled, is_settled)

    @property
    def is_first(self) -> np.ndarray:
        return np.diff(self.sentences, prepend=-1) != 0

    @property
    def is_new(self) -> np.ndarray:
        """Marks the tokens whose word is in no name of the gold, whether or not a source labels them."""
        return ~np.isin(self.word_ids, self.word_ids[self.is_gold & (self.tags > 0)])


def gold_beside_claims(corpus: FlatCorpus) -> tuple[np.ndarray, np.ndarray]:
    """For the tokens of the gold sentences that sources have labelled too: their patterns, and their gold tags."""

    def text(sentence: int) -> bytes:
        return corpus.word_ids[corpus.starts[sentence] :][: corpus.lengths[sentence]].tobytes()

    openings = corpus.word_ids[corpus.starts].astype(np.int64) << 32 | corpus.lengths
    weak = defaultdict(list)
    for sentence in np.flatnonzero(~corpus.gold & np.isin(openings, openings[corpus.gold])).tolist():
        weak[text(sentence)].append(sentence)
    pairs = [(gold, twins.pop()) for gold in np.flatnonzero(corpus.gold).tolist() if (twins := weak[text(gold)])]
    gold_places, weak_places = map(corpus.places, np.array(pairs, np.int64).reshape(-1, 2).T)
    masks, mask_ids = corpus.mask_table, corpus.mask_ids[gold_places]
    is_settled = (masks.typed | masks.outside)[mask_ids] & (masks.gold[mask_ids] < len(corpus.tag_set))
    return corpus.pattern_ids[weak_places[is_settled]], masks.gold[mask_ids[is_settled]]
