"""A linear-chain CRF over BIO tags that learns from partial labels."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from weak_ner.crf.compiled import lengths_of
from weak_ner.crf.forward_backward import forward_backward, span_probabilities
from weak_ner.crf.viterbi import viterbi

_NO_WEIGHTS = np.empty((0, 0, 0), np.float32)


def _array(tensor: Tensor) -> np.ndarray:
    """Emissions are small, so tensors on a GPU use the same kernels through one copy."""
    if tensor.dtype in (torch.float16, torch.bfloat16):
        tensor = tensor.float()
    return np.ascontiguousarray(tensor.detach().cpu().numpy())


def _require_path(sentence: int) -> None:
    if sentence >= 0:
        raise ValueError(f"the tag mask of sentence {sentence} of the batch allows no legal BIO path")


class _Loss(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, emissions: Tensor, transitions: Tensor, lengths: np.ndarray, weights: np.ndarray) -> Tensor:
        loss, by_emission, by_transition, _, impossible = forward_backward(
            _array(emissions), lengths, _array(transitions), weights, True
        )
        _require_path(impossible)
        ctx.gradients = by_emission, by_transition
        return torch.from_numpy(loss).to(emissions.device)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, Tensor, None, None]:  # type: ignore[override]
        by_emission, by_transition = ctx.gradients
        scale = upstream.cpu().numpy()[:, None, None]
        return (
            torch.from_numpy(by_emission * scale).to(upstream.device),
            torch.from_numpy((by_transition * scale).sum(axis=0)).to(upstream.device),
            None,
            None,
        )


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
        lengths = self._validate(emissions, mask, allowed)
        return _Loss.apply(emissions, self.transitions.to(emissions.device), lengths, self._weights(allowed))

    def marginals(self, emissions: Tensor, mask: Tensor, allowed: Tensor | None = None) -> Tensor:
        """(batch, time, tags): each tag's probability among the allowed paths; zero in the padding. Not differentiable."""
        return torch.from_numpy(self._posterior(emissions, mask, allowed)[0]).to(emissions.device)

    def span_probabilities(self, emissions: Tensor, mask: Tensor, spans: np.ndarray) -> np.ndarray:
        """For spans (count, 4) of sentence, start, end and type: the probability of that whole name with that type."""
        marginals, continuing = self._posterior(emissions, mask, None)
        spans = np.ascontiguousarray(spans, dtype=np.int64)
        limits = (*emissions.shape[:2], emissions.shape[1] + 1, self.tag_count // 2)
        if ((spans < 0) | (spans >= limits)).any():
            raise ValueError(f"expected spans of sentence, start, end and type from 0 and below {limits}")
        return span_probabilities(marginals, continuing, spans)

    def viterbi(self, emissions: Tensor, mask: Tensor, allowed: Tensor | None = None) -> np.ndarray:
        """(batch, time): the most probable allowed path, with `O` in the padding."""
        lengths = self._validate(emissions, mask, allowed)
        if allowed is not None:
            emissions = emissions + allowed.to(emissions.device).float().log()
        paths, impossible = viterbi(_array(emissions), lengths, _array(self.transitions))
        _require_path(impossible)
        return paths

    def minimum_bayes_risk(self, emissions: Tensor, mask: Tensor) -> np.ndarray:
        """(batch, time): the legal path with the most tags expected to be right (Yang et al. 2018, Eq 3)."""
        marginals, _ = self._posterior(emissions, mask, None)
        lengths = self._validate(emissions, mask, None)
        return viterbi(marginals, lengths, np.zeros_like(_array(self.transitions)))[0]

    def _posterior(self, emissions: Tensor, mask: Tensor, allowed: Tensor | None) -> tuple[np.ndarray, np.ndarray]:
        lengths = self._validate(emissions, mask, allowed)
        _, marginals, _, continuing, impossible = forward_backward(
            _array(emissions), lengths, _array(self.transitions), self._weights(allowed), False
        )
        _require_path(impossible)
        return marginals, continuing

    @staticmethod
    def _weights(allowed: Tensor | None) -> np.ndarray:
        return _NO_WEIGHTS if allowed is None else _array(allowed).astype(np.float32, copy=False)

    def _validate(self, emissions: Tensor, mask: Tensor, allowed: Tensor | None) -> np.ndarray:
        """Returns the sentences' lengths."""
        shape = emissions.shape
        if len(shape) != 3 or shape[2] != self.tag_count:
            raise ValueError(f"expected emissions of shape (batch, time, {self.tag_count}), got {tuple(shape)}")
        if mask.shape != shape[:2]:
            raise ValueError(f"expected a mask of shape {tuple(shape[:2])}, got {tuple(mask.shape)}")
        if allowed is not None and allowed.shape != shape:
            raise ValueError(f"expected allowed tags of shape {tuple(shape)}, got {tuple(allowed.shape)}")
        lengths, gap = lengths_of(_array(mask).astype(bool, copy=False))
        if gap >= 0:
            raise ValueError(f"sentence {gap} of the batch has a gap in its mask: padding may only follow the tokens")
        return lengths
