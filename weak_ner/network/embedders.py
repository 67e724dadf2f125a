"""The parts that turn index arrays into vectors."""

import logging
from collections.abc import Iterable
from typing import Any
from unicodedata import normalize

import torch
from torch import Tensor, nn

from weak_ner.network.batch import Batch
from weak_ner.network.fast_cpu.max_pooling import max_over_windows
from weak_ner.network.features import (
    EDGE,
    UNKNOWN_CHARACTER,
    UNKNOWN_WORD,
    BigramFeatures,
    CharacterFeatures,
    Features,
    ShapeFeatures,
    WordFeatures,
)
from weak_ner.network.freezing import Freezable
from weak_ner.network.settings import Part

logger = logging.getLogger(__name__)


class Embedder(nn.Module):
    """`forward` takes the arrays of `features`, and gives (batch, time, dim), or (words, dim) for arrays by word."""

    features: Features
    dim: int

    def observe(self, batches: Iterable[Batch]) -> None:
        """Called before training, and again on recovery, for what a word list cannot tell about the corpus."""

    def found_settings(self) -> Part:
        """The keys that it took from a file or the corpus, and must be given to be built again without them."""
        return {}

    def take_weights(self, earlier: Any) -> None:
        """From the same embedder of a model that knew fewer words."""
        self.load_state_dict(earlier.state_dict())


def look_up(table: Tensor, ids: Tensor) -> Tensor:
    """`table[ids]`."""
    if not torch.is_grad_enabled():
        return torch.embedding(table, ids)
    return table.index_select(0, ids.flatten()).view(*ids.shape, table.shape[1])  # the fastest gradient on a CPU


class WordEmbedder(Embedder):
    """The training words' vectors are learned. Other words of `pretrained_file` keep theirs, and are in the archive.

    `pretrained_file` is GloVe, word2vec-text or TAB-separated, and its width replaces `dim`. `spread` rescales its
    vectors to that standard deviation.
    """

    features: WordFeatures

    def __init__(
        self,
        words: list[str],
        dim: int = 100,
        pretrained_file: str | None = None,
        pretrained_words: Iterable[str] = (),
        spread: float | None = None,
        lowercase: bool = False,
        dropout: float = 0.0,
        rare_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        if pretrained_file:
            from weak_ner.corpus.formats.vectors import read_vectors

            pretrained_words, vectors = read_vectors(pretrained_file)
            pretrained_words, dim = [normalize("NFC", word) for word in pretrained_words], vectors.shape[1]
        self.dim, self._pretrained_words = dim, list(pretrained_words)
        self.features = WordFeatures(words + self._pretrained_words, lowercase, dropout, rare_dropout)
        learned = len(set(map(self.features.fold, words)))
        table = torch.randn(len(self.features.rows), dim) * (spread or dim**-0.5)
        if pretrained_file:
            self._fill(table, torch.from_numpy(vectors), spread, learned)
        self.learned = nn.Parameter(table[:learned].clone())
        self.fixed = nn.Parameter(table[learned:].clone(), requires_grad=False)
        self._has_fixed = learned < len(table)

    def _fill(self, table: Tensor, vectors: Tensor, spread: float | None, learned: int) -> None:
        if spread:
            vectors = vectors * (spread / vectors.std())
        sources = {self.features.fold(word): row for row, word in reversed(list(enumerate(self._pretrained_words)))}
        found = torch.tensor([sources.get(word, sources.get(word.lower(), -1)) for word in self.features.rows])
        table[found >= 0] = vectors[found[found >= 0]]
        share = (found[:learned] >= 0).float().mean()
        logger.info(f"Vectors: {len(vectors):,} words, which cover {share:.0%} of the corpus's.")

    def found_settings(self) -> Part:
        return {"dim": self.dim, "pretrained_words": self._pretrained_words}

    def take_weights(self, earlier: WordEmbedder) -> None:
        """A new word starts as the unknown word, which is how the earlier model read it."""
        rows = [earlier.features.rows.get(word, UNKNOWN_WORD) for word in self.features.rows]
        table = torch.cat([earlier.learned, earlier.fixed])[rows]
        self.load_state_dict({"learned": table[: len(self.learned)], "fixed": table[len(self.learned) :]})

    def forward(self, ids: Tensor) -> Tensor:
        if not self._has_fixed:
            return look_up(self.learned, ids)
        is_learned = ids < self.learned.shape[0]
        learned = look_up(self.learned, ids * is_learned.long())
        fixed = look_up(self.fixed, (ids - self.learned.shape[0]) * (~is_learned).long())
        return torch.where(is_learned.unsqueeze(-1), learned, fixed)


class CharacterCnn(Embedder, Freezable):
    """Character embeddings, a convolution, max-pooling and tanh (Cao et al. 2019, section 5.2)."""

    features: CharacterFeatures

    def __init__(self, words: list[str], dim: int = 30, filters: int = 30, width: int = 3) -> None:
        super().__init__()
        alphabet = "".join(sorted(set("".join(words))))
        self.features, self.dim, self._width = CharacterFeatures(alphabet, max(1, width // 2)), filters, width
        self.embedding = nn.Parameter(torch.randn(len(alphabet) + 2, dim))
        self.convolution = nn.Conv1d(dim, filters, width)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """ids: (words, longest). lengths: (words,)."""
        if self.has_kernel_for(self.embedding):
            responses, bias = self.prepared_weights
            return torch.tanh(max_over_windows(responses, ids, lengths) + bias)
        windows = self.convolution(look_up(self.embedding, ids).transpose(1, 2))  # (words, filters, places)
        past_the_end = torch.arange(windows.shape[2], device=ids.device) + self._width > lengths[:, None]
        return torch.tanh(windows.masked_fill(past_the_end[:, None], -torch.inf).max(dim=2).values)

    def take_weights(self, earlier: CharacterCnn) -> None:
        rows = [EDGE, UNKNOWN_CHARACTER, *earlier.features.ids_of(self.features.alphabet).tolist()]
        self.load_state_dict(earlier.state_dict() | {"embedding": earlier.embedding[rows]})

    def prepare_weights(self) -> tuple[Tensor, Tensor | None]:
        return self.embedding @ self.convolution.weight.permute(2, 1, 0), self.convolution.bias


class ShapeEmbedder(Embedder):
    """How a word is written. In a script without case, words share one shape."""

    def __init__(self, words: list[str], dim: int = 16) -> None:
        super().__init__()
        self.features, self.dim = ShapeFeatures(words), dim
        self.table = nn.Parameter(torch.randn(ShapeFeatures.count, dim) * 0.5)

    def forward(self, ids: Tensor) -> Tensor:
        return look_up(self.table, ids)


class BigramEmbedder(Embedder, Freezable):
    """Pairs of neighbouring tokens, which stand in for words in text that is tagged by character.

    The `size` most frequent pairs have vectors; all others share one, which comes to mean "no word that I know". In
    training a pair is hidden as `words` hides a word. Vectors are multiplied by `scale`, and so learn more slowly than
    the rest: otherwise the model learns the training names by heart, and finds no others.
    """

    features: BigramFeatures

    def __init__(
        self, dim: int = 32, size: int = 20_000, rare_dropout: float = 4.0, scale: float = 0.3, keys: Iterable[int] = ()
    ) -> None:
        super().__init__()
        self.features, self.dim = BigramFeatures(size, list(keys)), dim
        self.table = nn.Parameter(torch.zeros(size + 1, dim))
        self._rare_dropout, self._scale = rare_dropout, scale

    def observe(self, batches: Iterable[Batch]) -> None:
        if not self.features.keys:  # or else its vectors have been trained for those
            self.features = BigramFeatures.counted(batches, self.features.size, self._rare_dropout)

    def found_settings(self) -> Part:
        return {"keys": self.features.keys}

    def forward(self, ids: Tensor) -> Tensor:
        return look_up(self.prepared_weights, ids) if self.is_frozen else look_up(self.table, ids) * self._scale

    def prepare_weights(self) -> Tensor:
        return self.table * self._scale
