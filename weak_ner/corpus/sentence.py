"""The one record that label sources write and the learner reads."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Label(NamedTuple):
    """One source's claim about the tokens `[start, end)`."""

    start: int
    end: int
    types: tuple[str, ...]  # any one of these; empty for a name of unknown type
    source: str
    confidence: float = 1.0
    optional: bool = False  # the phrase may also be no name at all


@dataclass(slots=True)
class Sentence:
    tokens: list[str]
    tags: list[str]  # one tag mask a token, in the notation of `corpus.tags`
    text: str | None = None
    offsets: list[tuple[int, int]] | None = None  # of each token in `text`
    document: str | None = None  # the article or file that the sentence came from
    language: str | None = None
    labels: list[Label] = field(default_factory=list)  # where the tags came from
    confidence: float | None = None  # Cao et al. 2019, Eq 2
    coverage: float | None = None  # Cao et al. 2019, Eq 3
    line: int = field(default=0, compare=False)  # in the file it was read from, for error messages
