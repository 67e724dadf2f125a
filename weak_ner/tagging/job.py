"""`weak-ner tag` as a job: files streamed in chunks through a tagger on each worker."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

import orjson

import weak_ner
from weak_ner.corpus.formats.passages import Passage
from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.reading import read_inputs
from weak_ner.corpus.sentence import Sentence
from weak_ner.jobs.batches import in_batches
from weak_ner.jobs.executor import Executor, all_cores

if TYPE_CHECKING:
    from weak_ner.tagging.tagger import Tagger

CHUNK = 100_000  # characters
SMALL_MODEL = 100 << 20  # bytes. A larger one keeps all cores busy by itself, and a copy on each would fill memory.


class Tagged(NamedTuple):
    lines: bytes
    tokens: int
    names: int


def _load(model: str, device: str | None, caller: int) -> "Tagger":
    if os.getpid() != caller:
        import torch

        torch.set_num_threads(1)  # each worker has a core
    return weak_ner.load(model, device)


def _tag(min_confidence: float, tagger: "Tagger", items: Sequence[Sentence | Passage]) -> Tagged:
    results = tagger.tag_inputs(items, min_confidence)
    lines = b"".join([orjson.dumps(result, option=orjson.OPT_APPEND_NEWLINE) for result in results])
    return Tagged(
        lines, sum(len(result["words"]) for result in results), sum(len(result["entities"]) for result in results)
    )


def tag_files(
    model: str,
    paths: Sequence[str],
    min_confidence: float,
    reading: ReadingOptions,
    workers: int | None,
    scheduler: str | None,
) -> Iterator[Tagged]:
    chunks = in_batches(chain.from_iterable(read_inputs(path, reading) for path in paths), CHUNK)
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
    return Executor(workers, scheduler).map(partial(_tag, min_confidence), chain(first or [[]], chunks), load)
