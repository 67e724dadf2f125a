"""Word vectors, learned or pretrained."""

import logging
from unicodedata import normalize

import numpy as np
import torch
from allennlp.data import Vocabulary
from torch import Tensor

from weak_ner.corpus.formats.vectors import read_vectors
from weak_ner.network.batch import Batch
from weak_ner.network.embedder import Embedder, look_up
from weak_ner.plugin.plain_errors import plain_errors
from weak_ner.plugin.settings import WORDS, listed, setting, training_words

UNKNOWN_WORD = 1  # as in AllenNLP's padded namespaces

logger = logging.getLogger(__name__)


@Embedder.register("words")
class WordEmbedder(Embedder):
    """The training words' vectors are learned. Other words of `pretrained_file` keep theirs, and are in the archive.

    `pretrained_file` is GloVe, word2vec-text or TAB-separated, and its width replaces `dim`. `spread` rescales its
    vectors to that standard deviation. In training a token is hidden with probability `dropout`, and further with
    `rare_dropout / (rare_dropout + its count)`, so that the model learns to tag words that it has not seen.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        dim: int = 100,
        pretrained_file: str | None = None,
        spread: float | None = None,
        lowercase: bool = False,
        dropout: float = 0.0,
        rare_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self._fold = str.lower if lowercase else str
        self._dropout, self._rare_dropout = dropout, rare_dropout
        self._learned_count = learned = len(set(map(self._fold, training_words(vocab))))
        if pretrained_file:
            with plain_errors():
                words, vectors = read_vectors(pretrained_file)
            words = [normalize("NFC", word) for word in words]
            vocab.add_tokens_to_namespace(words, WORDS)
            dim = vectors.shape[1]
        dim = setting(vocab, "word_dim", dim)
        self._rows = {word: row for row, word in enumerate(dict.fromkeys(map(self._fold, listed(vocab, WORDS))))}
        table = torch.randn(len(self._rows), dim) * (spread or dim**-0.5)
        if pretrained_file:
            self._fill(table, words, torch.from_numpy(vectors), spread, learned)
        self.learned = torch.nn.Parameter(table[:learned].clone())
        self.fixed = torch.nn.Parameter(table[learned:].clone(), requires_grad=False)

    def _fill(self, table: Tensor, words: list[str], vectors: Tensor, spread: float | None, learned: int) -> None:
        if spread:
            vectors = vectors * (spread / vectors.std())
        sources = {self._fold(word): index for index, word in reversed(list(enumerate(words)))}
        found = torch.tensor([sources.get(word, sources.get(word.lower(), -1)) for word in self._rows])
        table[found >= 0] = vectors[found[found >= 0]]
        logger.info(
            f"Vectors: {len(words):,} words, which cover {(found[:learned] >= 0).float().mean():.0%} of the corpus's."
        )

    def get_output_dim(self) -> int:
        return self.learned.shape[1]

    def _index(self, words: list[str]) -> np.ndarray:
        rows = self._rows
        return np.array(
            [rows.get(self._fold(word)) or rows.get(word.lower(), UNKNOWN_WORD) for word in words], np.int64
        )

    def forward(self, batch: Batch) -> Tensor:
        index = batch.lexicon.table(self._index)
        if self.training and (self._dropout or self._rare_dropout):
            kept = (1 - self._dropout) / (1 + self._rare_dropout / batch.lexicon.counts[batch.word_ids])
            rows = np.where(torch.rand(kept.shape).numpy() < kept, index[batch.word_ids], UNKNOWN_WORD)
        else:
            rows = index[batch.distinct[0]]
        if len(self._rows) == self._learned_count or (rows < self._learned_count).all():
            return look_up(self.learned, rows)
        is_fixed = rows >= self._learned_count
        vectors = look_up(self.learned, np.where(is_fixed, 0, rows))
        fixed = look_up(self.fixed, np.maximum(rows - self._learned_count, 0))
        return torch.where(torch.from_numpy(is_fixed[..., None]).to(fixed.device), fixed, vectors)
