"""`weak-ner label` as a job: files in, batches through the sources on any executor, a corpus out."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import STANDARD_STREAM, PathLike, atomic_output
from weak_ner.corpus.formats.passages import FalseEnds, Passage
from weak_ner.corpus.options import GUESS, ReadingOptions
from weak_ner.corpus.reading import choose_tokenizer, read_corpus, read_inputs
from weak_ner.corpus.renaming import Renaming
from weak_ner.corpus.sentence import GOLD, Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.corpus.writing import FORMATS, format_of
from weak_ner.jobs.batches import in_batches
from weak_ner.jobs.executor import Executor
from weak_ner.jobs.parts import Parts
from weak_ner.labeling.claims import INPUT, FileSources, source_names
from weak_ner.labeling.joining.join import Join
from weak_ner.labeling.joining.spool import Spool
from weak_ner.labeling.labeler import label_sentences
from weak_ner.labeling.sources import Dictionary, Source
from weak_ner.labeling.summary import Summary, count_labels

_SAMPLE = 200_000  # characters
_USAGE_SAMPLE = 500_000  # characters, in which a dictionary sees how its entries are used
# A worker cannot know how many sentences precede its batch. It counts its own from -1 down; the job adds the rest.
_POSITION_IN_BATCH = re.compile(rb',"position":-(\d+)')
Item = Sentence | Passage


@dataclass(frozen=True)
class Settings:
    tokenizer: Tokenizer = Tokenizer()
    input_labels: str = "gold"  # or "weak", or "ignore"
    renaming: Renaming = field(default_factory=Renaming)
    only_matched: bool = False
    reading: ReadingOptions = GUESS
    label_files: tuple[tuple[str | None, str], ...] = ()  # other labellings of the input: a name, if given, and a path
    batch_size: int = 200_000  # in characters, roughly: the unit of work, of progress and of resuming


class _Batch(NamedTuple):
    items: list[Item]
    own: FileSources  # of its input
    opens_input: bool


class LabelJob:
    """Starts reading at once, so that `tokenizer` is known before the sources are built."""

    def __init__(self, inputs: Sequence[str], out: str, settings: Settings) -> None:
        self._inputs, self._out, self._settings = inputs, out, settings
        self._label_paths = [path for _, path in settings.label_files]
        self._format = format_of(out) or "jsonl"
        if self._format not in ("jsonl", "conll"):
            raise InputError(f"{out}: write a .jsonl or .conll file, and make other formats with `weak-ner convert`.")
        self._opened = [self._read(inputs[0], settings.tokenizer)]
        self.tokenizer = choose_tokenizer(self._peek(0, _SAMPLE), settings.tokenizer)
        self._false_ends: list[FalseEnds] = []

    def _peek(self, number: int, size: int) -> list[Item]:
        """The start of an input, which is still to be read."""
        if number == len(self._opened):
            self._opened.append(self._read(self._inputs[number], self.tokenizer))
        head = next(in_batches(self._opened[number], size), [])
        self._opened[number] = chain(head, self._opened[number])
        return head

    def show_text_to(self, sources: Sequence[Source]) -> None:
        """Dictionaries learn from its start, and have a say in where its sentences end."""
        self._false_ends, sample, size = _false_ends(sources), [], 0
        for number in range(len(self._inputs) if self._false_ends else 0):
            items = self._peek(number, _USAGE_SAMPLE - size)
            sample += (own := [sentence.tokens for item in items for sentence in _sentences(item, self.tokenizer)])
            if (size := size + 6 * sum(map(len, own))) >= _USAGE_SAMPLE * 0.8:
                break
        for source in sources:
            if isinstance(source, Dictionary):
                source.learn_from(sample)

    def sentences(self, sources: Sequence[Source]) -> Iterator[Sentence]:
        """In place of `run`: the sentences that it would write, labelled by `sources`."""
        self._false_ends = _false_ends(sources)
        return chain.from_iterable(_labelled(self.tokenizer, sources, batch) for batch in self._batches())

    def _read(self, path: str, tokenizer: Tokenizer) -> Iterator[Item]:
        return read_inputs(path, self._settings.reading, tokenizer)

    def _batches(self) -> Iterator[_Batch]:
        settings, names = self._settings, source_names([*self._inputs, *self._label_paths])
        trusted = settings.input_labels == "gold"
        sources = [FileSources(names[path], trusted, may_be_text=True) for path in self._inputs]
        read = chain(self._opened, (self._read(path, self.tokenizer) for path in self._inputs[len(self._opened) :]))
        inputs: Iterable[Iterator[Item]] = map(self._prepared, read, sources, strict=True)
        if settings.label_files:
            inputs = self._with_label_files(inputs, sources, names)
        for items, own in zip(inputs, sources, strict=True):
            head = next(in_batches(items, 10 * _SAMPLE), [])
            own.survey(item for item in head if isinstance(item, Sentence))
            for number, batch in enumerate(in_batches(chain(head, items), settings.batch_size)):
                own.survey(item for item in batch if isinstance(item, Sentence))
                yield _Batch(batch, deepcopy(own), number == 0)

    def _prepared(self, items: Iterator[Item], own: FileSources) -> Iterator[Item]:
        """With as much of their own labels as the settings ask for."""
        settings = self._settings
        for item in items:
            if isinstance(item, Sentence):
                if item.document is not None and item.document.isdigit() and len(self._inputs) > 1:
                    item.document = f"{own.name}: {item.document}"  # column files all number theirs from 1
                if settings.input_labels == "ignore":
                    item.tags, item.labels, item.sources = [UNKNOWN] * len(item.tokens), [], {}
                elif settings.input_labels == "weak":
                    _distrust(item)
                settings.renaming.sentence(item)
            yield item

    def _with_label_files(
        self, inputs: Iterable[Iterator[Item]], sources: list[FileSources], names: dict[PathLike, str]
    ) -> Iterator[Iterator[Item]]:
        settings, texts, files = self._settings, [], []
        with ExitStack() as stack:
            for path, items, own in zip(self._inputs, inputs, sources, strict=True):
                sentences = (
                    sentence for item in items for sentence in _sentences(item, self.tokenizer, self._false_ends)
                )
                texts.append(stack.enter_context(Spool(path, sentences, deepcopy(own))))
            for name, path in settings.label_files:
                read = map(settings.renaming.sentence, read_corpus(path, settings.reading, self.tokenizer))
                own = FileSources(name or names[path], trusted=name == GOLD)
                files.append(stack.enter_context(Spool(path, map(_as_plain, read) if name else read, own)))
            yield from map(Join(files, texts).sentences, texts)

    def run(
        self,
        build_sources: Callable[[], Sequence[Source]],
        executor: Executor,
        identity: tuple[Sequence[Path], object],
        progress: Callable[[int], object] = lambda tokens: None,
        record: dict[str, Any] | None = None,
    ) -> Summary:
        """`identity` is the sources' files and settings. A later run with the same takes up the finished parts.

        The keys of `record` are added to the corpus's first line.
        """
        summary = Summary()
        work = partial(_label_batch, self._settings, self.tokenizer, self._format)
        with ExitStack() as cleanup:
            out = Path(self._out)
            if STANDARD_STREAM in (self._out, *self._inputs) or out.exists() and not out.is_file():
                results = executor.map(work, self._batches(), build_sources)
            else:
                files = [*map(Path, [*self._inputs, *self._label_paths]), *identity[0]]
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
                before = 0
                for result in results:
                    counts, _, lines = result.partition(b"\n")
                    totals, *counted, opens_input = orjson.loads(counts)
                    before = 0 if opens_input else before
                    lines = _shifted(lines, before) if self._format == "jsonl" else lines
                    before += totals["read"]
                    if record and lines and self._format == "jsonl":
                        first, _, rest = lines.partition(b"\n")
                        lines, record = b"%s,%s\n%s" % (first[:-1], orjson.dumps(record)[1:], rest), None
                    summary.add(totals, *counted)
                    stream.write(lines)
                    progress(totals["tokens"])
                if not summary.totals["tokens"]:
                    raise InputError(f"There is no text in {', '.join(self._inputs)}.")
        return summary


def _false_ends(sources: Sequence[Source]) -> list[FalseEnds]:
    return [source.false_ends for source in sources if isinstance(source, Dictionary)]


def _labelled(tokenizer: Tokenizer, sources: Sequence[Source], batch: _Batch) -> list[Sentence]:
    false_ends = _false_ends(sources)
    sentences = [batch.own.fill_in(one) for item in batch.items for one in _sentences(item, tokenizer, false_ends)]
    for number, sentence in enumerate(sentences, 1):
        if sentence.document is None:
            sentence.document, sentence.position = batch.own.name, -number
    label_sentences(sentences, sources)
    return sentences


def _label_batch(
    settings: Settings, tokenizer: Tokenizer, format_name: str, sources: Sequence[Source], batch: _Batch
) -> bytes:
    """A line of counts, and then the sentences as they will be written."""
    sentences = _labelled(tokenizer, sources, batch)
    kept = [one for one in sentences if set(one.tags) - {OUTSIDE, UNKNOWN}] if settings.only_matched else sentences
    totals = {"read": len(sentences), "written": len(kept), "tokens": sum(len(s.tokens) for s in sentences)}
    counts = orjson.dumps([totals, *count_labels(kept, sources, tokenizer), batch.opens_input])
    return b"".join([counts, b"\n", *FORMATS[format_name].encode(kept)])


def _shifted(lines: bytes, before: int) -> bytes:
    return _POSITION_IN_BATCH.sub(lambda match: b',"position":%d' % (before + int(match[1]) - 1), lines)


def _sentences(item: Item, tokenizer: Tokenizer, false_ends: Sequence[FalseEnds] = ()) -> list[Sentence]:
    if isinstance(item, Passage):
        return item.sentences(tokenizer, false_ends)
    item.language, item.characters = tokenizer.language or item.language, tokenizer.by_character
    return [item] if item.tokens else []


def _as_plain(sentence: Sentence) -> Sentence:
    """A file that is given a name is one source, whatever it records."""
    sentence.labels, sentence.sources = [], {}
    return sentence


def _distrust(sentence: Sentence) -> None:
    """Makes the sentence's gold one more source."""
    sentence.labels = [
        label._replace(source=INPUT, optional=label.optional or label.outside) if label.source == GOLD else label
        for label in sentence.labels
    ]
    if GOLD in sentence.sources:
        sentence.sources = {INPUT if source == GOLD else source: types for source, types in sentence.sources.items()}
