"""The names that label unlinked text, and how names of each type are written."""

from dataclasses import dataclass, field
from typing import NamedTuple

from weak_ner.labeling.token_search import JOIN
from weak_ner.labeling.wikipedia.names.mentions import MentionFinder
from weak_ner.labeling.wikipedia.text.shapes import is_capitalised, shape

SUBJECT, DICTIONARY, GUESS, SPELLING = "subject", "dictionary", "guess", "spelling"  # some of the sources of labels


class Entry(NamedTuple):
    type: str
    source: str
    confidence: float = 1.0


def is_person(label: str) -> bool:
    return label.upper() in ("PER", "PERS", "PERSON", "PEOPLE")


@dataclass
class KnownNames:
    finder: MentionFinder
    capitalised_types: set[str]  # those whose names are proper names, unlike foods
    entries: dict[str, Entry] = field(default_factory=dict)
    no_surnames: set[str] = field(default_factory=set)

    def fits(self, name: str, label: str) -> bool:
        """Whether some text is written as names of a type are. A link on "the capital" is no name of a place."""
        tokens = name.split(JOIN)
        if label in self.capitalised_types and any(shape(token) == "a" for token in tokens):
            return any(map(is_capitalised, tokens))
        return any(token[0].isalpha() for token in tokens)

    def core(self, name: str, label: str) -> str:
        """A proper name without the plain words before it: titles on small wikis often read "Village of X"."""
        tokens = name.split(JOIN)
        words = self.finder.words
        if is_person(label) and (length := self.finder.honorific_length(tokens)):
            return JOIN.join(tokens[length:])
        if label not in self.capitalised_types or len(tokens) < 2 or tokens[0] in words.proper:
            return name
        start = max((position + 1 for position, token in enumerate(tokens) if shape(token) == "a"), default=0)
        if not words.is_common(tokens[0]) or not 0 < start < len(tokens) or not is_capitalised(tokens[start]):
            return name
        if any(map(is_capitalised, tokens[1:start])) or words.is_common(tokens[start]):
            return name
        rest = JOIN.join(tokens[start:])
        return rest if rest not in self.entries or self.entries[rest].type == label else name

    def short_forms(self, name: str, entry: Entry) -> list[str]:
        """How a person is named again: by the last word of the name or, in their own article, also the first."""
        tokens = name.split(JOIN)
        if not is_person(entry.type) or len(tokens) < 2:
            return []
        words = self.finder.words
        forms = [tokens[-1]] + [tokens[0]] * (entry.source == SUBJECT and not words.is_common(tokens[0]))
        if entry.source in (GUESS, SPELLING):
            forms = [word for word in forms if not words.is_common(word) and word not in self.no_surnames]
        return [word for word in forms if shape(word) in "AIc" and len(word) > 2 and word not in words.frequent]
