"""Typing the names that no page types.

Bootstrapping: naive Bayes learns from the typed names, takes in its surest guesses, and learns again. Untyped names
are the main negative examples, so a feature counts only as far as it is more common in a type than outside it.
"""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from weak_ner.labeling.token_search import JOIN
from weak_ner.labeling.wikipedia.names.usage import WORD, Features
from weak_ner.labeling.wikipedia.text.shapes import shape

ROUNDS = 8
GROWTH = 1.6  # of a type in one round: the surest guesses first, or it drifts
MIN_SEEDS = 8  # names of a type, before it is guessed
MIN_RIVAL_SEEDS = 3  # and before it keeps other types from its names
SMOOTHING = 0.1
TEMPERATURE = 2.0  # features overlap, which makes naive Bayes too sure
MIN_PROBABILITY = 0.75
MIN_PROBABILITY_BY_WORDS = 0.95

_LINKING = frozenset("a,")  # the shapes of what joins the parts of a phrase


class Guess(NamedTuple):
    type: str
    probability: float
    by_words: bool  # the words of the name suffice, without its form or context


def guess_types(features: Features, seeds: Mapping[str, str]) -> dict[str, Guess]:
    """A guess for each name that is not among the `seeds`, where the evidence is strong."""
    names, *cells = features
    sizes = Counter(seeds[name] for name in names if name in seeds)
    types = sorted(label for label, size in sizes.items() if size >= MIN_RIVAL_SEEDS)
    if max(sizes.values(), default=0) < MIN_SEEDS:
        return {}
    is_seed = np.array([name in seeds for name in names])
    given = np.array([[seeds.get(name) == label for name in names] for label in types])
    allowed = ~is_seed & _possible(types, names, seeds)
    is_shared = np.bincount(features.column)[features.column] > 1
    row, column, weight, kind = (array[is_shared] for array in cells)
    if not len(row):
        return {}
    # Each name is judged by the others alone, or it would confirm its own guess.
    others = np.bincount(column, weight)[column] - weight

    def log_ratios(member: np.ndarray) -> np.ndarray:
        own = weight * member[row]
        inside = np.maximum(np.bincount(column, own)[column] - own, 0)
        expected = np.maximum(others - inside, 0) * member.sum() / max((~member).sum(), 1)
        return weight * np.log((inside + SMOOTHING) / (expected + SMOOTHING)) / TEMPERATURE

    def probabilities(ratios: list[np.ndarray], counted: np.ndarray | int = 1) -> np.ndarray:
        odds = np.exp(np.clip([np.bincount(row, each * counted, len(names)) for each in ratios], -30, 30))
        return odds / (1 + odds.sum(axis=0))

    members = given
    for _ in range(ROUNDS):
        ratios = [log_ratios(member) for member in members]
        overall = probabilities(ratios)
        open_names = np.where(allowed, overall.round(6), 0)
        rooms = np.ceil(GROWTH * members.sum(axis=1) - given.sum(axis=1)).astype(int)
        members = given.copy()
        for member, sureness, room in zip(members, open_names, rooms, strict=True):
            sure = np.flatnonzero(sureness >= MIN_PROBABILITY)
            member[sure[np.argsort(-sureness[sure], kind="stable")[:room]]] = True
    by_words = probabilities(ratios, kind == WORD) >= MIN_PROBABILITY_BY_WORDS
    return {
        names[name]: Guess(types[label], round(float(overall[label, name]), 3), bool(by_words[label, name]))
        for label, name in zip(*np.nonzero(open_names >= MIN_PROBABILITY), strict=True)
        if sizes[types[label]] >= MIN_SEEDS
    }


def _possible(types: list[str], names: list[str], seeds: Mapping[str, str]) -> np.ndarray:
    """By type and name. A phrase such as "Bank of X" has its head's type, so it must open as some typed name does."""
    heads = {(label, name.partition(JOIN)[0]) for name, label in seeds.items()}
    possible = np.ones((len(types), len(names)), dtype=bool)
    for number, name in enumerate(names):
        if JOIN in name and not _LINKING.isdisjoint(map(shape, name.split(JOIN))):
            possible[:, number] = [(label, name.partition(JOIN)[0]) in heads for label in types]
    return possible
