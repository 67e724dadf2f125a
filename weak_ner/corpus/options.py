"""How to read a user's files, where a guess will not do."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from weak_ner.corpus.errors import InputError

INPUT_FORMATS = ("jsonl", "conll", "csv", "spacy", "parquet", "doccano", "prodigy", "label-studio", "text")


@dataclass(frozen=True)
class ReadingOptions:
    """Whatever is left out is told from the file. The names are those of the command line and of a config."""

    format: str | None = None
    encoding: str | None = None
    tag_column: int | str | None = None  # counted from 1, or a heading
    text_column: int | str | None = None
    class_names: tuple[str, ...] = ()  # the tags that the numbers 0, 1, ... stand for
    skip_bad_rows: bool = False
    files: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # options for one file, by its path

    def __post_init__(self) -> None:
        if self.format not in (None, *INPUT_FORMATS):
            raise InputError(f"{self.format!r} is not a format. Choose one of {', '.join(INPUT_FORMATS)}.")
        try:
            b" ".decode(self.encoding or "utf-8", "ignore")
        except LookupError:
            raise InputError(f"{self.encoding!r} is not an encoding. Give a name such as utf-8 or cp1252.") from None

    @classmethod
    def from_config(cls, reader: Mapping[str, Any]) -> "ReadingOptions":
        """From the keys of a `weak_corpus` reader."""
        return cls(**{option.name: reader[option.name] for option in fields(cls) if reader.get(option.name)})

    def to_config(self) -> dict[str, Any]:
        given = {name: value for name, value in vars(self).items() if value}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}

    def own(self, path: str | os.PathLike[str]) -> Mapping[str, Any]:
        """The options that were given for this very file. The others are shared, and yield to a file that differs."""
        return next((own for name, own in self.files.items() if os.path.abspath(name) == os.path.abspath(path)), {})

    def of(self, path: str | os.PathLike[str]) -> "ReadingOptions":
        return replace(self, **self.own(path))


GUESS = ReadingOptions()
