"""Training: from the user's choices to a config, and from a config to a finished run."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import corpus_file, files_in
from weak_ner.corpus.options import GUESS, ReadingOptions
from weak_ner.learning import run_folder
from weak_ner.learning.recipes import check_trainer, fill_in
from weak_ner.plugin.loading import import_plugin


def located(path: str) -> str:
    """Absolute, so that the saved config runs from any folder."""
    if not os.path.exists(path):
        raise InputError(
            f"{path}: no such file." if path != "-" else "training needs files that it can read again, not -."
        )
    return os.path.abspath(path)


def _data_paths(weak: Iterable[str], gold: Iterable[str], dev: str | None) -> dict[str, Any]:
    for path in (*weak, *gold):
        corpus_file(path)
    if dev and os.path.isdir(dev):
        raise InputError(f"{dev} is a folder. Name the file to score on.")
    own_devs = (Path(folder, "dev.jsonl") for folder in weak)
    dev = dev or next((str(path) for path in own_devs if path.is_file() and path.stat().st_size), None)
    return {
        "train_data_path": {"weak": list(map(located, weak)), "gold": list(map(located, gold))},
        "validation_data_path": dev and located(dev),
    }


def _encoder_fields(encoder: str, fine_tune: bool) -> dict[str, Any]:
    import torch

    name = located(encoder) if Path(encoder).exists() else encoder
    return {"pretrained_encoder": name, "fine_tune": fine_tune or torch.cuda.is_available()}


def _start_fields(model: str) -> dict[str, Any]:
    """The recipe sizes its phases by the kind of network, so the earlier model is opened to see which it has."""
    from weak_ner.network.transformer import TransformerEmbedder
    from weak_ner.tagging.archive import load_model
    from weak_ner.teachers.loading import is_archive

    if not is_archive(model):
        fields = _encoder_fields(model, fine_tune=True)
        return fields | {"start_from": fields["pretrained_encoder"]}
    archive = located(os.path.join(model, run_folder.ARCHIVE) if os.path.isdir(model) else model)
    earlier = load_model(archive, "cpu")
    if any(isinstance(one, TransformerEmbedder) for one in earlier.embedders.values()):
        return {"start_from": archive, "pretrained_encoder": archive, "fine_tune": not earlier.network.frozen}
    return {"start_from": archive}


def config_for(
    weak: Sequence[str] = (),
    gold: Sequence[str] = (),
    dev: str | None = None,
    recipe: str = "best",
    encoder: str | None = None,
    fine_tune: bool = False,
    start_from: str | None = None,
    carry_lists: bool = False,
    vectors: str | None = None,
    seed: int | None = None,
    language: str | None = None,
    characters: bool = False,
    reading: ReadingOptions = GUESS,
) -> dict[str, Any]:
    if not weak and not gold:
        raise InputError("Give the data to learn from: --weak, --gold or both.")
    if fine_tune and not encoder:
        raise InputError("--fine-tune says how to train an encoder. Name one with --encoder.")
    if start_from and (encoder or vectors):
        raise InputError("--from keeps that model's network, so it takes no --encoder or --vectors.")
    chosen = {"seed": seed, "carry_lists": carry_lists or None, "vectors": vectors and located(vectors)}
    fields = _data_paths(weak, gold, dev) | {name: value for name, value in chosen.items() if value is not None}
    if encoder or start_from:
        fields |= _encoder_fields(encoder, fine_tune) if encoder else _start_fields(str(start_from))
    reader = {"language": language, "characters": characters, **reading.to_config()}
    config = fill_in(recipe, fields, {name: value for name, value in reader.items() if value})
    if encoder and vectors and "words" not in config["model"]["embedders"]:
        raise InputError("--vectors are for the BiLSTM, which a fine-tuned encoder replaces. Give one of them.")
    check_trainer(config)
    return config


def run(config: dict[str, Any], folder: Path, recover: bool = False, force: bool = False) -> None:
    if not recover:  # now too, since importing AllenNLP takes seconds
        run_folder.check_replaceable(folder, config, force)
    import_plugin()
    from weak_ner.plugin.training.run import train

    with run_folder.locked(folder) if recover else run_folder.new_run(folder, config, force):
        train(config, folder, recover)
        run_folder.tidy(folder)


def check_distilling(config: dict[str, Any], is_wanted: bool, texts: Sequence[str]) -> list[str]:
    """Before the teacher is trained. Gives the texts' paths."""
    if texts and not is_wanted:
        raise InputError("--text is for --distil. To train on raw text, label it first with `weak-ner label`.")
    if is_wanted and not run_folder.has_encoder(json.dumps(config)):
        raise InputError("--distil needs an encoder model as the teacher. Give --encoder too.")
    return files_in(map(located, texts))


def distil(folder: Path, texts: Sequence[str], reading: ReadingOptions) -> None:
    import_plugin()
    from weak_ner.plugin.training import distillation

    with run_folder.locked(folder):
        distillation.distil(folder, texts, reading)
