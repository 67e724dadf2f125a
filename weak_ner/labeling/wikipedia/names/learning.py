"""Learning the known names from a wiki's links and a sample of its articles."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from weak_ner.corpus.tags import OUTSIDE
from weak_ner.labeling.token_search import JOIN
from weak_ner.labeling.wikipedia.dump.index import Index
from weak_ner.labeling.wikipedia.names.conventions import by_spelling
from weak_ner.labeling.wikipedia.names.guessing import guess_types
from weak_ner.labeling.wikipedia.names.honorifics import honorifics_in_guesses, honorifics_in_text
from weak_ner.labeling.wikipedia.names.known_names import DICTIONARY, GUESS, Entry, KnownNames, is_person
from weak_ner.labeling.wikipedia.names.mentions import Mention, MentionFinder, NameSet
from weak_ner.labeling.wikipedia.names.usage import Usage
from weak_ner.labeling.wikipedia.names.words import Words
from weak_ner.labeling.wikipedia.text.articles import Article
from weak_ner.labeling.wikipedia.text.shapes import is_capitalised, shape

MAX_NAMES = 300_000  # the most linked; rarer ones still label the articles that link them
MIN_AGREEMENT = 0.7  # of a name's links, the share that lead to its type
MIN_LINK_RATE = 0.1  # of the articles that use a name, the share that link it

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


class _Linked(NamedTuple):
    type: str | None
    agreement: float
    links: int
    titled: bool  # a title, a redirect or a bold subject, and not only an anchor text
    categorised: bool


def learn_known_names(index: Index, articles: Sequence[Article], seen: dict[str, Entry]) -> KnownNames:
    """`seen` are the names that a model has found outside any link."""
    linked = {name: _Linked(*rest) for name, *rest in index.rows(_NAMES)}
    words = Words.count(articles)
    known_names = KnownNames(
        MentionFinder(words, NameSet([], words), _heads(linked, words)), _capitalised_types(linked)
    )
    _add_linked_names(known_names, linked)
    finder = known_names.finder
    finder.known = NameSet([*known_names.entries, *(name for name in linked if _looks_proper(name, words))], words)

    found = [finder.find(article, article.tokens()) for article in articles]
    _drop_seldom_linked(known_names, linked, found)
    finder.honorifics = honorifics_in_text(known_names, {mention.name for mentions in found for mention in mentions})

    for name, entry in seen.items():
        if len(name) > 1 and name not in linked and _looks_proper(name, words) and not words.is_common(name):
            known_names.entries.setdefault(name, entry)
    _add_cores(known_names)
    _add_guesses(known_names, linked, articles, found)
    finder.honorifics |= honorifics_in_guesses(known_names)
    _add_cores(known_names)
    return known_names


def _add_cores(known_names: KnownNames) -> None:
    for name, entry in list(known_names.entries.items()):
        known_names.entries.setdefault(known_names.core(name, entry.type), entry)


def _add_guesses(
    known_names: KnownNames, linked: dict[str, _Linked], articles: Sequence[Article], found: list[list[Mention]]
) -> None:
    finder = known_names.finder
    whole_names = {name for name, entry in known_names.entries.items() if not is_person(entry.type)}
    usage = Usage(finder.words, finder.honorifics, whole_names)
    for article, mentions in zip(articles, found, strict=True):
        tokens = article.tokens()
        usage.add_article(tokens, finder.without_honorifics(mentions, tokens))
    for name, known in linked.items():
        if known.categorised and not known.type:
            usage.add_trait(name, "has categories that reach no root")
    seeds = dict.fromkeys(usage.non_names(), OUTSIDE) | {
        name: entry.type for name, entry in known_names.entries.items()
    }
    for name, guess in guess_types(usage.features(), seeds).items():
        # Capitals are the only sign that some text is a name at all. Without them, its words must vouch for it.
        is_proper = guess.type in known_names.capitalised_types and _looks_proper(name, finder.words)
        if (
            guess.type == OUTSIDE
            or len(name) < 2
            or name in finder.honorifics
            or not known_names.fits(name, guess.type)
        ):
            continue
        # "Modern Greek" is built on an adjective, and "Miss Ghana" only resembles the place in it.
        parts = {seeds.get(word) for word in name.split(JOIN)}
        is_derived = OUTSIDE in parts or guess.type in parts and not is_person(guess.type)
        if is_proper and not is_derived and not finder.words.is_common(name) or guess.by_words and JOIN in name:
            known_names.entries[name] = Entry(guess.type, GUESS, guess.probability)
    non_names = {name for name, label in seeds.items() if label == OUTSIDE}
    known_names.entries |= by_spelling(known_names, usage.in_context(), non_names)
    known_names.no_surnames = usage.free_words() | non_names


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


def _add_linked_names(known_names: KnownNames, linked: dict[str, _Linked]) -> None:
    typed = {
        name: Entry(known.type, DICTIONARY, round(known.agreement, 4))
        for name, known in linked.items()
        if known.type and known.agreement >= MIN_AGREEMENT and len(name) > 1 and known_names.fits(name, known.type)
    }
    known_names.entries.update(typed)
    for name, entry in typed.items():
        core = known_names.core(name, entry.type)
        if core != name:
            del known_names.entries[name]
            known_names.entries.setdefault(core, entry)
        elif entry.type not in known_names.capitalised_types and entry.type != OUTSIDE:
            for variant in (name[0].lower() + name[1:], name[0].title() + name[1:]):
                known_names.entries.setdefault(variant, entry)


def _drop_seldom_linked(known_names: KnownNames, linked: dict[str, _Linked], found: list[list[Mention]]) -> None:
    """A name that editors seldom link is mostly something else. A capitalised title needs no such proof."""
    used = Counter(name for mentions in found for name in {mention.name for mention in mentions})
    links = Counter(name for mentions in found for name in {mention.name for mention in mentions if mention.target})
    for name in used.keys() & known_names.entries.keys():
        is_title = name not in linked or linked[name].titled
        if is_title and _looks_proper(name, known_names.finder.words):
            continue
        if (links[name] + 1) / (used[name] + 1) < MIN_LINK_RATE / (2 if is_title else 1):
            del known_names.entries[name]
