"""What the index knows of each part's links, handed to the workers a part at a time."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from weak_ner.labeling.wikipedia.dump.index import Index
from weak_ner.labeling.wikipedia.page_types.assigning import SPREAD


class Target(NamedTuple):
    """The page that a link leads to, as `page_types` has it."""

    type: str | None
    confidence: float  # Eq 2's p(y | C(e)) p(C(e) | x), averaged over the anchor's tokens
    spread: bool


# By anchor text and title as written; a part's own articles have an empty text. Pages with no row there are absent.
Targets = dict[tuple[str, str], Target]

# Spread types stay out of the shares of the others, so that the silver sets owe nothing to them.
_TARGETS = f"""
CREATE TABLE targets AS
    WITH anchors AS (
        SELECT name, type, source = '{SPREAD}' AS spread, sum(links) AS links
        FROM names LEFT JOIN page_types ON title = target WHERE links > 0 GROUP BY ALL
    ),
    tokens AS (SELECT name, type, spread, links, unnest(string_split(name, chr(9))) AS token FROM anchors),
    totals AS (SELECT token, sum(links) AS total FROM tokens GROUP BY token),
    typed AS (
        SELECT token, type, sum(links) AS every, sum(links) FILTER (NOT spread) AS direct FROM tokens
        WHERE type IS NOT NULL GROUP BY token, type
    ),
    shares AS (
        SELECT name, type, spread, avg((if(spread, every, direct) / total)::DECIMAL(9, 8)) AS share
        FROM tokens JOIN typed USING (token, type) JOIN totals USING (token) GROUP BY name, type, spread
    ),
    found AS (
        SELECT DISTINCT part, if(links > 0, name, '') AS name, written, type, probability, source = '{SPREAD}' AS spread
        FROM names JOIN page_types ON title = target WHERE links > 0 OR written = target
    )
    SELECT part, name, written, type, probability * coalesce(share, 1), spread
    FROM found LEFT JOIN shares USING (name, type, spread)
"""


def resolve_links(index: Index) -> None:
    index.run(_TARGETS)


def targets_by_part(index: Index, parts: list[int]) -> Iterator[Targets]:
    """The targets of each of `parts`, which are in rising order."""
    groups = groupby(index.stream("FROM targets ORDER BY part"), key=lambda row: row[0])
    found = -1
    rows: Iterator[tuple] = iter(())
    for part in parts:
        while found < part:
            found, rows = next(groups, (parts[-1] + 1, iter(())))
        yield {(name, title): Target(*rest) for _, name, title, *rest in rows} if found == part else {}
