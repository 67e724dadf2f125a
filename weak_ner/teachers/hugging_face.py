"""A Hugging Face token classifier as a label source, run on our tokens."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weak_ner.corpus.errors import BadRow, InputError
from weak_ner.corpus.schemes import TagReader
from weak_ner.corpus.sentence import Label
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN, spans_of
from weak_ner.labeling.claims import outside_labels

# Labels that stand for padding, special tokens or a word's later pieces.
_FILLER = re.compile(r"\[\w+\]|</?\w+>|X|PAD|CLS|SEP|IGN(ORE)?|-100", re.IGNORECASE)
_MAX_WINDOW = 512  # word pieces
_BATCH_PIECES = {"cpu": 1024, "cuda": 16_384}


class _Window(NamedTuple):
    """Some of a sentence's word pieces. It decides those from `first` to `last`; the others are context."""

    sentence: int
    start: int
    end: int
    first: int
    last: int


class HuggingFaceTeacher:
    def __init__(self, name: str, min_confidence: float) -> None:
        import torch
        from transformers import AutoModelForTokenClassification, AutoTokenizer
        from transformers.utils import logging

        from weak_ner.network.fast_cpu.fixed_point import allow_fixed_point
        from weak_ner.network.freezing import freeze_all

        logging.set_verbosity_error()
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True, trust_remote_code=False)
            model, loading = AutoModelForTokenClassification.from_pretrained(
                name, output_loading_info=True, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(
                f"{name} is no archive, spaCy pipeline or Hugging Face model that loads: {reason}"
            ) from error
        if any("classifier" in key for key in loading["missing_keys"]):
            raise InputError(f"{name} was not trained to tag. To build on it, pass it to `weak-ner train --encoder`.")
        if not self._tokenizer.is_fast:
            raise InputError(f"{name} has no fast tokeniser, which is needed to line its pieces up with words.")
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._model = model.to(self._device).eval()
        allow_fixed_point(self._model.base_model)
        freeze_all(self._model)
        self.name = Path(name).name
        self._min_confidence = min_confidence
        self._read_tag_names([model.config.id2label[number] for number in range(model.config.num_labels)])
        # RoBERTa's positions start at 2.
        limit = min(self._tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 514) - 2)
        framed = self._tokenizer("a", return_special_tokens_mask=True)
        pieces, is_special = framed["input_ids"], framed["special_tokens_mask"]
        self._opening = pieces[: is_special.index(0)]
        self._closing = pieces[len(pieces) - is_special[::-1].index(0) :]
        self._window = min(limit, _MAX_WINDOW) - len(self._opening) - len(self._closing)

    def _read_tag_names(self, tags: list[str]) -> None:
        self._tags = [UNKNOWN if _FILLER.fullmatch(tag) else tag for tag in tags]
        self._tag_reader = TagReader(self._tags)
        try:
            kinds = [mask[2:] or mask for mask in map(self._tag_reader.mask, self._tags)]
        except BadRow:
            kinds = []
        if OUTSIDE not in kinds:
            raise InputError(f"{self.name} has the labels {', '.join(tags[:5])}, not tags such as O and B-PER.")
        self.types = tuple(sorted(set(kinds) - {OUTSIDE, UNKNOWN}))
        self._same_kind = np.equal.outer(np.array(kinds, dtype=object), np.array(kinds, dtype=object))

    def label_tokens(self, sentences: list[list[str]]) -> list[list[Label]]:
        if not sentences:
            return []
        encoded = self._tokenizer(sentences, is_split_into_words=True, add_special_tokens=False, verbose=False)
        probabilities = self._classify(encoded["input_ids"])
        return [
            self._labels(len(tokens), encoded.word_ids(number), probabilities[number])
            for number, tokens in enumerate(sentences)
        ]

    def _labels(self, length: int, owners: list[int], probabilities: np.ndarray) -> list[Label]:
        """A word takes its first piece's tag. Its confidence is that of the tag's type, whatever the prefix."""
        words, firsts = np.unique(np.array(owners, dtype=np.int64), return_index=True)
        best = probabilities[firsts].argmax(axis=1)
        confidence = (probabilities[firsts] * self._same_kind[best]).sum(axis=1).clip(max=1)
        tags = self._tag_reader.read([self._tags[number] for number in best.tolist()])
        labels = [
            Label(int(words[start]), int(words[end - 1]) + 1, (name,), self.name, lowest)
            for start, end, name in spans_of(tags)
            if (lowest := float(confidence[start:end].min())) >= self._min_confidence
        ]
        is_outside = np.zeros(length, dtype=bool)  # a word with no pieces, such as a space, stays unknown
        is_outside[words] = np.array([tag == OUTSIDE for tag in tags], dtype=bool) & (
            confidence >= self._min_confidence
        )
        return labels + outside_labels(is_outside.tolist(), self.types, self.name)

    def _classify(self, pieces: list[list[int]]) -> list[np.ndarray]:
        """For each sentence, (pieces, tags)."""
        import torch

        results = [np.zeros((len(row), len(self._tags)), dtype=np.float32) for row in pieces]
        windows = [window for number, row in enumerate(pieces) for window in _windows(number, len(row), self._window)]
        windows.sort(key=lambda window: window.start - window.end)
        position = 0
        while position < len(windows):
            longest = windows[position].end - windows[position].start
            batch = windows[position : position + max(_BATCH_PIECES[self._device] // (longest + 2), 1)]
            position += len(batch)
            rows = [self._opening + pieces[w.sentence][w.start : w.end] + self._closing for w in batch]
            padding = self._tokenizer.pad_token_id or 0
            ids = torch.tensor([row + [padding] * (len(rows[0]) - len(row)) for row in rows])
            mask = torch.arange(len(rows[0])) < torch.tensor([len(row) for row in rows])[:, None]
            with torch.inference_mode():
                logits = self._model(input_ids=ids.to(self._device), attention_mask=mask.long().to(self._device)).logits
                rows_out = logits[:, len(self._opening) :].float().softmax(dim=-1).cpu().numpy()
            for w, row in zip(batch, rows_out, strict=True):
                results[w.sentence][w.first : w.last] = row[w.first - w.start : w.last - w.start]
        return results


def _windows(sentence: int, length: int, size: int) -> Iterator[_Window]:
    margin, first = size // 8, 0
    while first < length:
        start = max(min(first - margin, length - size), 0)
        end = min(start + size, length)
        last = end if end == length else end - margin
        yield _Window(sentence, start, end, first, last)
        first = last
