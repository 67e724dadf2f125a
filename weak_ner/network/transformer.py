"""Any Hugging Face encoder as an embedder."""

import logging
import os
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import Any

import numpy as np
import torch
from allennlp.common.util import is_global_primary
from torch import Tensor

from weak_ner.corpus.errors import InputError
from weak_ner.network.batch import Batch, batches_by_length, grid
from weak_ner.network.embedder import Embedder, look_up
from weak_ner.network.fast_cpu.fixed_point import allow_fixed_point
from weak_ner.network.windows import Windows
from weak_ner.plugin.plain_errors import plain_errors

FOLDER = "encoder"  # in the serialization folder and the archive: the tokeniser and the configuration
MAX_WINDOW = 512
MAX_PIECES = 16  # of one word
PIECES_AT_ONCE = {"cuda": 16_384, "cpu": 1024}
CPU_PADDING = 16  # pieces that take about as long as one more call of the encoder

logger = logging.getLogger(__name__)


def _bfloat16(device: torch.device) -> AbstractContextManager[Any]:
    """Autocast where the hardware computes in bf16. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device)[0] >= 8
    else:
        native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.autocast(device.type, torch.bfloat16) if native else nullcontext()


@Embedder.register("transformer")
class TransformerEmbedder(Embedder):
    """Each word's vector is that of its first piece. Long sentences are read in overlapping windows.

    `pretrained_file` is a model's name on the Hub, or its folder. AllenNLP drops that key when it loads an archive,
    which then brings its own tokeniser, configuration and weights.
    """

    def __init__(self, serialization_dir: str, pretrained_file: str | None = None) -> None:
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        super().__init__()
        folder = os.path.join(serialization_dir, FOLDER)
        if pretrained_file:
            logger.info(f"Loading the encoder {pretrained_file}.")
        with plain_errors():
            try:
                self._tokenizer = AutoTokenizer.from_pretrained(pretrained_file or folder, add_prefix_space=True)
                if pretrained_file:
                    self.encoder = AutoModel.from_pretrained(pretrained_file).float()
                else:
                    # A saved configuration says that its attention is chosen, but not which, and so gets the slowest.
                    config = AutoConfig.from_pretrained(folder, _attn_implementation_autoset=False)
                    self.encoder = AutoModel.from_config(config).float()
            except (OSError, ValueError) as error:
                raise InputError(f"cannot load the encoder {pretrained_file or folder}: {error}") from error
        if pretrained_file and is_global_primary():
            self._tokenizer.save_pretrained(folder)
            self.encoder.config.save_pretrained(folder)
        self._width = self.encoder.config.hidden_size
        limit = getattr(self.encoder.config, "max_position_embeddings", MAX_WINDOW)
        if self.encoder.config.is_encoder_decoder:
            self.encoder = self.encoder.get_encoder()
        for name, parameter in self.encoder.named_parameters():
            if name.startswith("pooler."):  # never used, and distributed training would wait for its gradient
                parameter.requires_grad_(False)
        allow_fixed_point(self.encoder)
        framed = self._tokenizer("a", return_special_tokens_mask=True)
        inner = [place for place, special in enumerate(framed["special_tokens_mask"]) if not special]
        self._before, self._after = framed["input_ids"][: inner[0]], framed["input_ids"][inner[-1] + 1 :]
        # RoBERTa and its kin start their positions at 2.
        self._window = min(limit - 2, self._tokenizer.model_max_length, MAX_WINDOW) - len(self._before + self._after)

    def get_output_dim(self) -> int:
        return self._width

    def _split(self, words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All words' pieces in a row, and each word's start and count there."""
        texts = [[word[:100].encode("utf-8", "replace").decode()] for word in words]
        pieces = self._tokenizer(texts, is_split_into_words=True, add_special_tokens=False)["input_ids"]
        pieces = [ids[:MAX_PIECES] or [self._tokenizer.unk_token_id or 0] for ids in pieces]
        counts = np.fromiter(map(len, pieces), np.int64, len(pieces))
        return np.fromiter(chain.from_iterable(pieces), np.int64), np.cumsum(counts) - counts, counts

    def forward(self, batch: Batch) -> Tensor:
        table, table_starts, table_counts = batch.lexicon.table(self._split)
        counts = table_counts[batch.word_ids] * batch.present  # (batch, time)
        flat_counts, lengths = counts.ravel(), counts.sum(axis=1)
        shifts = table_starts[batch.word_ids].ravel() - (np.cumsum(flat_counts) - flat_counts)
        pieces = table[np.repeat(shifts, flat_counts) + np.arange(lengths.sum())]
        windows = Windows.over(lengths, self._window)
        starts = (np.cumsum(lengths) - lengths)[windows.sentences] + windows.starts
        hidden, first_rows = self._encode(pieces, starts, windows.lengths)
        window, offset = windows.locate((np.cumsum(counts, axis=1) - counts) * batch.present)
        return look_up(hidden, first_rows[window] + len(self._before) + offset)

    def _encode(self, pieces: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> tuple[Tensor, np.ndarray]:
        """The states of all windows, one row a position, and each window's first row."""
        device, frame = next(self.parameters()).device, len(self._before + self._after)
        states, first_rows, rows = [], np.empty(len(lengths), np.int64), 0
        # Sentences of as many words differ in pieces, so they are grouped again. Larger groups gain nothing on a CPU.
        budget = PIECES_AT_ONCE.get(device.type, 1024)
        padding = CPU_PADDING if device.type == "cpu" and not self.training else budget
        for group in batches_by_length(lengths + frame, lengths, len(lengths), budget, padding):
            ends = lengths[group, None] + len(self._before)
            ids = np.pad(pieces[grid(starts[group], lengths[group])], ((0, 0), (len(self._before), len(self._after))))
            ids[:, : len(self._before)] = self._before
            np.put_along_axis(ids, ends + np.arange(len(self._after)), np.array([self._after], np.int64), axis=1)
            attended = np.arange(ids.shape[1]) < ends + len(self._after)
            ids[~attended] = self._tokenizer.pad_token_id or 0
            # Training only: bf16's rounding would let a sentence's tags depend on the batch that it is in.
            with _bfloat16(device) if self.training else nullcontext():
                inputs = (torch.from_numpy(array).long().to(device) for array in (ids, attended))
                output = self.encoder(**dict(zip(("input_ids", "attention_mask"), inputs, strict=True)))
            states.append(output.last_hidden_state.float().flatten(0, 1))
            first_rows[group] = rows + np.arange(len(group)) * ids.shape[1]
            rows += ids.size
        return torch.cat(states), first_rows
