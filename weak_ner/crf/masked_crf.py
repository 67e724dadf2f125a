"""A linear-chain CRF over BIO tags that learns from partial labels."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from weak_ner.crf.forward_backward import chain_rule, span_probabilities
from weak_ner.crf.sums import best_paths, sum_paths

_CPU = torch.device("cpu")
_NO_WEIGHTS = np.empty((0, 0, 0), np.float32)


def _array(tensor: Tensor, dtype: type | None = None) -> np.ndarray:
    """Emissions are small, so tensors on a GPU use the same kernels through one copy."""
    if tensor.requires_grad and torch.is_grad_enabled():
        tensor = tensor.detach()
    try:  # asking first would add a third to the time of a short sentence
        array = tensor.numpy()
    except TypeError:
        array = (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).cpu().numpy()
    return np.ascontiguousarray(array, dtype or (np.float64 if array.itemsize == 8 else np.float32))


def _tensor(array: np.ndarray, device: torch.device) -> Tensor:
    return torch.from_numpy(array) if device == _CPU else torch.from_numpy(array).to(device)


class _Loss(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, emissions: Tensor, transitions: Tensor, mask: Tensor, allowed: Tensor) -> Tensor:
        ctx.sums = sum_paths(*_validate(emissions, mask, allowed, transitions), contrast=True)
        ctx.scores_device = transitions.device  # a model on a GPU hands over emissions that are on the CPU
        return _tensor(ctx.sums.loss, emissions.device)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, Tensor, None, None]:
        _, marginals, counts, _ = ctx.sums
        by_emission = np.empty(marginals.shape, marginals.dtype)
        by_score = np.zeros((counts.shape[1],) * 2, marginals.dtype)
        chain_rule(_array(upstream), marginals, counts, by_emission, by_score)
        return _tensor(by_emission, upstream.device), _tensor(by_score, ctx.scores_device), None, None


class MaskedCrf(torch.nn.Module):
    """The partial CRF of Yang et al. 2018 (Eq 5, 6) and Cao et al. 2019 (Eq 5-7), over legal BIO paths only.

    Tags are numbered as in `TagSet`. Every method takes
        emissions: (batch, time, tags), logits.
        mask: (batch, time), true on tokens and false on the padding after them.
        allowed: (batch, time, tags), the tags that each token may take. A weight between 0 and 1 counts the paths
            through that tag in part.
    """

    def __init__(self, type_count: int) -> None:
        super().__init__()
        self.tag_count = 2 * type_count + 1
        # The extra row and column score a sentence's first and last tag.
        self.transitions = torch.nn.Parameter(torch.zeros(self.tag_count + 1, self.tag_count + 1))

    def forward(self, emissions: Tensor, mask: Tensor, allowed: Tensor) -> Tensor:
        """(batch,): minus the log probability of the allowed paths."""
        if torch.is_grad_enabled():
            return _Loss.apply(emissions, self.transitions, mask, allowed)
        sums = sum_paths(*_validate(emissions, mask, allowed, self.transitions), contrast=True, backward=False)
        return _tensor(sums.loss, emissions.device)

    def marginals(self, emissions: Tensor, mask: Tensor, allowed: Tensor | None = None) -> Tensor:
        """(batch, time, tags): each tag's probability among the allowed paths, zero in the padding. No gradient."""
        return _tensor(sum_paths(*_validate(emissions, mask, allowed, self.transitions)).marginals, emissions.device)

    def span_probabilities(self, emissions: Tensor, mask: Tensor, spans: np.ndarray) -> np.ndarray:
        """For spans (count, 4) of sentence, start, end and type: the probability of that whole name with that type."""
        sums, found = sum_paths(*_validate(emissions, mask, None, self.transitions)), np.empty(len(spans))
        spans = np.ascontiguousarray(spans, np.int64).reshape(len(spans), 4)
        if not span_probabilities(sums.marginals, sums.continuing, spans, found):
            shape = (*mask.shape, self.tag_count // 2)
            raise ValueError(f"expected spans of sentence, start, end and type within (batch, time, types) = {shape}")
        return found

    def viterbi(self, emissions: Tensor, mask: Tensor, allowed: Tensor | None = None) -> np.ndarray:
        """(batch, time): the most probable allowed path, with `O` in the padding."""
        logits, present, weights, scores = _validate(emissions, mask, allowed, self.transitions)
        if allowed is not None:
            with np.errstate(divide="ignore"):
                logits = logits + np.log(weights)
        return best_paths(logits, present, scores)

    def minimum_bayes_risk(self, emissions: Tensor, mask: Tensor) -> np.ndarray:
        """(batch, time): the legal path with the most tags expected to be right (Yang et al. 2018, Eq 3)."""
        logits, present, weights, scores = _validate(emissions, mask, None, self.transitions)
        return best_paths(sum_paths(logits, present, weights, scores).marginals, present, np.zeros_like(scores))


def _validate(
    emissions: Tensor, mask: Tensor, allowed: Tensor | None, transitions: Tensor
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Returns the four as arrays. The kernels check no bounds, so all shapes are checked here."""
    logits, present, scores = _array(emissions), _array(mask, bool), _array(transitions)
    weights, shape = _NO_WEIGHTS if allowed is None else _array(allowed, np.float32), logits.shape
    if len(shape) != 3 or shape[2] != len(scores) - 1:
        raise ValueError(f"expected emissions of shape (batch, time, {len(scores) - 1}), got {shape}")
    if present.shape != shape[:2]:
        raise ValueError(f"expected a mask of shape {shape[:2]}, got {present.shape}")
    if allowed is not None and weights.shape != shape:
        raise ValueError(f"expected allowed tags of shape {shape}, got {weights.shape}")
    return logits, present, weights, scores
