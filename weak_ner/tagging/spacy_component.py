"""A tagger as a spaCy component. spaCy imports this module for every pipeline, so it loads nothing until it is used."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span

import weak_ner
from weak_ner.corpus.errors import InputError

if TYPE_CHECKING:
    from weak_ner.tagging.tagger import Tagger

ARCHIVE = "model.tar.gz"


class Recognizer:
    """Sets `doc.ents`, each with `._.confidence`. Entities that earlier components have set are kept.

    The tagger reads `doc.text` with its own tokeniser, and its names are widened to spaCy's tokens.
    """

    def __init__(self, model: str | None, min_confidence: float) -> None:
        self._path = Path(model or "").expanduser()
        if self._path.is_dir():
            self._path /= ARCHIVE
        # spaCy builds a saved pipeline from its config before it restores it, so a missing file is no error yet.
        self._archive = self._path.read_bytes() if model and self._path.is_file() else None
        self._min_confidence = min_confidence
        self._tagger: Tagger | None = None
        if not Span.has_extension("confidence"):
            Span.set_extension("confidence", default=None)

    def _content(self) -> bytes:
        if self._archive is None:
            raise InputError(f'{self._path}: no such model. Pass config={{"model": "DIR/{ARCHIVE}"}} to `add_pipe`.')
        return self._archive

    @property
    def tagger(self) -> Tagger:
        if self._tagger is None:
            with tempfile.TemporaryDirectory() as folder:
                self.to_disk(folder)
                self._tagger = weak_ner.load(Path(folder, ARCHIVE))
        return self._tagger

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        docs = iter(docs)
        while batch := list(islice(docs, batch_size)):
            for doc, result in zip(
                batch, self.tagger.tag([doc.text for doc in batch], self._min_confidence), strict=True
            ):
                _set_entities(doc, result["entities"])
                yield doc

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self._content()

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Recognizer:
        self._archive, self._tagger = content, None
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        content = self._content()
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, ARCHIVE).write_bytes(content)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Recognizer:
        return self.from_bytes(Path(path, ARCHIVE).read_bytes())

    def __getstate__(self) -> dict[str, Any]:
        return {"archive": self._content(), "min_confidence": self._min_confidence}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Recognizer.__init__(self, None, state["min_confidence"])
        self.from_bytes(state["archive"])


def _set_entities(doc: Doc, entities: list[dict[str, Any]]) -> None:
    """Where two names share one of spaCy's tokens, the likelier gets it."""
    spans = list(doc.ents)
    taken = {position for span in spans for position in range(span.start, span.end)}
    for entity in sorted(entities, key=lambda entity: -entity["confidence"]):
        span = _covering(doc, entity["start"], entity["end"], entity["label"])
        if taken.isdisjoint(range(span.start, span.end)):
            taken.update(range(span.start, span.end))
            span._.confidence = entity["confidence"]
            spans.append(span)
    doc.set_ents(spans, default="outside")


def _covering(doc: Doc, start: int, end: int, label: str) -> Span:
    span = doc.char_span(start, end, label=label, alignment_mode="expand")
    assert span is not None  # a name neither starts nor ends with a space
    return span


@Language.factory("weak_ner", default_config={"model": None, "min_confidence": 0.0}, assigns=["doc.ents"])
def make_recognizer(nlp: Language, name: str, model: str | None, min_confidence: float) -> Recognizer:
    return Recognizer(model, min_confidence)
