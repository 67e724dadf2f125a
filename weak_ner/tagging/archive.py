"""Opening a model archive. AllenNLP's own loader unpacks a tar unchecked."""

import os
import pickle
import shutil
import tarfile
import tempfile
from pathlib import Path
from typing import cast

import orjson
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.models.archival import CONFIG_NAME, get_weights_path

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import PathLike, open_binary
from weak_ner.plugin.model import WeakTagger
from weak_ner.plugin.settings import SETTINGS, check_format
from weak_ner.tagging.tagger import Tagger

MAX_UNPACKED_BYTES = 64 << 30
MAX_MEMBERS = 10_000


def unpack(archive: PathLike, folder: Path) -> None:
    """Writes plain files inside `folder`, and refuses anything else."""
    size = 0
    try:
        with open_binary(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as members:
            for count, member in enumerate(members):
                target = (folder / member.name).resolve()
                if not target.is_relative_to(folder.resolve()) or not (member.isfile() or member.isdir()):
                    raise InputError(
                        f"{archive} is refused: its member {member.name!r} is a link or leaves the folder."
                    )
                size += member.size
                if size > MAX_UNPACKED_BYTES or count > MAX_MEMBERS:
                    raise InputError(
                        f"{archive} is over the limit of {MAX_UNPACKED_BYTES >> 30} GB or {MAX_MEMBERS:,} files."
                    )
                if content := members.extractfile(member):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with open(target, "wb") as file:
                        shutil.copyfileobj(content, file, 1 << 20)
            stream.read(1 << 20)  # past the padding lies gzip's checksum
    except tarfile.TarError as error:
        raise InputError(f"{archive} is not a model archive, or is cut off ({error}).") from error


def _load_model(folder: Path, name: PathLike) -> WeakTagger:
    config, weights, settings = folder / CONFIG_NAME, get_weights_path(folder), folder / f"vocabulary/{SETTINGS}.txt"
    if not config.is_file() or not os.path.isfile(weights):
        raise InputError(f"{name} holds no finished model. If its training was interrupted, resume that first.")
    if not settings.is_file():
        raise InputError(f"{name} is not a weak_ner model.")
    try:
        recorded = Vocabulary()
        recorded.set_from_file(str(settings), is_padded=False, namespace=SETTINGS)
        check_format(recorded, str(name))  # first, since a newer format's config may mean nothing here
        return cast(WeakTagger, Model.load(Params(orjson.loads(config.read_bytes())), folder, weights))
    except (ConfigurationError, AssertionError, RuntimeError, ValueError, EOFError, pickle.UnpicklingError) as error:
        raise InputError(f"{name} cannot be loaded: {error}") from error


def load_tagger(archive: PathLike, device: str | None = None) -> Tagger:
    if not os.path.exists(archive):
        raise InputError(f"{archive}: no such model. `weak-ner train --out DIR` writes DIR/model.tar.gz.")
    if os.path.isdir(archive):
        model = _load_model(Path(archive), archive)
    else:
        with tempfile.TemporaryDirectory() as folder:
            unpack(archive, Path(folder))
            model = _load_model(Path(folder), archive)
    return Tagger(model.to(device or ("cuda" if torch.cuda.is_available() else "cpu")))
