"""`weak-ner tag` as a job: files streamed in chunks through a tagger on each worker."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson
from more_itertools import constrained_batches

import weak_ner
from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import read_blocks
from weak_ner.corpus.formats.passages import Passage
from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.reading import read_inputs
from weak_ner.corpus.sentence import Sentence
from weak_ner.jobs.batches import size_of
from weak_ner.jobs.executor import Executor, all_cores

if TYPE_CHECKING:
    from weak_ner.tagging.tagger import Tagger

CHUNK = 100_000  # characters
MAX_DOCUMENT = 20_000_000
RESULT_KEYS = ("words", "tags", "entities")
SMALL_MODEL = 100 << 20  # bytes. A larger one keeps all cores busy by itself, and a copy on each would fill memory.


class Tagged(NamedTuple):
    lines: bytes
    tokens: int
    names: int


def _load(model: str, device: str | None, caller: int) -> Tagger:
    if os.getpid() != caller:
        import torch

        torch.set_num_threads(1)  # each worker has a core
    return weak_ner.load(model, device)


def _origin(path: str, item: Sentence | Passage) -> dict[str, Any]:
    """The other fields of an input's record, or else where it was read."""
    if not item.fields:
        return {"file": path, "line": item.line}
    return {f"input {key}" if key in RESULT_KEYS else key: value for key, value in item.fields.items()}


def _tag(min_confidence: float, tagger: Tagger, chunk: Sequence[tuple[str, Sentence | Passage]]) -> Tagged:
    results = tagger.tag_inputs([item for _, item in chunk], min_confidence)
    records = (_origin(*own) | result for own, result in zip(chunk, results, strict=True))
    lines = b"".join([orjson.dumps(record, default=str, option=orjson.OPT_APPEND_NEWLINE) for record in records])
    return Tagged(
        lines, sum(len(result["words"]) for result in results), sum(len(result["entities"]) for result in results)
    )


def _whole(path: str, reading: ReadingOptions) -> Iterator[Passage]:
    """With its line ends as they are, so that offsets count the file's own characters."""
    blocks, size = [], 0
    for block in read_blocks(path, reading, keep_line_ends=True):
        blocks.append(block)
        if (size := size + len(block)) > MAX_DOCUMENT:
            raise InputError(f"{path} is over the limit of {MAX_DOCUMENT:,} characters for one document.")
    yield Passage("".join(blocks), 1)


def tag_files(
    model: str,
    paths: Sequence[str],
    min_confidence: float,
    reading: ReadingOptions,
    workers: int | None,
    scheduler: str | None,
    as_documents: bool = False,
) -> Iterator[Tagged]:
    read = _whole if as_documents else read_inputs
    items = ((os.fsencode(path).decode(errors="replace"), item) for path in paths for item in read(path, reading))
    chunks = constrained_batches(items, CHUNK, get_len=lambda pair: size_of(pair[1]), strict=False)
    first = list(islice(chunks, 1))  # so that a bad input is named before the seconds that PyTorch takes to load
    if scheduler:
        load = partial(_load, os.path.abspath(model), None, os.getpid())
    else:
        import torch

        import_module("weak_ner.tagging.archive")  # once, before any worker is forked
        is_small = os.path.isfile(model) and os.path.getsize(model) < SMALL_MODEL
        workers = workers or (all_cores() if is_small and not torch.cuda.is_available() else 1)
        device = "cpu" if workers > 1 else None  # CUDA cannot start in a forked process
        load = partial(_load, model, device, os.getpid())
    return Executor(workers, scheduler).map(
        partial(_tag, min_confidence), chain(first, chunks) if first else [[]], load
    )
