"""What a sample of articles shows about each name: its spelling, and the words around it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from weak_ner.labeling.token_search import JOIN
from weak_ner.labeling.wikipedia.names.mentions import Mention, acronym_after
from weak_ner.labeling.wikipedia.names.words import Words
from weak_ner.labeling.wikipedia.text.shapes import is_capitalised, shape

MAX_CONTEXT_WEIGHT = 3.0  # what many mentions are worth, beside one
TIE_WEIGHT = 3  # of the feature that a name shares with its acronym or surname
MIN_FREE_ARTICLES = 2
MIN_MENTIONS = 4  # before a word is judged to be a month or an adjective

CONTEXT, WORD, FORM = range(3)  # the kinds of feature


class Features(NamedTuple):
    """A sparse matrix of names by features, with an entry of each array for each cell."""

    names: list[str]
    row: np.ndarray
    column: np.ndarray
    weight: np.ndarray
    kind: np.ndarray


class Usage:
    def __init__(self, words: Words, honorifics: Collection[str], whole_names: Collection[str]) -> None:
        self._words = words
        self._honorifics = honorifics
        self._whole_names = whole_names  # a place inside a longer name says nothing of its type
        self._mentions: Counter[str] = Counter()
        self._before: Counter[tuple[str, str, str]] = Counter()
        self._after: Counter[tuple[str, str]] = Counter()
        self._shortened: set[str] = set()  # names whose last word also stands alone in an article
        self._unexplained: Counter[str] = Counter()
        self._traits: dict[tuple[str, str], int] = {}

    def add_trait(self, name: str, trait: str, weight: int = 1) -> None:
        self._traits[name, trait] = weight

    def _tie(self, name: str, short_form: str) -> None:
        self.add_trait(name, f"is {short_form}", TIE_WEIGHT)
        self.add_trait(short_form, f"is {short_form}", TIE_WEIGHT)

    def add_article(self, tokens: Sequence[str], mentions: Sequence[Mention]) -> None:
        names = [mention.name for mention in mentions]
        self._mentions.update(names)
        # Every kind of subject opens its article alike, and nearly all typed names are subjects.
        inner = [mention for mention in mentions if mention.start > 1]
        self._before.update([(name, tokens[start - 2], tokens[start - 1]) for start, _, name, _ in inner])
        self._after.update([(name, tokens[end]) for _, end, name, _ in inner])
        for start, end, name, _ in mentions:
            if tokens[end] == "(" and (acronym := acronym_after(tokens, start, end)):
                self.add_trait(name, "has an acronym")
                self._tie(name, acronym)
        present = set(names)
        endings = {name: name.rpartition(JOIN)[2] for name in present if JOIN in name}
        self._shortened.update(name for name, last in endings.items() if last in present)
        last_words = set(endings.values())
        for name in present - endings.keys():
            self._unexplained[name] += -1 if name in last_words else 1

    def in_context(self) -> Counter[str]:
        """Each name's mentions, but for those that open an article."""
        counts = Counter[str]()
        for (name, _), times in self._after.items():
            counts[name] += times
        return counts

    def free_words(self) -> set[str]:
        """Words that mostly stand alone in articles with no longer name to stand for. These are no surnames."""
        return {word for word, lead in self._unexplained.items() if lead >= MIN_FREE_ARTICLES}

    def non_names(self) -> set[str]:
        """Capitalised words that act as months do, beside numbers, or as adjectives do, before nouns and never last."""
        dated: Counter[str] = Counter()
        modifying: Counter[str] = Counter()
        closing: Counter[str] = Counter()
        for (name, _, before), times in self._before.items():
            dated[name] += times * before.isdigit()
        for (name, after), times in self._after.items():
            form = shape(after)
            dated[name] += times * (form == "0")
            modifying[name] += times * (form == "a" and after not in self._words.frequent)
            closing[name] += times * (form in ".,")
        return {
            name
            for name, times in self._mentions.items()
            if times >= MIN_MENTIONS and JOIN not in name
            if dated[name] >= 0.5 * times or modifying[name] >= 0.4 * times and closing[name] <= 0.25 * times
        }

    def features(self) -> Features:
        names = list(self._mentions)
        free = self.free_words()
        for name in names:
            last = name.rpartition(JOIN)[2]
            if last != name and last in free:
                self.add_trait(name, "ends with a free word")
            elif name in self._shortened and not self._words.is_common(last):
                self.add_trait(name, "is shortened to its last word")
                self._tie(name, last)
        rows = {name: row for row, name in enumerate(names)}
        cells = [(rows[name], feature, times, CONTEXT) for (name, feature), times in self._contexts().items()]
        cells += [(row, word, 1, WORD) for row, name in enumerate(names) for word in self._name_words(name)]
        cells += [(row, form, 1, FORM) for row, name in enumerate(names) for form in self._forms(name)]
        cells += [(rows[name], trait, size, FORM) for (name, trait), size in self._traits.items() if name in rows]
        columns: dict[str, int] = defaultdict(count().__next__)
        row, weight, kind = (np.array([cell[field] for cell in cells], dtype=np.intp) for field in (0, 2, 3))
        mentions = np.array(list(self._mentions.values()))[row]
        scale = np.where(kind == CONTEXT, np.minimum(np.sqrt(mentions), MAX_CONTEXT_WEIGHT) / mentions, 1)
        return Features(names, row, np.array([columns[cell[1]] for cell in cells], dtype=np.intp), weight * scale, kind)

    def _contexts(self) -> dict[tuple[str, str], int]:
        contexts: dict[tuple[str, str], int] = defaultdict(int)
        for (name, earlier, before), times in self._before.items():
            if before in self._honorifics or before == "." and earlier in self._honorifics:
                self.add_trait(name, "has an honorific")
            contexts[name, f"<{before}".lower()] += times
            contexts[name, f"<{earlier} {before}".lower()] += times
        for (name, after), times in self._after.items():
            contexts[name, f">{after if after in self._words.frequent else shape(after)}"] += times
        return contexts

    def _name_words(self, name: str) -> list[str]:
        tokens = name.split(JOIN)
        placed = [("=", token) for token in dict.fromkeys(tokens)]
        if len(tokens) > 1:
            placed += ("^", tokens[0]), ("$", tokens[-1])
        frequent, whole = self._words.frequent, self._whole_names
        return [place + word for place, word in placed if len(word) > 1 and word not in frequent and word not in whole]

    def _forms(self, name: str) -> list[str]:
        pattern = "".join(map(self._form, name.split(JOIN)))
        if len(pattern) > 1:
            return [f"#{pattern[:5]}", f"#ends {pattern[-1]}"]
        return [f"#{pattern}", f"~{name[-3:]}", f"~~{name[:2]}"]

    def _form(self, token: str) -> str:
        if is_capitalised(token) and shape(token) != "U" and len(token) > 1:
            return "W" if token in self._words.lower else "A"
        return shape(token)
