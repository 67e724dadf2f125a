"""Any Hugging Face encoder as an embedder."""

import logging
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from weak_ner.corpus.errors import InputError
from weak_ner.network.embedders import Embedder, look_up
from weak_ner.network.fast_cpu.fixed_point import allow_fixed_point
from weak_ner.network.features import PieceFeatures
from weak_ner.network.hugging_face import load_pretrained, piece_features, read_pieces, unspaced_pieces

FOLDER = "encoder"  # of a saved model: the tokeniser and the configuration

logger = logging.getLogger(__name__)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return torch.cpu._is_avx512_bf16_supported()


def bfloat16(device: torch.device) -> AbstractContextManager[Any]:
    return torch.autocast(device.type, torch.bfloat16) if has_bfloat16(device) else nullcontext()


class TransformerEmbedder(Embedder):
    """Each word's vector is that of its first piece. Long sentences are read in overlapping windows.

    `pretrained_file` is a model's name on the Hub, or its folder. Without it, the encoder is built from what `save`
    left in `saved_in`, and its weights are still to be loaded. `depth` is the share of its layers that are kept.
    `as_written` gives it no space where text has none, as before a comma.
    """

    features: PieceFeatures
    layers = 1  # whose states are summed

    def __init__(
        self,
        pretrained_file: str | None = None,
        saved_in: Path | None = None,
        depth: float = 1.0,
        as_written: bool = False,
        by_character: bool = False,
    ) -> None:
        super().__init__()
        if pretrained_file:
            logger.info(f"Loading the encoder {pretrained_file}.")
            self.tokenizer, model, missing = load_pretrained(pretrained_file, depth=depth)
        elif saved_in:
            self.tokenizer, model, missing = load_pretrained(str(saved_in.resolve() / FOLDER), with_weights=False)
        else:
            raise ValueError("the transformer embedder needs a pretrained_file")
        if 2 * sum(not name.startswith("decoder.") for name in missing) > len(model.state_dict()):
            raise InputError(f"{pretrained_file} lacks most of the weights that its config.json calls for.")
        self._config = model.config
        self.dim = self.width = model.config.hidden_size
        self.features = piece_features(self.tokenizer, model.config)
        if as_written:
            self.features.unspaced, self.features.by_character = unspaced_pieces(self.tokenizer), by_character
        self.encoder = model.get_encoder() if model.config.is_encoder_decoder else model
        for name, parameter in self.encoder.named_parameters():
            if name.startswith("pooler."):  # never used, and distributed training would wait for its gradient
                parameter.requires_grad_(False)
        allow_fixed_point(self.encoder)

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder / FOLDER)
        self._config.save_pretrained(folder / FOLDER)

    def forward(self, pieces: Tensor, lengths: Tensor, ends: Tensor) -> Tensor:
        return self.of_words(self.read(pieces, lengths), ends)

    def read(self, pieces: Tensor, lengths: Tensor) -> Tensor:
        """(windows, longest, width): the encoder's states."""
        # Training only: bf16's rounding would let a sentence's tags depend on the batch that it is in.
        with bfloat16(pieces.device) if self.training else nullcontext():
            return read_pieces(self.encoder, pieces, lengths)

    def of_words(self, states: Tensor, ends: Tensor) -> Tensor:
        return look_up(states.flatten(0, 1), ends[:, :, 0])
