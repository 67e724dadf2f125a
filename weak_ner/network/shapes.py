"""How a word is written, and whether the corpus also knows it in lower case."""

import numpy as np
import torch
from allennlp.data import Vocabulary
from torch import Tensor

from weak_ner.network.batch import Batch
from weak_ner.network.embedder import Embedder, look_up
from weak_ner.plugin.settings import training_words

RANKS = (100, 1000, 5000)  # a word is commonplace, frequent, ordinary or rare
CASES = 3  # Capitalised, UPPER, miXed


@Embedder.register("shapes")
class ShapeEmbedder(Embedder):
    """A capital says less where the word is common in lower case. In a script without case, words share one shape."""

    def __init__(self, vocab: Vocabulary, dim: int = 16) -> None:
        super().__init__()
        words = training_words(vocab)  # the most frequent first
        self._commonness = dict(zip(words, np.searchsorted(RANKS, np.arange(len(words))).tolist(), strict=True))
        self.table = torch.nn.Parameter(torch.randn(5 + CASES * (len(RANKS) + 2), dim) * 0.5)

    def get_output_dim(self) -> int:
        return self.table.shape[1]

    def _shape(self, word: str) -> int:
        lower = word.lower()
        if lower != word:
            case = 1 if word.isupper() else 0 if word[0] != lower[0] else 2
            return 5 + case + CASES * self._commonness.get(lower, len(RANKS) + 1)
        if word.isalpha():
            return int(word.islower())
        if not any(map(str.isdigit, word)):
            return int(word.islower()) if word[:1].isalpha() else 2
        return 3 + any(map(str.isalpha, word))

    def _shapes(self, words: list[str]) -> np.ndarray:
        return np.fromiter(map(self._shape, words), np.int64, len(words))

    def forward(self, batch: Batch) -> Tensor:
        return look_up(self.table, batch.lexicon.table(self._shapes)[batch.distinct[0]])
