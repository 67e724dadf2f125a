"""Asking Wikimedia's servers as they want to be asked: one request at a time, by name, and waiting when told to."""

import hashlib
import logging
import time
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError, URLError
from urllib.parse import quote
from urllib.request import Request, urlopen

from tqdm import tqdm

from weak_ner.corpus.errors import InputError
from weak_ner.labeling.retry_after import retry_after

ATTEMPTS = 3  # in a row that bring no new bytes
WAITS, FIRST_WAIT, MAX_WAIT = 6, 60.0, 3600.0  # for a server that is busy; in seconds where it does not say
TIMEOUT_SECONDS = 90  # the query service stops a query after 60

_BLOCK = 1 << 20
_MAX_TEXT_BYTES = 32 << 20

logger = logging.getLogger(__name__)


class RemoteFile(NamedTuple):
    url: str
    name: str
    size: int
    checksum: str | None  # SHA-1 or SHA-256


class NotFound(InputError):
    pass


class ServerFailed(InputError):
    pass


@dataclass(frozen=True)
class Client:
    contact: str | None  # an address at which the servers' keepers can reach the user

    def open(
        self, url: str, headers: dict[str, str], body: bytes | None = None, method: str | None = None
    ) -> HTTPResponse:
        contact = quote(self.contact or "no contact given", safe=" @:/+?=&#%")
        request = Request(
            url, body, {"User-Agent": f"weak_ner/{version('weak_ner')} ({contact})", **headers}, method=method
        )
        waits = 0
        while True:
            try:
                response: HTTPResponse = urlopen(request, timeout=TIMEOUT_SECONDS)
                return response
            except HTTPError as error:
                seconds, waits = retry_after(error) or FIRST_WAIT, waits + 1
                if error.code not in (429, 503) or waits > WAITS or seconds > MAX_WAIT:
                    kind = NotFound if error.code == 404 else ServerFailed if error.code in (500, 504) else InputError
                    advice = " Say how to reach you, with --contact." * (error.code in (403, 429) and not self.contact)
                    raise kind(f"{url} answered {error.code} {error.reason}.{advice}") from error
                logger.warning(f"{url} is busy. Waiting {seconds:.0f} s.")
                time.sleep(seconds)
            except URLError as error:
                raise InputError(
                    f"Cannot reach {url} ({error.reason}). Check the network, or try a --mirror."
                ) from error

    def text(self, url: str, headers: dict[str, str] | None = None, body: bytes | None = None) -> str:
        try:
            with self.open(url, headers or {}, body) as response:
                return response.read(_MAX_TEXT_BYTES).decode(errors="replace")
        except (HTTPException, TimeoutError) as error:
            raise ServerFailed(f"{url} gave a broken answer ({error!r}). Try again, or another --mirror.") from error

    def size(self, url: str) -> int:
        with self.open(url, {}, method="HEAD") as response:
            if not (size := response.headers.get("Content-Length", "")).isdecimal():
                raise InputError(f"{url} does not say its size. Try another --mirror.")
        return int(size)

    def fetch(self, file: RemoteFile, folder: Path) -> bool:
        """Put the file in `folder`, going on from any part that is there. False if it was there already."""
        final, partial = folder / file.name, folder / f"{file.name}.part"
        if final.exists() and final.stat().st_size == file.size:
            return False
        folder.mkdir(parents=True, exist_ok=True)
        partial.touch()
        failures = 0
        while (had := partial.stat().st_size) < file.size:
            try:
                self._append(file, partial)
                problem = "the connection closed early"
            except (HTTPException, ConnectionError, TimeoutError) as error:
                problem = str(error)
            failures = 0 if partial.stat().st_size > had else failures + 1
            if failures == ATTEMPTS:
                raise InputError(f"{file.url} stopped at {had:,} bytes ({problem}). Run the command again to resume.")
        if file.checksum and not _has_checksum(partial, file.checksum):
            partial.unlink()
            raise InputError(f"{file.url} does not match its checksum, and was deleted. Run the command again.")
        partial.replace(final)
        return True

    def _append(self, file: RemoteFile, partial: Path) -> None:
        start = partial.stat().st_size
        with self.open(file.url, {"Range": f"bytes={start}-"} if start else {}) as response:
            if response.status != HTTPStatus.PARTIAL_CONTENT:
                start = 0  # the server sends the whole file
            bar = tqdm(desc=file.name, total=file.size, initial=start, unit="B", unit_scale=True, disable=None)
            with bar, partial.open("r+b") as stream:
                stream.seek(start)
                while block := response.read1(min(_BLOCK, file.size - stream.tell())):
                    bar.update(stream.write(block))


def _has_checksum(path: Path, checksum: str) -> bool:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256" if len(checksum) == 64 else "sha1").hexdigest() == checksum.lower()
