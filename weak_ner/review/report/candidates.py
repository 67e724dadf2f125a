"""Frequent unlabelled phrases that stand where the labelled names do, and look like them.

Naive Bayes learns from the corpus's own labels where a name starts and ends. Capitals are one clue among others, so
scripts without case, and names in lower case, get candidates too.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weak_ner.corpus.tags import types_in
from weak_ner.review.excerpts import joined

MAX_LENGTH = 5  # tokens
_BREAK = "\n"  # stands between sentences


class Candidate(NamedTuple):
    text: str
    occurrences: int


def _numbered(values: Sequence[object]) -> np.ndarray:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


def _chance(marked: np.ndarray, clues: list[np.ndarray]) -> np.ndarray:
    """For each token, how likely it is to be marked, by how often tokens with the same clues are."""
    prior = odds = marked.mean()
    for clue in clues:
        odds = odds * ((np.bincount(clue, marked) + 1) / (np.bincount(clue) * prior + 1))[clue]
    return odds / (1 + odds)


def find_candidates(sentences: Sequence[tuple[list[str], list[str]]], characters: bool, count: int) -> list[Candidate]:
    """`sentences` are pairs of tokens and tags."""
    tokens = [token for own, _ in sentences for token in (*own, _BREAK)]
    tags = [tag for _, own in sentences for tag in (*own, "O")]
    labelled = np.array([bool(types_in(tag)) for tag in tags], bool)
    if not labelled.any():
        return []
    inner = labelled & np.array([tag[0] == "I" for tag in tags])
    is_word = np.array([any(map(str.isalnum, token)) for token in tokens])
    words, endings = _numbered(tokens), _numbered([token[-3:] for token in tokens])
    shapes = is_word * (1 + np.array([token[:1].isupper() + 2 * token[:1].isdigit() for token in tokens]))
    before, after = np.roll(words, 1), np.roll(words, -1)
    shape_before = np.where(before == words[-1], 4, np.roll(shapes, 1))
    starts = _chance(labelled & ~inner, [before, words, 5 * shapes + shape_before])
    ends = _chance(labelled & ~np.roll(inner, -1), [after, endings, 5 * shapes + np.roll(shapes, -1)])
    inside = _chance(labelled, [words, shapes])
    goes_on = np.minimum(inside / labelled.mean(), 1)  # a word that is rare in names is unlikely inside one
    free = is_word & ~labelled

    ranked = []
    places, phrases, weights = np.arange(len(tokens)), np.zeros(len(tokens), np.int64), starts
    for length in range(1, MAX_LENGTH + 1):
        fits = free[places + length - 1]
        places, phrases, weights = places[fits], phrases[fits], weights[fits]
        last = places + length - 1
        _, first, phrases, counts = np.unique(
            phrases * len(tokens) + words[last], return_index=True, return_inverse=True, return_counts=True
        )
        scores = np.bincount(phrases, weights * ends[last]) ** 2 / counts * (counts > 1)
        if length > 1 or not characters:
            for best in np.argsort(-scores, kind="stable")[:count]:
                start = places[first[best]]
                ranked.append((-scores[best], joined(tokens[start : start + length], characters), int(counts[best])))
        weights = weights * (1 - ends[last]) * goes_on[last]
    chosen = [Candidate(text, occurrences) for score, text, occurrences in sorted(ranked)[:count] if score]
    return sorted(chosen, key=lambda candidate: -candidate.occurrences)
