"""Cutting a dump file, compressed or not, into chunks that workers can parse on their own."""

import bz2
import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import IO, NamedTuple

import indexed_bzip2
from xopen import xopen

from weak_ner.corpus.errors import InputError

MAX_RECORD_BYTES = 64 << 20  # of one page or SQL line; MediaWiki's own limit for a page is 2 MB
FIRST_CHUNK_BYTES = 256 << 10  # chunks grow, so that a small wiki still spreads over the cores
LARGEST_CHUNK_BYTES = 2 << 20  # a worker needs many times that to label it
HEAD_BYTES = 256 << 10

_BLOCK = 64 << 10
_BZ2_STREAM = b"BZh91AY&SY"
_BZ2_END = 0x177245385090  # 48 bits, before the checksum's 32 and up to 7 of padding
_BZ2_RATIO = 4


class CutOff(InputError):
    """A file that ends too early. Everything before that point has been read."""


class Chunk(NamedTuple):
    data: bytes
    compressed: bool = False

    def read(self, path: Path) -> bytes:
        if not self.compressed:
            return self.data
        try:
            with indexed_bzip2.open(io.BytesIO(self.data), parallelization=1) as stream:
                data = stream.read(MAX_RECORD_BYTES + 1)
        except (RuntimeError, ValueError) as error:
            raise InputError(f"{path} is damaged ({error}). Download it again.") from error
        if len(data) > MAX_RECORD_BYTES:
            raise _too_long(path)
        return data


class DumpFile:
    """A file that is read once from start to end, so that it may also be a pipe."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._raw = path.open("rb")
        # Five times as fast as Python's own, but it would lose the last megabytes of a file that is cut off.
        fast = _is_whole_bz2(path) and indexed_bzip2.open(self._raw, parallelization=1)
        self._blocks = self._decompress(fast or xopen(self._raw, "rb", threads=0))
        self.head = b""  # the first bytes, which say what kind of file this is
        try:
            while len(self.head) < HEAD_BYTES and (block := next(self._blocks, b"")):
                self.head += block
        except BaseException:
            self.close()
            raise

    @property
    def position(self) -> int:
        """How many bytes of the file on disk have been read, if that can be told."""
        return self._raw.tell() if self._raw.seekable() else 0

    def close(self) -> None:
        self._raw.close()

    def chunks(self, end: bytes, on_tail: Callable[[bytes], None]) -> Iterator[Chunk]:
        """Runs of whole records, each of which closes with `end`. What follows the last one goes to `on_tail`."""
        sizes = (min(LARGEST_CHUNK_BYTES, FIRST_CHUNK_BYTES << min(number // 4, 8)) for number in count())
        blocks: Iterable[bytes] = chain([self.head], self._blocks)
        if self._is_multistream():
            yield from self._whole_streams(sizes)
            blocks = self._decompress(bz2.BZ2File(self._raw))
        pending, wanted = bytearray(), next(sizes)
        for block in blocks:
            pending += block
            if len(pending) < wanted:
                continue
            cut = pending.rfind(end)
            if cut >= 0:
                yield Chunk(bytes(pending[: cut + len(end)]))
                del pending[: cut + len(end)]
                wanted = next(sizes)
            elif len(pending) > MAX_RECORD_BYTES:
                raise _too_long(self.path)
            else:
                wanted = min(2 * len(pending), MAX_RECORD_BYTES + 1)
        records, found, tail = bytes(pending).rpartition(end)
        if found:
            yield Chunk(records + found)
        on_tail(tail)

    def _decompress(self, stream: IO[bytes]) -> Iterator[bytes]:
        utf16 = None
        try:
            for number, block in enumerate(iter(lambda: stream.read1(_BLOCK), b"")):  # type: ignore[attr-defined]
                if number == 0 and block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    utf16 = codecs.getincrementaldecoder("utf-16")("replace")
                yield utf16.decode(block).encode() if utf16 else block
        except EOFError:
            return  # whoever knows the format sees that its end is missing
        except Exception as error:  # each of xopen's back ends has an error class of its own
            raise InputError(f"{self.path} is damaged ({error}). Download it again.") from error

    def _is_multistream(self) -> bool:
        """Wikimedia's multistream files keep the header in a stream of its own, and whole pages in the others."""
        if not self._raw.seekable():
            return False
        with self.path.open("rb") as file:
            start = file.read(_BLOCK)
        first_stream = bz2.BZ2Decompressor()
        if not start.startswith(_BZ2_STREAM) or _BZ2_STREAM not in start[1:]:
            return False
        return first_stream.decompress(start, HEAD_BYTES).rstrip().endswith(b"</siteinfo>") and first_stream.eof

    def _whole_streams(self, sizes: Iterator[int]) -> Iterator[Chunk]:
        """Streams left compressed, for the workers to unpack. Stops before the last few, or at a very long one."""
        start = 0
        for size in sizes:
            self._raw.seek(start)
            data = self._raw.read(4 * LARGEST_CHUNK_BYTES)
            cut = data.find(_BZ2_STREAM, size // _BZ2_RATIO)
            # The closing tag's stream is left with the pages before it, whose titles a cut-off message needs.
            if cut < 0 or data.find(_BZ2_STREAM, cut + 1) < 0:
                break
            start += cut
            self._raw.seek(start)
            yield Chunk(data[:cut], compressed=True)
        self._raw.seek(start)


def _is_whole_bz2(path: Path) -> bool:
    if not path.is_file() or path.stat().st_size < 14:
        return False
    with path.open("rb") as file:
        start, _, end = file.read(3), file.seek(-11, io.SEEK_END), int.from_bytes(file.read(), "big")
    return start == b"BZh" and any(end >> 32 + padding & (1 << 48) - 1 == _BZ2_END for padding in range(8))


def _too_long(path: Path) -> InputError:
    return InputError(
        f"{path} holds a page or line of more than {MAX_RECORD_BYTES >> 20} MB. "
        "Use the pages-articles dump, which has only each page's last revision."
    )
