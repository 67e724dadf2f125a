"""Typing the names that no page types, from their spelling and the words around them.

Bootstrapping in the manner of Collins and Singer (1999): naive Bayes learns from the typed names, takes in the
guesses that it is sure of, and learns again. Untyped names are the only negative examples, so a feature counts only
as far as it is more common in a type than among all the other names.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count

import numpy as np

from weak_ner.labeling.wikipedia.articles import JOIN
from weak_ner.labeling.wikipedia.mentions import Mention, acronym_after
from weak_ner.labeling.wikipedia.words import Words, is_capitalised, shape

ROUNDS = 6
MIN_SEEDS = 8  # names of a type, before it is guessed
SMOOTHING = 0.5
MAX_CONTEXT_WEIGHT = 3.0  # what many mentions are worth, beside one
TIE = 3  # how many features a name shares with its acronym
TEMPERATURE = 2.0  # features overlap, which makes naive Bayes too sure
MIN_PROBABILITY = 0.75


class Evidence:
    """The features of each name, gathered over its mentions."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self.mentions: Counter[str] = Counter()
        self._contexts: Counter[tuple[str, str]] = Counter()
        self._traits: set[tuple[str, str]] = set()

    def add_trait(self, name: str, trait: str) -> None:
        self._traits.add((name, trait))

    def add_article(self, tokens: Sequence[str], mentions: Sequence[Mention], honorifics: Collection[str]) -> None:
        names = [mention.name for mention in mentions]
        self.mentions.update(names)
        frequent = self._words.frequent
        contexts = []
        for start, end, name, _ in mentions:
            before, after = tokens[start - 1], tokens[end]
            earlier = tokens[start - 2] if start > 1 else ""
            if before in honorifics or before == "." and earlier in honorifics:
                self._traits.add((name, "honorific"))
            contexts += (
                (name, f"<{before.lower()}"),
                (name, f"<{earlier.lower()} {before.lower()}"),
                (name, f">{after if after in frequent else shape(after)}"),
            )
            if acronym := acronym_after(tokens, start, end):
                self._traits.add((name, "has an acronym"))
                self._traits.update((form, f"{acronym} {tie}") for form in (name, acronym) for tie in range(TIE))
        self._contexts.update(contexts)
        present = set(names)
        for name in present:
            first, joined, last = name.rpartition(JOIN)
            if joined and last in present and not self._words.is_common(last):
                self._traits.add((name, "shortened to its last word"))

    def matrix(self) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
        """The names, and the row, column and weight of each feature that one has."""
        names = list(self.mentions)
        rows = {name: row for row, name in enumerate(names)}
        columns: dict[str, int] = defaultdict(count().__next__)
        fixed = [(name, feature) for name in names for feature in self._spelling(name)]
        fixed += sorted(pair for pair in self._traits if pair[0] in rows)
        pairs = [*self._contexts, *fixed]
        row = np.array([rows[name] for name, _ in pairs], dtype=np.intp)
        column = np.array([columns[feature] for _, feature in pairs], dtype=np.intp)
        seen = np.array(list(self.mentions.values()))[row[: len(self._contexts)]]
        shares = np.array(list(self._contexts.values())) / seen
        weight = np.concatenate([shares * np.minimum(np.sqrt(seen), MAX_CONTEXT_WEIGHT), np.ones(len(fixed))])
        return names, row, column, weight

    def _spelling(self, name: str) -> list[str]:
        tokens = name.split(JOIN)
        pattern = "".join(self._kind(token) for token in tokens[:5])
        features = [
            f"#{pattern}",
            *(f"={token}" for token in dict.fromkeys(tokens) if len(token) > 1 or len(pattern) > 4),
        ]
        if len(tokens) > 1:
            return [*features, f"^{tokens[0]}", f"${tokens[-1]}", f"#last {self._kind(tokens[-1])}"]
        return [*features, f"~{name[-3:]}", f"~~{name[:2]}"]

    def _kind(self, token: str) -> str:
        if is_capitalised(token) and shape(token) != "U" and len(token) > 1:
            return "W" if token in self._words.lower else "A"
        return shape(token)


def guess_types(evidence: Evidence, seeds: Mapping[str, str]) -> dict[str, tuple[str, float]]:
    """The type and probability of each name that is not among the `seeds`, where the evidence is strong."""
    names, row, column, weight = evidence.matrix()
    sizes = Counter(seeds[name] for name in names if name in seeds)
    types = sorted(label for label, size in sizes.items() if size >= MIN_SEEDS)
    if not types:
        return {}
    is_seed = np.array([name in seeds for name in names])
    given = np.array([[seeds.get(name) == label for name in names] for label in types])
    shared = np.bincount(column)[column] > 1
    row, column, weight = row[shared], column[shared], weight[shared]
    # Each name is judged by the others alone, or it would confirm its own guess.
    others = np.bincount(column, weight)[column] - weight
    members = given
    for _ in range(ROUNDS):
        scores = np.empty(given.shape)
        for number, member in enumerate(members):
            prior = min(member.mean(), 0.9)
            own = weight * member[row]
            inside = np.maximum(np.bincount(column, own)[column] - own, 0)
            expected = (others - inside + SMOOTHING) * prior / (1 - prior)
            ratio = np.log((inside + SMOOTHING * prior / (1 - prior) + 0.2) / (expected + 0.2))
            scores[number] = np.bincount(row, weight * ratio, len(names)) / TEMPERATURE
        odds = np.exp(np.clip(scores, -50, 50))
        probabilities = odds / (1 + odds.sum(axis=0))
        members = np.where(is_seed, given, probabilities >= MIN_PROBABILITY)
    return {
        names[name]: (types[label], round(float(probabilities[label, name]), 4))
        for label, name in zip(*np.nonzero(members & ~is_seed), strict=True)
    }
