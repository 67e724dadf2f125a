"""The network: index arrays in, a score for each tag of each token out. Plain PyTorch, which can be traced."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, cast

import torch
from torch import Tensor, nn

from weak_ner.network.dropout import dropout
from weak_ner.network.embedders import BigramEmbedder, CharacterCnn, Embedder, ShapeEmbedder, WordEmbedder, look_up
from weak_ner.network.encoders import ENCODERS, BiLstm, Convolutions, Encoder, FeedForward
from weak_ner.network.features import RESERVED_WORDS
from weak_ner.network.frozen_transformer import FrozenTransformer
from weak_ner.network.settings import Part, Settings, as_part, build
from weak_ner.network.transformer import TransformerEmbedder

EMBEDDERS: dict[str, Callable[..., Embedder]] = {
    "words": WordEmbedder,
    "character_cnn": CharacterCnn,
    "shapes": ShapeEmbedder,
    "bigrams": BigramEmbedder,
    "transformer": TransformerEmbedder,
    "frozen_transformer": FrozenTransformer,
}
MAX_PRETRAINED_SHARE = 0.8
View = Literal["own", "pretrained", "both"]
EncoderBuilder = Callable[[Part, int], Encoder]  # from a part and its input size


def build_encoder(part: Part, input_size: int) -> Encoder:
    return build(ENCODERS, part, input_size=input_size, input_dim=input_size)


def _halves(values: Tensor) -> tuple[Tensor, Tensor]:
    middle = int(values.shape[2]) // 2
    return values[:, :, :middle].contiguous(), values[:, :, middle:].contiguous()


class Network(nn.Module):
    """With a frozen encoder it has two views of a sentence, which are trained apart and whose scores are averaged. Were
    they joined, the view that can learn words by heart would learn the sources' mistakes for both.

    The pretrained view has two heads, which are also trained apart. A BiLSTM is the better where the encoder knows the
    language, and a window of three words where it does not.
    """

    def __init__(self, settings: Settings, saved_in: Path | None = None, build_encoder: EncoderBuilder = build_encoder):
        super().__init__()
        words, parts = RESERVED_WORDS + settings.words, sorted(settings.embedders.items())
        if not parts or sum(str(as_part(part).get("type")).endswith("transformer") for _, part in parts) > 1:
            raise ValueError("expected at least one embedder, and at most one of the type transformer")
        given = {"words": words, "saved_in": saved_in, "by_character": settings.tokenizer.by_character}
        embedders = {name: build(EMBEDDERS, part, **given) for name, part in parts}
        self.embedders = nn.ModuleDict(embedders)
        self._inputs = {name: [f"{name}.{key}" for key in one.features.arrays] for name, one in embedders.items()}
        self._frozen = next((name for name, one in embedders.items() if isinstance(one, FrozenTransformer)), None)
        self._joined = [name for name in embedders if name != self._frozen]
        if not self._joined:
            raise ValueError("a frozen_transformer needs other embedders beside it")
        width, tags = sum(embedders[name].dim for name in self._joined), 2 * len(settings.types) + 1
        self.encoder = build_encoder(as_part(settings.encoder), width) if settings.encoder else None
        self.encoded_dim = self._own_dim = width = self.encoder.dim if self.encoder else width
        self.feedforward: FeedForward | None = None
        if settings.feedforward:
            self.feedforward = build({"": FeedForward}, settings.feedforward | {"type": ""}, input_dim=width)
        self.tag_scores = nn.Linear(self.feedforward.dim if self.feedforward else width, tags)
        self._input_dropout, self._dropout = settings.input_dropout, settings.dropout
        if frozen := self.frozen:
            self.recurrent_head = BiLstm(frozen.dim // 2, frozen.hidden_size // 2)
            self.window_head = Convolutions(frozen.dim // 2, self.recurrent_head.dim, layers=1)
            self.recurrent_tag_scores = nn.Linear(self.recurrent_head.dim, tags)
            self.window_tag_scores = nn.Linear(self.window_head.dim, tags)
            self.encoded_dim += self.recurrent_head.dim + self.window_head.dim

    @property
    def frozen(self) -> FrozenTransformer | None:
        return cast(FrozenTransformer, self.embedders[self._frozen]) if self._frozen else None

    def forward(self, inputs: Mapping[str, Tensor]) -> Tensor:
        """(batch, time, tags): logits (Cao et al.'s Eq 9 before its softmax; Yang et al.'s Eq 1)."""
        return self.score_tags(self.encode(inputs))

    def names_in(self, view: View) -> list[str]:
        """Of the embedders that it reads."""
        return self._joined * (view != "pretrained") + ([self._frozen] if self._frozen and view != "own" else [])

    def encode(self, inputs: Mapping[str, Tensor], view: View = "both") -> Tensor:
        """inputs: as `Featuriser` gives them. Returns (batch, time, encoded_dim), or one view's part of that."""
        if not self._frozen or view == "own":
            return self._encode_own(inputs)
        embedded = dropout(self._embed(self._frozen, inputs), self._input_dropout, self.training)
        heads = zip((self.recurrent_head, self.window_head), _halves(embedded), strict=True)
        encoded = [head(half, inputs["lengths"]) for head, half in heads]
        return torch.cat(encoded if view == "pretrained" else [self._encode_own(inputs), *encoded], dim=2)

    def _embed(self, name: str, inputs: Mapping[str, Tensor]) -> Tensor:
        return self.embedders[name](*[inputs[key] for key in self._inputs[name]])

    def _encode_own(self, inputs: Mapping[str, Tensor]) -> Tensor:
        places, lengths, encoder = inputs["places"], inputs["lengths"], self.encoder
        parts = [self._embed(name, inputs) for name in self._joined]
        if encoder is not None and not self.training and {part.dim() for part in parts} == {2}:
            return encoder.read_words(torch.cat(parts, dim=1), places, lengths)
        parts = [look_up(part, places) if part.dim() == 2 else part for part in parts]  # each (batch, time, dim)
        embedded = dropout(torch.cat(parts, dim=2) if len(parts) > 1 else parts[0], self._input_dropout, self.training)
        return embedded if encoder is None else encoder(embedded, lengths)

    def score_tags(self, encoded: Tensor, view: View = "both") -> Tensor:
        """(batch, time, tags) or, for the pretrained view alone, the scores of its two heads side by side."""
        if view == "both" and (frozen := self.frozen):
            own = self.score_tags(encoded[:, :, : self._own_dim], "own")
            recurrent, window = _halves(self.score_tags(encoded[:, :, self._own_dim :], "pretrained"))
            pretrained = window + frozen.fluency * (recurrent - window)
            return own + frozen.fluency.sqrt().clamp(max=MAX_PRETRAINED_SHARE) * (pretrained - own)
        hidden = dropout(encoded, self._dropout, self.training)
        if view == "pretrained":
            recurrent, window = _halves(hidden)
            return torch.cat([self.recurrent_tag_scores(recurrent), self.window_tag_scores(window)], dim=2)
        return self.tag_scores(hidden if self.feedforward is None else self.feedforward(hidden))
