"""Finding the words that stand before people's names and are no part of them."""

from collections import Counter

from weak_ner.labeling.token_search import JOIN
from weak_ner.labeling.wikipedia.names.known_names import KnownNames, is_person
from weak_ner.labeling.wikipedia.text.shapes import shape

MIN_HONOURED = 3  # people, before the word in front of them is an honorific


def honorifics_in_text(known_names: KnownNames, names: set[str]) -> set[str]:
    """The words, such as "President" or "Mr", that stand in front of several people's names."""
    words = known_names.finder.words
    people = {name for name, entry in known_names.entries.items() if is_person(entry.type)}
    unknown = names - known_names.entries.keys()
    full_names = {name for name in people if JOIN in name} | {
        name
        for name in unknown
        if JOIN in name and all(shape(token) in "AI" and token not in words.lower for token in name.split(JOIN))
    }
    surnames = {name.rpartition(JOIN)[2] for name in full_names} - (known_names.entries.keys() - people)
    before_full_names: Counter[str] = Counter()
    before_surnames: Counter[str] = Counter()
    for name in unknown | people:
        first, _, rest = name.replace(f"{JOIN}.", "", 1).partition(JOIN)
        before_full_names[first] += rest in full_names
        before_surnames[first] += rest in surnames and first in words.lower
    return {
        word
        for word, count in before_full_names.items()
        if count and count + before_surnames[word] >= MIN_HONOURED
        if len(word) > 1 and shape(word) in "AI" and word not in known_names.entries
    }


def honorifics_in_guesses(known_names: KnownNames) -> set[str]:
    """Plain words that open several people's names, and little else."""
    words = known_names.finder.words
    lead: Counter[str] = Counter()
    for name, entry in known_names.entries.items():
        first, joined, _ = name.partition(JOIN)
        if joined and first in words.lower and first not in words.proper:
            lead[first] += 1 if is_person(entry.type) else -2
    return {word for word, count in lead.items() if count >= MIN_HONOURED}
