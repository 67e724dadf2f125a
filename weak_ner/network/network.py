"""The network: index arrays in, a score for each tag of each token out. Plain PyTorch, which can be traced."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from weak_ner.network.embedders import BigramEmbedder, CharacterCnn, Embedder, ShapeEmbedder, WordEmbedder, look_up
from weak_ner.network.encoders import ENCODERS, Encoder, FeedForward
from weak_ner.network.features import RESERVED_WORDS
from weak_ner.network.settings import Part, Settings, as_part, build
from weak_ner.network.transformer import TransformerEmbedder

EMBEDDERS: dict[str, Callable[..., Embedder]] = {
    "words": WordEmbedder,
    "character_cnn": CharacterCnn,
    "shapes": ShapeEmbedder,
    "bigrams": BigramEmbedder,
    "transformer": TransformerEmbedder,
}
EncoderBuilder = Callable[[Part, int], Encoder]  # from a part and its input size


def build_encoder(part: Part, input_size: int) -> Encoder:
    return build(ENCODERS, part, input_size=input_size, input_dim=input_size)


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """As PyTorch's, and seeded by it. Its own draws of a mask on a CPU take several times as long as NumPy's bits."""
    if not training or not 0 < rate < 1 or values.device.type != "cpu":
        return nn.functional.dropout(values, rate) if training else values
    count = values.numel()
    bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(count // 4 + 1).view(np.uint16)[:count]
    return values * torch.from_numpy((bits >= int(rate * 2**16)) * np.float32(1 / (1 - rate))).view(values.shape)


class Network(nn.Module):
    def __init__(self, settings: Settings, saved_in: Path | None = None, build_encoder: EncoderBuilder = build_encoder):
        super().__init__()
        words, parts = RESERVED_WORDS + settings.words, sorted(settings.embedders.items())
        if not parts or sum(as_part(part).get("type") == "transformer" for _, part in parts) > 1:
            raise ValueError("expected at least one embedder, and at most one of the type transformer")
        embedders = {name: build(EMBEDDERS, part, words=words, saved_in=saved_in) for name, part in parts}
        self.embedders = nn.ModuleDict(embedders)
        self._inputs = {name: [f"{name}.{key}" for key in one.features.arrays] for name, one in embedders.items()}
        width = sum(embedder.dim for embedder in embedders.values())
        self.encoder = build_encoder(as_part(settings.encoder), width) if settings.encoder else None
        self.encoded_dim = width = self.encoder.dim if self.encoder else width
        self.feedforward: FeedForward | None = None
        if settings.feedforward:
            self.feedforward = build({"": FeedForward}, settings.feedforward | {"type": ""}, input_dim=width)
        self.tag_scores = nn.Linear(self.feedforward.dim if self.feedforward else width, 2 * len(settings.types) + 1)
        self._input_dropout, self._dropout = settings.input_dropout, settings.dropout

    def forward(self, inputs: Mapping[str, Tensor]) -> Tensor:
        """(batch, time, tags): logits (Cao et al.'s Eq 9 before its softmax; Yang et al.'s Eq 1)."""
        return self.score_tags(self.encode(inputs))

    def encode(self, inputs: Mapping[str, Tensor]) -> Tensor:
        """inputs: as `Featuriser` gives them. Returns (batch, time, encoded_dim)."""
        places, lengths, encoder = inputs["places"], inputs["lengths"], self.encoder
        parts = [embedder(*[inputs[key] for key in self._inputs[name]]) for name, embedder in self.embedders.items()]
        if encoder is not None and not self.training and {part.dim() for part in parts} == {2}:
            return encoder.read_words(torch.cat(parts, dim=1), places, lengths)
        parts = [look_up(part, places) if part.dim() == 2 else part for part in parts]  # each (batch, time, dim)
        embedded = dropout(torch.cat(parts, dim=2) if len(parts) > 1 else parts[0], self._input_dropout, self.training)
        return embedded if encoder is None else encoder(embedded, lengths)

    def score_tags(self, encoded: Tensor) -> Tensor:
        hidden = dropout(encoded, self._dropout, self.training)
        return self.tag_scores(hidden if self.feedforward is None else self.feedforward(hidden))
