"""Other people's models, and our own, as label sources."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.renaming import Renaming
from weak_ner.labeling.sources import Renamed, Source


def with_teachers(
    sources: Sequence[Source], names: Sequence[str], min_confidence: float, renaming: Renaming, one_thread: bool = False
) -> list[Source]:
    """`sources` and the named models. `one_thread` is for a worker that shares the cores with others."""
    if names and one_thread:
        import torch

        torch.set_num_threads(1)
    return [*sources, *(Renamed(load_teacher(name, min_confidence), renaming) for name in names)]


def is_archive(name: str) -> bool:
    return Path(name).is_file() or (Path(name) / "model.tar.gz").is_file() or name.endswith(".tar.gz")


def load_teacher(name: str, min_confidence: float = 0.5) -> Source:
    """One of our archives or its folder, a spaCy pipeline's folder or package, or a Hugging Face folder or name."""
    path = Path(name)
    if is_archive(name) and path.exists():
        from weak_ner.teachers.archive import ArchiveTeacher

        return ArchiveTeacher(path if path.is_file() else path / "model.tar.gz", min_confidence)
    if (path / "config.cfg").is_file() or _is_spacy_package(name):
        from weak_ner.teachers.spacy_pipeline import SpacyTeacher

        return SpacyTeacher(name)
    if not path.exists() and (path.is_absolute() or name.startswith(".") or name.endswith(".tar.gz")):
        raise InputError(f"{name}: no such file or folder.")
    from weak_ner.teachers.hugging_face import HuggingFaceTeacher

    return HuggingFaceTeacher(name, min_confidence)


def _is_spacy_package(name: str) -> bool:
    spec = find_spec(name) if name.isidentifier() else None
    return bool(spec and spec.origin and Path(spec.origin).with_name("meta.json").is_file())
