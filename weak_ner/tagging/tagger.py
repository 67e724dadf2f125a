"""Text or tokens in, entities with confidence out. Every interface tags through this class."""

from collections.abc import Iterable, Sequence
from typing import Any, overload

import torch

from weak_ner.corpus.formats.passages import Passage
from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import OUTSIDE
from weak_ner.corpus.tokenizer import sentence_ranges
from weak_ner.network.batch import MAX_BATCH_TOKENS, Batch
from weak_ner.network.freezing import freeze_all
from weak_ner.plugin.model import WeakTagger
from weak_ner.tagging.collector import CollectorPaused

Prediction = dict[str, Any]
BATCH_SIZE = 1024
CPU_BATCH_TOKENS = 8192  # larger buffers are mapped afresh for each batch
Name = tuple[int, int, str, float]  # first token, the token after the last, type, confidence


class Tagger:
    """Each result is `{"words", "tags", "entities": [{"text", "label", "start", "end", "confidence"}]}`.

    `start` and `end` are character offsets into the input. `confidence` is the CRF's probability of that whole span
    with that type; names below `min_confidence` are left out of both `entities` and `tags`.
    """

    def __init__(self, model: WeakTagger) -> None:
        self.model = model.eval()
        self.tokenizer = model.tokenizer
        self.types = model.tag_set.types
        self._batch_tokens = MAX_BATCH_TOKENS if model.tag_scores.weight.is_cuda else CPU_BATCH_TOKENS
        freeze_all(model)

    @overload
    def tag(self, texts: str, min_confidence: float = 0.0) -> Prediction: ...  # type: ignore[overload-overlap]

    @overload
    def tag(self, texts: Iterable[str], min_confidence: float = 0.0) -> list[Prediction]: ...

    def tag(self, texts: str | Iterable[str], min_confidence: float = 0.0) -> Prediction | list[Prediction]:
        """One result for a text, or one for each of several. A text may be a whole document."""
        if isinstance(texts, str):
            return self.tag_inputs([texts], min_confidence)[0]
        return self.tag_inputs(list(texts), min_confidence)

    def tag_tokens(self, sentences: Iterable[Sequence[str]], min_confidence: float = 0.0) -> list[Prediction]:
        """One result for each list of tokens, with offsets into the tokens joined by spaces."""
        return self.tag_inputs([Sentence(list(tokens), []) for tokens in sentences], min_confidence)

    def label_tokens(self, sentences: Sequence[Sequence[str]]) -> list[list[Label]]:
        """The names in each list of tokens, by token position."""
        return [
            [Label(start, end, (label,), "model", confidence) for start, end, label, confidence in names]
            for names in self._find_names(sentences, 0.0)
        ]

    def tag_inputs(self, inputs: Sequence[str | Passage | Sentence], min_confidence: float = 0.0) -> list[Prediction]:
        """One result for each text or sentence, in order."""
        with CollectorPaused():
            return self._predict(inputs, min_confidence)

    def _predict(self, inputs: Sequence[str | Passage | Sentence], min_confidence: float) -> list[Prediction]:
        split = [self._split(item.text if isinstance(item, Passage) else item) for item in inputs]
        found = iter(self._find_names([tokens for _, pieces in split for _, tokens in pieces], min_confidence))
        results = []
        for item, (text, pieces) in zip(inputs, split, strict=True):
            words: list[str] = []
            tags: list[str] = []
            entities, shift = [], item.start if isinstance(item, Passage) else 0
            for begin, tokens in pieces:
                own_tags, names = [OUTSIDE] * len(tokens), next(found)
                if names:
                    offsets = (
                        item.located()[1]
                        if isinstance(item, Sentence)
                        else _offsets(text, begin, tokens[: names[-1][1]])
                    )
                for first, last, label, confidence in names:
                    own_tags[first:last] = [f"B-{label}"] + [f"I-{label}"] * (last - first - 1)
                    start, end = offsets[first][0], offsets[last - 1][1]
                    entities.append(
                        {
                            "text": text[start:end],
                            "label": label,
                            "start": shift + start,
                            "end": shift + end,
                            "confidence": confidence,
                        }
                    )
                words += tokens
                tags += own_tags
            results.append({"words": words, "tags": tags, "entities": entities})
        return results

    def _split(self, item: str | Sentence) -> tuple[str, list[tuple[int, list[str]]]]:
        """An input's text, and each of its sentences' start and tokens."""
        if isinstance(item, Sentence):
            return " ".join(item.tokens) if item.text is None else item.located()[0], [(0, item.tokens)]
        tokens, language = self.tokenizer.tokens, self.tokenizer.language
        return item, [(start, tokens(item[start:end])) for start, end in sentence_ranges(item, language)]

    def _find_names(self, sentences: Sequence[Sequence[str]], min_confidence: float) -> list[list[Name]]:
        names: list[list[Name]] = [[] for _ in sentences]
        model = self.model
        for rows, batch in Batch.all_of(sentences, BATCH_SIZE, self._batch_tokens):
            with torch.inference_mode():
                emissions = model.emissions(batch)
            spans, probabilities = model.crf.names(emissions, batch.mask, model.decode(emissions, batch))
            positions = rows.tolist()
            for (row, start, end, kind), probability in zip(spans.tolist(), probabilities.tolist(), strict=True):
                if (confidence := round(probability * 1e4) / 1e4) >= min_confidence:
                    names[positions[row]].append((start, end, self.types[kind], confidence))
        return names


def _offsets(text: str, position: int, tokens: list[str]) -> list[tuple[int, int]]:
    """Only space lies between tokens, so each is the next occurrence of its text."""
    offsets = []
    for token in tokens:
        start = text.index(token, position)
        position = start + len(token)
        offsets.append((start, position))
    return offsets
