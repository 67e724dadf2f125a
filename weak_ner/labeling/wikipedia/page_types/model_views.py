"""Typing pages, red links and other names by what some models make of their mentions, pooled over the wiki.

A tagger for another language knows few of the names. The wiki says which mentions are of one thing, so one telling
answer about any of them is enough. The pages that get none are left to their categories and to the guesser.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from more_itertools import chunked
from tqdm import tqdm

from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.labeling.sources import Source, ask
from weak_ner.labeling.token_search import JOIN
from weak_ner.labeling.wikipedia.dump.site import without_qualifier
from weak_ner.labeling.wikipedia.names.known_names import is_person
from weak_ner.labeling.wikipedia.names.words import Words
from weak_ner.labeling.wikipedia.page_types.model_habits import Answer, Habits, decoys
from weak_ner.labeling.wikipedia.text.articles import Article
from weak_ner.labeling.wikipedia.text.shapes import BREAK

MENTIONS = 3  # that are read of each page, beside its opening sentence
MAX_SENTENCES = 30_000
MAX_NAMES = 20_000
MAX_TOKENS = 80  # of a sentence
MIN_SHARE = 0.6  # of a page's votes

Teachers = Callable[[list[Sentence]], Sequence[Source]]  # gets the sentences that they will be asked about
Question = tuple[Sentence, list[tuple[int, int, str]]]  # with its mentions, and their pages or ""
Votes = dict[str, Counter[str]]


@dataclass
class Views:
    """The weight of the votes for each type, for `O`, and under `?` of those that say nothing."""

    types: set[str] = field(default_factory=set)
    pages: Votes = field(default_factory=lambda: defaultdict(Counter))  # by title, redirects followed
    names: Votes = field(default_factory=lambda: defaultdict(Counter))  # by text


def verdicts(votes: Votes) -> Iterable[tuple[str, str, float]]:
    """For each key on which the votes mostly agree: their type, and its share."""
    for key, own in votes.items():
        kind, total = max(sorted(own), key=own.__getitem__), own.total()
        if kind != UNKNOWN and own[kind] >= max(MIN_SHARE * total, 1.5 if kind == OUTSIDE else 1):
            yield key, kind, round(own[kind] / (total + 0.5), 3)


def ask_models(
    articles: Sequence[Article], redirects: dict[str, str], teachers: Teachers, tokenizer: Tokenizer
) -> Views:
    characters, words = tokenizer.by_character, Words.count(articles)
    questions = _telling_sentences(articles, redirects, characters)
    titles = {title: tokenizer.tokens(without_qualifier(title)) for _, links in questions for _, _, title in links}
    alone = [(tokens, title) for title, tokens in sorted(titles.items()) if tokens]
    alone += [(name.split(JOIN), "") for name in _unlinked_names(articles, words)]
    questions = [_alone(tokens, title, characters) for tokens, title in alone] + questions
    lures = [_alone(tokens, "", characters) for tokens in decoys(words)]
    sources = teachers([sentence for sentence, _ in lures + questions])
    views = Views({name for source in sources for name in source.types})
    for source in sources:
        habits = Habits(answer for _, _, answer in _answers(source, lures))
        heard = Counter[str]()
        for name, title, answer in _answers(source, questions):
            heard[title] += 1
            if not title or heard[title] <= MENTIONS + 2:  # or a bot's thousand sentences would outvote all others
                views.names[JOIN.join(name)].update(vote := _vote(answer, name, habits, words))
                views.pages[title].update(vote)
    views.pages.pop("", None)
    return views


def _answers(source: Source, questions: list[Question]) -> Iterator[tuple[list[str], str, Answer]]:
    """For each mention: its tokens, its page, and what the source says of it."""
    for some in chunked(tqdm(questions, desc="Typing pages", disable=None, leave=False), 256):
        for (sentence, links), labels in zip(some, ask(source, [one for one, _ in some]), strict=True):
            if labels is not None:
                yield from ((sentence.tokens[a:b], title, _answer(labels, a, b)) for a, b, title in links)


def _answer(labels: list[Label], start: int, end: int) -> Answer:
    """The type that most of these tokens get, with its lowest confidence."""
    tokens, confidences = Counter[str](), defaultdict[str, list[float]](list)
    for label in labels:
        if label.types and not label.outside and (shared := min(end, label.end) - max(start, label.start)) > 0:
            tokens[label.types[0]] += shared
            confidences[label.types[0]].append(label.confidence)
    kind, count = max(tokens.items(), key=lambda item: item[1], default=(OUTSIDE, 0))
    return Answer(kind, min(confidences[kind])) if count and count >= end - start - tokens.total() else Answer(OUTSIDE)


def _vote(answer: Answer, name: list[str], habits: Habits, words: Words) -> dict[str, float]:
    """A model's habit of finding people is mostly right where the words are written as a full name."""
    if habits.is_telling(answer) or is_person(answer.type) and words.is_full_name(name):
        return {answer.type: 1}
    return {OUTSIDE if answer.type == OUTSIDE else UNKNOWN: habits.fluency}


def _alone(tokens: list[str], title: str, characters: bool) -> Question:
    return Sentence(tokens, [UNKNOWN] * len(tokens), characters=characters), [(0, len(tokens), title)]


def _unlinked_names(articles: Sequence[Article], words: Words) -> list[str]:
    """The commonest runs of capitalised words."""
    counts = Counter[str]()
    for article in articles:
        tokens = article.tokens()
        counts.update(JOIN.join(tokens[start:end]) for start, end in words.runs(tokens, article.shapes))
    return [name for name, _ in counts.most_common(MAX_NAMES)]


def _telling_sentences(articles: Sequence[Article], redirects: dict[str, str], characters: bool) -> list[Question]:
    """Each with the pages that it mentions. The most linked pages come first."""
    places: dict[tuple[int, int], list[tuple[int, int, str]]] = defaultdict(list)
    mentions: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for number, article in enumerate(articles):
        own = [(start, end, article.title) for start, end in article.subjects[:1]]
        for rank, (start, end, title) in enumerate(own + article.anchors):
            first, title = article.shapes.rindex(BREAK, 0, start) + 1, redirects.get(title, title)
            if article.shapes.index(BREAK, start) - first <= MAX_TOKENS and "#" not in title:
                places[number, first].append((start - first, end - first, title))
                mentions[title].insert(0 if rank < len(own) else len(mentions[title]), (number, first))
    chosen: set[tuple[int, int]] = set()
    for title in sorted(mentions, key=lambda title: (-len(mentions[title]), title)):
        if len(chosen) < MAX_SENTENCES:
            chosen.update(mentions[title][: MENTIONS + 1])
    sentences = []
    for number, first in sorted(chosen):
        tokens = articles[number].tokens()[first : articles[number].shapes.index(BREAK, first)]
        sentence = Sentence(tokens, [UNKNOWN] * len(tokens), document=articles[number].title, characters=characters)
        sentences.append((sentence, places[number, first]))
    return sentences
