"""`weak-ner tag` as a job: files streamed in chunks through a tagger on each worker."""

import multiprocessing
import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

import orjson
from more_itertools import constrained_batches

import weak_ner
from weak_ner.corpus.passages import Passage
from weak_ner.corpus.reading import read_inputs
from weak_ner.corpus.sentence import Sentence
from weak_ner.labeling.executor import Executor
from weak_ner.plugin import import_plugin

if TYPE_CHECKING:
    from weak_ner.predictors.tagger import Tagger

CHUNK_CHARACTERS = 200_000
SMALL_MODEL = 100 << 20  # bytes. A larger one keeps all cores busy by itself, and a copy on each would fill memory.


class Tagged(NamedTuple):
    lines: bytes
    tokens: int
    names: int


def _size(item: Sentence | Passage) -> int:
    return 1 + (len(item.text) if isinstance(item, Passage) else 5 * len(item.tokens))


def _load(model: str) -> "Tagger":
    tagger = weak_ner.load(model)
    if multiprocessing.parent_process():
        import torch

        torch.set_num_threads(1)
    return tagger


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
    skip_bad_rows: bool,
    workers: int | None,
    scheduler: str | None,
) -> Iterator[Tagged]:
    items = chain.from_iterable(read_inputs(path, skip_bad_rows) for path in paths)
    chunks = constrained_batches(items, CHUNK_CHARACTERS, get_len=_size, strict=False)
    first = list(islice(chunks, 1))  # so that a bad input is named before the seconds that AllenNLP takes to load
    if not scheduler:
        import_plugin()  # once, before any worker is forked
        import torch

        is_small = os.path.isfile(model) and os.path.getsize(model) < SMALL_MODEL
        workers = workers or (None if is_small and not torch.cuda.is_available() else 1)
    work, load = partial(_tag, min_confidence), partial(_load, os.path.abspath(model) if scheduler else model)
    return Executor(workers, scheduler).map(work, chain(first or [()], chunks), load)
