"""A pretrained encoder that training leaves alone, so that its states can be cached."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from weak_ner.network.batch import Batch
from weak_ner.network.dropout import dropout
from weak_ner.network.embedders import look_up
from weak_ner.network.freezing import CPU, freeze_all
from weak_ner.network.hugging_face import read_pieces
from weak_ner.network.state_cache import StateCache
from weak_ner.network.transformer import TransformerEmbedder, bfloat16, has_bfloat16
from weak_ner.network.windows import piece_groups

SAMPLE_TOKENS = 3000  # from which the states' mean and spread are taken
LARGEST_HALF = float(np.finfo(np.float16).max)


class FrozenTransformer(TransformerEmbedder):
    """A word's vector is the sum of its first and last piece's states, summed over `layers` and standardised.

    It is not joined with the other embedders. It is projected to `dim` for each of two heads of `hidden_size`, which
    are the network's second view.
    """

    mean: Tensor
    scale: Tensor
    fluency: Tensor  # words for each piece: an encoder that lacks the language cuts its words into many

    def __init__(
        self,
        pretrained_file: str | None = None,
        saved_in: Path | None = None,
        depth: float = 1.0,
        by_character: bool = False,
        layers: int = 1,
        dim: int = 64,
        dropout: float = 0.0,
        hidden_size: int = 96,
    ) -> None:
        super().__init__(pretrained_file, saved_in, depth, True, by_character)
        self.encoder.requires_grad_(False)
        self.layers, self.dim, self.hidden_size, self._dropout = layers, 2 * dim, hidden_size, dropout
        self.projection = nn.Linear(self.width, self.dim)
        self.register_buffer("mean", torch.zeros(self.width))
        self.register_buffer("scale", torch.ones(self.width))
        self.register_buffer("fluency", torch.tensor(1.0))
        self._cache: StateCache | None = None

    def train(self, mode: bool = True) -> Any:
        super().train(mode)
        self.encoder.eval()
        return self

    def use_cache(self) -> None:
        """The encoder is known by a sample of each of its weights. A pooler is never used, and may be drawn anew."""
        weights = (one.flatten() for name, one in self.encoder.named_parameters() if not name.startswith("pooler."))
        if self.mean.device == CPU:
            samples = (one[:: len(one) // 4096 + 1].numpy().tobytes() for one in weights)
            self._cache = StateCache(b"".join([*samples, b"%d" % self.layers]))

    @torch.no_grad()
    def observe(self, batches: Iterable[Batch]) -> None:
        self.use_cache()
        if self.mean.any():  # the projection has been trained for these
            return
        batches, vectors, piece_count = list(batches), [], 0
        step = sum(int(batch.lengths.sum()) for batch in batches) // SAMPLE_TOKENS + 1
        for batch in batches[:: len(batches) // 32 + 1]:
            some = Batch(batch.lexicon, batch.word_ids[::step], batch.lengths[::step])
            pieces, lengths, ends = (torch.from_numpy(one).to(self.mean.device) for one in self.features(some))
            vectors.append(self._pooled(self.read(pieces, lengths), ends)[torch.from_numpy(some.present)])
            piece_count += int(lengths.sum()) - len(lengths) * len(self.features.before + self.features.after)
        self.fluency.fill_(sum(map(len, vectors)) / piece_count)
        spread, self.mean = torch.std_mean(torch.cat(vectors), dim=0, unbiased=False)
        self.scale = 1 / spread.clamp(min=float(spread.mean()) / 100 + 1e-3)

    def uncached_pieces(self, batch: Batch) -> int:
        pieces, lengths, _ = self.features(batch)
        return int(lengths[self._cache.lacking(pieces, lengths)].sum()) if self._cache else 0

    def read_ahead(self, batch: Batch) -> None:
        if self._cache:
            self._fill(self._cache, *self.features(batch)[:2])

    @torch.no_grad()
    def _fill(self, cache: StateCache, pieces: np.ndarray, lengths: np.ndarray) -> None:
        lacking = cache.lacking(pieces, lengths)
        if not has_bfloat16(CPU):
            freeze_all(self.encoder)  # for its 16-bit integers
        with bfloat16(CPU):
            for rows in map(lacking.__getitem__, piece_groups(lengths[lacking])):
                own = pieces[rows, : lengths[rows].max()], lengths[rows]
                some, counts = map(torch.from_numpy, own)
                states = read_pieces(self.encoder.eval(), some, counts, self.layers)
                cache.put(*own, states.clamp(-LARGEST_HALF, LARGEST_HALF).half().numpy())

    def read(self, pieces: Tensor, lengths: Tensor) -> Tensor:
        if self._cache is None:
            return read_pieces(self.encoder, pieces, lengths, self.layers)
        while (states := self._cache.get(pieces.numpy(), lengths.numpy(), self.width)) is None:
            self._fill(self._cache, pieces.numpy(), lengths.numpy())
        return torch.from_numpy(states)

    def _pooled(self, states: Tensor, ends: Tensor) -> Tensor:
        states = states.flatten(0, 1)
        return look_up(states, ends[:, :, 0]).float() + look_up(states, ends[:, :, 1])

    def of_words(self, states: Tensor, ends: Tensor) -> Tensor:
        standard = (self._pooled(states, ends) - self.mean) * self.scale
        return self.projection(dropout(standard, self._dropout, self.training))
