"""Precision, recall and F1 over batches and workers."""

from collections import defaultdict
from typing import Any

import numpy as np
import torch
from allennlp.common.util import is_distributed

from weak_ner.corpus.scoring.matches import Matches, Score, total
from weak_ner.learning.labelled_batch import LabelledBatch


class SpanMetric:
    """`f1` counts unknown and untyped tokens as `O`. `f1-labelled` ignores predictions that lie wholly in such tokens,
    and `f1-known-types` the gold names of types that the model lacks. Each is reported where it can differ.
    `unlabelled` counts such tokens, if there are any."""

    def __init__(self, known_types: list[str]) -> None:
        self._known_types = known_types
        self._counts: dict[str, np.ndarray] = {}
        self._unverifiable = self._unlabelled = 0

    def __call__(self, batch: LabelledBatch, predicted: np.ndarray) -> None:
        masks, mask_ids = batch.labels
        flat_ids = mask_ids[batch.present]
        bounds = np.concatenate([[0], np.cumsum(batch.lengths)])
        matches = Matches.between(masks.gold[flat_ids], predicted[batch.present], bounds)
        for name, counts in zip(masks.scored.types, matches.by_type(len(masks.scored.types)), strict=True):
            self._counts[name] = self._counts.get(name, 0) + counts
        is_labelled = (masks.typed | masks.outside)[flat_ids]
        self._unverifiable += int(matches.unjudged(is_labelled).sum())
        self._unlabelled += int((~is_labelled).sum())

    def take(self) -> dict[str, float]:
        """The figures of all workers together. Starts the count anew."""
        shares: list[Any] = [(self._counts, self._unverifiable, self._unlabelled)]
        self._counts, self._unverifiable, self._unlabelled = {}, 0, 0
        if is_distributed():
            own, shares = shares[0], [None] * torch.distributed.get_world_size()
            torch.distributed.all_gather_object(shares, own)
        scores = defaultdict(list)
        for counts, *_ in shares:
            for name, row in counts.items():
                scores[name].append(Score(*row.tolist()))
        by_type = {name: total(parts) for name, parts in sorted(scores.items())}
        overall = total(by_type.values())
        metrics = _figures(overall, "") | overall._asdict()
        if unlabelled := sum(share[2] for share in shares):
            metrics["unlabelled"] = unlabelled
        if unverifiable := sum(share[1] for share in shares):
            metrics["f1-labelled"] = overall._replace(predicted=overall.predicted - unverifiable).f1
        if not by_type.keys() <= set(self._known_types):
            metrics["f1-known-types"] = total(by_type[name] for name in self._known_types).f1
        for name, score in by_type.items():
            metrics |= _figures(score, f"-{name}") | {f"gold-{name}": score.gold}
        return metrics


def _figures(score: Score, suffix: str) -> dict[str, float]:
    return {f"precision{suffix}": score.precision, f"recall{suffix}": score.recall, f"f1{suffix}": score.f1}
