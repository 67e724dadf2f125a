"""Opening a model archive. AllenNLP's own loader unpacks a tar unchecked."""

import os
import shutil
import tarfile
import tempfile
import zlib
from pathlib import Path

import orjson
import torch
from allennlp.common import Params
from allennlp.models import Model
from allennlp.models.archival import CONFIG_NAME, get_weights_path

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import PathLike
from weak_ner.models.weak_tagger import WeakTagger
from weak_ner.predictors.tagger import Tagger

MAX_UNPACKED_BYTES = 64 << 30
MAX_MEMBERS = 10_000


def unpack(archive: PathLike, folder: Path) -> None:
    """Writes plain files inside `folder`, and refuses anything else."""
    size = 0
    try:
        with tarfile.open(archive, "r|*", bufsize=1 << 20) as members:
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
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise InputError(f"{archive} is not a model archive, or is cut off ({error}).") from error


def _load_model(folder: PathLike, name: PathLike) -> WeakTagger:
    config, weights = os.path.join(folder, CONFIG_NAME), get_weights_path(folder)
    if not os.path.isfile(config) or not os.path.isfile(weights):
        raise InputError(f"{name} holds no finished model. If its training was interrupted, resume that first.")
    params = Params(orjson.loads(Path(config).read_bytes()))
    if params.get("model", {}).get("type") != "weak_tagger":
        raise InputError(f"{name} is not a weak_ner model.")
    return Model.load(params, folder, weights)


def load_tagger(archive: PathLike, device: str | None = None) -> Tagger:
    if not os.path.exists(archive):
        raise InputError(f"{archive}: no such model. `weak-ner train --out DIR` writes DIR/model.tar.gz.")
    if os.path.isdir(archive):
        model = _load_model(archive, archive)
    else:
        with tempfile.TemporaryDirectory() as folder:
            unpack(archive, Path(folder))
            model = _load_model(folder, archive)
    return Tagger(model.to(device or ("cuda" if torch.cuda.is_available() else "cpu")))
