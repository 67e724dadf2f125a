"""Word vectors from the training text itself, as a starting point where there are no pretrained ones.

Words with similar neighbours start with similar vectors, so what is learned of a labelled name carries over to names
that no source knows. They are the main components of the words' positive pointwise mutual information with their
neighbours (Levy, Goldberg and Dagan 2015), which takes about a second.
"""

import numpy as np
import torch
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.network.embedders import WordEmbedder
from weak_ner.network.features import RESERVED_WORDS
from weak_ner.network.network_crf import NetworkCrf

MAX_TOKENS = 5_000_000
DISTANCES = (1, 2)
SMOOTHING = 0.75  # keeps rare neighbours from counting too much


def start_from_corpus_vectors(model: NetworkCrf, corpus: FlatCorpus, seed: int) -> None:
    """Each vector keeps about the length that it was given at random."""
    sentences = corpus.spread(MAX_TOKENS)
    word_ids, owners = corpus.word_ids[corpus.places(sentences)], np.repeat(sentences, corpus.lengths[sentences])
    for embedder in model.embedders.values():
        if isinstance(embedder, WordEmbedder) and not embedder.found_settings()["pretrained_words"]:
            table, rows = embedder.learned.data, corpus.lexicon.table(embedder.features.index)[word_ids]
            vectors = _vectors(rows, owners, len(table), embedder.dim, seed)
            found = torch.from_numpy(np.flatnonzero(vectors.any(axis=1)))
            table[found, : vectors.shape[1]] = torch.from_numpy(vectors)[found].to(table) * table.std()


def _vectors(rows: np.ndarray, sentences: np.ndarray, words: int, dim: int, seed: int) -> np.ndarray:
    """(words, up to dim), of variance about 1; zero for a word without neighbours."""
    blocks = []
    for distance in DISTANCES:
        together = sentences[distance:] == sentences[:-distance]
        pairs = rows[distance:][together], rows[:-distance][together]
        block = sparse.csr_matrix((np.full(len(pairs[0]), 1 / distance, np.float32), pairs), (words, words))
        blocks += [block, block.T]
    counts = sparse.hstack(blocks).tocoo()
    by_word, by_neighbour = np.ravel(counts.sum(axis=1)), np.ravel(counts.sum(axis=0)) ** SMOOTHING
    expected = by_word[counts.row] * by_neighbour[counts.col] / max(by_neighbour.sum(), 1)
    counts.data = np.maximum(np.log(counts.data / expected), 0)
    vectors, strengths, _ = randomized_svd(counts.tocsr(), min(dim, words), n_iter=3, random_state=seed)
    vectors *= np.sqrt(strengths)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors *= np.sqrt(vectors.shape[1]) / (lengths + 1e-6)
    found = lengths[:, 0] > 1e-4
    found[: len(RESERVED_WORDS)] = False
    return (vectors - vectors[found].sum(axis=0) / max(found.sum(), 1)) * found[:, None]
