"""spaCy's DocBin files. Only these functions load spaCy."""

import zlib
from collections.abc import Iterable, Iterator

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import PathLike, open_binary
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN, is_typed, spans_of, tags_of

MAX_DOCBIN = 512 << 20  # bytes, decompressed; the format cannot be streamed


def read_docbin(path: PathLike) -> Iterator[Sentence]:
    with open_binary(path) as stream:
        data = stream.read(MAX_DOCBIN)
    try:
        if len(zlib.decompressobj().decompress(data, MAX_DOCBIN)) == MAX_DOCBIN:
            raise InputError(f"{path} is over the limit of {MAX_DOCBIN >> 20} MB, decompressed. Split it.")
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab

        documents = DocBin().from_bytes(data).get_docs(Vocab())
    except (zlib.error, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a spaCy DocBin.") from error
    for number, document in enumerate(documents, 1):
        tags = [f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type_ else t.ent_iob_[:1] or UNKNOWN for t in document]
        tags = [tag if tag == OUTSIDE or is_typed(tag) and len(tag) > 2 else UNKNOWN for tag in tags]
        ranges = document.sents if document.has_annotation("SENT_START") else [document[:]]
        starts = [0, *(part.start for part in ranges if part.start and tags[part.start][0] != "I"), len(document)]
        for start, end in zip(starts, starts[1:], strict=False):
            part = document[start:end]
            yield Sentence([token.text for token in part], tags[start:end], part.text, line=number)


def to_docbin(sentences: Iterable[Sentence]) -> bytes:
    """Masks other than one tag become spaCy's missing value."""
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

    vocabulary, documents = Vocab(), DocBin(attrs=["ENT_IOB", "ENT_TYPE"])
    for sentence in sentences:
        text, offsets = sentence.located()
        names = tags_of(spans_of(sentence.tags), len(sentence.tags), rest="")
        tags = [OUTSIDE if mask == OUTSIDE else name for mask, name in zip(sentence.tags, names, strict=True)]
        spaces = [text[end : end + 1].isspace() for _, end in offsets]
        documents.add(Doc(vocabulary, [token or " " for token in sentence.tokens], spaces, ents=tags))
    return documents.to_bytes()
