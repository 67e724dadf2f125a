"""A second opinion on each token, from a classifier that has never seen the token's word.

A name list labels every mention of the names that it knows, so a model that may learn words by heart agrees with it
perfectly. The witness is trained on three quarters of the vocabulary and asked about the rest. It can only go by a
word's context and spelling, in which the names that a source knows look like those that it misses.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from weak_ner.crf.compiled import kernel
from weak_ner.network.batch import Lexicon, Numbering

FOLDS, EPOCHS, LEARNING_RATE = 4, 2, 0.3
MAX_WEIGHTS = 1 << 23  # past this, features share weights


def _shape(word: str, counts: dict[str, int]) -> tuple[str, int]:
    """The kinds of its characters, and how usual it is for the corpus to write it in lower case instead."""
    kinds = "".join("A" if one.isupper() else "a" if one.isalpha() else "0" if one.isdigit() else one for one in word)
    in_lower_case = 0 if word == word.lower() else counts.get(word.lower(), 0)
    return re.sub(r"(.)\1+", r"\1", kinds)[:4], (in_lower_case > 0) + (2 * in_lower_case >= counts[word])


def _features(lexicon: Lexicon, word_ids: np.ndarray, sentences: np.ndarray) -> list[np.ndarray]:
    """Some columns of small numbers, each (tokens,). The first is the word in lower case."""
    distinct, rows = np.unique(word_ids, return_inverse=True)
    counts, words = dict(zip(lexicon.words, lexicon.counts.tolist(), strict=True)), lexicon.words
    written = [words[word] for word in distinct.tolist()]
    lowered, frequency = [word.lower() for word in written], Counter[str]()
    for word, lower in zip(written, lowered, strict=True):
        frequency[lower] += counts[word]

    def numbered(values: Iterable[Hashable]) -> np.ndarray:
        return np.fromiter(map(Numbering().__getitem__, values), np.int64)[rows]

    def at(column: np.ndarray, offset: int) -> np.ndarray:
        return np.where(np.roll(sentences, -offset) == sentences, np.roll(column, -offset) + 1, 0)

    def both(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]

    word, shape = numbered(lowered), numbered(_shape(one, counts) for one in written)
    before, after, shape_before = at(word, -1), at(word, 1), both(shape, at(shape, -1))
    return [
        *(word, np.zeros_like(word), shape, both(shape, numbered(frequency[one].bit_length() // 2 for one in lowered))),
        *(shape_before, both(shape, at(shape, 1)), both(shape_before, at(shape, 1))),
        *(at(word, -2), before, after, at(word, 2), both(shape, before), both(shape, after)),
        *(both(before, after), both(at(word, -2), before), both(after, at(word, 2))),
        *(numbered(one[-size:] for one in lowered) for size in (2, 3, 4)),
        *(numbered(one[:size] for one in lowered) for size in (3, 4)),
    ]


@kernel
def _fit_and_predict(
    features: np.ndarray, targets: np.ndarray, order: np.ndarray, asked: np.ndarray, opinions: np.ndarray
) -> None:
    """Logistic regression by AdaGrad on the tokens in `order`. Fills the `opinions` of the tokens in `asked`."""
    classes = targets.shape[1]
    weights = np.zeros((features.max() + 1, classes), np.float32)
    squares, scores = np.ones_like(weights), np.empty(classes, np.float32)
    for step in range(len(order) + len(asked)):
        token = order[step] if step < len(order) else asked[step - len(order)]
        scores[:] = 0
        for feature in features[token]:
            for kind in range(classes):
                scores[kind] += weights[feature, kind]
        top, total = scores.max(), 0.0
        for kind in range(classes):
            scores[kind] = np.exp(scores[kind] - top)
            total += scores[kind]
        for kind in range(classes):
            error = scores[kind] / total - targets[token, kind]
            if step >= len(order):
                opinions[token, kind] = scores[kind] / total
            elif abs(error) > 2e-4:  # most are far smaller, and not worth an update
                for feature in features[token]:
                    squares[feature, kind] += error * error
                    weights[feature, kind] -= LEARNING_RATE * error / np.sqrt(squares[feature, kind])


def second_opinions(
    lexicon: Lexicon,
    word_ids: np.ndarray,
    sentences: np.ndarray,
    targets: np.ndarray,
    teaches: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """(tokens, classes): probabilities, learned from the `targets` of the tokens that `teaches` marks.

    `word_ids` are whole sentences in a row, and `sentences` numbers each token's.
    """
    columns = _features(lexicon, word_ids, sentences)
    starts = np.cumsum([0] + [column.max() + 1 for column in columns[:-1]])
    features = ((np.stack(columns, axis=1) + starts) % (MAX_WEIGHTS // targets.shape[1])).astype(np.int32)
    folds = random.integers(FOLDS, size=columns[0].max() + 1)[columns[0]]
    targets, opinions = targets.astype(np.float32), np.zeros(targets.shape, np.float32)
    for fold in range(FOLDS):
        order = np.tile(random.permutation(np.flatnonzero(teaches & (folds != fold))), EPOCHS)
        _fit_and_predict(features, targets, order, np.flatnonzero(folds == fold), opinions)
    return opinions
