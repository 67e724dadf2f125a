"""Reading weak files as one corpus, in which every sentence has its sources and all their claims."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain

from weak_ner.corpus.options import GUESS, ReadingOptions
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.labeling.claims import FileSources, source_names
from weak_ner.labeling.joining.join import Join
from weak_ner.labeling.joining.spool import Spool


def read_joined(
    paths: Sequence[str], reading: ReadingOptions = GUESS, tokenizer: Tokenizer | None = None
) -> Iterator[tuple[str, Iterator[Sentence]]]:
    """Each file with its sentences. One that several files label comes once, under the file that has most text."""
    names = source_names(paths)
    if len(names) == 1:
        yield paths[0], _alone(paths[0], names[paths[0]], read_corpus(paths[0], reading, tokenizer))
        return
    with ExitStack() as stack:
        files = [
            stack.enter_context(Spool(path, read_corpus(path, reading, tokenizer), FileSources(names[path])))
            for path in dict.fromkeys(paths)
        ]
        join = Join(files)
        yield from ((file.path, join.sentences(file)) for file in files)


def _alone(path: str, name: str, sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    for sentence in sentences:
        if sentence.sources:
            yield sentence
        else:  # only the whole file shows what its sources know
            with Spool(path, chain([sentence], sentences), FileSources(name)) as rest:
                yield from rest
