"""Exact-match span scoring, on flat arrays so that training can afford it every epoch."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from math import prod
from typing import NamedTuple

import numpy as np

from weak_ner.corpus.tags import OUTSIDE, TagSet, is_settled, is_typed


class Score(NamedTuple):
    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.predicted + self.gold, 1)


def total(scores: Iterable[Score]) -> Score:
    return Score(*map(sum, zip(Score(0, 0, 0), *scores, strict=True)))


def resampled(counts: np.ndarray, resamples: int = 1000, seed: int = 0) -> np.ndarray:
    """(resamples, ...): the totals of `counts` (sentences, ...), over sentences that are drawn with replacement."""
    random, size = np.random.default_rng(seed), len(counts)
    columns = counts.reshape(size, prod(counts.shape[1:])).astype(float)
    draws = (np.bincount(random.integers(max(size, 1), size=size), minlength=size) for _ in range(resamples))
    return np.array([draw @ columns for draw in draws]).reshape(resamples, *counts.shape[1:])


def find_spans(tag_ids: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """`tags.spans_of` for a whole batch.

    tag_ids: (tokens,), numbered as in `TagSet`. bounds: (sentences + 1,), where each sentence starts.
    Returns (spans, 3): start, end and type.
    """
    inside = tag_ids > 0
    types = (tag_ids - 1) >> 1
    continues = np.zeros(len(tag_ids) + 1, dtype=bool)
    continues[1:-1] = inside[1:] & (tag_ids[1:] & 1 == 0) & (types[1:] == types[:-1])
    continues[bounds] = False
    starts = np.flatnonzero(inside & ~continues[:-1])
    ends = np.flatnonzero(inside & ~continues[1:]) + 1
    return np.stack([starts, ends, types[starts]], axis=1)


@dataclass
class Matches:
    """Gold and predicted spans over the same tokens, as `find_spans` gives them, and which predictions are right."""

    gold: np.ndarray
    predicted: np.ndarray
    correct: np.ndarray
    bounds: np.ndarray

    @classmethod
    def between(cls, gold_ids: np.ndarray, predicted_ids: np.ndarray, bounds: np.ndarray) -> Matches:
        gold, predicted = find_spans(gold_ids, bounds), find_spans(predicted_ids, bounds)
        gold_by_start = np.zeros((len(gold_ids), 3), dtype=gold.dtype)
        gold_by_start[gold[:, 0]] = gold
        return cls(gold, predicted, (gold_by_start[predicted[:, 0]] == predicted).all(axis=1), bounds)

    def by_type(self, type_count: int) -> np.ndarray:
        """(types, 3): correct, predicted and gold spans."""
        return np.stack([np.bincount(spans[:, 2], minlength=type_count) for spans in self._kinds()], axis=1)

    def unjudged(self, is_known: np.ndarray) -> np.ndarray:
        """Which predictions lie wholly in tokens whose gold tag is not known, so that they may be right."""
        known_before = np.concatenate([[0], np.cumsum(is_known)])
        return known_before[self.predicted[:, 0]] == known_before[self.predicted[:, 1]]

    def by_sentence(self) -> np.ndarray:
        """(sentences, 3): correct, predicted and gold spans."""
        return np.stack([np.diff(np.searchsorted(spans[:, 0], self.bounds)) for spans in self._kinds()], axis=1)

    def _kinds(self) -> tuple[np.ndarray, ...]:
        return self.predicted[self.correct], self.predicted, self.gold


class Comparison:
    """Scores predicted tags against gold ones. Masks that are not one typed tag count as `O`."""

    def __init__(
        self, gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]], only: Collection[str] | None = None
    ) -> None:
        if list(map(len, gold)) != list(map(len, predicted)):
            raise ValueError("gold and predicted sentences differ in number or length")
        seen = {tag[2:] for tag in set(chain(*gold, *predicted)) if is_typed(tag)}
        self._tag_set = TagSet(sorted(seen if only is None else seen & set(only)))
        bounds = np.cumsum([0, *map(len, gold)])
        self._matches = Matches.between(self._number(gold), self._number(predicted), bounds)
        settled = {tag: is_settled([tag]) for tag in set(chain(*gold))}
        self._is_known = np.fromiter(map(settled.__getitem__, chain(*gold)), bool)

    def _number(self, sentences: Sequence[Sequence[str]]) -> np.ndarray:
        ids = {tag: number for number, tag in enumerate(self._tag_set.tags)}
        return np.array([ids.get(tag, ids[OUTSIDE]) for tags in sentences for tag in tags], dtype=np.int64)

    @property
    def by_type(self) -> dict[str, Score]:
        counts = self._matches.by_type(len(self._tag_set.types)).tolist()
        return {name: Score(*row) for name, row in zip(self._tag_set.types, counts, strict=True)}

    @property
    def overall(self) -> Score:
        return total(self.by_type.values())

    @property
    def unjudged(self) -> list[bool]:
        """For each predicted span in turn, whether gold says nothing of its tokens."""
        return self._matches.unjudged(self._is_known).tolist()

    @property
    def judged(self) -> Score | None:
        """If gold has unknown tokens: the score without the predictions that lie wholly in them."""
        overall = self.overall
        return None if self._is_known.all() else overall._replace(predicted=overall.predicted - sum(self.unjudged))

    def f1_interval(self, resamples: int = 1000, seed: int = 0) -> tuple[float, float]:
        """The 95% bootstrap interval of F1, resampling sentences."""
        totals = resampled(self._matches.by_sentence(), resamples, seed)
        low, high = np.quantile([Score(*draw).f1 for draw in totals.tolist()], [0.025, 0.975])
        return float(low), float(high)
