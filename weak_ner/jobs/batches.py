"""Cutting a stream of text into units of work."""

from collections.abc import Iterable, Iterator

from weak_ner.corpus.formats.passages import Passage
from weak_ner.corpus.sentence import Sentence


def size_of(item: Sentence | Passage) -> int:
    return 1 + (len(item.text) if isinstance(item, Passage) else 5 * len(item.tokens))


def in_batches[Item: Sentence | Passage](items: Iterable[Item], limit: int = 200_000) -> Iterator[list[Item]]:
    """Batches of about `limit` characters. Reads no further than the batch that it yields."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
