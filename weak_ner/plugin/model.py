"""The one AllenNLP model. It wraps the network and its CRF, which know nothing of AllenNLP."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_global_primary
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from weak_ner.corpus.sentence import Sentence
from weak_ner.learning.going_on import go_on_from
from weak_ner.learning.labelled_batch import LabelledBatch
from weak_ner.network.network_crf import NetworkCrf
from weak_ner.network.settings import Settings
from weak_ner.plugin.archiving import save_settings
from weak_ner.plugin.plain_errors import plain_errors
from weak_ner.plugin.span_metric import SpanMetric
from weak_ner.plugin.vocabulary import TYPES, tag_set_of, tokenizer_of, vocabulary_of, words_of
from weak_ner.tagging.archive import read_model
from weak_ner.tagging.other_encoders import build_encoder


@Model.register("weak_tagger")
class WeakTagger(Model):
    """The keys are those of `Settings`. For a corpus tagged by character, `character_embedders` replace `embedders`.

    `start_from` is an archive or a Hugging Face tagger, whose network takes the place of the one that is described.
    A config gives no `core`: that is a model which is already built.
    """

    default_predictor = "weak_tagger"

    def __init__(
        self,
        vocab: Vocabulary,
        embedders: Any,
        character_embedders: Any = None,
        encoder: Any = None,
        feedforward: Any = None,
        input_dropout: float = 0.0,
        dropout: float = 0.0,
        decoding: str = "viterbi",
        restores_case: bool = False,
        start_from: str | None = None,
        core: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if core is None:
            tokenizer, types = tokenizer_of(vocab), tag_set_of(vocab).types
            chosen = tokenizer.by_character and character_embedders or embedders
            parts = chosen, encoder, feedforward, input_dropout, dropout, decoding
            restores_case &= not tokenizer.by_character
            core = self._build(Settings(types, words_of(vocab), *parts, restores_case, tokenizer=tokenizer), start_from)
            vocab.add_tokens_to_namespace(core.types, TYPES)
        self.core: NetworkCrf = core
        self._metric = SpanMetric(core.types)

    def _build(self, settings: Settings, start_from: str | None) -> NetworkCrf:
        with plain_errors():
            try:
                core = go_on_from(start_from, settings) if start_from else NetworkCrf(settings, None, build_encoder)
            except ValueError as error:
                raise ConfigurationError(str(error)) from error
            if self.serialization_dir and is_global_primary():  # a run without our callback has no later chance
                save_settings(core, Path(self.serialization_dir))
        return core

    @classmethod
    @overrides
    def _load(
        cls,
        config: Params,
        serialization_dir: str | os.PathLike,
        weights_file: str | os.PathLike | None = None,
        cuda_device: int = -1,
    ) -> Model:
        """Through our own loader, so that `allennlp evaluate` and `predict` run what `weak_ner.load` does."""
        with plain_errors():
            core = read_model(
                Path(serialization_dir), "this model", weights_file, config["model"].get("decoding", None)
            )
        return cls(vocabulary_of(core.settings), None, core=core).to(cuda_device if cuda_device >= 0 else "cpu").eval()

    @overrides(check_signature=False)  # each model chooses its own arguments
    def forward(
        self,
        batch: LabelledBatch,
        allowed: np.ndarray | None = None,
        loss: str = "crf",
        as_written: tuple[LabelledBatch, np.ndarray] | None = None,
    ) -> dict[str, Any]:
        """allowed: (batch, time, tags), in place of the batch's own tag masks. The loss is a mean over sentences.

        as_written: the batch and its masks before their words were changed, for a frozen encoder to find in its cache.
        """
        if not len(batch.lengths):  # a worker with no share of the last validation batches
            return {}
        core, allowed = self.core, batch.masks.allowed[batch.mask_ids] if allowed is None else allowed
        if self.training:
            emissions = core.emissions(batch, "own")
        else:
            emissions = core.emissions(core.recaser.batch(batch) if core.recaser else batch)
            if core.carried:
                evidence = core.carried.evidence([Sentence(tokens, []) for tokens in batch.to_json()])
                emissions = emissions + torch.from_numpy(evidence) * core.crf.temperature
        total = core.loss(emissions, batch, allowed, loss)
        if self.training and core.network.frozen:
            written, masks = as_written or (batch, allowed)
            for scores in core.emissions(written, "pretrained").chunk(2, dim=2):
                total = total + core.loss(scores, written, masks, loss)
        output: dict[str, Any] = {"loss": total / len(batch.lengths)}
        if not self.training:
            output["tag_ids"], output["lengths"] = self.core.decode(emissions, batch), batch.lengths
            self._metric(batch, output["tag_ids"])
        return output

    @overrides(check_signature=False)  # ours holds more than tensors
    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        tags = self.core.tag_set.tags
        rows = zip(output_dict.pop("tag_ids").tolist(), output_dict.pop("lengths"), strict=True)
        return output_dict | {"tags": [[tags[tag] for tag in row[:length]] for row, length in rows]}

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        """Nothing is decoded in training, and workers compare counts only at the end of a pass."""
        return self._metric.take() if reset and not self.training else {}
