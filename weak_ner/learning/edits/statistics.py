"""Counts over a flat corpus, by word."""

from typing import NamedTuple

import numpy as np

from weak_ner.crf.compiled import kernel
from weak_ner.learning.flat_corpus import FlatCorpus


class WordStatistics(NamedTuple):
    in_names: np.ndarray  # occurrences inside a labelled name
    documents: np.ndarray  # articles that hold the word; a sentence of no known article counts as one


@kernel
def _count(
    word_ids: np.ndarray,
    mask_ids: np.ndarray,
    in_name: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    documents: np.ndarray,
    word_count: int,
) -> WordStatistics:
    in_names, holding = np.zeros(word_count, np.int64), np.zeros(word_count, np.int64)
    last_seen_in, current = np.zeros(word_count, np.int64), 0
    for sentence in range(len(starts)):
        current += sentence == 0 or documents[sentence] < 0 or documents[sentence] != documents[sentence - 1]
        for place in range(starts[sentence], starts[sentence] + lengths[sentence]):
            word = word_ids[place]
            in_names[word] += in_name[mask_ids[place]]
            holding[word] += last_seen_in[word] != current
            last_seen_in[word] = current
    return WordStatistics(in_names, holding)


def word_statistics(corpus: FlatCorpus) -> WordStatistics:
    order = np.argsort(corpus.sentences["document"], kind="stable")
    return _count(
        corpus.word_ids,
        corpus.mask_ids,
        corpus.mask_table.in_name,
        corpus.starts[order],
        corpus.lengths[order],
        corpus.sentences["document"][order],
        len(corpus.lexicon.words),
    )
