"""The names that label unlinked text, learnt from a wiki's links and a sample of its articles."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from weak_ner.corpus.tags import OUTSIDE
from weak_ner.labeling.wikipedia.articles import JOIN, Article
from weak_ner.labeling.wikipedia.evidence import Evidence
from weak_ner.labeling.wikipedia.guessing import guess_types
from weak_ner.labeling.wikipedia.index import Index
from weak_ner.labeling.wikipedia.mentions import Mention, MentionFinder, NameSet
from weak_ner.labeling.wikipedia.shapes import is_capitalised, shape
from weak_ner.labeling.wikipedia.words import Words

SUBJECT, GUESS = "subject", "guess"  # two of the sources of labels

MAX_NAMES = 300_000  # the most linked; rarer ones still label the articles that link them
MIN_AGREEMENT = 0.7  # of a name's links, the share that lead to its type
MIN_LINK_RATE = 0.1  # of the articles that use a name, the share that link it
MIN_HONOURED = 3  # people, before the word in front of them is an honorific

_NAMES = f"""
WITH votes AS (
    SELECT name, nullif(type, '?') AS type, sum(greatest(links, 1)) AS votes, sum(links) AS links,
        bool_or(links = 0) AS titled, bool_or(source = 'category') AS categorised
    FROM names LEFT JOIN page_types ON title = target WHERE regexp_matches(name, '\\pL') GROUP BY ALL
)
SELECT name, type, votes / sum(votes) OVER same, links, titled, categorised
FROM votes WINDOW same AS (PARTITION BY name)
QUALIFY row_number() OVER (PARTITION BY name ORDER BY votes DESC, type) = 1
ORDER BY links DESC, type IS NULL, name LIMIT {MAX_NAMES}
"""


class Entry(NamedTuple):
    type: str
    source: str
    confidence: float = 1.0


class _Linked(NamedTuple):
    type: str | None
    agreement: float
    links: int
    titled: bool  # a title, a redirect or a bold subject, and not only an anchor text
    categorised: bool


def is_person(label: str) -> bool:
    return label.upper() in ("PER", "PERS", "PERSON", "PEOPLE")


@dataclass
class Lexicon:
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
        if entry.source == GUESS:
            forms = [word for word in forms if not words.is_common(word) and word not in self.no_surnames]
        return [word for word in forms if shape(word) in "AIc" and len(word) > 2 and word not in words.frequent]


def learn_lexicon(index: Index, articles: Sequence[Article]) -> Lexicon:
    linked = {name: _Linked(*rest) for name, *rest in index.rows(_NAMES)}
    words = Words.count(articles)
    lexicon = Lexicon(MentionFinder(words, NameSet([], words), _heads(linked, words)), _capitalised_types(linked))
    _add_linked_names(lexicon, linked)
    finder = lexicon.finder
    finder.known = NameSet([*lexicon.entries, *(name for name in linked if _looks_proper(name, words))], words)

    found = [finder.find(article, article.tokens()) for article in articles]
    _drop_seldom_linked(lexicon, linked, found)
    finder.honorifics = _honorifics(lexicon, {mention.name for mentions in found for mention in mentions})

    _add_cores(lexicon)
    _add_guesses(lexicon, linked, articles, found)
    finder.honorifics |= _honorifics_in_guesses(lexicon)
    _add_cores(lexicon)
    return lexicon


def _add_cores(lexicon: Lexicon) -> None:
    for name, entry in list(lexicon.entries.items()):
        lexicon.entries.setdefault(lexicon.core(name, entry.type), entry)


def _honorifics_in_guesses(lexicon: Lexicon) -> set[str]:
    """Plain words that open several people's names, and little else."""
    words = lexicon.finder.words
    lead: Counter[str] = Counter()
    for name, entry in lexicon.entries.items():
        first, joined, _ = name.partition(JOIN)
        if joined and first in words.lower and first not in words.proper:
            lead[first] += 1 if is_person(entry.type) else -2
    return {word for word, count in lead.items() if count >= MIN_HONOURED}


def _add_guesses(
    lexicon: Lexicon, linked: dict[str, _Linked], articles: Sequence[Article], found: list[list[Mention]]
) -> None:
    finder = lexicon.finder
    whole_names = {name for name, entry in lexicon.entries.items() if not is_person(entry.type)}
    evidence = Evidence(finder.words, finder.honorifics, whole_names)
    for article, mentions in zip(articles, found, strict=True):
        tokens = article.tokens()
        evidence.add_article(tokens, finder.without_honorifics(mentions, tokens))
    for name, known in linked.items():
        if known.categorised and not known.type:
            evidence.add_trait(name, "has categories that reach no root")
    seeds = dict.fromkeys(evidence.non_names(), OUTSIDE) | {name: entry.type for name, entry in lexicon.entries.items()}
    for name, guess in guess_types(evidence.features(), seeds).items():
        # Capitals are the only sign that some text is a name at all. Without them, its words must vouch for it.
        is_proper = guess.type in lexicon.capitalised_types and _looks_proper(name, finder.words)
        if guess.type == OUTSIDE or len(name) < 2 or name in finder.honorifics or not lexicon.fits(name, guess.type):
            continue
        if is_proper and not finder.words.is_common(name) or guess.by_words and JOIN in name:
            lexicon.entries[name] = Entry(guess.type, GUESS, guess.probability)
    lexicon.no_surnames = evidence.free_words() | {name for name, label in seeds.items() if label == OUTSIDE}


def _looks_proper(name: str, words: Words) -> bool:
    first, last = name.partition(JOIN)[0], name.rpartition(JOIN)[2]
    return is_capitalised(last) and is_capitalised(first) and (first in words.proper or first not in words.lower)


def _capitalised_types(linked: dict[str, _Linked]) -> set[str]:
    balance: Counter[str] = Counter()
    for name, known in linked.items():
        if known.type:
            tokens = name.split(JOIN)
            is_lower = not any(map(is_capitalised, tokens)) and shape(tokens[0]) == "a"
            balance[known.type] += -known.links if is_lower else known.links
    return {label for label, lead in balance.items() if (lead or balance.total()) >= 0}


def _heads(linked: Iterable[str], words: Words) -> set[tuple[str, str]]:
    """The pairs such as ("University", "of") with which several linked names go on to another capitalised word."""
    pairs: Counter[tuple[str, str]] = Counter()
    for name in linked:
        tokens = name.split(JOIN)
        if len(tokens) > 2 and is_capitalised(tokens[-1]):
            pairs.update(
                (word, link)
                for word, link in zip(tokens, tokens[1:], strict=False)
                if word in words.lower and link in words.frequent and shape(link) == "a"
            )
    return {pair for pair, names in pairs.items() if names > 1}


def _add_linked_names(lexicon: Lexicon, linked: dict[str, _Linked]) -> None:
    typed = {
        name: Entry(known.type, "dictionary", round(known.agreement, 4))
        for name, known in linked.items()
        if known.type and known.agreement >= MIN_AGREEMENT and len(name) > 1 and lexicon.fits(name, known.type)
    }
    lexicon.entries.update(typed)
    for name, entry in typed.items():
        core = lexicon.core(name, entry.type)
        if core != name:
            del lexicon.entries[name]
            lexicon.entries.setdefault(core, entry)
        elif entry.type not in lexicon.capitalised_types and entry.type != OUTSIDE:
            for variant in (name[0].lower() + name[1:], name[0].title() + name[1:]):
                lexicon.entries.setdefault(variant, entry)


def _drop_seldom_linked(lexicon: Lexicon, linked: dict[str, _Linked], found: list[list[Mention]]) -> None:
    """A name that editors seldom link is mostly something else. A capitalised title needs no such proof."""
    used = Counter(name for mentions in found for name in {mention.name for mention in mentions})
    links = Counter(name for mentions in found for name in {mention.name for mention in mentions if mention.target})
    for name in used.keys() & lexicon.entries.keys():
        is_title = name not in linked or linked[name].titled
        if is_title and _looks_proper(name, lexicon.finder.words):
            continue
        if (links[name] + 1) / (used[name] + 1) < MIN_LINK_RATE / (2 if is_title else 1):
            del lexicon.entries[name]


def _honorifics(lexicon: Lexicon, names: set[str]) -> set[str]:
    """The words, such as "President" or "Mr", that stand in front of several people's names."""
    words = lexicon.finder.words
    people = {name for name, entry in lexicon.entries.items() if is_person(entry.type)}
    unknown = names - lexicon.entries.keys()
    full_names = {name for name in people if JOIN in name} | {
        name
        for name in unknown
        if JOIN in name and all(shape(token) in "AI" and token not in words.lower for token in name.split(JOIN))
    }
    surnames = {name.rpartition(JOIN)[2] for name in full_names} - (lexicon.entries.keys() - people)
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
        if len(word) > 1 and shape(word) in "AI" and word not in lexicon.entries
    }
