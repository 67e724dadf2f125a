"""Vectors for pairs of neighbouring tokens, which stand in for words in text that is tagged by character."""

import zlib

import numpy as np
import torch
from torch import Tensor

from weak_ner.dataset_readers.batch import Batch
from weak_ner.dataset_readers.flat_corpus import FlatCorpus
from weak_ner.modules.embedder import Embedder, look_up


def _hashes(words: list[str]) -> np.ndarray:
    return np.array([zlib.crc32(word.encode("utf-8", "surrogatepass")) >> 1 for word in words], np.int64)


def _pairs(batch: Batch) -> np.ndarray:
    """(batch, time): a key for each token with the next."""
    hashes = batch.lexicon.table(_hashes)[batch.word_ids] * batch.present
    keys = hashes << 31
    keys[:, :-1] |= hashes[:, 1:]
    return keys


@Embedder.register("bigrams")
class BigramEmbedder(Embedder):
    """The `size` most frequent pairs have vectors; all others share one, which comes to mean "no word that I know".

    In training a pair is hidden as `words` hides a word. Vectors are multiplied by `scale`, and so learn more slowly
    than the rest: otherwise the model learns the training names by heart, and finds no others.
    """

    def __init__(self, dim: int = 32, size: int = 20_000, rare_dropout: float = 4.0, scale: float = 0.3) -> None:
        super().__init__()
        self.table = torch.nn.Parameter(torch.zeros(size + 1, dim))
        self.known = torch.nn.Parameter(torch.full((size,), -1), requires_grad=False)  # sorted keys
        self._rare_dropout, self._scale = rare_dropout, scale
        self._kept = np.ones(size + 1)

    def get_output_dim(self) -> int:
        return self.table.shape[1]

    def observe(self, corpus: FlatCorpus) -> None:
        pairs = np.concatenate([_pairs(batch)[batch.present] for batch in corpus.sample()])
        keys, counts = np.unique(pairs, return_counts=True)
        frequent = np.sort(np.argsort(-counts, kind="stable")[: min(len(self.known), (counts > 1).sum())])
        spare = len(self.known) - len(frequent)
        self.known[spare:] = torch.from_numpy(keys[frequent])
        self._kept[spare:-1] = 1 / (1 + self._rare_dropout / (counts[frequent] - 1))

    def forward(self, batch: Batch) -> Tensor:
        known, pairs = self.known.cpu().numpy(), _pairs(batch)
        rows = np.minimum(np.searchsorted(known, pairs), len(known) - 1)
        found = known[rows] == pairs
        if self.training:
            found &= torch.rand(rows.shape).numpy() < self._kept[rows]
        return look_up(self.table, np.where(found, rows, len(known))) * self._scale
