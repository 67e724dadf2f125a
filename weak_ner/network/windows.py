"""Overlapping windows, for encoders that cannot read a long sentence whole."""

from typing import NamedTuple

import numpy as np

from weak_ner.network.batch import Batch, batches_by_length, grid

ENCODER_WINDOW = 1000  # tokens; attention over a whole document would not fit in memory
CPU_PIECES = 1024  # in one call of a pretrained encoder; more gain nothing on a CPU
CPU_PADDING = 16  # pieces that take about as long as one more call


class Windows(NamedTuple):
    sentences: np.ndarray  # (windows,): the sentence that each window is cut from
    starts: np.ndarray  # (windows,): where in it
    lengths: np.ndarray  # (windows,)
    first: np.ndarray  # (sentences + 1,): each sentence's first window
    stride: int
    margin: int

    @classmethod
    def over(cls, lengths: np.ndarray, size: int) -> Windows:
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


def in_windows(batch: Batch) -> tuple[list[Batch], np.ndarray]:
    """Batches of windows, and (batch, time) each token's row once their outputs are flattened and concatenated."""
    windows, time = Windows.over(batch.lengths, ENCODER_WINDOW), batch.word_ids.shape[1]
    starts, first_rows = windows.sentences * time + windows.starts, np.empty(len(windows.lengths), np.int64)
    batches, rows = [], 0
    for group in batches_by_length(windows.lengths, windows.lengths, len(starts)):
        word_ids = batch.word_ids.ravel()[grid(starts[group], windows.lengths[group])]
        batches.append(Batch(batch.lexicon, word_ids, windows.lengths[group]))
        first_rows[group] = rows + np.arange(len(group)) * word_ids.shape[1]
        rows += word_ids.size
    window, offset = windows.locate(np.arange(time) * batch.present)
    return batches, first_rows[window] + offset


def piece_groups(lengths: np.ndarray, pieces: int = CPU_PIECES, padding: int = CPU_PADDING) -> list[np.ndarray]:
    """Which windows a pretrained encoder reads at once. Sentences of as many words still differ in pieces."""
    return batches_by_length(lengths, lengths, len(lengths), pieces, padding)
