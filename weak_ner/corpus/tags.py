"""Tag masks: which BIO tags a token may still take.

`B-LOC` allows one tag, `?` all of them, `B-?` every `B-` tag, and `B-LOC|O` either alternative.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

OUTSIDE = "O"
UNKNOWN = "?"


class Span(NamedTuple):
    """The tokens `[start, end)`, as a name of one type."""

    start: int
    end: int
    label: str


@lru_cache(maxsize=4096)
def types_in(tag: str) -> tuple[str, ...]:
    """The entity types that a mask names."""
    named = (option[2:] for option in tag.split("|") if option not in (OUTSIDE, UNKNOWN))
    return tuple(name for name in dict.fromkeys(named) if name != UNKNOWN)


@lru_cache(maxsize=4096)
def is_typed(tag: str) -> bool:
    """Whether a mask is exactly one `B-` or `I-` tag."""
    return "|" not in tag and bool(types_in(tag))


def is_settled(tags: Iterable[str]) -> bool:
    """Whether each of these masks allows exactly one tag."""
    return all(tag == OUTSIDE or is_typed(tag) for tag in tags)


def spans_of(tags: Sequence[str]) -> list[Span]:
    """The fully typed spans. An `I-` that continues nothing opens a span, as in conlleval."""
    spans: list[Span] = []
    for position, tag in enumerate(tags):
        if not is_typed(tag):
            continue
        label = tag[2:]
        if tag[0] == "I" and spans and spans[-1][1:] == (position, label):
            spans[-1] = Span(spans[-1].start, position + 1, label)
        else:
            spans.append(Span(position, position + 1, label))
    return spans


def tags_of(spans: Iterable[tuple[int, int, str]], length: int, rest: str = OUTSIDE) -> list[str]:
    """BIO tags for spans that do not overlap, with `rest` on every other token."""
    tags = [rest] * length
    for start, end, label in spans:
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return tags


class TagSet:
    """The BIO tags over some types, numbered: `O` is 0, and type `i` has `B-` at `2i + 1` and `I-` at `2i + 2`."""

    def __init__(self, types: Iterable[str]) -> None:
        self.types = list(types)
        self.tags = [OUTSIDE, *(f"{prefix}-{name}" for name in self.types for prefix in "BI")]

    def __len__(self) -> int:
        return len(self.tags)

    def allowed(self, mask: str) -> list[bool]:
        """For each tag of the set, whether `mask` allows it."""
        options = set(mask.split("|"))
        return [UNKNOWN in options or tag in options or f"{tag[0]}-{UNKNOWN}" in options for tag in self.tags]
