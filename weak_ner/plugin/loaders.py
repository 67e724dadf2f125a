"""Data loaders that cut batches of similar length straight from a flat corpus, with no Instance for each sentence."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.data import DataLoader, DatasetReader, Instance, Vocabulary

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.learning.checks import check_training_corpus
from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.learning.unknown import UnknownPolicy
from weak_ner.network.batch import Batch, batches_by_length
from weak_ner.plugin.fields import CorpusField
from weak_ner.plugin.plain_errors import plain_errors
from weak_ner.plugin.reader import WeakCorpusReader
from weak_ner.plugin.settings import tag_set_of, tokenizer_of

LENGTH_NOISE = 0.2  # varies which sentences share a batch, at the price of a little padding

logger = logging.getLogger(__name__)


def _own_share(batches: list[np.ndarray], filler: Sequence[np.ndarray]) -> list[np.ndarray]:
    """This worker's batches. Workers wait for each other at every batch, so `filler` evens out their numbers."""
    if not is_distributed():
        return batches
    workers = torch.distributed.get_world_size()
    spare = [filler[index % len(filler)] for index in range(-len(batches) % workers)]
    return (batches + spare)[torch.distributed.get_rank() :: workers]


class FlatLoader(DataLoader):
    def __init__(self, reader: DatasetReader, data_path: Any) -> None:
        if not isinstance(reader, WeakCorpusReader):
            raise ConfigurationError(f"expected the weak_corpus dataset reader, got {type(reader).__name__}")
        self.reader = reader
        self._data_path = data_path

    @cached_property
    def corpus(self) -> FlatCorpus:
        with plain_errors():
            corpus = self.reader.read_flat(self._data_path)
            if not len(corpus):
                raise InputError(f"{', '.join(corpus.files)}: there are no sentences in it.")
        return corpus

    def iter_instances(self) -> Iterator[Instance]:
        yield Instance({"corpus": CorpusField(self.corpus, self.reader.tokenizer or Tokenizer())})

    def index_with(self, vocab: Vocabulary) -> None:
        self.reader.tokenizer = tokenizer_of(vocab)  # before the first use of `corpus`: dev and test text is cut by it
        self.corpus.index_with(tag_set_of(vocab))

    def set_target_device(self, device: torch.device) -> None:
        """The model moves what it needs: the CRF reads its masks on the CPU."""


@DataLoader.register("evaluation_batches")
class EvaluationBatches(FlatLoader):
    """Every sentence once, with its tags as they are."""

    def __init__(self, reader: DatasetReader, data_path: Any, batch_size: int = 256) -> None:
        super().__init__(reader, data_path)
        self._batch_size = batch_size

    @cached_property
    def _batches(self) -> list[np.ndarray]:
        lengths = self.corpus.lengths
        return _own_share(batches_by_length(lengths, lengths, self._batch_size), [np.empty(0, np.int64)])

    def __len__(self) -> int:
        return len(self._batches)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return ({"batch": self.corpus.batch(sentences)} for sentences in self._batches)


@dataclass
class Lesson:
    """A training batch on its way to the model."""

    batch: Batch
    sentences: np.ndarray  # (batch,): rows of the corpus
    gold: np.ndarray  # (batch,)
    unknown: np.ndarray  # (batch, time): the unlabelled tokens of weak sentences
    allowed: np.ndarray  # (batch, time, tags)
    options: dict[str, Any] = field(default_factory=dict)  # further arguments for the model


@dataclass
class Epoch:
    """One pass. All that is random in it follows from `seed`, so a recovered run sees the same batches."""

    sentences: np.ndarray
    batch_size: int
    unknown: UnknownPolicy
    seed: tuple[int, ...]
    revisions: Sequence[Callable[[Lesson, np.random.Generator], None]] = ()


@DataLoader.register("training_batches")
class TrainingBatches(FlatLoader):
    """Yields the `epoch` that the `phases` callback has set. An `O` in a weak file is read as unknown."""

    def __init__(self, reader: DatasetReader, data_path: Any) -> None:
        super().__init__(reader, data_path)
        with plain_errors():
            check_training_corpus(self.corpus)
        tokenizer = self.reader.tokenizer or Tokenizer()
        unit = "character" if tokenizer.by_character else "word"
        logger.info(f"Tagging by {unit}; language: {tokenizer.language or 'not stated'}.")
        self.parts = self.reader.parts(self.corpus)
        self.epoch: Epoch | None = None
        self.kept = np.ones(len(self.corpus), bool)  # an instance selector clears some
        self.finished_epochs = 0  # a recovering trainer passes through these again, and gets nothing

    def lesson(self, sentences: np.ndarray, policy: UnknownPolicy, random: np.random.Generator) -> Lesson:
        batch, gold = self.corpus.batch(sentences), self.corpus.gold[sentences]
        masks, mask_ids = batch.labels
        allowed = masks.allowed[mask_ids]
        unknown = masks.unlabelled[mask_ids] & batch.present & ~gold[:, None]
        allowed[unknown] = 1
        unknown[:, :-1] &= ~masks.continues[mask_ids[:, 1:]]  # as `O`, it would leave the `I-` after it no path
        if unknown.any():
            weights = policy.name_weights(batch, sentences, unknown, random)[unknown]
            allowed[unknown, 1:] = weights if weights.ndim == 2 else weights[:, None]
        return Lesson(batch, sentences, gold, unknown, allowed)

    def _batches(self, epoch: Epoch) -> list[np.ndarray]:
        random = np.random.default_rng(epoch.seed)
        sentences = epoch.sentences[self.kept[epoch.sentences]]
        lengths = self.corpus.lengths[sentences]
        noisy_lengths = lengths * random.uniform(1 - LENGTH_NOISE, 1 + LENGTH_NOISE, len(lengths))
        groups = batches_by_length(lengths, noisy_lengths, epoch.batch_size)
        batches = [sentences[groups[index]] for index in random.permutation(len(groups))]
        return _own_share(batches, batches)

    def __len__(self) -> int:
        return len(self._batches(self.epoch)) if self.epoch else 0

    def __iter__(self) -> Iterator[dict[str, Any]]:
        if self.finished_epochs:
            self.finished_epochs -= 1
            return
        if self.epoch is None:
            raise ConfigurationError("the training_batches loader needs the phases callback")
        rank = torch.distributed.get_rank() if is_distributed() else 0
        random = np.random.default_rng((*self.epoch.seed, rank + 1))
        torch.manual_seed(int(random.integers(2**31)))
        for sentences in self._batches(self.epoch):
            lesson = self.lesson(sentences, self.epoch.unknown, random)
            for revise in self.epoch.revisions:
                revise(lesson, random)
            yield {"batch": lesson.batch, "allowed": lesson.allowed, **lesson.options}
