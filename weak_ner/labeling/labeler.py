"""Applying several sources to sentences, together with whatever claims the sentences already have."""

from collections.abc import Sequence
from itertools import chain

from weak_ner.corpus.sentence import GOLD, Label, Sentence, Sources
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.labeling.claims import INPUT, FileSources, with_sources
from weak_ner.labeling.merging import merge
from weak_ner.labeling.quality import score
from weak_ner.labeling.sources import Dictionary, Source


def label_sentences(sentences: Sequence[Sentence], sources: Sequence[Source]) -> None:
    """Adds the claims of `sources` to the sentences, and sets their tags and scores. Tags that they have are weak."""
    if tagged := [one for one in sentences if not one.sources and one.tags.count(UNKNOWN) < len(one.tags)]:
        own = FileSources(INPUT)
        own.survey(tagged)
        for sentence in tagged:
            own.fill_in(sentence)
    readers, claims = _ask(sources, [sentence.tokens for sentence in sentences])
    for sentence, *lists in zip(sentences, *claims, strict=True):
        sentence.sources = with_sources(sentence.sources, readers) if sentence.sources else readers
        labels = lists[0] if len(lists) == 1 else list(chain.from_iterable(lists))
        if labels or sentence.labels:
            merge(sentence, labels)
            score(sentence)
        else:
            sentence.confidence = sentence.coverage = 0.0


def _ask(sources: Sequence[Source], tokens: list[list[str]]) -> tuple[Sources, list[list[list[Label]]]]:
    """The sources' names with their types, and each one's labels. A second source of one name becomes `NAME (2)`."""
    readers: Sources = {}
    claims = []
    for source in sources:
        lists = source.label_tokens(tokens)
        if isinstance(source, Dictionary):
            known = source.lists
        else:
            stated = [name] if (name := getattr(source, "name", None)) else []
            names = [*stated, *(label.source for labels in lists for label in labels)]
            known = dict.fromkeys(names, tuple(sorted(source.types)))
        for name, types in known.items():
            free, number = name, 1
            while free in readers and free != GOLD:
                free = f"{name} ({(number := number + 1)})"
            if free != name:
                lists = [[one._replace(source=free) if one.source == name else one for one in own] for own in lists]
            readers = with_sources(readers, {free: types})
        claims.append(lists)
    return readers, claims
