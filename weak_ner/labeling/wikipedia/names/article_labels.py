"""An article's labels: from its anchors alone, as in the paper, or from all that the wiki says of its names."""

from collections.abc import Sequence

from weak_ner.corpus.sentence import Label
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN
from weak_ner.labeling.token_search import JOIN
from weak_ner.labeling.wikipedia.names.known_names import DICTIONARY, GUESS, SPELLING, SUBJECT, Entry, KnownNames
from weak_ner.labeling.wikipedia.names.mentions import Mention, acronym_after
from weak_ner.labeling.wikipedia.page_types.links import Targets
from weak_ner.labeling.wikipedia.text.articles import Article
from weak_ner.labeling.wikipedia.text.shapes import is_capitalised

MAX_ENDING = 3  # characters
ANCHOR, SIMILAR_PAGE, LINKED, SHORT_FORM = "anchor", "similar page", "linked in the article", "short form"
SOURCES = (ANCHOR, SIMILAR_PAGE, SUBJECT, LINKED, SHORT_FORM, DICTIONARY, GUESS, SPELLING)


def anchor_labels(article: Article, tokens: Sequence[str], targets: Targets) -> list[Label]:
    """Cao et al. 2019, section 4.1. A red link, a page with no categories, or a tie gives a name of unknown type."""
    labels = []
    for start, end, title in article.anchors:
        target = targets.get((JOIN.join(tokens[start:end]), title))
        if not target or target.spread or target.type == UNKNOWN:
            labels.append(Label(start, end, (), ANCHOR))
        elif target.type and target.type != OUTSIDE:
            labels.append(Label(start, end, (target.type,), ANCHOR, target.confidence))
    return labels


def all_labels(article: Article, tokens: Sequence[str], targets: Targets, known_names: KnownNames) -> list[Label]:
    """What the article itself says of a name comes first, and then what the whole wiki says."""
    local = _local_names(article, tokens, targets, known_names)
    mentions = known_names.finder.find(article, tokens, local.keys() - known_names.finder.known.names)
    _add_short_forms(local, mentions, tokens, known_names)
    labels = []
    for start, end, name, title in mentions:
        target = targets.get((name, title)) if title else None
        entry = local.get(name) or known_names.entries.get(name)
        if target and target.type and target.type != UNKNOWN:
            entry = Entry(target.type, SIMILAR_PAGE if target.spread else ANCHOR, target.confidence)
        elif title and entry and entry.source not in (GUESS, SPELLING, SHORT_FORM):
            entry = None  # the link says that this is some other page's name
        if entry and entry.type != OUTSIDE and known_names.fits(name, entry.type):
            start = end - known_names.core(name, entry.type).count(JOIN) - 1
            labels.append(Label(start, end, (entry.type,), entry.source, entry.confidence))
        elif title and not entry:
            is_tie = bool(target and target.type == UNKNOWN)
            if is_tie or not target and known_names.capitalised_types and is_capitalised(tokens[start]):
                labels.append(Label(start, end, (), ANCHOR, optional=not is_tie))
    return labels


def _local_names(
    article: Article, tokens: Sequence[str], targets: Targets, known_names: KnownNames
) -> dict[str, Entry]:
    """Editors set the subject in bold and link a name once. Its other mentions here mean the same."""
    local: dict[str, Entry] = {}
    subject = targets.get(("", article.title))
    if subject and subject.type and subject.type != UNKNOWN:
        for start, end in article.subjects:
            local[JOIN.join(tokens[start:end])] = Entry(subject.type, SUBJECT)
    elif subject:  # a film, say, that shares its name with a town
        for name in (JOIN.join(tokens[start:end]) for start, end in article.subjects):
            if name in known_names.entries and known_names.entries[name].source != GUESS:
                local[name] = Entry(OUTSIDE, SUBJECT)
    for start, end, title in article.anchors:
        name = JOIN.join(tokens[start:end])
        target = targets.get((name, title))
        if target and target.type and target.type != UNKNOWN:
            local.setdefault(name, Entry(target.type, LINKED))
    local = _with_other_endings(article, tokens, local) | local
    for name, entry in list(local.items()):
        local.setdefault(known_names.core(name, entry.type), entry)
        if entry.type not in known_names.capitalised_types:
            local.setdefault(name[0].lower() + name[1:], entry)
        for word in known_names.short_forms(name, entry):
            local.setdefault(word, Entry(entry.type, SHORT_FORM))
    return {name: entry for name, entry in local.items() if len(name) > 1 and known_names.fits(name, entry.type)}


def _with_other_endings(article: Article, tokens: Sequence[str], local: dict[str, Entry]) -> dict[str, Entry]:
    """In a script without case, a link such as [[서울]]에서 shows that the title takes endings, so 서울은 is it too."""
    stems = {
        title: local[tokens[start]]
        for start, end, title in article.anchors
        if end == start + 1 and article.shapes[start] == "c" and 1 < len(title) < len(tokens[start])
        if tokens[start].startswith(title) and tokens[start] in local
    }
    sizes = range(MAX_ENDING, -1, -1) if stems else ()
    return {word: stems[stem] for size in sizes for word in set(tokens) if (stem := word[: len(word) - size]) in stems}


def _add_short_forms(
    local: dict[str, Entry], mentions: list[Mention], tokens: Sequence[str], known_names: KnownNames
) -> None:
    """The surnames of the people named here, and the acronyms that follow names in brackets."""
    for start, end, name, _ in mentions:
        entry = (local.get(name) or known_names.entries.get(name)) if JOIN in name else None
        if not entry:
            continue
        forms = known_names.short_forms(name, entry)
        if acronym := acronym_after(tokens, start, end):
            forms.append(acronym)
        for form in forms:
            known = known_names.entries.get(form)
            if not known or known.source == GUESS and known.confidence <= entry.confidence:
                local.setdefault(form, Entry(entry.type, SHORT_FORM, entry.confidence))
