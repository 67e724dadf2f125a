"""Finding the types file's categories, templates and pages in a wiki."""

import logging
import re
import time
from collections.abc import Iterator

import regex

from weak_ner.corpus.errors import InputError
from weak_ner.labeling.wikipedia.dump.index import Index
from weak_ner.labeling.wikipedia.dump.site import ARTICLE, CATEGORY, TEMPLATE, Site
from weak_ner.labeling.wikipedia.page_types.type_map import TypeMap

logger = logging.getLogger(__name__)

_PATIENCE = 2.0  # seconds that a pattern may fall behind a thousand categories a second
_ITEM = re.compile(r"Q\d+")
_KNOWN = {
    CATEGORY: "SELECT category AS title FROM categories",
    TEMPLATE: "SELECT DISTINCT template AS title FROM uses",
    ARTICLE: "SELECT DISTINCT target AS title FROM names",
}
_KIND = {CATEGORY: "category", TEMPLATE: "template", ARTICLE: "page"}


def load_roots(index: Index, type_map: TypeMap, site: Site) -> None:
    """Make `roots(namespace, title, type)`. A category that the wiki lacks is an error, with the nearest names."""
    written = [
        (str(namespace), site.title_in(namespace, name), label)
        for label, roots in type_map.roots.items()
        for namespace, names in ((CATEGORY, roots.categories), (TEMPLATE, roots.templates), (ARTICLE, roots.pages))
        for name in names
    ]
    index.insert("written_roots", ["namespace", "title", "type"], written + list(_by_pattern(index, type_map)))
    index.run(f"""
        CREATE TABLE roots AS
        SELECT DISTINCT w.namespace::INTEGER AS namespace, type,
            coalesce(i.title, r.target, t.redirect, w.title) AS title
        FROM written_roots w
        LEFT JOIN items i ON i.namespace::VARCHAR = w.namespace AND i.item = w.title
        LEFT JOIN redirects r ON w.namespace = '{ARTICLE}' AND r.title = w.title
        LEFT JOIN (FROM pages WHERE namespace = {TEMPLATE}) t ON w.namespace = '{TEMPLATE}' AND t.title = w.title
    """)
    problems = []
    for namespace in sorted({int(namespace) for namespace, _, _ in written}):
        query = f"SELECT title, type FROM roots ANTI JOIN ({_KNOWN[namespace]}) USING (title) WHERE namespace = ?"
        missing = index.rows(query + " ORDER BY ALL LIMIT 20", namespace)
        for title, label in missing:
            problem = f"{type_map.name}: this wiki has no {_KIND[namespace]} {title!r} ({label}). "
            problem += _advice(index, namespace, title)
            if namespace == CATEGORY and not type_map.shipped:
                problems.append(problem)
            else:
                logger.warning(problem)
    if problems:
        raise InputError("\n".join(problems))


def _by_pattern(index: Index, type_map: TypeMap) -> Iterator[tuple[str, str, str]]:
    patterns = [(regex.compile(text), label) for label, roots in type_map.roots.items() for text in roots.patterns]
    unused = dict(patterns)
    allowance = dict.fromkeys(unused, _PATIENCE)
    for (category,) in index.stream("FROM categories") if patterns else ():
        for pattern, label in patterns:
            start = time.thread_time()
            try:
                match = pattern.search(category, timeout=max(allowance[pattern], 1e-3))
            except TimeoutError:
                raise InputError(
                    f"{type_map.name}: the pattern {pattern.pattern!r} of {label} takes too long, as on the category "
                    f"{category!r}. Look for a repetition inside a repetition, such as (a+)+, and simplify it."
                ) from None
            allowance[pattern] = min(allowance[pattern] + 1e-3 - (time.thread_time() - start), _PATIENCE)
            if match:
                unused.pop(pattern, None)
                yield str(CATEGORY), category, label
    for pattern, label in unused.items():
        logger.warning("%s: the pattern %r (%s) matches no category.", type_map.name, pattern.pattern, label)


def nearest_titles(index: Index, namespace: int, title: str) -> str:
    query = f"FROM ({_KNOWN[namespace]}) ORDER BY jaro_winkler_similarity(lower(title), lower(?)) DESC, title LIMIT 3"
    nearest = [repr(name) for (name,) in index.rows(query, title)]
    return f"The nearest are {', '.join(nearest)}." if nearest else "It has none at all."


def _advice(index: Index, namespace: int, title: str) -> str:
    if not _ITEM.fullmatch(title):
        return nearest_titles(index, namespace, title)
    if index.value("SELECT count(*) FROM items"):
        return "No page of its kind is linked to that Wikidata item."
    return "Wikidata items are looked up in the page_props table: give that file too."
