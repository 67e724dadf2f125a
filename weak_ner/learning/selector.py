"""The instance selector of Yang et al. 2018 (3.2): a policy that learns which distant sentences to train on."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from weak_ner.learning.edits.contract import MaskEdit, Run, TrainingBatch
from weak_ner.network.batch import batches_by_length

BASELINE_MEMORY = 0.95


class Selector:
    """Goes through the corpus in bags of 2 to `max_bag` sentences, and marks those to train on as `kept`.

    A state holds the label scores of a sentence's first `state_length` tokens. With `shuffle`, the decisions are dealt
    out at random: the control, at the same keep rate.
    """

    def __init__(
        self,
        run: Run,
        unknown: MaskEdit,
        hidden_size: int,
        learning_rate: float,
        state_length: int,
        max_bag: int,
        shuffle: bool,
    ) -> None:
        self._corpus, self._network, self._seed, self._unknown = run.corpus, run.network, run.seed, unknown
        self._state_size, self._max_bag, self._shuffle = run.network.encoded_dim + state_length, max_bag, shuffle
        unknown.prepare(run)
        torch.manual_seed(run.seed)
        self._policy = torch.nn.Sequential(
            torch.nn.Linear(self._state_size, hidden_size), torch.nn.Tanh(), torch.nn.Linear(hidden_size, 1)
        )
        self._optimizer = torch.optim.Adam(self._policy.parameters(), learning_rate)
        self._baseline: float | None = None
        self.kept = np.ones(len(run.corpus), bool)

    def state_dict(self) -> dict[str, Any]:
        return {
            "policy": self._policy.state_dict(),
            "optimizer": self._optimizer.state_dict(),
            "baseline": self._baseline,
            "kept": torch.from_numpy(self.kept),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._policy.load_state_dict(state["policy"])
        self._optimizer.load_state_dict(state["optimizer"])
        self._baseline, self.kept = state["baseline"], state["kept"].numpy()

    def select(self, epoch: int) -> None:
        """Eq 7-9. The tagger stands still meanwhile, so all states and likelihoods come from one pass."""
        random, gold = np.random.default_rng((self._seed, epoch, 0, 1)), self._corpus.gold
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
        self.kept = kept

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
        corpus, network = self._corpus, self._network.eval()
        states = torch.zeros(len(corpus), self._state_size)
        log_likelihoods = np.empty(len(corpus))
        for sentences in batches_by_length(corpus.lengths, corpus.lengths, 256):
            training = TrainingBatch.of(corpus, sentences)
            self._unknown(training, random)
            encoded = network.encode(training.batch)
            emissions = network.score_tags(encoded)
            log_likelihoods[sentences] = -network.crf(emissions, training.batch.present, training.allowed).numpy()
            state = sentence_states(encoded, emissions, training)[:, : states.shape[1]]
            states[sentences, : state.shape[1]] = state
        # Uncentred, every weight pushes all sentences the same way, and the policy keeps all or none before it learns.
        distant = states[~corpus.gold] if not corpus.gold.all() else states
        return (states - distant.mean(dim=0)) / (distant.std(dim=0, unbiased=False) + 0.1), log_likelihoods

    def keep_rate(self) -> float:
        distant = self.kept[~self._corpus.gold]
        return float(distant.sum() / max(len(distant), 1))

    def records(self) -> Iterator[dict[str, Any]]:
        """Each distant sentence, with the probability that the policy keeps it."""
        distant = np.flatnonzero(~self._corpus.gold)
        states, _ = self._observe(np.random.default_rng(self._seed))
        probabilities = torch.sigmoid(self._policy(states[distant])).squeeze(1).tolist()
        for row, probability in zip(distant.tolist(), probabilities, strict=True):
            yield self._corpus.record(row) | {"keep": round(probability, 4)}


def sentence_states(encoded: Tensor, emissions: Tensor, training: TrainingBatch) -> Tensor:
    """(batch, encoded + time): the last state of each direction, then each token's mean score over its allowed tags."""
    half, allowed = encoded.shape[2] // 2, torch.from_numpy(training.allowed)
    forward = encoded[torch.arange(len(encoded)), torch.from_numpy(training.batch.lengths - 1), :half]
    label_scores = (emissions * allowed).sum(dim=2) / allowed.sum(dim=2) * torch.from_numpy(training.batch.present)
    return torch.cat([forward.cpu(), encoded[:, 0, half:].cpu(), label_scores], dim=1)
