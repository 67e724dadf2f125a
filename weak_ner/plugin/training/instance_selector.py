"""The instance selector of Yang et al. 2018 (3.2): a policy that learns which distant sentences to train on."""

import logging
import os
from typing import Any, cast

import numpy as np
import orjson
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.training import GradientDescentTrainer, TrainerCallback
from torch import Tensor

from weak_ner.corpus.files import atomic_output
from weak_ner.network.batch import batches_by_length
from weak_ner.plugin.loaders import Lesson, TrainingBatches
from weak_ner.plugin.model import WeakTagger

EXPORT = "keep_probabilities.jsonl"
BASELINE_MEMORY = 0.95

logger = logging.getLogger(__name__)


@TrainerCallback.register("instance_selector")
class InstanceSelector(TrainerCallback):
    """Before each epoch, goes through the corpus in bags of 2 to `max_bag` sentences, and trains on what it kept.

    A state holds the label scores of a sentence's first `state_length` tokens. With `shuffle`, the decisions are dealt
    out at random: the control, at the same keep rate. List this callback after `phases`.
    """

    def __init__(
        self,
        serialization_dir: str,
        hidden_size: int = 100,
        learning_rate: float = 0.001,
        state_length: int = 75,
        max_bag: int = 32,
        shuffle: bool = False,
    ) -> None:
        super().__init__(serialization_dir)
        self._hidden_size, self._learning_rate = hidden_size, learning_rate
        self._state_length, self._max_bag, self._shuffle = state_length, max_bag, shuffle
        self._seed = torch.initial_seed()
        self._recovered: dict[str, Any] = {}
        self._baseline: float | None = None

    def state_dict(self) -> dict[str, Any]:
        return {
            "policy": self._policy.state_dict(),
            "optimizer": self._optimizer.state_dict(),
            "baseline": self._baseline,
            "kept": torch.from_numpy(self._loader.kept),
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._recovered = state_dict

    def on_start(self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any) -> None:
        if not isinstance(trainer.data_loader, TrainingBatches) or not trainer.data_loader.finished_epochs + bool(
            trainer.data_loader.epoch
        ):
            raise ConfigurationError("the instance_selector callback must come after the phases callback")
        self._loader, self._model = trainer.data_loader, cast(WeakTagger, trainer.model)
        self._loader.reader.unknown.prepare(self._loader.corpus)
        torch.manual_seed(self._seed)
        self._policy = torch.nn.Sequential(
            torch.nn.Linear(self._model.encoded_dim + self._state_length, self._hidden_size),
            torch.nn.Tanh(),
            torch.nn.Linear(self._hidden_size, 1),
        )
        self._optimizer = torch.optim.Adam(self._policy.parameters(), self._learning_rate)
        if self._recovered:
            self._policy.load_state_dict(self._recovered["policy"])
            self._optimizer.load_state_dict(self._recovered["optimizer"])
            self._baseline, self._loader.kept = self._recovered["baseline"], self._recovered["kept"].numpy()
        else:
            self._select(0)

    def on_epoch(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any],
        epoch: int,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        if not trainer._metric_tracker.should_stop_early():
            self._select(epoch + 1)

    def _select(self, epoch: int) -> None:
        """Eq 7-9. The tagger stands still meanwhile, so all states and likelihoods come from one pass."""
        random, gold = np.random.default_rng((self._seed, epoch, 0, 1)), self._loader.corpus.gold
        states, log_likelihoods = self._observe(random)
        kept = gold.copy()
        ends = np.cumsum(random.integers(2, self._max_bag + 1, len(gold) // 2 + 1))
        for bag in np.split(random.permutation(len(gold)), ends[ends < len(gold)]):
            distant = bag[~gold[bag]]
            if not len(distant):
                continue
            logits = self._policy(states[distant]).squeeze(1)
            kept[distant] = actions = random.random(len(distant)) < torch.sigmoid(logits).detach().numpy()
            if kept[bag].any():
                self._reinforce(logits, actions, float(log_likelihoods[bag[kept[bag]]].mean()))
        if self._shuffle:
            kept[~gold] = random.permutation(kept[~gold])
        self._loader.kept = kept
        logger.debug(f"The selector keeps {kept[~gold].sum():,} of {(~gold).sum():,} distant sentences.")

    def _reinforce(self, logits: Tensor, actions: np.ndarray, reward: float) -> None:
        baseline = reward if self._baseline is None else self._baseline
        self._baseline = BASELINE_MEMORY * baseline + (1 - BASELINE_MEMORY) * reward
        log_policy = torch.nn.functional.logsigmoid(logits * torch.from_numpy(2 * actions - 1))
        self._optimizer.zero_grad()
        ((baseline - reward) * log_policy.sum()).backward()
        self._optimizer.step()

    @torch.no_grad()
    def _observe(self, random: np.random.Generator) -> tuple[Tensor, np.ndarray]:
        """Each sentence's state, and the log probability of its labels."""
        corpus, model = self._loader.corpus, self._model.eval()
        states = torch.zeros(len(corpus), model.encoded_dim + self._state_length)
        log_likelihoods = np.empty(len(corpus))
        for sentences in batches_by_length(corpus.lengths, corpus.lengths, 256):
            lesson = self._loader.lesson(sentences, self._loader.reader.unknown, random)
            encoded = model.encode(lesson.batch)
            emissions = model.score_tags(encoded)
            log_likelihoods[sentences] = -model.crf(
                emissions, lesson.batch.mask, torch.from_numpy(lesson.allowed)
            ).numpy()
            state = sentence_states(encoded, emissions, lesson)[:, : states.shape[1]]
            states[sentences, : state.shape[1]] = state
        # Uncentred, every weight pushes all sentences the same way, and the policy keeps all or none before it learns.
        distant = states[~corpus.gold] if not corpus.gold.all() else states
        return (states - distant.mean(dim=0)) / (distant.std(dim=0, unbiased=False) + 0.1), log_likelihoods

    def on_end(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any] | None = None,
        epoch: int | None = None,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        if metrics is None or not is_primary:
            return
        corpus, distant = self._loader.corpus, np.flatnonzero(~self._loader.corpus.gold)
        states, _ = self._observe(np.random.default_rng(self._seed))
        probabilities = torch.sigmoid(self._policy(states[distant])).squeeze(1).tolist()
        metrics["selector_keep_rate"] = float(self._loader.kept[distant].sum() / max(len(distant), 1))
        path = os.path.join(self.serialization_dir, EXPORT)
        with atomic_output(path) as stream:
            for row, probability in zip(distant.tolist(), probabilities, strict=True):
                stream.write(orjson.dumps(corpus.record(row) | {"keep": round(probability, 4)}) + b"\n")
        logger.info(f"The selector last kept {metrics['selector_keep_rate']:.0%} of the distant sentences; see {path}.")


def sentence_states(encoded: Tensor, emissions: Tensor, lesson: Lesson) -> Tensor:
    """(batch, encoded + time): the last state of each direction, then each token's mean score over its allowed tags."""
    half, allowed = encoded.shape[2] // 2, torch.from_numpy(lesson.allowed)
    forward = encoded[torch.arange(len(encoded)), torch.from_numpy(lesson.batch.lengths - 1), :half]
    label_scores = (emissions * allowed).sum(dim=2) / allowed.sum(dim=2) * lesson.batch.mask
    return torch.cat([forward.cpu(), encoded[:, 0, half:].cpu(), label_scores], dim=1)
