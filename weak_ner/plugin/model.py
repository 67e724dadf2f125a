"""The one model: embedders, an encoder, and tag scores that feed both a token classifier and the masked CRF."""

from typing import Any, Optional

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import FeedForward, Seq2SeqEncoder
from torch import Tensor

from weak_ner.crf import MaskedCrf
from weak_ner.network.batch import Batch, grid
from weak_ner.network.bilstm import BiLstm
from weak_ner.network.embedder import CPU, Embedder, look_up
from weak_ner.network.fast_cpu.dropout import dropout as drop
from weak_ner.network.fast_cpu.linear import SmallLinear
from weak_ner.network.windows import Windows
from weak_ner.plugin.plain_errors import plain_errors
from weak_ner.plugin.settings import check_format, tag_set_of, tokenizer_of
from weak_ner.plugin.span_metric import SpanMetric

ENCODER_WINDOW = 1000  # tokens; attention over a whole document would not fit in memory
LOSSES = ("crf", "classifier")


@Model.register("weak_tagger")
class WeakTagger(Model):
    """`embedders` are joined in the order of their names. For a corpus tagged by character, `character_embedders`
    replace them. The `encoder` and `feedforward` are told their input size. `decoding` is `viterbi`, or `mbr` for
    Yang et al.'s Eq 3."""

    default_predictor = "weak_tagger"

    def __init__(
        self,
        vocab: Vocabulary,
        embedders: dict[str, Lazy[Embedder]],
        character_embedders: Optional[dict[str, Lazy[Embedder]]] = None,  # noqa: UP045 (AllenNLP builds no `X | None`)
        encoder: Lazy[Seq2SeqEncoder] | None = None,
        feedforward: Lazy[FeedForward] | None = None,
        input_dropout: float = 0.0,
        dropout: float = 0.0,
        decoding: str = "viterbi",
        **kwargs: Any,
    ) -> None:
        with plain_errors():
            check_format(vocab)
        super().__init__(vocab, **kwargs)
        if decoding not in ("viterbi", "mbr"):
            raise ConfigurationError(f"expected the decoding viterbi or mbr, got {decoding}")
        self.tag_set, self.tokenizer = tag_set_of(vocab), tokenizer_of(vocab)
        chosen = character_embedders if character_embedders and self.tokenizer.by_character else embedders
        extras = {"vocab": vocab, "serialization_dir": self.serialization_dir}
        built = {name: chosen[name].construct(**extras) for name in sorted(chosen)}
        self.embedders = torch.nn.ModuleDict(built)
        width = sum(embedder.get_output_dim() for embedder in built.values())
        self.encoder = encoder.construct(input_size=width, input_dim=width) if encoder else None
        self.encoded_dim = width = self.encoder.get_output_dim() if self.encoder else width
        self.feedforward = feedforward.construct(input_dim=width) if feedforward else None
        self.tag_scores = SmallLinear(
            self.feedforward.get_output_dim() if self.feedforward else width, len(self.tag_set)
        )
        self.crf = MaskedCrf(len(self.tag_set.types))
        self._input_dropout, self._dropout, self._decoding = input_dropout, dropout, decoding
        self._metric = SpanMetric(self.tag_set.types)

    def encode(self, batch: Batch) -> Tensor:
        """(batch, time, encoded_dim)"""
        parts = [embedder(batch) for embedder in self.embedders.values()]
        fits = batch.word_ids.shape[1] <= ENCODER_WINDOW
        is_reading = not self.training and not torch.is_grad_enabled()
        if isinstance(encoder := self.encoder, BiLstm) and is_reading and fits and parts[0].device == CPU:
            return encoder.read_table(*_input_table(parts, batch), batch.lengths)
        parts = [look_up(part, batch.distinct[1]) if part.dim() == 2 else part for part in parts]
        embedded = drop(torch.cat(parts, dim=2) if len(parts) > 1 else parts[0], self._input_dropout, self.training)
        if self.encoder is None:
            return embedded
        if fits:
            return self.encoder(embedded, batch.mask.to(embedded.device))
        return self._encode_in_windows(self.encoder, embedded, batch)

    @staticmethod
    def _encode_in_windows(encoder: Seq2SeqEncoder, embedded: Tensor, batch: Batch) -> Tensor:
        windows, time = Windows.over(batch.lengths, ENCODER_WINDOW), embedded.shape[1]
        inputs = look_up(embedded.flatten(0, 1), grid(windows.sentences * time + windows.starts, windows.lengths))
        mask = torch.from_numpy(np.arange(ENCODER_WINDOW) < windows.lengths[:, None]).to(embedded.device)
        encoded = torch.cat([encoder(*few) for few in zip(inputs.split(16), mask.split(16), strict=True)])
        window, offset = windows.locate(np.arange(time) * batch.present)
        return look_up(encoded.flatten(0, 1), window * ENCODER_WINDOW + offset)

    def score_tags(self, encoded: Tensor) -> Tensor:
        """(batch, time, tags): logits (Cao et al.'s Eq 9 before its softmax; Yang et al.'s Eq 1), on the CRF's CPU."""
        hidden = drop(encoded, self._dropout, self.training)
        return self.tag_scores(self.feedforward(hidden) if self.feedforward else hidden).cpu()

    def emissions(self, batch: Batch) -> Tensor:
        return self.score_tags(self.encode(batch))

    def decode(self, emissions: Tensor, batch: Batch) -> np.ndarray:
        """(batch, time): tag ids."""
        decode = self.crf.viterbi if self._decoding == "viterbi" else self.crf.minimum_bayes_risk
        return decode(emissions, batch.mask)

    def forward(self, batch: Batch, allowed: np.ndarray | None = None, loss: str = "crf") -> dict[str, Any]:
        """allowed: (batch, time, tags), in place of the batch's own tag masks. The loss is a mean over sentences."""
        if not len(batch.lengths):  # a worker with no share of the last validation batches
            return {}
        emissions = self.emissions(batch)
        masks, mask_ids = batch.labels
        weights = torch.from_numpy(masks.allowed[mask_ids] if allowed is None else allowed)
        total = (
            self.crf(emissions, batch.mask, weights).sum()
            if loss == "crf"
            else self._classifier_loss(emissions, batch, weights)
        )
        output: dict[str, Any] = {"loss": total / len(batch.lengths)}
        if not self.training:
            output["tag_ids"], output["lengths"] = self.decode(emissions, batch), batch.lengths
            self._metric(batch, output["tag_ids"])
        return output

    def _classifier_loss(self, emissions: Tensor, batch: Batch, allowed: Tensor) -> Tensor:
        """Cao et al. 2019, Eq 10: cross-entropy on the tokens that have one tag left."""
        labelled = batch.mask & ((allowed > 0).sum(dim=2) == 1)
        loss = torch.nn.functional.cross_entropy(emissions[labelled], allowed[labelled].argmax(dim=1), reduction="sum")
        return loss + 0 * self.crf.transitions.sum().cpu()  # distributed training waits for every parameter's gradient

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        rows = zip(output_dict.pop("tag_ids").tolist(), output_dict.pop("lengths"), strict=True)
        return output_dict | {"tags": [[self.tag_set.tags[tag] for tag in row[:length]] for row, length in rows]}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        """Nothing is decoded in training, and workers compare counts only at the end of a pass."""
        return self._metric.take() if reset and not self.training else {}


def _input_table(parts: list[Tensor], batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """The joined vectors, of each distinct word if they depend on nothing else, and (batch, time) each token's row."""
    arrays, rows = [part.numpy() for part in parts], batch.distinct[1]
    if any(array.ndim == 3 for array in arrays):
        arrays = [(array if array.ndim == 3 else array.take(rows, axis=0)).reshape(rows.size, -1) for array in arrays]
        rows = np.arange(rows.size).reshape(rows.shape)
    return np.concatenate(arrays, axis=1), rows
