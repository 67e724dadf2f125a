"""A linear-chain CRF over BIO tags that learns from partial labels."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from weak_ner.crf.forward_backward import chain_rule
from weak_ner.crf.spans import list_spans, span_probabilities
from weak_ner.crf.sums import best_paths, sum_paths

_CPU = torch.device("cpu")
_NO_WEIGHTS = np.empty((0, 0, 0), np.float32)
_SINGLES, _FLOATS, _BOOLS = (np.dtype("f4"),), (np.dtype("f4"), np.dtype("f8")), (np.dtype(bool),)
Array = Tensor | np.ndarray


def _array(tensor: Any, dtypes: tuple[np.dtype, ...] = _FLOATS) -> np.ndarray:
    """In C order and one of `dtypes`. Emissions are small, so those on a GPU use the same kernels through one copy."""
    try:  # asking first would add a third to the time of a short sentence
        array = tensor if type(tensor) is np.ndarray else tensor.numpy()
    except TypeError, RuntimeError:  # on a GPU, in bfloat16, or with a gradient
        array = (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).detach().cpu().numpy()
    return np.ascontiguousarray(array) if array.dtype in dtypes else np.ascontiguousarray(array, dtypes[0])


class _Loss(torch.autograd.Function):
    """For emissions and transitions on the CPU."""

    @staticmethod
    def forward(ctx: Any, emissions: Tensor, transitions: Tensor, mask: Array, allowed: Array) -> Tensor:
        loss, ctx.marginals, ctx.counts, _ = sum_paths(*_validate(emissions, mask, allowed, transitions), True)
        return torch.from_numpy(loss)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, Tensor, None, None]:
        marginals, counts = ctx.marginals, ctx.counts
        by_emission = np.empty(marginals.shape, marginals.dtype)
        by_score = np.zeros((counts.shape[1],) * 2, marginals.dtype)
        chain_rule(_array(upstream), marginals, counts, by_emission, by_score)
        return torch.from_numpy(by_emission), torch.from_numpy(by_score), None, None


class MaskedCrf(torch.nn.Module):
    """The partial CRF of Yang et al. 2018 (Eq 5, 6) and Cao et al. 2019 (Eq 5-7), over legal BIO paths only.

    Tags are numbered as in `TagSet`. Every method takes
        emissions: (batch, time, tags), logits.
        mask: (batch, time), true on tokens and false on the padding after them.
        allowed: (batch, time, tags), the tags that each token may take. A weight between 0 and 1 counts the paths
            through that tag in part.

    Outside the loss, all scores are divided by `temperature`, which changes probabilities but not the best path.
    """

    def __init__(self, type_count: int, temperature: float = 1.0) -> None:
        super().__init__()
        self.temperature = temperature
        self.tag_count = 2 * type_count + 1
        # The extra row and column score a sentence's first and last tag.
        self.transitions = torch.nn.Parameter(torch.zeros(self.tag_count + 1, self.tag_count + 1))

    def forward(self, emissions: Tensor, mask: Array, allowed: Array) -> Tensor:
        """(batch,): minus the log probability of the allowed paths."""
        transitions = self.transitions
        if not torch.is_grad_enabled():
            sums = sum_paths(*_validate(emissions, mask, allowed, transitions), contrast=True, backward=False)
            return torch.from_numpy(sums.loss).to(emissions.device)
        if emissions.device == transitions.device == _CPU:
            return _Loss.apply(emissions, transitions, mask, allowed)
        return _Loss.apply(emissions.cpu(), transitions.cpu(), mask, allowed).to(emissions.device)

    def marginals(self, emissions: Tensor, mask: Array, allowed: Array | None = None) -> Tensor:
        """(batch, time, tags): each tag's probability among the allowed paths, zero in the padding. No gradient."""
        sums = sum_paths(*_validate(emissions, mask, allowed, self.transitions.data, self.temperature))
        return torch.from_numpy(sums.marginals).to(emissions.device)

    def span_probabilities(self, emissions: Array, mask: Array, spans: np.ndarray) -> np.ndarray:
        """For spans (count, 4) of sentence, start, end and type: the probability of that whole name with that type."""
        logits, present, _, scores = _validate(emissions, mask, None, self.transitions.data, self.temperature)
        return _weigh_spans(logits, present, scores, np.ascontiguousarray(spans, np.int64).reshape(len(spans), 4))

    def names(self, emissions: Array, mask: Array, paths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The spans of the names on legal `paths` (batch, time), and their probabilities, as `span_probabilities`."""
        logits, present, _, scores = _validate(emissions, mask, None, self.transitions.data, self.temperature)
        if paths.shape != present.shape:
            raise ValueError(f"expected paths of shape {present.shape}, got {paths.shape}")
        spans = list_spans(paths)
        return spans, _weigh_spans(logits, present, scores, spans)

    def viterbi(self, emissions: Array, mask: Array, allowed: Array | None = None) -> np.ndarray:
        """(batch, time): the most probable allowed path, with `O` in the padding."""
        logits, present, weights, scores = _validate(emissions, mask, allowed, self.transitions.data)
        if allowed is not None:
            with np.errstate(divide="ignore"):
                logits = logits + np.log(weights) * self.temperature
        return best_paths(logits, present, scores)

    def minimum_bayes_risk(self, emissions: Array, mask: Array) -> np.ndarray:
        """(batch, time): the legal path with the most tags expected to be right (Yang et al. 2018, Eq 3)."""
        logits, present, weights, scores = _validate(emissions, mask, None, self.transitions.data, self.temperature)
        return best_paths(sum_paths(logits, present, weights, scores).marginals, present, np.zeros_like(scores))


def _weigh_spans(logits: np.ndarray, present: np.ndarray, scores: np.ndarray, spans: np.ndarray) -> np.ndarray:
    found = np.empty(len(spans))
    if len(spans):
        sums = sum_paths(logits, present, _NO_WEIGHTS, scores)
        if not span_probabilities(sums.marginals, sums.continuing, spans, found):
            shape = (*present.shape, len(scores) // 2 - 1)
            raise ValueError(f"expected spans of sentence, start, end and type within (batch, time, types) = {shape}")
    return found


def _validate(
    emissions: Array, mask: Array, allowed: Array | None, transitions: Tensor, temperature: float = 1.0
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Returns the four as arrays. The kernels check no bounds, so all shapes are checked here."""
    logits, present, scores = _array(emissions), _array(mask, _BOOLS), _array(transitions)
    weights, shape = _NO_WEIGHTS if allowed is None else _array(allowed, _SINGLES), logits.shape
    if len(shape) != 3 or shape[2] != len(scores) - 1:
        raise ValueError(f"expected emissions of shape (batch, time, {len(scores) - 1}), got {shape}")
    if present.shape != shape[:2]:
        raise ValueError(f"expected a mask of shape {shape[:2]}, got {present.shape}")
    if allowed is not None and weights.shape != shape:
        raise ValueError(f"expected allowed tags of shape {shape}, got {weights.shape}")
    if temperature != 1:
        logits, scores = logits / temperature, scores / temperature
    return logits, present, weights, scores
