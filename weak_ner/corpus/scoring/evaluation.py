"""Scoring one file against another."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import PathLike
from weak_ner.corpus.options import GUESS, ReadingOptions
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.renaming import Renaming, check_shared_types
from weak_ner.corpus.scoring.alignment import align, in_common
from weak_ner.corpus.scoring.matches import Comparison, Score, total
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.text_table import format_table


@dataclass(frozen=True)
class Evaluation:
    by_type: dict[str, Score]
    f1_interval: tuple[float, float]
    known_types: Score | None  # if some gold types are never predicted: the score over the others
    settled_tokens: Score | None  # if gold has unknown tokens: the score without predictions that lie wholly in them

    @property
    def overall(self) -> Score:
        return total(self.by_type.values())

    @property
    def f1(self) -> float:
        return self.overall.f1

    def __repr__(self) -> str:
        rows = [
            (name, *(f"{100 * share:.2f}" for share in (counts.precision, counts.recall, counts.f1)), *counts)
            for name, counts in self.rows()
        ]
        table = format_table([("type", "precision", "recall", "F1", "correct", "predicted", "gold"), *rows])
        low, high = self.f1_interval
        return f"{table}\n95% bootstrap interval of F1: {100 * low:.2f} to {100 * high:.2f}"

    def rows(self) -> list[tuple[str, Score]]:
        rows = [
            *self.by_type.items(),
            ("all", self.overall),
            ("all types that are ever predicted", self.known_types),
            ("all, ignoring unknown gold tokens", self.settled_tokens),
        ]
        return [(name, score) for name, score in rows if score is not None]

    def to_json(self) -> dict[str, Any]:
        others = {"known_types": self.known_types, "settled_tokens": self.settled_tokens}
        return {
            **_fields(self.overall),
            "f1_interval": self.f1_interval,
            "types": {name: _fields(score) for name, score in self.by_type.items()},
            **{name: _fields(score) for name, score in others.items() if score is not None},
        }


def _fields(score: Score) -> dict[str, float]:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1, **score._asdict()}


def evaluate(
    gold_path: PathLike,
    predicted_path: PathLike,
    only: Collection[str] | None = None,
    renaming: Renaming | None = None,
    reading: ReadingOptions = GUESS,
) -> Evaluation:
    gold, predicted = (read_renamed(path, renaming, reading) for path in (gold_path, predicted_path))
    return evaluate_read(gold, predicted, gold_path, predicted_path, only, reading.skip_bad_rows)


def read_renamed(path: PathLike, renaming: Renaming | None, reading: ReadingOptions) -> list[Sentence]:
    return list(map((renaming or Renaming()).sentence, read_corpus(path, reading)))


def evaluate_read(
    true: list[Sentence],
    found: list[Sentence],
    gold_path: PathLike,
    predicted_path: PathLike,
    only: Collection[str] | None,
    may_lack_rows: bool,
) -> Evaluation:
    if not true:
        raise InputError(f"{gold_path} is empty.")
    if may_lack_rows:
        true, found = in_common(true, found)
    gold, predicted = align(true, found, gold_path, predicted_path)
    comparison = Comparison(gold, predicted)
    gold_types = {name for name, score in comparison.by_type.items() if score.gold}
    predicted_types = {name for name, score in comparison.by_type.items() if score.predicted}
    if not gold_types:
        raise InputError(f"{gold_path} has no labelled names. The gold file comes first.")
    if only is None:
        check_shared_types(str(gold_path), gold_types, str(predicted_path), predicted_types)
    elif gold_types.isdisjoint(only):
        raise InputError(f"{gold_path} has no {', '.join(only)}. Its types are {', '.join(sorted(gold_types))}.")
    else:
        comparison = Comparison(gold, predicted, only)
    by_type = {name: Score(0, 0, 0) for name in sorted(only or ())} | comparison.by_type
    known = [score for score in by_type.values() if score.predicted or not score.gold]
    return Evaluation(
        by_type,
        comparison.f1_interval(),
        total(known) if 0 < len(known) < len(by_type) else None,
        comparison.judged,
    )
