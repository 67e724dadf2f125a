"""What `import weak_ner` offers. The options are those of the commands of the same names."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from weak_ner.api import exporting, labelling, training
from weak_ner.api.data import Corpus, Data, PathLike, Scratch
from weak_ner.api.label_summary import describe
from weak_ner.corpus.errors import InputError
from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.renaming import Renaming
from weak_ner.corpus.scoring.difference import Difference, compare
from weak_ner.corpus.scoring.evaluation import Evaluation, evaluate
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.labeling.sources.dictionary_files import DictionaryFiles
from weak_ner.labeling.sources.llm.source import Llm
from weak_ner.learning.run_folder import ARCHIVE
from weak_ner.tagging.tagger import Tagger

if TYPE_CHECKING:
    from weak_ner.network.network_crf import NetworkCrf

Names = PathLike | Sequence[PathLike]  # of files, or of models


def _listed(names: Names) -> list[str]:
    return [os.fspath(names)] if isinstance(names, str | os.PathLike) else [os.fspath(name) for name in names]


def _path(path: PathLike | None) -> str | None:
    return None if path is None else os.fspath(path)


def _dictionaries(given: Names | Mapping[str, PathLike | Iterable[str]], scratch: Scratch) -> list[str]:
    if not isinstance(given, Mapping):
        return _listed(given)
    arguments = []
    for number, (kind, names) in enumerate(given.items(), 1):
        if not isinstance(names, str | os.PathLike):
            listed = list(names)
            if not all(isinstance(name, str) for name in listed):
                raise InputError(f"dictionary[{kind!r}] must hold only strings.")
            names = scratch.folder / f"list-{number}.json"
            names.write_bytes(orjson.dumps({kind: listed}))
        arguments.append(f"{kind}={os.fspath(names)}")
    return arguments


def label(
    texts: Data,
    out: PathLike | None = None,
    *,
    dictionary: Names | Mapping[str, PathLike | Iterable[str]] = (),
    dictionary_from: Data = None,
    phrases: Names = (),
    rules: Data = None,
    labels: Data = None,
    model: Names = (),
    llm: str | None = None,
    llm_url: str | None = None,
    types: PathLike | Mapping[str, Any] | None = None,
    llm_budget: int | None = None,
    llm_parallel: int = 4,
    ignore_case: bool = False,
    min_confidence: float = 0.5,
    rename: Mapping[str, str] | None = None,
    input_labels: str = "gold",
    only_matched: bool = False,
    language: str | None = None,
    characters: bool = False,
    tokenized: bool = False,
    workers: int | None = 1,
    force: bool = False,
    **reading: Any,
) -> Corpus:
    """Labels files, or texts in memory. Without `out`, the corpus lasts as long as the object that is returned."""
    if input_labels not in ("gold", "weak", "ignore"):
        raise InputError(f"input_labels is {input_labels!r}, but must be gold, weak or ignore.")
    scratch = Scratch()
    if not (inputs := scratch.paths(texts, "texts")):
        raise InputError("There is no text to label.")
    if isinstance(types, Mapping):
        (scratch.folder / "types.json").write_bytes(orjson.dumps(dict(types)))
        types = scratch.folder / "types.json"
    seeds, path = (
        scratch.paths(dictionary_from, "dictionary_from"),
        Path(out or scratch.folder / "weak.jsonl").absolute(),
    )
    files = DictionaryFiles(
        _dictionaries(dictionary, scratch), seeds, _listed(phrases), ignore_case, scratch.paths(rules, "rules")
    )
    summary = labelling.label_files(
        inputs,
        str(path),
        files,
        labels=scratch.paths(labels, "labels"),
        models=_listed(model),
        llm=Llm.chosen(llm, llm_url, _path(types), llm_budget, llm_parallel),
        min_confidence=min_confidence,
        renamings=rename,
        input_labels=input_labels,
        only_matched=only_matched,
        tokenizer=Tokenizer(language, characters, tokenized),
        reading=ReadingOptions(**reading),
        workers=workers,
        force=force,
    )
    return Corpus(path, describe(summary, dict(rename or {}), str(path)), scratch)


def train(
    weak: Data = None,
    gold: Data = None,
    *,
    out: PathLike,
    dev: Data = None,
    recipe: PathLike = "best",
    encoder: PathLike | None = None,
    fine_tune: bool = False,
    distil: bool = False,
    text: Data = None,
    start_from: PathLike | None = None,
    carry_lists: bool = False,
    vectors: PathLike | None = None,
    seed: int | None = None,
    language: str | None = None,
    characters: bool = False,
    force: bool = False,
    **reading: Any,
) -> "Tagger[NetworkCrf]":  # noqa: UP037 (`inspect.signature` would evaluate it)
    """Trains a model in the folder `out`, and loads it."""
    from weak_ner.tagging.archive import load_model

    scratch, options, folder = Scratch(), ReadingOptions(**reading), Path(out)
    if len(devs := scratch.paths(dev, "dev")) > 1:
        raise InputError("dev must be one file, or one list of sentences.")
    config = training.config_for(
        weak=scratch.paths(weak, "weak"),
        gold=scratch.paths(gold, "gold"),
        dev=devs[0] if devs else None,
        recipe=os.fspath(recipe),
        encoder=_path(encoder),
        fine_tune=fine_tune,
        start_from=_path(start_from),
        carry_lists=carry_lists,
        vectors=_path(vectors),
        seed=seed,
        language=language,
        characters=characters,
        reading=options,
    )
    texts = training.check_distilling(config, distil, scratch.paths(text, "text"))
    training.run(config, folder, force=force)
    if distil:
        training.distil(folder, texts, options)
    return Tagger(load_model(folder / ARCHIVE))


def score(
    gold: Data,
    predicted: Data | Tagger[Any],
    second: Data | Tagger[Any] = None,
    *,
    only: Collection[str] | None = None,
    rename: Mapping[str, str] | None = None,
    **reading: Any,
) -> Evaluation | Difference:
    """Scores predictions, or a tagger's. With a `second`, compares the two."""
    scratch, options, files = Scratch(), ReadingOptions(**reading), list[str]()
    for name, data in {"gold": gold, "predicted": predicted, **({} if second is None else {"second": second})}.items():
        if isinstance(data, Tagger):
            data = data.tag_inputs(list(read_corpus(files[0], options, data.tokenizer)))
        if len(paths := scratch.paths(data, name)) != 1:
            raise InputError(f"{name} must be one file, or one list of sentences.")
        files += paths
    chosen = [only] if isinstance(only, str) else only, Renaming(rename), options
    return evaluate(files[0], files[1], *chosen) if second is None else compare(files[0], files[1:], *chosen)


def export(
    model: PathLike,
    out: PathLike,
    name: str | None = None,
    *,
    to: str = "package",
    int8: bool = False,
    force: bool = False,
) -> None:
    """Writes an archive, or a run's folder, as a package that needs no weak_ner."""
    exporting.export_model(os.fspath(model), os.fspath(out), name, to, int8, force)
