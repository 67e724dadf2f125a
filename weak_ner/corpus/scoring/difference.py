"""Two predictions of one gold file, side by side."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import PathLike
from weak_ner.corpus.options import GUESS, ReadingOptions
from weak_ner.corpus.renaming import Renaming
from weak_ner.corpus.scoring.alignment import in_common, names_by_character
from weak_ner.corpus.scoring.evaluation import evaluate_read, read_renamed
from weak_ner.corpus.scoring.matches import resampled
from weak_ner.corpus.text_table import format_table

SHOWN_NAMES = 10
ALL = "all types"


@dataclass(frozen=True)
class Difference:
    f1: dict[str, tuple[float, float]]  # by type, and last for all: of the first prediction, and of the second
    intervals: dict[str, tuple[float, float]]  # 95%, of the second's lead, resampling the same sentences for both
    won: Counter[tuple[str, str]]  # the gold names, with their types, that only the second finds
    lost: Counter[tuple[str, str]]

    def __repr__(self) -> str:
        rows = [
            (
                name,
                f"{100 * a:.2f}",
                f"{100 * b:.2f}",
                f"{100 * (b - a):+.2f}",
                f"{100 * low:+.2f} to {100 * high:+.2f}",
            )
            for (name, (a, b)), (low, high) in zip(self.f1.items(), self.intervals.values(), strict=True)
        ]
        table = format_table([("type", "first F1", "second F1", "difference", "95% paired interval"), *rows])
        return f"{table}\nThe second wins {_listed(self.won)}\nIt loses {_listed(self.lost)}"

    def to_json(self) -> dict[str, Any]:
        rows = {name: {"first": a, "second": b, "interval": self.intervals[name]} for name, (a, b) in self.f1.items()}
        names = {
            key: [{"text": text, "label": label, "count": count} for (text, label), count in own.most_common()]
            for key, own in (("won", self.won), ("lost", self.lost))
        }
        return {"f1": rows.pop(ALL), "types": rows, **names}


def _listed(names: Counter[tuple[str, str]]) -> str:
    commonest = ", ".join(f"{text!r} ({label}, {count})" for (text, label), count in names.most_common(SHOWN_NAMES))
    return f"{names.total():,} names" + (f", most often {commonest}" if names else "")


def compare(
    gold_path: PathLike,
    paths: Sequence[PathLike],
    only: Collection[str] | None = None,
    renaming: Renaming | None = None,
    reading: ReadingOptions = GUESS,
) -> Difference:
    gold, first, second = (read_renamed(path, renaming, reading) for path in (gold_path, *paths))
    evaluations = (
        evaluate_read(gold, found, gold_path, path, only, reading.skip_bad_rows)
        for found, path in zip((first, second), paths, strict=True)
    )
    types = sorted({name for evaluation in evaluations for name in evaluation.by_type})
    if reading.skip_bad_rows:
        gold = in_common(in_common(gold, first)[0], second)[0]
        first, second = in_common(gold, first)[1], in_common(gold, second)[1]
    (true, bounds), *found = map(names_by_character, (gold, first, second))
    if any(own[-1] != bounds[-1] for _, own in found):
        raise InputError(f"{paths[0]} and {paths[1]} lack different sentences. Tag the gold file itself with both.")
    counts = np.zeros((len(gold), 2, len(types) + 1, 2))  # twice the right names, and the gold and predicted ones
    for side, (names, _) in enumerate(found):
        for column, counted in ((0, [*names.keys() & true.keys()] * 2), (1, [*names, *true])):
            kept = [(start, types.index(label)) for start, _, label in counted if label in types]
            starts, kinds = np.array(kept, np.int64).reshape(-1, 2).T
            np.add.at(counts[:, side, :, column], (np.searchsorted(bounds, starts, "right") - 1, kinds), 1)
    counts[:, :, -1] = counts.sum(axis=2)

    def f1(totals: np.ndarray) -> np.ndarray:
        return totals[..., 0] / np.maximum(totals[..., 1], 1)

    leads = np.diff(f1(resampled(counts)), axis=1)[:, 0]
    scores, intervals = (
        dict(zip([*types, ALL], map(tuple, one.T.tolist()), strict=True))
        for one in (f1(counts.sum(axis=0)), np.quantile(leads, [0.025, 0.975], axis=0))
    )
    won, lost = (
        Counter(
            (text, span[2]) for span, text in true.items() if span in ours and span not in theirs and span[2] in types
        )
        for (ours, _), (theirs, _) in (found[::-1], found)
    )
    return Difference(scores, intervals, won, lost)
