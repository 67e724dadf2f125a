"""Opening users' files, and writing outputs that appear only when whole. The path `-` is standard input or output."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import chardet
from xopen import xopen

from weak_ner.corpus.errors import InputError

PathLike = str | os.PathLike[str]
STANDARD_STREAM = "-"
MAX_LINE = 16_000_000  # characters
BLOCK = 1 << 18
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def plain_name(path: PathLike) -> Path:
    """The file's name, less the suffix of its compression."""
    path = Path(path)
    return Path(path.stem if path.suffix.lower() in _COMPRESSED else path.name)


@contextmanager
def open_binary(path: PathLike) -> Iterator[io.BufferedReader]:
    """A file's bytes, decompressed."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Name a file in it.")
    if str(path) != STANDARD_STREAM and not os.path.exists(path):
        raise InputError(f"{path}: no such file.")
    source: Any = io.BufferedReader(_Checked(sys.stdin.buffer, path)) if str(path) == STANDARD_STREAM else path
    with xopen(source, "rb", threads=0) as stream:
        yield io.BufferedReader(_Checked(stream, path), BLOCK)


class _Checked(io.RawIOBase):
    """Reads from a stream, which it leaves open, and names the file when that fails."""

    def __init__(self, stream: Any, path: PathLike) -> None:
        self._stream, self._path = stream, path

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto(buffer)
        except Exception as error:  # each of xopen's back ends has an error class of its own
            raise InputError(f"{self._path} is cut off or damaged ({error}). Fetch or compress it again.") from error


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """A file's text as a stream, whatever its compression, encoding and line ends."""
    with open_binary(path) as stream:
        guess = chardet.detect(stream.peek(BLOCK), encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
        if guess is None:
            raise InputError(f"{path} is not a text file. Save it as UTF-8 text or CSV.")
        encoding = "utf-8" if guess == "ascii" else guess
        try:
            yield io.TextIOWrapper(stream, encoding)
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 20, 0) : error.end + 20].decode(encoding, "replace")
            raise InputError(f"{path} changes its encoding near {near!r}. Save all of it as UTF-8.") from error


def read_blocks(path: PathLike) -> Iterator[str]:
    """A file's text in blocks, which end with a line unless it is a very long one."""
    with open_text(path) as stream:
        while block := stream.read(BLOCK):
            yield block + stream.readline(BLOCK)


def whole_lines(blocks: Iterable[str], path: PathLike) -> Iterator[str]:
    """Joins blocks until each ends with a line."""
    pending, line = "", 1
    for block in blocks:
        if pending and len(pending) + len(block.partition("\n")[0]) > MAX_LINE:
            raise InputError(f"{path}, line {line}: longer than the limit of {MAX_LINE:,} characters. Split it.")
        end = block.rfind("\n") + 1
        if end:
            yield pending + block[:end]
            pending, line = "", line + block.count("\n")
        pending += block[end:]
    if pending:
        yield pending


def read_lines(path: PathLike) -> Iterator[str]:
    return lines_of(whole_lines(read_blocks(path), path))


def lines_of(blocks: Iterable[str]) -> Iterator[str]:
    """The lines of some blocks, without their ends."""
    for block in blocks:
        yield from block.removesuffix("\n").split("\n")


def check_output(path: PathLike, inputs: Iterable[PathLike] = (), force: bool = False) -> None:
    """Refuses an output that is or holds an input, and without `force` one that exists."""
    output = Path(path)
    if str(path) == STANDARD_STREAM or not output.exists() or output.is_char_device() or output.is_fifo():
        return
    for source in map(Path, inputs):
        if source.exists() and (
            output.samefile(source)
            or output.resolve() in source.resolve().parents
            or source.resolve() == output.resolve().parent
        ):
            raise InputError(f"{path} would overwrite the input {source}. Choose another output.")
    if not force and not (output.is_dir() and not any(output.iterdir())):
        raise InputError(f"{path} exists. Choose another output, or pass --force to replace it.")


@contextmanager
def atomic_output(path: PathLike) -> Iterator[BinaryIO]:
    """A binary stream, compressed if the name says so, that takes the name `path` once it is whole."""
    stream: Any
    if str(path) == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Name a file to write.")
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device, which must not be replaced
        with open(path, "wb") as stream:
            yield stream
        return
    final = Path(path).resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    unfinished = final.with_name(f".unfinished-{os.getpid()}-{final.name}")
    try:
        with xopen(unfinished, "wb", threads=0) as stream:
            yield stream
        unfinished.replace(final)
    finally:
        unfinished.unlink(missing_ok=True)
