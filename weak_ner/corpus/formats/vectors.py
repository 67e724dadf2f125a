"""Vector files as text: GloVe, word2vec (with a header line) and TAB-separated."""

from collections.abc import Sequence
from itertools import chain, islice

import numpy as np

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import PathLike, atomic_output, read_lines

_BATCH = 10_000  # lines


def read_vectors(path: PathLike) -> tuple[list[str], np.ndarray]:
    """The words and their float32 vectors, (words, dimensions). Of a word given twice, the first stands."""
    rows = ((number, line.rstrip(" \t")) for number, line in enumerate(read_lines(path), 1) if line.strip())
    head = list(islice(rows, 100))
    header = head[0][1].split() if head else []
    if len(header) == 2 and all(map(str.isdecimal, header)) and len(head) > 1:
        head = head[1:] if _count_numbers(head[1][1]) >= int(header[1]) else head
    counts = [_count_numbers(line) for _, line in head]
    dimensions = max(set(counts), key=lambda count: (counts.count(count), -count), default=0)
    if not dimensions:
        raise InputError(f"{path} holds no vectors. Each line must be a word and its numbers, as text.")
    rows = chain(head, rows)  # type: ignore[assignment]
    words: list[str] = []
    parts = []
    while batch := list(islice(rows, _BATCH)):
        new_words, numbers = zip(*(_split(line, dimensions) for _, line in batch), strict=True)
        matrix = _parse(numbers, dimensions)
        if matrix is None:
            number = next(
                row[0] for row, text in zip(batch, numbers, strict=True) if _parse([text], dimensions) is None
            )
            raise InputError(f"{path}, line {number}: expected a word and {dimensions} finite numbers.")
        words += new_words
        parts.append(matrix)
    matrix = np.concatenate(parts)
    if len(set(words)) == len(words):
        return words, matrix
    firsts = sorted({word: index for index, word in reversed(list(enumerate(words)))}.values())
    return [words[index] for index in firsts], matrix[firsts]


def _count_numbers(line: str) -> int:
    cells = line.replace("\t", " ").split(" ")[1:]
    for count, cell in enumerate(reversed(cells)):
        try:
            float(cell)
        except ValueError:
            return count
    return len(cells)


def _split(line: str, dimensions: int) -> tuple[str, str]:
    """The word is whatever stands before the numbers, so it may be a space or hold spaces."""
    line = line.replace("\t", " ")
    extra = line.count(" ") - dimensions
    *word, numbers = line.split(" ", max(extra, 0) + 1)
    return " ".join(word) or " ", numbers


def _parse(lines: Sequence[str], dimensions: int) -> np.ndarray | None:
    try:
        matrix = np.loadtxt(lines, dtype=np.float32, delimiter=" ", comments=None, ndmin=2)
    except ValueError:
        return None
    return matrix if matrix.shape == (len(lines), dimensions) and np.isfinite(matrix).all() else None


def write_vectors(path: PathLike, words: Sequence[str], matrix: np.ndarray) -> None:
    """In word2vec's text format."""
    numbers = " %.5g" * matrix.shape[1]
    with atomic_output(path) as stream:
        stream.write(f"{len(words)} {matrix.shape[1]}\n".encode())
        for word, vector in zip(words, matrix, strict=True):
            stream.write(f"{word}{numbers % tuple(vector.tolist())}\n".encode())
