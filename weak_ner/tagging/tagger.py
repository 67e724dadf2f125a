"""Text or tokens in, entities with confidence out. Every interface tags through this class, and it needs no torch."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any, Protocol, overload

import numpy as np

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import OUTSIDE
from weak_ner.corpus.tokenizer import Tokenizer, offsets_of
from weak_ner.network.batch import Batch
from weak_ner.network.recasing import Recaser
from weak_ner.tagging.results import Prediction, Predictions

if TYPE_CHECKING:
    from weak_ner.corpus.formats.passages import Passage
    from weak_ner.labeling.sources.carried import Carried

BATCH_SIZE = 1024
Name = tuple[int, int, str, float]  # first token, the token after the last, type, confidence


class Backend(Protocol):
    types: list[str]
    tokenizer: Tokenizer
    recaser: Recaser | None
    carried: Carried | None

    @property
    def batch_tokens(self) -> int:
        """The most that a batch should hold, padding included."""

    def find_names(self, batch: Batch, evidence: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The names as rows of sentence, start, end and type number, in reading order, and each one's probability.

        evidence: (batch, time, tags), to add to the scores.
        """


def _items(given: Any, name: str, expected: str) -> list[Any]:
    """Python would also iterate over a string's letters, a dict's keys and a table's headers."""
    is_other = isinstance(given, str | bytes | bytearray | Mapping) or getattr(given, "ndim", 1) != 1
    if is_other or not isinstance(given, Iterable):
        raise InputError(f"{name} is {reprlib.repr(given)} ({type(given).__name__}), but must be {expected}.")
    return list(given)


def _strings(given: Any, name: str, expected: str) -> list[str]:
    items = list(given) if type(given) is list else _items(given, name, expected)
    if set(map(type, items)) != {str}:
        for number, item in enumerate(items):
            if not isinstance(item, str):
                raise InputError(
                    f"{name}[{number}] is {reprlib.repr(item)} ({type(item).__name__}), but must be a str."
                )
    return items


def _token_lists(given: Any) -> list[list[str]]:
    is_table = isinstance(given, np.ndarray)  # whose rows are sentences
    sentences = _items(given.tolist() if is_table else given, "sentences", "a list of lists of tokens")
    expected = 'a list of tokens, as in [["He", "met"]]'
    return [_strings(tokens, f"sentences[{number}]", expected) for number, tokens in enumerate(sentences)]


def _texts(text: str, pieces: list[tuple[int, list[str]]]) -> list[str]:
    return [text[start:end].rstrip() for start, end in pairwise([*(start for start, _ in pieces), len(text)])]


class Tagger[Model: Backend]:
    """Each result is `{"words", "tags", "entities": [{"text", "label", "start", "end", "confidence"}]}`.

    `start` and `end` are character offsets into the input. `confidence` is the CRF's probability of that whole span
    with that type; names below `min_confidence` are left out of both `entities` and `tags`.
    """

    def __init__(self, model: Model) -> None:
        self.model, self.tokenizer, self.types = model, model.tokenizer, model.types

    @overload
    def tag(self, texts: str, min_confidence: float = 0.0) -> Prediction: ...  # type: ignore[overload-overlap]

    @overload
    def tag(self, texts: Iterable[str], min_confidence: float = 0.0) -> list[Prediction]: ...

    def tag(self, texts: str | Iterable[str], min_confidence: float = 0.0) -> Prediction | list[Prediction]:
        """One result for a text, or one for each of several. A text may be a whole document."""
        if isinstance(texts, str):
            return self.tag_inputs([texts], min_confidence)[0]
        return self.tag_inputs(_strings(texts, "texts", "a str or a list of them"), min_confidence)

    def tag_tokens(self, sentences: Iterable[Sequence[str]], min_confidence: float = 0.0) -> list[Prediction]:
        """One result for each list of tokens, with offsets into the tokens joined by spaces."""
        return self.tag_inputs([Sentence(tokens, []) for tokens in _token_lists(sentences)], min_confidence)

    def label_tokens(self, sentences: Sequence[Sequence[str]]) -> list[list[Label]]:
        """The names in each list of tokens, by token position."""
        return [
            [Label(start, end, (label,), "model", confidence) for start, end, label, confidence in names]
            for names in self._find_names(_token_lists(sentences), 0.0)
        ]

    def tag_inputs(
        self,
        inputs: Sequence["str | Passage | Sentence"],  # noqa: UP037 (`inspect.signature` would evaluate it)
        min_confidence: float = 0.0,
    ) -> list[Prediction]:
        """One result for each text or sentence, in order."""
        if not isinstance(min_confidence, (float, Real)) or not 0 <= min_confidence <= 1:
            raise InputError(f"min_confidence is {reprlib.repr(min_confidence)}, but must be a number from 0 to 1.")
        split = list(map(self._split, inputs))
        texts = [own for text, pieces in split for own in _texts(text, pieces)] if self.model.carried else None
        found = iter(self._find_names([tokens for _, pieces in split for _, tokens in pieces], min_confidence, texts))
        results = Predictions()
        for item, (text, pieces) in zip(inputs, split, strict=True):
            words: list[str] = []
            tags: list[str] = []
            entities, shift = [], getattr(item, "start", 0)  # of a passage in its line
            for begin, tokens in pieces:
                own_tags, names = [OUTSIDE] * len(tokens), next(found)
                if names:
                    offsets = (
                        item.located()[1]
                        if isinstance(item, Sentence)
                        else offsets_of(tokens[: names[-1][1]], text, begin)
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
            results.append(result := Prediction(words=words, tags=tags, entities=entities))
            result.text = text
        return results

    def _split(self, item: str | Passage | Sentence) -> tuple[str, list[tuple[int, list[str]]]]:
        """An input's text, and each of its sentences' start and tokens."""
        if isinstance(item, Sentence):
            return " ".join(item.tokens) if item.text is None else item.located()[0], [(0, item.tokens)]
        text, tokens = item if isinstance(item, str) else item.text, self.tokenizer.tokens
        return text, [(start, tokens(text[start:end])) for start, end in self.tokenizer.sentence_ranges(text)]

    def _find_names(
        self, sentences: Sequence[list[str]], min_confidence: float, texts: list[str] | None = None
    ) -> list[list[Name]]:
        """A model's rules read the sentences' `texts`, or else their tokens with spaces between."""
        names: list[list[Name]] = [[] for _ in sentences]
        recaser, carried = self.model.recaser, self.model.carried
        read = list(map(recaser, sentences)) if recaser else sentences
        for rows, batch in Batch.all_of(read, BATCH_SIZE, self.model.batch_tokens):
            written = (Sentence(sentences[row], [], texts[row] if texts else None) for row in rows)
            spans, probabilities = self.model.find_names(batch, carried.evidence(list(written)) if carried else None)
            positions = rows.tolist()
            for (row, start, end, kind), probability in zip(spans.tolist(), probabilities.tolist(), strict=True):
                if (confidence := round(probability * 1e4) / 1e4) >= min_confidence:
                    names[positions[row]].append((start, end, self.types[kind], confidence))
        return names
