"""The plan of one epoch, and the batches that follow from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from weak_ner.learning.edits.contract import MaskEdit, TrainingBatch
from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.network.batch import batches_by_length

LENGTH_NOISE = 0.2  # varies which sentences share a batch, at the price of a little padding


@dataclass(frozen=True)
class EpochPlan:
    batches: list[np.ndarray]  # each batch's sentences
    edits: Sequence[MaskEdit]
    loss: str
    random: np.random.Generator  # the edits draw from it
    torch_state: torch.Tensor | None = None  # where a recovered epoch had left dropout's generator
    done: int = 0  # the batches that a recovered epoch has behind it

    def remaining(self, corpus: FlatCorpus) -> Iterator[TrainingBatch]:
        if self.torch_state is None:
            torch.manual_seed(int(self.random.integers(2**31)))
        else:
            torch.set_rng_state(self.torch_state)
        for sentences in self.batches[self.done :]:
            training = TrainingBatch.of(corpus, sentences)
            for edit in self.edits:
                edit(training, self.random)
            yield training


def shuffled_batches(
    corpus: FlatCorpus, sentences: np.ndarray, batch_size: int, seed: tuple[int, ...]
) -> list[np.ndarray]:
    """Batches of similar length, in random order."""
    random, lengths = np.random.default_rng(seed), corpus.lengths[sentences]
    noisy_lengths = lengths * random.uniform(1 - LENGTH_NOISE, 1 + LENGTH_NOISE, len(lengths))
    groups = batches_by_length(lengths, noisy_lengths, batch_size)
    return [sentences[groups[index]] for index in random.permutation(len(groups))]


@dataclass(frozen=True)
class Worker:
    """One of the processes that train together."""

    rank: int = 0
    count: int = 1

    def share(self, batches: list[np.ndarray], filler: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Workers wait for each other at every batch, so `filler` evens out their numbers."""
        spare = [filler[index % len(filler)] for index in range(-len(batches) % self.count)]
        return (batches + spare)[self.rank :: self.count]
