"""The contract of whatever changes a training batch before the network sees it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from allennlp.common import Registrable

from weak_ner.corpus.scoring.matches import find_spans
from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.learning.labelled_batch import LabelledBatch
from weak_ner.learning.letter_case import LetterCase
from weak_ner.learning.reliability.measurement import Measurement, measure
from weak_ner.network.network_crf import NetworkCrf


@dataclass
class Run:
    """What the edits of all phases share."""

    corpus: FlatCorpus
    network: NetworkCrf
    seed: int
    reports: dict[str, Any] = field(default_factory=dict)  # small JSON values, by name; saved with the model
    unknown: MaskEdit | None = None  # the reader's edit
    _results: dict[Hashable, Any] = field(default_factory=dict)

    @cached_property
    def letter_case(self) -> LetterCase:
        return LetterCase(self.corpus)

    @cached_property
    def measurement(self) -> Measurement:
        return measure(self.corpus, self.letter_case, self.seed)

    def once[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Computed on the first call with this key. A recovered run computes it again, so it must follow from the
        corpus and the seed, and not from the network's weights."""
        if key not in self._results:
            self._results[key] = compute()
        return self._results[key]


@dataclass
class TrainingBatch:
    """A batch with the tag mask that it will be trained on. An `O` in a weak file starts as unknown."""

    batch: LabelledBatch
    gold: np.ndarray  # (batch,)
    unknown: np.ndarray  # (batch, time): the unlabelled tokens of weak sentences
    allowed: np.ndarray  # (batch, time, tags): the tag mask, all ones where `unknown`
    tags: np.ndarray  # (batch, time): those of the names that training believes in, and `O` elsewhere
    as_written: tuple[LabelledBatch, np.ndarray] | None = None  # `batch` and `allowed`, before `rewrite`

    @classmethod
    def of(cls, corpus: FlatCorpus, sentences: np.ndarray) -> TrainingBatch:
        batch, gold = corpus.batch(sentences), corpus.gold[sentences]
        masks, mask_ids = batch.labels
        allowed = masks.allowed[mask_ids]
        unknown = masks.unlabelled[mask_ids] & batch.present & ~gold[:, None]
        allowed[unknown] = 1
        unknown[:, :-1] &= ~masks.continues[mask_ids[:, 1:]]  # as `O`, it would leave the `I-` after it no path
        return cls(batch, gold, unknown, allowed, masks.gold[mask_ids] * (masks.gold < allowed.shape[2])[mask_ids])

    def rewrite(self, batch: LabelledBatch, allowed: np.ndarray) -> None:
        """For edits that change the words."""
        self.as_written = self.as_written or (self.batch, self.allowed)
        self.batch, self.allowed = batch, allowed

    def names(self) -> list[list[int]]:
        """Each name of `tags`: its start and end in the flattened batch, and its type."""
        rows, time = self.tags.shape
        return find_spans((self.tags * self.batch.present).ravel(), np.arange(rows + 1) * time).tolist()


class MaskEdit(Registrable):
    """A config names one as `unknown`, which comes first and only where there is weak data, or among `revisions`."""

    default_implementation = "free"
    cost = 0.0  # its time, as a share of a training step's

    def prepare(self, run: Run) -> None:
        """Called as each phase that has this edit begins, and when a run is recovered."""

    def start_epoch(self) -> None:
        """Called before each epoch. Whatever it takes from the network's weights belongs in `state_dict`."""

    def __call__(self, training: TrainingBatch, random: np.random.Generator) -> None:
        raise NotImplementedError

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Called after `prepare`, in place of `start_epoch`, when a run is recovered."""
