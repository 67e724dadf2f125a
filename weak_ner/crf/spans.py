"""Names as spans: rows of sentence, start, end and type."""

import numpy as np

from weak_ner.crf.compiled import lean_kernel
from weak_ner.crf.lattice import inside_tag


@lean_kernel
def _fill_spans(paths: np.ndarray, spans: np.ndarray) -> int:
    count = 0
    for row in range(paths.shape[0]):
        for t in range(paths.shape[1]):
            if paths[row, t] & 1:
                spans[count, 0], spans[count, 1], spans[count, 3] = row, t, paths[row, t] >> 1
                count += 1
            if paths[row, t] and count:
                spans[count - 1, 2] = t + 1
    return count


def list_spans(paths: np.ndarray) -> np.ndarray:
    """(count, 4): the names on legal paths (batch, time)."""
    spans = np.empty((paths.size, 4), np.int64)
    return spans[: _fill_spans(paths, spans)]


@lean_kernel
def span_probabilities(marginals: np.ndarray, continuing: np.ndarray, spans: np.ndarray, found: np.ndarray) -> bool:
    """Each span's probability of being exactly a name. Returns False if one lies outside the batch."""
    batch, time, tags = marginals.shape
    for index in range(len(spans)):
        row, start, end, tag = spans[index, 0], spans[index, 1], spans[index, 2], 2 * spans[index, 3] + 1
        if not (0 <= row < batch and 0 <= start < end <= time and 0 < tag < tags):
            return False
        probability = np.float64(marginals[row, start, tag])
        for t in range(start, end):
            here = marginals[row, t, tag]
            goes_on = min(continuing[row, t, tag] / here, 1.0) if here > 0 else 0.0
            probability *= goes_on if t < end - 1 else 1 - goes_on
            tag = inside_tag(tag)
        found[index] = min(probability, 1.0)
    return True
