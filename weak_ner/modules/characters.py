"""A convolution over each word's characters (Cao et al. 2019, section 5.2)."""

from typing import Any

import numpy as np
import torch
from allennlp.data import Vocabulary
from torch import Tensor

from weak_ner.crf.compiled import kernel
from weak_ner.dataset_readers.batch import Batch
from weak_ner.dataset_readers.settings import training_words
from weak_ner.modules.embedder import Embedder

MAX_CHARACTERS = 32  # a longer word keeps its two ends
EDGE, UNKNOWN_CHARACTER = 0, 1


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@kernel
def _strongest(
    responses: np.ndarray, characters: np.ndarray, bounds: np.ndarray, words: np.ndarray, remember: bool
) -> tuple[np.ndarray, np.ndarray]:
    """responses: (width, alphabet, filters). Returns each filter's highest sum over each word, and where it starts."""
    width, _, filters = responses.shape
    best = np.full((len(words), filters), -np.inf, np.float32)
    places, total = np.zeros((len(words) if remember else 0, filters), np.int64), np.empty(filters, np.float32)
    for row in range(len(words)):
        for start in range(bounds[words[row]], bounds[words[row] + 1] - width + 1):
            for offset in range(width):
                character = characters[start + offset]
                for unit in range(filters):
                    total[unit] = responses[offset, character, unit] + (total[unit] if offset else np.float32(0))
            for unit in range(filters if remember else 0):
                places[row, unit] = start if total[unit] > best[row, unit] else places[row, unit]
            for unit in range(filters):
                best[row, unit] = total[unit] if total[unit] > best[row, unit] else best[row, unit]
    return best, places


@kernel
def _spread(upstream: np.ndarray, characters: np.ndarray, places: np.ndarray, gradient: np.ndarray) -> None:
    for row in range(len(places)):
        for offset in range(len(gradient)):
            for unit in range(places.shape[1]):
                gradient[offset, characters[places[row, unit] + offset], unit] += upstream[row, unit]


class _MaxOverWindows(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, responses: Tensor, characters: np.ndarray, bounds: np.ndarray, words: np.ndarray, remember: bool
    ) -> Tensor:
        best, ctx.places = _strongest(
            responses.detach().cpu().contiguous().numpy(), characters, bounds, words, remember
        )
        ctx.characters, ctx.shape = characters, responses.shape
        return torch.from_numpy(best).to(responses.device)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None, None, None, None]:  # type: ignore[override]
        gradient = np.zeros(ctx.shape, np.float32)
        _spread(upstream.cpu().contiguous().numpy(), ctx.characters, ctx.places, gradient)
        return torch.from_numpy(gradient).to(upstream.device), None, None, None, None


@Embedder.register("character_cnn")
class CharacterCnn(Embedder):
    """Character embeddings, a convolution, max-pooling and tanh.

    The convolution is linear, so each character's response at each offset is worked out once, and a window is a sum
    of `width` rows. No word is padded, and each distinct word is read once.
    """

    def __init__(self, vocab: Vocabulary, dim: int = 30, filters: int = 30, width: int = 3) -> None:
        super().__init__()
        self._alphabet = np.unique(_code_points("".join(training_words(vocab))))
        self.embedding = torch.nn.Parameter(torch.randn(len(self._alphabet) + 2, dim))
        self.convolution = torch.nn.Conv1d(dim, filters, width)

    def get_output_dim(self) -> int:
        return self.convolution.out_channels

    def spell(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """All words' character ids in a row, each word between edge marks, and where each word starts."""
        half, edge = MAX_CHARACTERS // 2, "\0" * max(1, self.convolution.kernel_size[0] // 2)
        words = [(word or " ") if len(word) <= MAX_CHARACTERS else word[:half] + word[-half:] for word in words]
        points = _code_points(edge + (2 * edge).join(words) + edge)
        ids = np.minimum(np.searchsorted(self._alphabet, points), len(self._alphabet) - 1)
        ids = np.where(self._alphabet[ids] == points, ids + 2, np.where(points == 0, EDGE, UNKNOWN_CHARACTER))
        lengths = np.fromiter(map(len, words), np.int64, len(words)) + 2 * len(edge)
        return ids.astype(np.int32), np.concatenate([[0], np.cumsum(lengths)])

    def forward(self, batch: Batch) -> Tensor:
        responses = self.embedding @ self.convolution.weight.permute(2, 1, 0)  # (width, alphabet, filters)
        characters, bounds = batch.lexicon.table(self.spell)
        pooled = _MaxOverWindows.apply(responses, characters, bounds, batch.distinct[0], torch.is_grad_enabled())
        return torch.tanh(pooled + self.convolution.bias)
