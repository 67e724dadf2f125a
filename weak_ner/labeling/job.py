"""`weak-ner label` as a job: files in, batches through the sources on any executor, a corpus out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import orjson

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import STANDARD_STREAM, atomic_output
from weak_ner.corpus.formats.passages import Passage
from weak_ner.corpus.options import GUESS, ReadingOptions
from weak_ner.corpus.reading import choose_tokenizer, read_inputs
from weak_ner.corpus.renaming import Renaming
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import UNKNOWN, types_in
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.corpus.writing import FORMATS, format_of
from weak_ner.jobs.executor import Executor
from weak_ner.jobs.parts import Parts
from weak_ner.labeling.labeler import label_sentences
from weak_ner.labeling.sources import Source

_SAMPLE = 200_000  # characters
Item = Sentence | Passage


@dataclass(frozen=True)
class Settings:
    tokenizer: Tokenizer = Tokenizer()
    input_labels: str = "gold"  # or "weak", or "ignore"
    renaming: Renaming = field(default_factory=Renaming)
    only_matched: bool = False
    reading: ReadingOptions = GUESS
    batch_size: int = 200_000  # in characters, roughly: the unit of work, of progress and of resuming


@dataclass
class Summary:
    totals: Counter[str] = field(default_factory=Counter)  # sentences read, sentences written, tokens read
    labels: Counter[tuple[str, str]] = field(default_factory=Counter)  # by source and type
    types: set[str] = field(default_factory=set)  # that the sources can give
    resumed: bool = False


class _Batch(NamedTuple):
    items: list[Item]
    gold_types: tuple[str, ...]


class LabelJob:
    """Starts reading at once, so that `tokenizer` is known before the sources are built."""

    def __init__(self, inputs: Sequence[str], out: str, settings: Settings) -> None:
        self._inputs, self._out, self._settings = inputs, out, settings
        self._format = format_of(out) or "jsonl"
        if self._format not in ("jsonl", "conll"):
            raise InputError(f"{out}: write a .jsonl or .conll file, and make other formats with `weak-ner convert`.")
        first = self._read(inputs[0], settings.tokenizer)
        sample = next(in_batches(first, _SAMPLE), [])
        self._first = chain(sample, first)
        self.tokenizer = choose_tokenizer(sample, settings.tokenizer)

    def _read(self, path: str, tokenizer: Tokenizer) -> Iterator[Item]:
        return read_inputs(path, self._settings.reading, tokenizer)

    def _batches(self) -> Iterator[_Batch]:
        settings = self._settings
        for items in chain([self._first], (self._read(path, self.tokenizer) for path in self._inputs[1:])):
            head = next(in_batches(items, 10 * _SAMPLE), [])
            tags = {tag for item in head if isinstance(item, Sentence) for tag in item.tags}
            types = settings.renaming.types(sorted({name for tag in tags for name in types_in(tag)}))
            for batch in in_batches(chain(head, items), settings.batch_size):
                yield _Batch(batch, types if settings.input_labels == "gold" else ())

    def run(
        self,
        build_sources: Callable[[], Sequence[Source]],
        executor: Executor,
        identity: tuple[Sequence[Path], object],
        progress: Callable[[int], object] = lambda tokens: None,
    ) -> Summary:
        """`identity` is the sources' files and settings. A later run with the same takes up the finished parts."""
        summary = Summary()
        work = partial(_label_batch, self._settings, self.tokenizer, self._format)
        with ExitStack() as cleanup:
            out = Path(self._out)
            if STANDARD_STREAM in (self._out, *self._inputs) or out.exists() and not out.is_file():
                results = executor.map(work, self._batches(), build_sources)
            else:
                files = [*map(Path, self._inputs), *identity[0]]
                parts = Parts(out.with_name(f".{out.name}.parts"), files, (self._settings, identity[1]))
                results = parts.map(executor, "labelled", work, self._batches(), build_sources)
                summary.resumed = parts.path("labelled", 0).exists()
                # After a failure the parts stay, if there is any work in them.
                cleanup.push(
                    lambda failure, *_: (
                        None if failure and (summary.resumed or summary.totals["tokens"]) else parts.remove()
                    )
                )
            with atomic_output(self._out) as stream:
                for result in results:
                    counts, _, lines = result.partition(b"\n")
                    totals, labels, types = orjson.loads(counts)
                    summary.totals.update(totals)
                    summary.labels.update({(source, name): count for source, name, count in labels})
                    summary.types.update(types)
                    stream.write(lines)
                    progress(totals["tokens"])
                if not summary.totals["tokens"]:
                    raise InputError(f"There is no text in {', '.join(self._inputs)}.")
        return summary


def in_batches(items: Iterable[Item], limit: int = 200_000) -> Iterator[list[Item]]:
    """Batches of about `limit` characters. Reads no further than the batch that it yields."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += 1 + (len(item.text) if isinstance(item, Passage) else 5 * len(item.tokens))
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _label_batch(
    settings: Settings, tokenizer: Tokenizer, format_name: str, sources: Sequence[Source], batch: _Batch
) -> bytes:
    """A line of counts, and then the sentences as they will be written."""
    sentences = [sentence for item in batch.items for sentence in _sentences(item, settings, tokenizer)]
    label_sentences(sentences, sources, batch.gold_types)
    kept = [sentence for sentence in sentences if sentence.labels] if settings.only_matched else sentences
    totals = {"read": len(sentences), "written": len(kept), "tokens": sum(len(s.tokens) for s in sentences)}
    claims = Counter((label.source, label.types) for sentence in kept for label in sentence.labels)
    labels = [(source, "|".join(types) or UNKNOWN, count) for (source, types), count in claims.items()]
    counts = orjson.dumps([totals, labels, [name for source in sources for name in source.types]])
    return b"".join([counts, b"\n", *FORMATS[format_name].encode(kept)])


def _sentences(item: Item, settings: Settings, tokenizer: Tokenizer) -> list[Sentence]:
    if isinstance(item, Passage):
        return item.sentences(tokenizer)
    if settings.input_labels == "ignore":
        item.tags, item.labels = [UNKNOWN] * len(item.tokens), []
    item.language, item.characters = tokenizer.language or item.language, tokenizer.by_character
    return [settings.renaming.sentence(item)] if item.tokens else []
