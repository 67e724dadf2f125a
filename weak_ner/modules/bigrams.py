"""Vectors for pairs of neighbouring tokens, which stand in for words in text that is tagged by character."""

import zlib

import numpy as np
import torch
from torch import Tensor

from weak_ner.dataset_readers.batch import Batch
from weak_ner.modules.embedder import Embedder, look_up


def _hashes(words: list[str]) -> np.ndarray:
    return np.array([zlib.crc32(word.encode("utf-8", "surrogatepass")) for word in words], np.int64)


@Embedder.register("bigrams")
class BigramEmbedder(Embedder):
    """Each token with the next, hashed into `buckets` rows. Rows start at zero, so an unseen pair says little."""

    def __init__(self, dim: int = 32, buckets: int = 65521, dropout: float = 0.0) -> None:
        super().__init__()
        self.table = torch.nn.Parameter(torch.zeros(buckets, dim))
        self._dropout = dropout

    def get_output_dim(self) -> int:
        return self.table.shape[1]

    def forward(self, batch: Batch) -> Tensor:
        hashes = np.pad(batch.lexicon.table(_hashes)[batch.word_ids] * batch.present, ((0, 0), (0, 1)))
        vectors = look_up(self.table, (hashes[:, :-1] * 1_000_003 + hashes[:, 1:]) % len(self.table))
        if self.training and self._dropout:
            vectors = vectors * (torch.rand(*vectors.shape[:2], 1) >= self._dropout).to(vectors.device)
        return vectors
