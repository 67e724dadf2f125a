"""The first pass: each chunk of each dump becomes a part on disk, with its articles and its facts for the index."""

import logging
import pickle
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.jobs.executor import Executor
from weak_ner.jobs.parts import Parts, write_whole
from weak_ner.labeling.token_search import JOIN
from weak_ner.labeling.wikipedia.dump import sql_dump, xml_dump
from weak_ner.labeling.wikipedia.dump.site import (
    ARTICLE,
    CATEGORY,
    NAMESPACES,
    TEMPLATE,
    Site,
    with_aliases,
    without_qualifier,
)
from weak_ner.labeling.wikipedia.dump.streams import Chunk, CutOff, DumpFile
from weak_ner.labeling.wikipedia.dump.xml_dump import Page, Skipped
from weak_ner.labeling.wikipedia.text import wikitext
from weak_ner.labeling.wikipedia.text.articles import Article, tokenize
from weak_ner.labeling.wikipedia.text.frames import frame_of
from weak_ner.labeling.wikipedia.text.markup import TooDeep
from weak_ner.labeling.wikipedia.text.shapes import BREAK

logger = logging.getLogger(__name__)

DEFINITION_WORDS = 4
OPENING_WORDS = 16
MAX_NAMED_SKIPS = 20
UNREAD = "unread template "  # starts the counts' key for a template on a page that lost sentences
PARTS_FORMAT = 3

_FLAGS = {"__HIDDENCAT__": "hiddencat", "__DISAMBIG__": "disambiguation"}
_DISAMBIGUATION_TEMPLATE = re.compile(r"(?:\w+ ){0,2}disambig(?:uation)?|dab|hndis|geodis", re.IGNORECASE)
_SECTION_REDIRECT = re.compile(r"[^\[]{0,100}\[\[[^\[\]#|]{0,300}#")

Progress = Callable[[int], object]


@dataclass(frozen=True)
class Reading:
    """How to read a wiki's dumps."""

    language: str | None = None  # if not the dump's own
    characters: bool = False
    allow_cut_off: bool = False


@dataclass
class Parsed:
    """A wiki on disk, in parts."""

    parts: Parts
    site: Site
    tokenizer: Tokenizer
    sizes: list[int] = field(default_factory=list)  # the characters of article text in each part
    counts: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)  # the first few


class _Task(NamedTuple):
    part: int
    path: Path
    chunk: Chunk
    table: sql_dump.Table | None


def load_articles(parts: Parts, part: int) -> list[Article]:
    articles: list[Article] = pickle.loads(parts.path("articles", part).read_bytes())
    return articles


def parse_dumps(paths: Sequence[Path], work: Path, reading: Reading, executor: Executor, progress: Progress) -> Parsed:
    """Parse XML dumps and SQL tables into the folder `work`. `progress` is told of the bytes read."""
    with ExitStack() as stack:
        files = [stack.enter_context(closing(DumpFile(path))) for path in paths if NAMESPACES not in path.name]
        tables = [_table_in(file) for file in files]
        site = _common_site([file for file, table in zip(files, tables, strict=True) if table is None])
        site = reduce(with_aliases, (path for path in paths if NAMESPACES in path.name), site)
        tokenizer = Tokenizer(reading.language or site.language, reading.characters)
        parsed = Parsed(Parts(work, paths, (tokenizer, PARTS_FORMAT)), site, tokenizer)
        chunks = _chunks(files, tables, reading, progress)
        tasks = (_Task(number, *chunk) for number, chunk in enumerate(chunks))
        state = partial(_PartWriter, parsed.parts, site, tokenizer)
        for result in parsed.parts.map(executor, "parsed", _PartWriter.write, tasks, state):
            size, counts, skipped = orjson.loads(result)
            parsed.sizes.append(size)
            parsed.counts.update(counts)
            parsed.skipped += [Skipped(*page) for page in skipped[: MAX_NAMED_SKIPS - len(parsed.skipped)]]
    return parsed


def _table_in(file: DumpFile) -> sql_dump.Table | None:
    if xml_dump.is_xml_dump(file):
        return None
    if table := sql_dump.read_table(file):
        return table
    raise InputError(
        f"{file.path} is {'not' if file.head else 'empty or cut off at its start, so not'} a MediaWiki XML dump or SQL "
        "table. Give the pages-articles file, without its index; `weak-ner download` fetches it."
    )


def _common_site(files: list[DumpFile]) -> Site:
    if not files:
        raise InputError("The SQL tables hold no text. Give the pages-articles XML dump as well.")
    first, *others = map(xml_dump.read_site, files)
    for file, site in zip(files[1:], others, strict=True):
        if site.language != first.language:
            raise InputError(
                f"{files[0].path} is in the language {first.language}, but {file.path} in {site.language}. "
                "Make a corpus of each wiki apart."
            )
    return first


def _chunks(
    files: list[DumpFile], tables: list[sql_dump.Table | None], reading: Reading, progress: Progress
) -> Iterator[tuple[Path, Chunk, sql_dump.Table | None]]:
    for file, table in zip(files, tables, strict=True):
        reported = 0
        try:
            for chunk in sql_dump.row_chunks(file) if table else xml_dump.page_chunks(file):
                progress(file.position - reported)
                reported = file.position
                yield file.path, chunk, table
        except CutOff as error:
            if not reading.allow_cut_off:
                advice = "Download it again, or pass --allow-cut-off to go on with what comes before."
                raise InputError(f"{error} {advice}") from error
            logger.warning("%s Going on with what comes before.", error)


@dataclass
class _PartWriter:
    parts: Parts
    site: Site
    tokenizer: Tokenizer

    def write(self, task: _Task) -> bytes:
        """Save a chunk's articles and facts, and return its counts."""
        if not self.parts.folder.is_dir():
            raise InputError(f"A worker cannot see {self.parts.folder}. Put --work on a disk that all workers share.")
        data = task.chunk.read(task.path)
        articles: list[Article] = []
        skipped: list[Skipped] = []
        counts: Counter[str] = Counter()
        if task.table:
            facts = sql_dump.read_facts(data, task.table, self.site, task.path)
        else:
            facts = self._page_facts(data, task.part, articles, skipped, counts)
        lines = [orjson.dumps(fact, option=orjson.OPT_APPEND_NEWLINE) for fact in facts]
        counts.update({f"{task.table.name} rows": len(lines)} if task.table else {"skipped pages": len(skipped)})
        write_whole(self.parts.path("facts", task.part), b"".join(lines))
        write_whole(self.parts.path("articles", task.part), pickle.dumps(articles))
        size = sum(len(article.stored) for article in articles)
        return orjson.dumps([size, counts, [tuple(page) for page in skipped[:MAX_NAMED_SKIPS]]])

    def _page_facts(
        self, data: bytes, part: int, articles: list[Article], skipped: list[Skipped], counts: Counter[str]
    ) -> Iterator[dict[str, Any]]:
        for page in xml_dump.read_pages(data, self.site):
            if isinstance(page, Skipped):
                skipped.append(page)
            elif page.namespace in (ARTICLE, CATEGORY, TEMPLATE):
                fact = {"kind": "xml", "part": part, "id": page.id, "namespace": page.namespace, "title": page.title}
                try:
                    yield fact | self._describe(page, articles, counts)
                except TooDeep as error:
                    skipped.append(Skipped(page.title, str(error)))

    def _describe(self, page: Page, articles: list[Article], counts: Counter[str]) -> dict[str, Any]:
        title_name = JOIN.join(self.tokenizer.tokens(without_qualifier(page.title)))
        names = [{"name": title_name, "target": page.title, "links": 0}] if page.namespace == ARTICLE else []
        if page.redirect is not None:
            counts["redirects"] += page.namespace == ARTICLE
            section = "#" if _SECTION_REDIRECT.match(page.text) else ""
            return {"redirect": self.site.title_in(page.namespace, page.redirect) + section, "names": names}
        flags = [flag for word, flag in _FLAGS.items() if word in page.text]
        if page.namespace == TEMPLATE:
            return {"flags": flags}
        parsed = wikitext.parse(page.text, self.site, page.title)
        fact: dict[str, Any] = {"flags": flags, "categories": parsed.categories, "templates": parsed.templates}
        if page.namespace == CATEGORY:
            return fact
        if any(map(_DISAMBIGUATION_TEMPLATE.fullmatch, parsed.templates)):
            flags.append("disambiguation")
        article, damaged = tokenize(page.title, parsed, self.tokenizer)
        counts.update({"articles": 1, "damaged sentences": damaged})
        counts.update(UNREAD + name for name in parsed.unread[-damaged:] if damaged)
        articles.append(article)
        tokens = article.tokens()
        links = Counter((JOIN.join(tokens[start:end]), target) for start, end, target in article.anchors)
        names += [{"name": name, "target": target, "links": count} for (name, target), count in links.items()]
        names += [{"name": JOIN.join(tokens[a:b]), "target": page.title, "links": 0} for a, b in article.subjects[:1]]
        opening = article.opening()
        frame = frame_of(tokens, article.shapes[: len(opening) + 1], article.anchors[:20] + article.subjects)
        described = {"definition": _definition(article, tokens), "opening": " ".join(opening[:OPENING_WORDS])}
        return fact | described | {"names": names, "frame": frame}


def _definition(article: Article, tokens: list[str]) -> list[str]:
    """The first plain words after the subject, and their pairs: "is a village" says what the page is about."""
    words: list[str] = []
    depth = 0
    for token in tokens[article.subjects[0][1] if article.subjects else 1 :][:60]:
        if token == BREAK or len(words) == DEFINITION_WORDS:
            break
        depth += (token in "(（") - (token in ")）")
        if depth <= 0 and token[0].isalpha() and not token[0].istitle():
            words.append(token)
    return list(dict.fromkeys(words + [" ".join(pair) for pair in zip(words, words[1:], strict=False)]))
