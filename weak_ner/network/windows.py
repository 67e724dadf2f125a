"""Overlapping windows, for encoders that cannot read a long sentence whole."""

from typing import NamedTuple

import numpy as np


class Windows(NamedTuple):
    sentences: np.ndarray  # (windows,): the sentence that each window is cut from
    starts: np.ndarray  # (windows,): where in it
    lengths: np.ndarray  # (windows,)
    first: np.ndarray  # (sentences + 1,): each sentence's first window
    stride: int
    margin: int

    @classmethod
    def over(cls, lengths: np.ndarray, size: int) -> "Windows":
        """A sentence that fits is one window. A sentence's windows do not depend on the others."""
        margin = size // 8
        stride = size - 2 * margin
        counts = 1 + np.maximum(0, -((size - lengths) // stride))
        first = np.concatenate([[0], np.cumsum(counts)])
        sentences = np.repeat(np.arange(len(lengths)), counts)
        starts = (np.arange(first[-1]) - first[sentences]) * stride
        return cls(sentences, starts, np.minimum(lengths[sentences] - starts, size), first, stride, margin)

    def locate(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For positions (sentences, n): the window in which each has context on both sides, and its offset there."""
        windows = self.first[:-1, None] + np.maximum(positions - self.margin, 0) // self.stride
        windows = np.minimum(windows, self.first[1:, None] - 1)
        return windows, positions - self.starts[windows]
