"""Words to index arrays. It needs only NumPy, so an exported model runs this same file."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar

import numpy as np

from weak_ner.network.batch import Batch, grid
from weak_ner.network.windows import Windows

RESERVED_WORDS = ["@@PADDING@@", "@@UNKNOWN@@"]  # the first of every word list, as in AllenNLP's vocabularies
UNKNOWN_WORD = 1
EDGE, UNKNOWN_CHARACTER = 0, 1
MAX_CHARACTERS = 32  # a longer word keeps its two ends
MAX_PIECES = 16  # of one word
CLOSING = {*".,:;!?%)]}", "'s", "’s"}  # written with no space before
RANKS = (100, 1000, 5000)  # a word is commonplace, frequent, ordinary or rare
CASES = 3  # Capitalised, UPPER, miXed

Draw = Callable[[tuple[int, ...]], np.ndarray]  # uniform random numbers of a shape
Split = Callable[[list[str]], list[list[int]]]  # each word's pieces


@dataclass(eq=False)
class Features:
    """One embedder's inputs. An array by word has a row for each of `batch.distinct`."""

    arrays: ClassVar[tuple[str, ...]] = ("ids",)

    def __call__(self, batch: Batch, draw: Draw | None = None) -> tuple[np.ndarray, ...]:
        """The `arrays`. `draw` is given in training, to hide some words."""
        raise NotImplementedError


@dataclass(eq=False)
class WordFeatures(Features):
    """ids: (words,), or (batch, time) when tokens are hidden. A token is hidden with probability `dropout`, and
    further with `rare_dropout / (rare_dropout + its count)`, so that the model learns to tag unseen words."""

    words: list[str]
    lowercase: bool = False
    dropout: float = 0.0
    rare_dropout: float = 0.0

    @property
    def fold(self) -> Callable[[str], str]:
        return str.lower if self.lowercase else str

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(dict.fromkeys(map(self.fold, self.words)))}

    def index(self, words: list[str]) -> np.ndarray:
        row_of, fold = self.rows.get, self.fold
        return np.array([row_of(fold(word)) or row_of(word.lower(), UNKNOWN_WORD) for word in words], np.int64)

    def __call__(self, batch: Batch, draw: Draw | None = None) -> tuple[np.ndarray, ...]:
        index = batch.lexicon.table(self.index)
        if draw and (self.dropout or self.rare_dropout):
            kept = (1 - self.dropout) / (1 + self.rare_dropout / batch.lexicon.counts[batch.word_ids])
            return (np.where(draw(kept.shape) < kept, index[batch.word_ids], UNKNOWN_WORD),)
        return (batch.of_distinct(index),)


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@dataclass(eq=False)
class CharacterFeatures(Features):
    """ids: (words, longest), each word between `edges` marks on either side. lengths: (words,), with the marks."""

    arrays = ("ids", "lengths")
    alphabet: str
    edges: int = 1

    @cached_property
    def _ids(self) -> np.ndarray:
        """By code point. The last stands for all beyond it."""
        alphabet = _code_points(self.alphabet)
        ids = np.full(int(alphabet.max(initial=0)) + 2, UNKNOWN_CHARACTER, np.int64)
        ids[0] = EDGE
        ids[alphabet] = np.arange(len(alphabet)) + 2
        return ids

    def ids_of(self, text: str) -> np.ndarray:
        return self._ids.take(_code_points(text), mode="clip")

    def _spell(self, words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All words' ids in a row, and each word's start and length there."""
        half, edge, sizes = MAX_CHARACTERS // 2, "\0" * self.edges, list(map(len, words))
        if 0 in sizes or max(sizes) > MAX_CHARACTERS:
            return self._spell([word[:half] + word[half:][-half:] or " " for word in words])
        ids = self.ids_of(edge + (2 * edge).join(words) + edge)
        lengths = np.array(sizes, np.int64) + 2 * self.edges
        return ids, lengths.cumsum() - lengths, lengths

    def __call__(self, batch: Batch, draw: Draw | None = None) -> tuple[np.ndarray, ...]:
        ids, starts, lengths = batch.lexicon.table(self._spell)
        starts, lengths = batch.of_distinct(starts), batch.of_distinct(lengths)
        return ids.take(starts[:, None] + np.arange(lengths.max()), mode="clip"), lengths


@dataclass(eq=False)
class ShapeFeatures(Features):
    """ids: (words,). A capital says less where the word is common in lower case, as `words` tell by their order."""

    count: ClassVar[int] = 5 + CASES * (len(RANKS) + 2)
    words: list[str]

    @cached_property
    def _commonness(self) -> dict[str, int]:
        return dict(zip(self.words, np.searchsorted(RANKS, np.arange(len(self.words))).tolist(), strict=True))

    def _shape(self, word: str) -> int:
        lower = word.lower()
        if lower != word:
            case = 1 if word.isupper() else 0 if word[0] != lower[0] else 2
            return 5 + case + CASES * self._commonness.get(lower, len(RANKS) + 1)
        if word.isalpha():
            return int(word.islower())
        if not any(map(str.isdigit, word)):
            return int(word.islower()) if word[:1].isalpha() else 2
        return 3 + any(map(str.isalpha, word))

    def _shapes(self, words: list[str]) -> np.ndarray:
        return np.fromiter(map(self._shape, words), np.int64, len(words))

    def __call__(self, batch: Batch, draw: Draw | None = None) -> tuple[np.ndarray, ...]:
        return (batch.of_distinct(batch.lexicon.table(self._shapes)),)


def _hashes(words: list[str]) -> np.ndarray:
    return np.array([zlib.crc32(word.encode("utf-8", "surrogatepass")) >> 1 for word in words], np.int64)


def _pair_keys(batch: Batch) -> np.ndarray:
    """(batch, time): a number for each token together with the next."""
    hashes = batch.lexicon.table(_hashes)[batch.word_ids] * batch.present
    keys = hashes << 31
    keys[:, :-1] |= hashes[:, 1:]
    return keys


@dataclass(eq=False)
class BigramFeatures(Features):
    """ids: (batch, time), of each token with the next. The known pairs come just before `size`, which is all others."""

    size: int
    keys: list[int]  # of the known pairs, sorted
    kept: list[float] = field(default_factory=list)  # in training, the chance that each is not hidden

    @classmethod
    def counted(cls, batches: Iterable[Batch], size: int, rare_dropout: float) -> BigramFeatures:
        keys, counts = np.unique(np.concatenate([_pair_keys(one)[one.present] for one in batches]), return_counts=True)
        frequent = np.sort(np.argsort(-counts, kind="stable")[: min(size, (counts > 1).sum())])
        return cls(size, keys[frequent].tolist(), (1 / (1 + rare_dropout / (counts[frequent] - 1))).tolist())

    @cached_property
    def _by_id(self) -> tuple[np.ndarray, np.ndarray]:
        keys, kept = np.full(self.size + 1, -1, np.int64), np.ones(self.size + 1)
        keys[self.size - len(self.keys) :] = [*self.keys, 1 << 62]
        kept[self.size - len(self.kept) : self.size] = self.kept
        return keys, kept

    def __call__(self, batch: Batch, draw: Draw | None = None) -> tuple[np.ndarray, ...]:
        (known, kept), keys = self._by_id, _pair_keys(batch)
        ids = known.searchsorted(keys)
        ids[known[ids] != keys] = self.size
        if draw:
            ids[draw(ids.shape) >= kept[ids]] = self.size
        return (ids,)


@dataclass(eq=False)
class PieceFeatures(Features):
    """For a pretrained encoder. pieces: (windows, longest), each between the marks `before` and `after`. lengths:
    (windows,), with the marks. ends: (batch, time, 2), where each word's first and last piece are in the flattened
    `pieces`.

    A tokeniser gives each word a space before it. The words that are written without one, which are closing punctuation
    and, `by_character`, all, lose it again: each row of `unspaced` is a first piece, and what takes its place.
    """

    arrays = ("pieces", "lengths", "ends")
    split: Split
    window: int  # pieces between the marks
    before: list[int]
    after: list[int]
    padding: int
    unknown: int
    unspaced: list[list[int]] = field(default_factory=list)
    by_character: bool = False

    @cached_property
    def _without_space(self) -> dict[int, list[int]]:
        return {spaced: rest for spaced, *rest in self.unspaced}

    def _pieces(self, words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All words' pieces in a row, and each word's start and count there."""
        pieces = self.split([word[:100].encode("utf-8", "replace").decode() for word in words])
        for ids, word in zip(pieces, words, strict=True):
            if ids and (self.by_character or word in CLOSING):
                ids[:1] = self._without_space.get(ids[0], ids[:1])
        pieces = [ids[:MAX_PIECES] or [self.unknown] for ids in pieces]
        counts = np.fromiter(map(len, pieces), np.int64, len(pieces))
        return np.fromiter(chain.from_iterable(pieces), np.int64), np.cumsum(counts) - counts, counts

    def __call__(self, batch: Batch, draw: Draw | None = None) -> tuple[np.ndarray, ...]:
        table, table_starts, table_counts = batch.lexicon.table(self._pieces)
        counts = table_counts[batch.word_ids] * batch.present  # (batch, time)
        flat_counts, totals = counts.ravel(), counts.sum(axis=1)
        shifts = table_starts[batch.word_ids].ravel() - (np.cumsum(flat_counts) - flat_counts)
        flat = table[np.repeat(shifts, flat_counts) + np.arange(totals.sum())]

        windows, opening, closing = Windows.over(totals, self.window), len(self.before), len(self.after)
        starts, ends = (np.cumsum(totals) - totals)[windows.sentences] + windows.starts, windows.lengths + opening
        pieces = np.pad(flat[grid(starts, windows.lengths)], ((0, 0), (opening, closing)))
        pieces[np.arange(pieces.shape[1]) >= ends[:, None]] = self.padding
        pieces[:, :opening] = self.before
        np.put_along_axis(pieces, ends[:, None] + np.arange(closing), np.array([self.after], np.int64), axis=1)

        window, offset = windows.locate((np.cumsum(counts, axis=1) - counts) * batch.present)
        last = np.minimum(offset + np.maximum(counts - 1, 0), windows.lengths[window] - 1)
        return pieces, ends + closing, (window * pieces.shape[1] + opening)[..., None] + np.stack([offset, last], 2)


class Featuriser:
    """Gives the network's inputs: `lengths` (batch,), `places` (batch, time), which is each token's row in an array by
    word, and each embedder's arrays as `NAME.ids` and so on."""

    def __init__(self, features: dict[str, Features]) -> None:
        self.features = features

    def __call__(self, batch: Batch, draw: Draw | None = None, names: Iterable[str] = ()) -> dict[str, np.ndarray]:
        """For the embedders with these `names`, or else for all."""
        inputs = {"lengths": batch.lengths, "places": batch.distinct[1]}
        for name in names or self.features:
            features = self.features[name]
            for key, array in zip(features.arrays, features(batch, draw), strict=True):
                inputs[f"{name}.{key}"] = array
        return inputs

    def to_json(self) -> dict[str, Any]:
        return {
            name: [type(one).__name__, {key.name: getattr(one, key.name) for key in fields(one) if key.name != "split"}]
            for name, one in self.features.items()
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any], split: Split | None = None) -> Featuriser:
        kinds: dict[str, Any] = {kind.__name__: kind for kind in Features.__subclasses__()}
        extra = {PieceFeatures.__name__: {"split": split}}
        return cls({name: kinds[kind](**values, **extra.get(kind, {})) for name, (kind, values) in saved.items()})
