"""A convolution over each word's characters (Cao et al. 2019, section 5.2)."""

from itertools import accumulate
from typing import Any, cast

import numpy as np
import torch
from allennlp.data import Vocabulary
from torch import Tensor

from weak_ner.crf.compiled import lean_kernel
from weak_ner.crf.simd import FLOATS, filled, load_first, store_first, where
from weak_ner.network.batch import Batch
from weak_ner.network.embedder import CPU, Embedder
from weak_ner.network.fast_cpu.products import ZERO
from weak_ner.network.freezing import Freezable
from weak_ner.plugin.settings import training_words

MAX_CHARACTERS = 32  # a longer word keeps its two ends
EDGE, UNKNOWN_CHARACTER = 0, 1


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@lean_kernel
def _strongest(
    responses: np.ndarray,
    characters: np.ndarray,
    bounds: np.ndarray,
    words: np.ndarray,
    best: np.ndarray,
    at: np.ndarray,
) -> None:
    """responses: (width, alphabet, filters). Fills (words, filters): each highest sum, and its place in the word."""
    width, alphabet, filters = responses.shape
    for row in range(len(words)):
        first = bounds[words[row]]
        for unit in range(0, filters, FLOATS):
            count, top, place = filters - unit, filled(np.float32(-np.inf)), filled(ZERO)
            for start in range(first, bounds[words[row] + 1] - width + 1):
                total = filled(ZERO)
                for offset in range(width):
                    response = (offset * alphabet + characters[start + offset]) * filters
                    total = total + load_first(responses, response + unit, count)
                place, top = where(total > top, start - first, place), where(total > top, total, top)
            store_first(best, row * filters + unit, count, top)
            store_first(at, row * filters + unit, count, place)


@lean_kernel
def _spread(upstream: np.ndarray, characters: np.ndarray, starts: np.ndarray, at: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(at)):
        for unit in range(at.shape[1]):
            start = starts[row] + int(at[row, unit])
            for offset in range(len(out)):
                out[offset, characters[start + offset], unit] += upstream[row, unit]


def _pool(responses: Tensor, characters: np.ndarray, bounds: np.ndarray, words: np.ndarray) -> np.ndarray:
    array = np.ascontiguousarray(responses.detach().cpu().numpy(), np.float32)
    found = np.empty((2, len(words), array.shape[2]), np.float32)
    _strongest(array, characters, bounds, words, found[0], found[1])
    return found


class _MaxOverWindows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, responses: Tensor, characters: np.ndarray, bounds: np.ndarray, words: np.ndarray) -> Tensor:
        best, at = _pool(responses, characters, bounds, words)
        ctx.windows, ctx.shape = (characters, bounds[words], at), responses.shape
        return torch.from_numpy(best).to(responses.device)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None, None, None]:
        gradient = np.zeros(ctx.shape, np.float32)
        _spread(upstream.cpu().contiguous().numpy(), *ctx.windows, gradient)
        return torch.from_numpy(gradient).to(upstream.device), None, None, None


@Embedder.register("character_cnn")
class CharacterCnn(Embedder, Freezable):
    """Character embeddings, a convolution, max-pooling and tanh.

    The convolution is linear, so each character's response at each offset is worked out once, and a window is a sum
    of `width` rows. No word is padded, and each distinct word is read once.
    """

    def __init__(self, vocab: Vocabulary, dim: int = 30, filters: int = 30, width: int = 3) -> None:
        super().__init__()
        alphabet = np.unique(_code_points("".join(training_words(vocab))))
        self._ids = np.full(int(alphabet.max(initial=0)) + 2, UNKNOWN_CHARACTER, np.int32)  # the last for all beyond
        self._ids[0] = EDGE
        self._ids[alphabet] = np.arange(len(alphabet)) + 2
        self.embedding = torch.nn.Parameter(torch.randn(len(alphabet) + 2, dim))
        self.convolution = torch.nn.Conv1d(dim, filters, width)

    def get_output_dim(self) -> int:
        return self.convolution.out_channels

    def spell(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """All words' character ids in a row, each word between edge marks, and where each word starts."""
        half, edge = MAX_CHARACTERS // 2, "\0" * max(1, self.convolution.kernel_size[0] // 2)
        if "" in words or max(map(len, words), default=0) > MAX_CHARACTERS:
            words = [(word or " ") if len(word) <= MAX_CHARACTERS else word[:half] + word[-half:] for word in words]
        ids = self._ids.take(_code_points(edge + (2 * edge).join(words) + edge), mode="clip")
        edges = 2 * len(edge)
        return ids, np.fromiter(accumulate([length + edges for length in map(len, words)], initial=0), np.int64)

    def prepare_weights(self) -> Tensor:
        """(width, alphabet, filters)"""
        return self.embedding @ self.convolution.weight.permute(2, 1, 0)

    def forward(self, batch: Batch) -> Tensor:
        responses, spelling = self.prepared_weights, (*batch.lexicon.table(self.spell), batch.distinct[0])
        if self.uses_frozen and responses.device == CPU:
            return torch.from_numpy(
                np.tanh(_pool(responses, *spelling)[0] + cast(Tensor, self.convolution.bias).numpy())
            )
        pooled = _MaxOverWindows.apply(responses, *spelling)
        return torch.tanh(pooled + self.convolution.bias)
