"""Vectors for pairs of neighbouring tokens, which stand in for words in text that is tagged by character."""

import zlib

import numpy as np
import torch
from torch import Tensor

from weak_ner.crf.compiled import lean_kernel
from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.network.batch import Batch
from weak_ner.network.embedder import Embedder, look_up
from weak_ner.network.freezing import Freezable


def _hashes(words: list[str]) -> np.ndarray:
    return np.array([zlib.crc32(word.encode("utf-8", "surrogatepass")) >> 1 for word in words], np.int64)


@lean_kernel
def _find_pairs(
    hashes: np.ndarray, word_ids: np.ndarray, lengths: np.ndarray, known: np.ndarray, keys: np.ndarray, rows: np.ndarray
) -> None:
    """Fills (batch, time): a key for each token with the next, and its place in `known` or else the one past them."""
    for row in range(word_ids.shape[0]):
        for t in range(word_ids.shape[1]):
            key = hashes[word_ids[row, t]] << 31 if t < lengths[row] else 0
            key |= hashes[word_ids[row, t + 1]] if t + 1 < lengths[row] else 0
            at, span = 0, len(known)
            while span > 1:
                at += span // 2 if known[at + span // 2] <= key else 0
                span -= span // 2
            keys[row, t], rows[row, t] = key, at if span and known[at] == key else len(known)


def _pairs(batch: Batch, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    keys, rows = np.empty(batch.word_ids.shape, np.int64), np.empty(batch.word_ids.shape, np.int64)
    _find_pairs(batch.lexicon.table(_hashes), batch.word_ids, batch.lengths, known, keys, rows)
    return keys, rows


@Embedder.register("bigrams")
class BigramEmbedder(Embedder, Freezable):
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
        pairs = np.concatenate([_pairs(batch, np.empty(0, np.int64))[0][batch.present] for batch in corpus.sample()])
        keys, counts = np.unique(pairs, return_counts=True)
        frequent = np.sort(np.argsort(-counts, kind="stable")[: min(len(self.known), (counts > 1).sum())])
        spare = len(self.known) - len(frequent)
        self.known[spare:] = torch.from_numpy(keys[frequent])
        self._kept[spare:-1] = 1 / (1 + self._rare_dropout / (counts[frequent] - 1))

    def prepare_weights(self) -> tuple[np.ndarray, Tensor]:
        return self.known.cpu().numpy(), self.table * self._scale

    def forward(self, batch: Batch) -> Tensor:
        if self.uses_frozen:
            known, scaled = self._frozen
            return look_up(scaled, _pairs(batch, known)[1])
        rows = _pairs(batch, self.known.cpu().numpy())[1]
        if self.training:
            rows[torch.rand(rows.shape).numpy() >= self._kept[rows]] = len(self.known)
        return look_up(self.table, rows) * self._scale
