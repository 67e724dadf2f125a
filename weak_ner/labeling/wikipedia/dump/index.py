"""A wiki's titles, redirects, categories and links, in a DuckDB file that need not fit in memory.

Tables, all keyed by normalised title:
    pages(id, namespace, title, redirect)       items(namespace, title, item)
    memberships(namespace, title, category)     uses(namespace, title, template)
    flags(namespace, title, flag)               definitions(title, words)
    openings(title, opening)                    stubs(title, place), all but a few of the pages that open alike
    names(part, name, written, target, links)   an anchor text, or with no links a title or bold subject
"""

import glob
import logging
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from weak_ner.jobs.executor import all_cores
from weak_ner.labeling.wikipedia.dump.parsing import Parsed
from weak_ner.labeling.wikipedia.dump.site import ARTICLE, CATEGORY, TEMPLATE
from weak_ner.labeling.wikipedia.text.frames import FEW_PAGES

logger = logging.getLogger(__name__)

MEMORY_LIMIT, RESTING_LIMIT = "700MB", "200MB"
MAX_THREADS = 4  # each needs its share of the memory limit
REDIRECT_HOPS = 4

_FACTS = {
    "kind": "VARCHAR",
    "part": "INTEGER",
    "id": "BIGINT",
    "namespace": "INTEGER",
    "title": "VARCHAR",
    "target": "BIGINT",
    "redirect": "VARCHAR",
    "flags": "VARCHAR[]",
    "categories": "VARCHAR[]",
    "templates": "VARCHAR[]",
    "definition": "VARCHAR[]",
    "opening": "VARCHAR",
    "frame": "BIGINT",
    "names": "STRUCT(name VARCHAR, target VARCHAR, links INTEGER)[]",
}

_TABLES = f"""
CREATE TABLE pages AS
    SELECT id, namespace, title, redirect FROM facts WHERE kind IN ('xml', 'page')
    QUALIFY row_number() OVER (PARTITION BY namespace, title ORDER BY kind DESC, redirect NULLS FIRST, id) = 1;
CREATE TABLE items AS
    SELECT p.namespace, p.title, f.title AS item FROM facts f JOIN pages p USING (id) WHERE kind = 'wikibase_item';
CREATE TABLE uses AS
    SELECT DISTINCT u.namespace, u.title, coalesce(p.redirect, u.template) AS template
    FROM (SELECT namespace, title, unnest(templates) AS template FROM facts) u
    LEFT JOIN (FROM pages WHERE namespace = {TEMPLATE}) p ON p.title = u.template;
CREATE TABLE flags AS
    WITH own AS (SELECT namespace, title, unnest(flags) AS flag FROM facts)
    FROM own WHERE namespace != {TEMPLATE}
    UNION SELECT u.namespace, u.title, flag FROM uses u JOIN own t ON t.namespace = {TEMPLATE} AND t.title = template
    UNION SELECT p.namespace, p.title, kind FROM facts JOIN pages p USING (id)
        WHERE kind IN ('hiddencat', 'disambiguation');
CREATE TABLE memberships AS
    FROM (
        SELECT namespace, title, unnest(categories) AS category FROM facts
        UNION SELECT p.namespace, p.title, coalesce(c.title, t.title)
        FROM (FROM facts WHERE kind = 'categorylinks') c JOIN pages p USING (id)
        LEFT JOIN (FROM facts WHERE kind = 'linktarget') t ON t.id = c.target
        WHERE p.namespace != {TEMPLATE} AND p.redirect IS NULL AND coalesce(c.title, t.title) IS NOT NULL
    ) m ANTI JOIN (FROM flags WHERE namespace = {CATEGORY} AND flag = 'hiddencat') h ON h.title = m.category;
CREATE VIEW definitions AS SELECT title, unnest(definition) AS words FROM facts;
CREATE VIEW openings AS SELECT title, opening FROM facts WHERE opening IS NOT NULL;
CREATE TABLE stubs AS
    SELECT title, row_number() OVER (PARTITION BY frame ORDER BY md5(title)) AS place FROM facts
    WHERE frame IS NOT NULL QUALIFY place > {FEW_PAGES};
CREATE VIEW categories AS
    SELECT category FROM memberships UNION SELECT title FROM pages WHERE namespace = {CATEGORY};
CREATE TABLE redirects AS
    WITH RECURSIVE hops AS (SELECT title, redirect FROM pages WHERE namespace = {ARTICLE} AND redirect IS NOT NULL),
    followed(title, target, hop) AS (
        SELECT title, redirect, 1 FROM hops
        UNION ALL SELECT f.title, h.redirect, hop + 1 FROM followed f JOIN hops h ON h.title = f.target
        WHERE hop < {REDIRECT_HOPS}
    )
    SELECT title, target FROM followed f ANTI JOIN hops h ON h.title = f.target;
CREATE TABLE names AS
    SELECT part, name, n.target AS written, coalesce(r.target, n.target) AS target, links
    FROM (SELECT part, unnest(names, recursive := true) FROM facts) n LEFT JOIN redirects r ON r.title = n.target;
"""


class Index:
    def __init__(self, connection: Any, folder: Path) -> None:
        self._connection = connection
        self._folder = folder

    def run(self, statements: str) -> None:
        self._connection.execute(statements)

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        found: list[tuple[Any, ...]] = self._connection.execute(query, parameters).fetchall()
        return found

    def value(self, query: str, *parameters: object) -> Any:
        return self.rows(query, *parameters)[0][0]

    def stream(self, query: str) -> Iterator[tuple[Any, ...]]:
        cursor = self._connection.cursor().execute(query)
        while batch := cursor.fetchmany(10_000):
            yield from batch

    @contextmanager
    def resting(self, keep: str) -> Iterator[None]:
        """Drops every table but one, and leaves most of its memory to the workers."""
        for (table,) in self.rows("SELECT table_name FROM duckdb_tables() WHERE table_name != ?", keep):
            self.run(f"DROP TABLE {table}")
        self.run(f"SET allocator_bulk_deallocation_flush_threshold = '1MB'; SET memory_limit = '{RESTING_LIMIT}'")
        yield
        self.run(f"SET memory_limit = '{MEMORY_LIMIT}'")

    def load(self, table: str, columns: Mapping[str, str], files: Iterable[Path]) -> None:
        """Make a table of JSON Lines files."""
        self.rows(
            f"CREATE OR REPLACE TABLE {table} AS FROM read_json(?, format = 'newline_delimited', columns = {columns}, "
            "hive_partitioning = false)",
            [glob.escape(str(file)) for file in files],
        )

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        """Make a table of text columns, by way of a file, which is far faster than row by row."""
        file = self._folder / f"{table}.jsonl"
        with file.open("wb") as stream:
            stream.writelines(orjson.dumps(dict(zip(columns, row, strict=True))) + b"\n" for row in rows)
        self.load(table, dict.fromkeys(columns, "VARCHAR"), [file])


@contextmanager
def open_index(parsed: Parsed) -> Iterator[Index]:
    import duckdb

    folder = parsed.parts.folder / "index"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    settings: dict[str, Any] = {
        "memory_limit": MEMORY_LIMIT,
        "threads": min(all_cores(), MAX_THREADS),
        "temp_directory": str(folder),
    }
    # Tables of an in-memory database spill to the temporary folder, and cost a small wiki no disk writes.
    connection = duckdb.connect(config={**settings, "preserve_insertion_order": False})
    try:
        index = Index(connection, folder)
        index.run("SET enable_progress_bar = false")
        index.load("facts", _FACTS, [parsed.parts.path("facts", part) for part in range(len(parsed.sizes))])
        index.run(_TABLES)
        if "linktarget rows" not in parsed.counts and index.value("SELECT count(target) FROM facts"):
            logger.warning(
                "This categorylinks table names its categories through the linktarget table. Give that file too; "
                "without it, only the categories written in the pages count."
            )
        yield index
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        raise OSError(f"The index in {folder} ran out of room: {error}") from error
    finally:
        connection.close()
        shutil.rmtree(folder, ignore_errors=True)
