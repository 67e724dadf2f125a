"""Opening users' files, and writing outputs that appear only when whole. The path `-` is standard input or output."""

import codecs
import glob
import io
import os
import re
import sys
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from xopen import xopen

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.options import GUESS, InputFile, ReadingOptions

PathLike = str | os.PathLike[str]
STANDARD_STREAM = "-"
MAX_LINE = 16_000_000  # characters
BLOCK = 1 << 18
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def plain_name(path: PathLike) -> Path:
    """The file's name, less the suffix of its compression."""
    path = Path(path)
    return Path(path.stem if path.suffix.lower() in _COMPRESSED else path.name)


def is_clutter(name: str) -> bool:
    """Whether a file of a folder or a zip is not meant as data."""
    return bool(re.match(r"[.~]|(readme|licen[sc]e|thumbs\.db|desktop\.ini)\b", name, re.IGNORECASE))


def files_in(paths: Iterable[str]) -> list[str]:
    """A folder stands for the files in it and below it, in order of their names."""
    found = []
    for path in paths:
        inside = sorted(file for file in Path(path).rglob("*") if file.is_file()) if os.path.isdir(path) else None
        own = [str(file) for file in inside or () if not any(map(is_clutter, file.relative_to(path).parts))]
        if inside is not None and not own:
            raise InputError(f"The folder {path} holds no files to read.")
        found += own or [path]
    return found


def signature(path: PathLike) -> bytes:
    """The first bytes of a file, unless it is a pipe, which could not be read again."""
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as stream:
        return stream.read(5)


def unzipped(path: PathLike) -> list[PathLike]:
    """The files in a zip, as `export.zip/name`, which `open_binary` opens. Any other file is itself."""
    if signature(path)[:4] != b"PK\x03\x04":
        return [path]
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is cut off or damaged ({error}). Fetch or compress it again.") from error
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise InputError(f"{path} is a spreadsheet or an office document. Save it as CSV or as plain text.")
    return [f"{path}/{name}" for name in names if not name.endswith("/") and not is_clutter(name.rpartition("/")[2])]


@contextmanager
def open_binary(path: PathLike) -> Iterator[io.BufferedReader]:
    """A file's bytes, decompressed."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Name a file in it.")
    with ExitStack() as opened:
        source: Any = path
        if str(path) == STANDARD_STREAM:
            source = io.BufferedReader(_Checked(sys.stdin.buffer, path))
        elif not os.path.exists(path):
            source = io.BufferedReader(_Checked(opened.enter_context(_open_member(Path(path))), path))
        yield io.BufferedReader(_Checked(opened.enter_context(xopen(source, "rb", threads=0)), path), BLOCK)


def _open_member(path: Path) -> Any:
    try:
        archive = next(filter(Path.is_file, path.parents))
        with zipfile.ZipFile(archive) as members:
            return members.open(path.relative_to(archive).as_posix())
    except StopIteration, KeyError, zipfile.BadZipFile:
        raise InputError(f"{path}: no such file.") from None
    except RuntimeError as error:  # a password, or a method of compression that Python lacks
        raise InputError(f"{path} cannot be unpacked: {error}.") from error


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


def _encoding_of(sample: bytes, file: InputFile) -> str:
    text = sample.decode(errors="ignore")
    beyond_ascii, stray = len(text) - len(text.encode("ascii", "ignore")), len(sample) - len(text.encode())
    if beyond_ascii >= max(stray, 1) and "\0" not in text:  # in a legacy encoding, few bytes happen to be UTF-8
        return "utf-8-sig"
    if file.options.encoding and not sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return file.options.encoding
    import chardet

    encoding = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(sample))["encoding"]
    if encoding is None:
        raise InputError(f"{file.path} is not a text file. Save it as UTF-8 text or CSV.")
    word = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", sample.decode(encoding, "ignore"))
    if word and not encoding.lower().startswith("utf"):
        file.say(f"guessed the encoding {encoding}, which gives {word[0]!r}. If that is wrong, pass --encoding NAME.")
    return encoding


def read_blocks(path: PathLike, reading: ReadingOptions = GUESS, keep_line_ends: bool = False) -> Iterator[str]:
    """A file's text, whatever its compression, encoding and line ends. A block ends with a line, if it is short."""
    file = InputFile(path, reading)
    encoding = file.own.get("encoding")  # or else chosen where the file stops being ASCII
    decoder = None
    line_ends = io.IncrementalNewlineDecoder(None, translate=not keep_line_ends)
    text, line = "", 1
    with open_binary(path) as stream:
        while chunk := stream.read(BLOCK):
            following = stream.peek(BLOCK)
            if decoder is None and (encoding or not chunk.isascii() or b"\0" in chunk):
                encoding = encoding or _encoding_of(chunk + following, file)
                decoder = codecs.getincrementaldecoder(encoding)()
            try:
                text += line_ends.decode(
                    decoder.decode(chunk, not following) if decoder else chunk.decode(), not following
                )
            except UnicodeError as error:
                line += len((getattr(error, "object", b"")[: getattr(error, "start", 0)] + b".").splitlines()) - 1
                raise InputError(
                    f"{path}, line {line}: a byte here is not {str(encoding).removesuffix('-sig')}. Mend that line, "
                    "or name the file's encoding with --encoding."
                ) from error
            text = text.removeprefix("\ufeff") if line == 1 else text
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


def corpus_file(path: str) -> str:
    """Commands that read a weak corpus also take the folder that `weak-ner wiki` writes."""
    file = os.path.join(path, "train.jsonl") if os.path.isdir(path) else path
    if file != STANDARD_STREAM and not os.path.exists(file):
        raise InputError(f"{file}: no such file.")
    return file
