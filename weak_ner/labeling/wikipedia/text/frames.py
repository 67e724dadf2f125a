"""A sentence's frame: what is left of it without its names and numbers. A bot writes thousands of pages in one."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import compress
from typing import Any

from weak_ner.labeling.token_search import JOIN

MIN_WORDS = 3  # people write the same shorter frames by chance
FEW = 100  # of the sentences with one frame, only so many are kept
FEW_PAGES = 10  # of the pages that open in one, only so many show what a type is like
NOTABLE_SHARE = 0.2  # of a type's names, in frames that come more often than that

_PLAIN = bytes(chr(shape) in "ac" for shape in range(256))


def frame_of(tokens: Sequence[str], shapes: str, names: Iterable[Sequence[Any]]) -> int | None:
    """A digest. `names` begin with the token ranges of links and bold text, which show names where capitals do not."""
    is_plain = bytearray(shapes.encode().translate(_PLAIN))
    for start, end, *_ in names:
        is_plain[start:end] = bytes(len(is_plain[start:end]))
    words = list(compress(tokens, is_plain))
    return digest(words) if len(words) >= MIN_WORDS else None


def digest(tokens: Sequence[str]) -> int:
    return int.from_bytes(blake2b(JOIN.join(tokens).encode(), digest_size=8).digest(), "big") >> 1
