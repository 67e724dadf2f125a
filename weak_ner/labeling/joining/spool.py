"""A file's sentences, kept on disk: joining needs them more than once and in any order, which a pipe does not allow."""

import marshal
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import fields
from operator import attrgetter
from unicodedata import normalize

from more_itertools import chunked

from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tokenizer import pattern_for
from weak_ner.labeling.claims import FileSources

_values = attrgetter(*(field.name for field in fields(Sentence)))


def bare(text: str) -> bytes:
    """What stays the same however a text is spaced, tokenised or composed."""
    if text.isascii():
        return b"".join(text.encode().split())
    text = normalize("NFD", text)
    return "".join(pattern_for(text, "run").findall(text)).encode(errors="surrogatepass")


class Spool:
    """Takes the sentences over, and gives them back with their sources filled in."""

    def __init__(self, path: str, sentences: Iterable[Sentence], sources: FileSources) -> None:
        self.path, self.name = path, sources.name
        self.size = 0  # of its bare text
        self.digest = 0  # equal for files with the same sentences and tags, in any order
        self.is_plain = True  # it records no sources
        self._sources = sources
        self._records, self._texts = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        self._starts = array("q", [0])
        self._recorded: dict[str, set[str]] = {}
        for chunk in chunked(sentences, 1000):
            self._sources.survey(chunk)
            for sentence in chunk:
                self._add(sentence)

    def _add(self, sentence: Sentence) -> None:
        text = bare("".join(sentence.tokens))
        self.size += self._texts.write(text + b"\n") - 1
        self.digest += hash((text, *sentence.tags))
        if sentence.sources or sentence.labels:
            self.is_plain = False
            sentence.labels = list(map(tuple, sentence.labels))  # type: ignore[arg-type]
            for source, types in sentence.sources.items():
                self._recorded.setdefault(source, set()).update(types)
        self._starts.append(self._starts[-1] + self._records.write(marshal.dumps(_values(sentence))))

    def known_types(self) -> dict[str, set[str]]:
        """Of each source in the file."""
        return {source: set(types) for source, types in self._sources.worked_out().items()} | self._recorded

    def texts(self) -> Iterator[bytes]:
        self._texts.seek(0)
        return (line[:-1] for line in self._texts)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> Sentence:
        self._records.seek(start := self._starts[number])
        sentence = Sentence(*marshal.loads(self._records.read(self._starts[number + 1] - start)))
        sentence.labels = list(map(Label._make, sentence.labels))
        return self._sources.fill_in(sentence)

    def __iter__(self) -> Iterator[Sentence]:
        return map(self.__getitem__, range(len(self)))

    def __enter__(self) -> Spool:
        return self

    def __exit__(self, *failure: object) -> None:
        self._records.close()
        self._texts.close()
