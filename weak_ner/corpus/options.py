"""How to read a user's files, where a guess will not do."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from weak_ner.corpus.errors import InputError

INPUT_FORMATS = ("jsonl", "conll", "csv", "spacy", "parquet", "doccano", "prodigy", "label-studio", "text")
OFFSET_UNITS = ("characters", "utf-16", "utf-16-lf", "graphemes", "tokens")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReadingOptions:
    """Whatever is left out is told from the file. The names are those of the command line and of a config."""

    format: str | None = None
    encoding: str | None = None
    tag_column: int | str | None = None  # counted from 1, or a heading
    text_column: int | str | None = None
    class_names: tuple[str, ...] = ()  # the tags that the numbers 0, 1, ... stand for
    offset_unit: str | None = None
    skip_bad_rows: bool = False
    files: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # options for one file, by its path

    def __post_init__(self) -> None:
        for value, choices in ((self.format, INPUT_FORMATS), (self.offset_unit, OFFSET_UNITS)):
            if value not in (None, *choices):
                raise InputError(f"{value!r} is none of {', '.join(choices)}.")
        try:
            b" ".decode(self.encoding or "utf-8", "ignore")
        except LookupError, ValueError:
            raise InputError(f"{self.encoding!r} is not an encoding. Give a name such as utf-8 or cp1252.") from None

    @classmethod
    def from_config(cls, reader: Mapping[str, Any]) -> ReadingOptions:
        """From the keys of a `weak_corpus` reader."""
        return cls(**{option.name: reader[option.name] for option in fields(cls) if reader.get(option.name)})

    def to_config(self) -> dict[str, Any]:
        given = {name: value for name, value in vars(self).items() if value}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}


GUESS = ReadingOptions()


class InputFile:
    """A file with its options. Its `own` are obeyed. Those shared with other files yield where they cannot apply."""

    def __init__(self, path: str | os.PathLike[str], reading: ReadingOptions = GUESS) -> None:
        self.path = path
        place = Path(os.path.abspath(path))
        named = (own for name, own in reading.files.items() if Path(os.path.abspath(name)) in (place, *place.parents))
        self.own = {name: value for own in named for name, value in own.items()}
        self.options = replace(reading, **self.own)
        self._said: set[str] = set()

    def say(self, choice: str) -> None:
        """Tells the user, once, what was taken where there was a choice."""
        if choice not in self._said:
            self._said.add(choice)
            logger.warning("%s: %s", self.path, choice)

    def decline(self, option: str, cause: str) -> None:
        flag = "--" + option.replace("_", "-")
        if option in self.own:
            raise InputError(
                f"{self.path}: {flag} does not fit, as {cause}. For another file, write {flag} FILE=VALUE."
            )
        self.say(f"read without {flag}, as {cause}.")


@contextmanager
def quietly() -> Iterator[None]:
    """For a first look at files that will be read whole. What there is to say of them is said then."""
    logger = logging.getLogger("weak_ner.corpus")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
