"""Names that only their spelling types: a full name is mostly a person's, and an acronym an organisation's.

That is wrong too often to be worth it where the wiki gives examples. But the people of one wiki may all be a bot's
footballers, whom no other page mentions, and a tagger that learned from those alone would find nobody.
"""

from collections import Counter
from collections.abc import Collection, Mapping

from weak_ner.labeling.token_search import JOIN
from weak_ner.labeling.wikipedia.names.known_names import SPELLING, Entry, KnownNames, is_person
from weak_ner.labeling.wikipedia.text.shapes import shape

SCARCE = 0.1  # of the commonest type's mentions
CONFIDENCE = 0.6


def _is_organisation(label: str) -> bool:
    return label.upper() in ("ORG", "ORGANISATION", "ORGANIZATION")


def by_spelling(known_names: KnownNames, mentions: Mapping[str, int], non_names: Collection[str]) -> dict[str, Entry]:
    """For the types that are scarce among the `mentions`, which are counts by name."""
    entries, words = known_names.entries, known_names.finder.words
    counts = Counter(dict.fromkeys(sorted(known_names.capitalised_types), 0))
    for name in entries.keys() & mentions.keys():
        counts[entries[name].type] += mentions[name]
    scarce = [label for label, count in counts.items() if count < SCARCE * max(counts.values())]
    person, organisation = (next(filter(test, scarce), None) for test in (is_person, _is_organisation))
    found = {}
    for name in mentions.keys() - entries.keys():
        tokens = name.split(JOIN)
        if any(token in non_names or token in entries and entries[token].type != person for token in tokens):
            continue
        if person and words.is_full_name(tokens):
            found[name] = Entry(person, SPELLING, CONFIDENCE)
        elif organisation and name.isalpha() and shape(name) == "U" and len(name) <= 5 and not words.is_common(name):
            found[name] = Entry(organisation, SPELLING, CONFIDENCE)
    return found
