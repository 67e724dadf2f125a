"""The whole job: parse the dumps, type the pages, label the sentences, write the splits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from pathlib import Path

from tqdm import tqdm

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import atomic_output
from weak_ner.corpus.tags import OUTSIDE
from weak_ner.jobs.executor import Executor
from weak_ner.labeling.wikipedia.dump.index import Index, open_index
from weak_ner.labeling.wikipedia.dump.parsing import Parsed, Reading, load_articles, parse_dumps
from weak_ner.labeling.wikipedia.names.known_names import Entry, KnownNames
from weak_ner.labeling.wikipedia.names.learning import learn_known_names
from weak_ner.labeling.wikipedia.page_types.assigning import MODEL, spread_types, type_pages
from weak_ner.labeling.wikipedia.page_types.links import resolve_links, targets_by_part
from weak_ner.labeling.wikipedia.page_types.model_views import Teachers, Views, ask_models, verdicts
from weak_ner.labeling.wikipedia.page_types.roots import load_roots
from weak_ner.labeling.wikipedia.page_types.type_map import TypeMap
from weak_ner.labeling.wikipedia.page_types.type_table import load_type_table
from weak_ner.labeling.wikipedia.sentences import SentenceLabeler
from weak_ner.labeling.wikipedia.splits import SPLITS, Totals, write_splits
from weak_ner.labeling.wikipedia.text.articles import Article
from weak_ner.labeling.wikipedia.text.frames import FEW

SAMPLE_CHARACTERS = 12_000_000  # of article text, from which names are learnt


@dataclass(frozen=True)
class Typing:
    """How pages get their types."""

    type_map: TypeMap
    table: Path | None = None
    anchors_only: bool = False
    teachers: Teachers | None = field(default=None, repr=False)


@dataclass
class Summary:
    parsed: Parsed
    pages: Counter[str]  # by type, also for a type with none
    totals: Totals


def read_wiki(dumps: Sequence[Path], work: Path, reading: Reading, executor: Executor) -> Parsed:
    size = sum(path.stat().st_size for path in dumps)
    with tqdm(desc="Reading", total=size or None, unit="B", unit_scale=True, disable=None, leave=False) as bar:
        return parse_dumps(dumps, work, reading, executor, bar.update)


@contextmanager
def typed_index(parsed: Parsed, typing: Typing) -> Iterator[tuple[Index, Views]]:
    with open_index(parsed) as index:
        load_roots(index, typing.type_map, parsed.site)
        load_type_table(index, typing.table, parsed.site)
        views = _load_views(index, parsed, typing)
        type_pages(index, plain=typing.anchors_only)
        if not typing.anchors_only:
            spread_types(index)
        yield index, views


def _load_views(index: Index, parsed: Parsed, typing: Typing) -> Views:
    """Makes `model_types`. Where a types file is given, other types count as no name."""
    views = Views()
    if typing.teachers:
        redirects = dict(index.rows("FROM redirects"))
        views = ask_models(_sample(parsed), redirects, typing.teachers, parsed.tokenizer)
        views.types &= set(typing.type_map.roots or views.types)
    rows = (
        (title, kind if kind in views.types else OUTSIDE, str(share), f"{share:.0%} of the votes")
        for title, kind, share in verdicts(views.pages)
    )
    index.insert("model_types", ["title", "type", "probability", "reason"], rows)
    return views


def known_names_of(parsed: Parsed, index: Index, views: Views) -> KnownNames:
    stubs = {title for (title,) in index.rows("SELECT title FROM stubs WHERE place > ?", FEW)}
    seen = {name: Entry(kind, MODEL, share) for name, kind, share in verdicts(views.names) if kind in views.types}
    return learn_known_names(index, [article for article in _sample(parsed) if article.title not in stubs], seen)


def build_corpus(parsed: Parsed, typing: Typing, out: Path, executor: Executor, typed_only: bool = False) -> Summary:
    """Write train.jsonl, dev.jsonl and test.jsonl into `out`. `typed_only` drops sentences with no mention."""
    numbers = [part for part, size in enumerate(parsed.sizes) if size]
    with typed_index(parsed, typing) as (index, views):
        pages = Counter(dict.fromkeys([*typing.type_map.roots, *sorted(views.types)], 0))
        pages.update(dict(index.rows("SELECT type, count(*) FROM page_types WHERE type != '?' GROUP BY 1 ORDER BY 1")))
        del pages[OUTSIDE]
        if not pages.total():
            raise InputError(
                f"None of the {parsed.counts['articles']:,} articles gets a type from {typing.type_map.name}. "
                "`weak-ner types` lists the categories and templates that would help."
            )
        resolve_links(index)
        known_names = None if typing.anchors_only else known_names_of(parsed, index, views)

        step = _step_name(parsed, typing, typed_only, views)
        tasks = zip(numbers, targets_by_part(index, numbers), strict=True)
        types = tuple(sorted(+pages))
        state = partial(
            SentenceLabeler, parsed.parts, step, parsed.tokenizer, known_names, types, typed_only, bool(views.types)
        )
        done = parsed.parts.map(executor, step, SentenceLabeler.label, tasks, state)
        with index.resting(keep="targets"):
            for _ in tqdm(done, desc="Labelling", total=len(numbers), unit="part", disable=None, leave=False):
                pass

        with ExitStack() as stack:
            files = {split: stack.enter_context(atomic_output(out / f"{split}.jsonl")) for split in SPLITS}
            totals = write_splits(index, parsed.parts, numbers, step, files)
            if not totals.mentions:
                raise InputError(
                    f"{pages.total():,} pages get a type, but no sentence mentions one. "
                    "`weak-ner types` lists the categories and templates that would help."
                )
            for file in files.values():
                file.flush()  # so that a full disk stops all three before any takes its name
    return Summary(parsed, pages, totals)


def _sample(parsed: Parsed) -> list[Article]:
    """Every article of a small wiki. Of a large one, an even share of up to 200 evenly spaced parts."""
    numbers = [part for part, size in enumerate(parsed.sizes) if size]
    numbers = numbers[:: -(-len(numbers) // 200) or 1]
    stride = -(-sum(parsed.sizes[part] for part in numbers) // SAMPLE_CHARACTERS) or 1
    return [article for part in numbers for article in load_articles(parsed.parts, part)[part % stride :: stride]]


def _step_name(parsed: Parsed, typing: Typing, typed_only: bool, views: Views) -> str:
    """Parts labelled under other settings are not taken up, though the parsed ones are."""
    table = typing.table and (typing.table.stat().st_size, typing.table.stat().st_mtime_ns)
    return sha256(repr((len(parsed.sizes), typing, table, typed_only, views.pages, views.names)).encode()).hexdigest()[
        :16
    ]
