"""Sentences as the model takes them: a grid of ids into a list of distinct words."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any
from unicodedata import normalize

import numpy as np

MAX_BATCH_TOKENS = 16_384  # padding included


class Numbering(dict[Any, int]):
    """Numbers its keys in the order in which they are first looked up."""

    def __missing__(self, key: Any) -> int:
        self[key] = number = len(self)
        return number


class Lexicon:
    """Distinct words. Whatever depends on the word alone is worked out once, here, and not for each batch."""

    def __init__(self, words: list[str], counts: np.ndarray) -> None:
        self.words = words
        self.counts = counts
        self._tables: dict[Hashable, Any] = {}

    def table[Table](self, build: Callable[[list[str]], Table]) -> Table:
        if build not in self._tables:
            self._tables[build] = build(self.composed)
        return self._tables[build]

    @cached_property
    def composed(self) -> list[str]:
        """The words in NFC, so that the model reads a word alike however its accents were typed."""
        return [normalize("NFC", word) for word in self.words]


@dataclass
class Batch:
    lexicon: Lexicon
    word_ids: np.ndarray  # (batch, time); any word of the batch in the padding
    lengths: np.ndarray  # (batch,)

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> Batch:
        """One batch, in the order given."""
        lexicon, flat, lengths = _numbered(sentences)
        return cls(lexicon, flat[grid(np.cumsum(lengths) - lengths, lengths)], lengths)

    @classmethod
    def all_of(
        cls, sentences: Sequence[Sequence[str]], batch_size: int, max_tokens: int = MAX_BATCH_TOKENS
    ) -> Iterator[tuple[np.ndarray, Batch]]:
        """The sentences that are not empty, in batches of similar length, each with its sentences' positions."""
        lexicon, flat, lengths = _numbered(sentences)
        if len(sentences) == 1 and len(flat):  # sorting, padding and counting would be a fifth of its time
            batch = cls(lexicon, flat[None], lengths)
            batch.present, batch.distinct = batch.word_ids >= 0, (np.arange(len(lexicon.words)), batch.word_ids)
            yield np.zeros(1, np.int64), batch
            return
        starts, filled = np.cumsum(lengths) - lengths, np.flatnonzero(lengths)
        for group in batches_by_length(lengths[filled], lengths[filled], batch_size, max_tokens):
            rows = filled[group]
            yield rows, cls(lexicon, flat[grid(starts[rows], lengths[rows])], lengths[rows])

    @cached_property
    def present(self) -> np.ndarray:
        """(batch, time): false in the padding."""
        return np.arange(self.word_ids.shape[1]) < self.lengths[:, None]

    @cached_property
    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the batch's distinct words, and (batch, time) each token's place among them."""
        if len(self.lexicon.words) > 8 * self.word_ids.size:
            ids, rows = np.unique(self.word_ids, return_inverse=True)
            return ids, rows.reshape(self.word_ids.shape)
        seen = np.zeros(len(self.lexicon.words), bool)  # faster than sorting, while the lexicon is small
        seen[self.word_ids] = True
        return seen.nonzero()[0], (seen.cumsum() - 1)[self.word_ids]

    def of_distinct(self, by_word: np.ndarray) -> np.ndarray:
        """The rows of the batch's distinct words, from an array with one for each word of the lexicon."""
        return by_word if len(by_word) == len(self.distinct[0]) else by_word[self.distinct[0]]

    def to_json(self) -> list[list[str]]:
        """For `allennlp evaluate --predictions-output-file`."""
        rows = zip(self.word_ids.tolist(), self.lengths.tolist(), strict=True)
        return [[self.lexicon.words[word] for word in row[:length]] for row, length in rows]


def _numbered(sentences: Sequence[Sequence[str]]) -> tuple[Lexicon, np.ndarray, np.ndarray]:
    """The distinct words, all tokens' ids in a row, and each sentence's length."""
    numbers = Numbering()
    flat = np.fromiter(map(numbers.__getitem__, chain.from_iterable(sentences)), np.int64)
    return Lexicon(list(numbers), np.bincount(flat)), flat, np.fromiter(map(len, sentences), np.int64, len(sentences))


def grid(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """(rows, longest): the flat position of each item of each row. The padding repeats a row's last position."""
    return np.maximum(starts[:, None] + np.minimum(np.arange(lengths.max(initial=0)), lengths[:, None] - 1), 0)


def batches_by_length(
    lengths: np.ndarray,
    keys: np.ndarray,
    batch_size: int,
    max_tokens: int = MAX_BATCH_TOKENS,
    max_padding: float = np.inf,
) -> list[np.ndarray]:
    """Indices in order of `keys`, cut into batches: smaller ones where so many long sentences would fill memory."""
    order, batches, start = np.argsort(keys, kind="stable"), [], 0
    while start < len(order):
        ahead = lengths[order[start : start + batch_size]]
        padded = np.maximum.accumulate(ahead) * np.arange(1, len(ahead) + 1)
        count = max(1, int(((padded <= max_tokens) & (padded - ahead.cumsum() <= max_padding)).sum()))
        batches.append(order[start : start + count])
        start += count
    return batches
