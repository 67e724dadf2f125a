"""An export's folder, which gets its files only when all are written, and loses only those of an earlier export."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from weak_ner.corpus.errors import InputError

LISTING = ".exported-files"


def _files(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir()}


@contextmanager
def whole_folder(out: Path) -> Iterator[Path]:
    """A folder to write in. `out` may be a mount point or a repository, so if it exists, only files are moved."""
    out = out.resolve()
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder to write.")
    unfinished = (out if out.exists() else out.parent) / f".unfinished-{os.getpid()}-{out.name}"
    unfinished.mkdir(parents=True)
    try:
        yield unfinished
        new = _files(unfinished)
        (unfinished / LISTING).write_text("".join(f"{path.as_posix()}\n" for path in sorted(new)))
        if out.exists():
            _replace(out, unfinished, new)
        else:
            unfinished.rename(out)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _replace(out: Path, unfinished: Path, new: set[Path]) -> None:
    present = _files(out)
    old = present & set(map(Path, (out / LISTING).read_text().splitlines())) if Path(LISTING) in present else set()
    if foreign := sorted(new & (present - old)):
        raise InputError(f"{out / foreign[0]} was not written by an export, and would be lost. Choose another output.")

    def is_entry(path: Path) -> bool:
        """Without this file, nothing takes the folder for a model."""
        return str(path) in ("pyproject.toml", "config.json")

    for path in sorted(old, key=is_entry, reverse=True):
        (out / path).unlink()
        for parent in path.parents[:-1]:
            with suppress(OSError):
                (out / parent).rmdir()
    for path in [Path(LISTING), *sorted(new, key=is_entry)]:
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        (unfinished / path).replace(out / path)
