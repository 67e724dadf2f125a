"""A whole model: the featuriser, the network, and the CRF and the token classifier that read its tag scores."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import Tensor

from weak_ner.corpus.tags import TagSet
from weak_ner.crf.masked_crf import MaskedCrf
from weak_ner.labeling.sources.carried import Carried
from weak_ner.network.batch import MAX_BATCH_TOKENS, Batch
from weak_ner.network.embedders import Embedder, look_up
from weak_ner.network.fast_cpu.threads import survive_fork
from weak_ner.network.features import Featuriser
from weak_ner.network.freezing import CPU, Freezable
from weak_ner.network.network import EncoderBuilder, Network, View, build_encoder
from weak_ner.network.recasing import Recaser
from weak_ner.network.settings import Settings, as_part
from weak_ner.network.windows import ENCODER_WINDOW, in_windows

LOSSES = ("crf", "classifier")
CPU_BATCH_TOKENS = 8192  # larger buffers are mapped afresh for each batch


def _draw(shape: tuple[int, ...]) -> np.ndarray:
    return torch.rand(shape).numpy()


class NetworkCrf(torch.nn.Module):
    """`saved_in` is the folder of a saved model. `build_encoder` may know more encoders than ours."""

    def __init__(self, settings: Settings, saved_in: Path | None = None, build_encoder: EncoderBuilder = build_encoder):
        super().__init__()
        if settings.decoding not in ("viterbi", "mbr"):
            raise ValueError(f"expected the decoding viterbi or mbr, got {settings.decoding}")
        self._settings, self.types, self.tokenizer = settings, settings.types, settings.tokenizer
        self.recaser = Recaser(settings.words) if settings.restores_case else None
        self.carried = Carried(settings.carried, self.types, self.tokenizer) if settings.carried else None
        self.tag_set = TagSet(settings.types)
        self.network = Network(settings, saved_in, build_encoder)
        self.crf = MaskedCrf(len(settings.types), settings.temperature)
        self.encoded_dim = self.network.encoded_dim

    @property
    def embedders(self) -> dict[str, Embedder]:
        return cast(dict[str, Embedder], dict(self.network.embedders))

    @property
    def settings(self) -> Settings:
        """As they are now, with what the embedders have taken from files and from the corpus."""
        given = self._settings.embedders
        embedders = {name: as_part(given[name]) | one.found_settings() for name, one in self.embedders.items()}
        return replace(self._settings, embedders=embedders, temperature=self.crf.temperature)

    @cached_property
    def featuriser(self) -> Featuriser:
        return Featuriser({name: embedder.features for name, embedder in self.embedders.items()})

    @property
    def batch_tokens(self) -> int:
        return MAX_BATCH_TOKENS if self.crf.transitions.is_cuda else CPU_BATCH_TOKENS

    def observe(self, batches: Iterable[Batch]) -> None:
        """Shows the embedders the corpus, before training."""
        sample = list(batches) if any(type(one).observe != Embedder.observe for one in self.embedders.values()) else []
        for name, embedder in self.embedders.items():
            embedder.observe(sample)
            self.featuriser.features[name] = embedder.features

    def use_kernels(self, uses_kernels: bool) -> None:
        """Without them the network is PyTorch's own operations and nothing else, as tracing needs."""
        for module in self.modules():
            if isinstance(module, Freezable):
                module.uses_kernels = uses_kernels

    def encode(self, batch: Batch, view: View = "both") -> Tensor:
        """(batch, time, encoded_dim)"""
        survive_fork()
        device = self.crf.transitions.device
        if self._settings.encoder and batch.word_ids.shape[1] > ENCODER_WINDOW:
            windows, rows = in_windows(batch)
            encoded = torch.cat([self.encode(some, view).flatten(0, 1) for some in windows])
            return look_up(encoded, torch.from_numpy(rows).to(device))
        arrays = self.featuriser(batch, _draw if self.training else None, self.network.names_in(view))
        inputs = {name: torch.from_numpy(array) for name, array in arrays.items()}
        inputs = inputs if device == CPU else {name: one.to(device) for name, one in inputs.items()}
        return self.network.encode(inputs, view)

    def score_tags(self, encoded: Tensor, view: View = "both") -> Tensor:
        """(batch, time, tags): logits, on the CPU, where the CRF runs."""
        return self.network.score_tags(encoded, view).cpu()

    def emissions(self, batch: Batch, view: View = "both") -> Tensor:
        return self.score_tags(self.encode(batch, view), view)

    def loss(self, emissions: Tensor, batch: Batch, allowed: np.ndarray, kind: str = "crf") -> Tensor:
        """allowed: (batch, time, tags). Returns the sum over sentences.

        The classifier's loss is Cao et al. 2019, Eq 10: cross-entropy on the tokens that have one tag left.
        """
        if kind == "crf":
            return self.crf(emissions, batch.present, allowed).sum()
        labelled = batch.present & ((allowed > 0).sum(axis=2) == 1)
        tags = torch.from_numpy(allowed[labelled].argmax(axis=1))
        loss = torch.nn.functional.cross_entropy(emissions[torch.from_numpy(labelled)], tags, reduction="sum")
        return loss + 0 * self.crf.transitions.sum().cpu()  # distributed training waits for every parameter's gradient

    def decode(self, emissions: Tensor | np.ndarray, batch: Batch) -> np.ndarray:
        """(batch, time): tag ids."""
        decode = self.crf.viterbi if self._settings.decoding == "viterbi" else self.crf.minimum_bayes_risk
        return decode(emissions, batch.present)

    def find_names(self, batch: Batch, evidence: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The names as rows of sentence, start, end and type, and the probability of each."""
        with torch.inference_mode():
            emissions = self.emissions(batch).numpy()
        emissions = emissions if evidence is None else emissions + evidence * np.float32(self.crf.temperature)
        return self.crf.names(emissions, batch.present, self.decode(emissions, batch))
