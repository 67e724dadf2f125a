"""Opening users' files, and writing outputs that appear only when whole. The path `-` is standard input or output."""

import codecs
import glob
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from xopen import xopen

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.options import GUESS, ReadingOptions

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


def _decoder_for(sample: bytes, path: PathLike) -> codecs.IncrementalDecoder:
    import chardet

    encoding = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(sample))["encoding"]
    if encoding is None:
        raise InputError(f"{path} is not a text file. Save it as UTF-8 text or CSV.")
    return codecs.getincrementaldecoder(encoding)()


def read_blocks(path: PathLike, reading: ReadingOptions = GUESS) -> Iterator[str]:
    """A file's text, whatever its compression, encoding and line ends. A block ends with a line, if it is short."""
    encoding = reading.of(path).encoding
    decoder = codecs.getincrementaldecoder(encoding)() if encoding else None
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    text, line = "", 1
    with open_binary(path) as stream:
        while chunk := stream.read(BLOCK):
            following = stream.peek(BLOCK)
            if decoder is None and (not chunk.isascii() or b"\0" in chunk):
                decoder = _decoder_for(chunk + following, path)
            try:
                text += line_ends.decode(
                    decoder.decode(chunk, not following) if decoder else chunk.decode(), not following
                )
            except UnicodeDecodeError as error:
                line += error.object.count(b"\n", 0, error.start)
                raise InputError(f"{path}, line {line}: the encoding changes here. Save all of it as UTF-8.") from error
            end = (text.rfind("\n", len(text) // 2) + 1 or len(text)) if following else len(text)
            yield text[:end]
            text, line = text[end:], line + text.count("\n", 0, end)


def read_start(path: PathLike, size: int) -> str:
    """The first `size` characters."""
    text = ""
    for block in read_blocks(path):
        text += block
        if len(text) >= size:
            break
    return text[:size]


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
    for left_by_a_kill in final.parent.glob(f".unfinished-{'?' * 8}-{glob.escape(final.name)}"):
        left_by_a_kill.unlink(missing_ok=True)
    unfinished = final.with_name(f".unfinished-{os.getpid():08}-{final.name}")
    try:
        with xopen(unfinished, "wb", threads=0) as stream:
            yield stream
        unfinished.replace(final)
    finally:
        unfinished.unlink(missing_ok=True)
