"""A Hugging Face token classifier as a label source, run on our tokens."""

import re
from pathlib import Path

import numpy as np
import torch

from weak_ner.corpus.errors import BadRow, InputError
from weak_ner.corpus.schemes import TagReader
from weak_ner.corpus.sentence import Label
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN, spans_of
from weak_ner.labeling.claims import outside_labels
from weak_ner.network.batch import Batch
from weak_ner.network.fast_cpu.fixed_point import allow_fixed_point
from weak_ner.network.fast_cpu.threads import survive_fork
from weak_ner.network.freezing import freeze_all
from weak_ner.network.hugging_face import load_pretrained, piece_features, read_pieces

# Labels that stand for padding, special tokens or a word's later pieces.
_FILLER = re.compile(r"\[\w+\]|</?\w+>|X|PAD|CLS|SEP|IGN(ORE)?|-100", re.IGNORECASE)


class HuggingFaceTeacher:
    def __init__(self, name: str, min_confidence: float) -> None:
        tokenizer, model, missing = load_pretrained(name, "AutoModelForTokenClassification")
        if any("classifier" in key for key in missing):
            raise InputError(f"{name} was not trained to tag. To build on it, pass it to `weak-ner train --encoder`.")
        self._features = piece_features(tokenizer, model.config)
        self.model = model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        allow_fixed_point(self.model.base_model)
        freeze_all(self.model)
        self.name = Path(name).name
        self._min_confidence = min_confidence
        self._read_tag_names([model.config.id2label[number] for number in range(model.config.num_labels)])

    def _read_tag_names(self, tags: list[str]) -> None:
        self._tags = [UNKNOWN if _FILLER.fullmatch(tag) else tag for tag in tags]
        self._tag_reader = TagReader(self._tags)
        try:
            self.bio_tags = list(map(self._tag_reader.mask, self._tags))
        except BadRow:
            self.bio_tags = []
        kinds = [mask[2:] or mask for mask in self.bio_tags]
        if OUTSIDE not in kinds:
            raise InputError(f"{self.name} has the labels {', '.join(tags[:5])}, not tags such as O and B-PER.")
        self.types = tuple(sorted(set(kinds) - {OUTSIDE, UNKNOWN}))
        self._same_kind = np.equal.outer(np.array(kinds, dtype=object), np.array(kinds, dtype=object))

    def label_tokens(self, sentences: list[list[str]]) -> list[list[Label]]:
        survive_fork()
        results: list[list[Label]] = [[] for _ in sentences]
        for rows, batch in Batch.all_of([list(filter(str.strip, tokens)) for tokens in sentences], len(sentences)):
            pieces, lengths, ends = (torch.from_numpy(one).to(self.model.device) for one in self._features(batch))
            with torch.inference_mode():
                logits = read_pieces(self.model, pieces, lengths).flatten(0, 1)[ends[:, :, 0]]
            for row, probabilities in zip(rows.tolist(), logits.softmax(dim=2).cpu().numpy(), strict=True):
                results[row] = self._labels(sentences[row], probabilities)
        return results

    def _labels(self, tokens: list[str], probabilities: np.ndarray) -> list[Label]:
        """A word takes its first piece's tag. Its confidence is that of the tag's type, whatever the prefix."""
        words = [place for place, token in enumerate(tokens) if token.strip()]  # a space stays unknown
        best = probabilities[: len(words)].argmax(axis=1)
        confidence = (probabilities[: len(words)] * self._same_kind[best]).sum(axis=1).clip(max=1)
        tags = self._tag_reader.read([self._tags[number] for number in best.tolist()])
        labels = [
            Label(words[start], words[end - 1] + 1, (name,), self.name, lowest)
            for start, end, name in spans_of(tags)
            if (lowest := float(confidence[start:end].min())) >= self._min_confidence
        ]
        is_outside = np.zeros(len(tokens), dtype=bool)
        is_outside[words] = np.array([tag == OUTSIDE for tag in tags]) & (confidence >= self._min_confidence)
        return labels + outside_labels(is_outside.tolist(), self.types, self.name)
