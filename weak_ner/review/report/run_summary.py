"""What the page about a training run shows."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import orjson

import weak_ner
from weak_ner.corpus.errors import InputError
from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.renaming import check_shared_types
from weak_ner.corpus.tags import types_in
from weak_ner.review.report.mistakes import Mistakes

CONFIG, HISTORY, ARCHIVE = "config.json", "history.json", "model.tar.gz"


class PhaseHistory(NamedTuple):
    name: str
    first: int  # epoch of the run, from 0
    epochs: list[dict[str, Any]]


def run_folder(path: str) -> Path | None:
    """The run that `path` names, by its folder or its archive. None for a corpus."""
    if path.endswith(".tar.gz"):
        return Path(path).parent
    return Path(path) if Path(path, CONFIG).is_file() else None


def _read(path: Path) -> Any:
    try:
        return orjson.loads(path.read_bytes())
    except FileNotFoundError:
        raise InputError(
            f"{path}: no such file. A report needs a run's folder, and the run must be finished."
        ) from None
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}.") from None


@dataclass
class RunSummary:
    folder: Path
    config: dict[str, Any]
    history: list[dict[str, Any]]

    @classmethod
    def read(cls, folder: Path) -> RunSummary:
        return cls(folder, _read(folder / CONFIG), _read(folder / HISTORY))

    @property
    def dev(self) -> str | None:
        path = self.config.get("validation_data_path")
        return path if isinstance(path, str) else None

    def training_files(self) -> list[tuple[str, str]]:
        paths = self.config.get("train_data_path", {})
        by_kind = paths if isinstance(paths, dict) else {"weak": paths}
        return [(kind, path) for kind, own in by_kind.items() for path in (own if isinstance(own, list) else [own])]

    def inputs(self) -> list[str]:
        own = (str(self.folder / name) for name in (CONFIG, HISTORY, ARCHIVE))
        return [*own, *(path for _, path in self.training_files()), *filter(None, [self.dev])]

    def phases(self) -> list[PhaseHistory]:
        phases: list[PhaseHistory] = []
        for name, rows in groupby(self.history, key=lambda row: row["phase"]):
            phases.append(PhaseHistory(name, sum(len(phase.epochs) for phase in phases), list(rows)))
        return phases

    def mistakes_on(self, path: str, reading: ReadingOptions) -> Mistakes:
        tagger = weak_ner.load(self.folder / ARCHIVE)
        if path == self.dev:  # read as in training
            reading = ReadingOptions.from_config(self.config.get("dataset_reader", {}) | reading.to_config())
        gold = list(read_corpus(path, reading, tagger.tokenizer))
        types = {name for sentence in gold for tag in set(sentence.tags) for name in types_in(tag)}
        if not types:
            raise InputError(f"{path} has no labelled names to score the model on.")
        check_shared_types(path, types, "the model", set(tagger.types))
        for sentence in gold:
            sentence.characters |= tagger.tokenizer.by_character
            sentence.language = sentence.language or tagger.tokenizer.language
        return Mistakes(gold, tagger.label_tokens([sentence.tokens for sentence in gold]), tagger.types)
