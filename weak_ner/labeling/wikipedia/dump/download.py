"""Fetching a wiki's dump and tables from Wikimedia or a mirror: resumable, checksummed, and never twice."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from tqdm import tqdm

from weak_ner.corpus.errors import InputError

TABLES = ("categorylinks", "linktarget", "page_props")
ATTEMPTS = 3  # in a row that bring no new bytes
TIMEOUT_SECONDS = 60

_BLOCK = 1 << 20
_MAX_LISTING_BYTES = 32 << 20
_NOT_THE_CODE = {"be_tarask": "be_x_old", "lzh": "zh_classical", "nan": "zh_min_nan", "nb": "no", "yue": "zh_yue"}


class RemoteFile(NamedTuple):
    url: str
    name: str
    size: int
    sha1: str


class Dump(NamedTuple):
    name: str  # such as cywiki-20260101
    files: list[RemoteFile]


class _NotFound(InputError):
    pass


def find_dump(language: str, mirror: str, date: str | None = None) -> Dump:
    """The dump of `date`, or else the latest whose articles and tables are all finished."""
    code = language.lower().replace("-", "_").removesuffix("wiki")
    if not re.fullmatch(r"[a-z][a-z_]+", code):
        raise InputError(f"{language!r} is no language code. Give the one in the wiki's address, such as cy.")
    if not mirror.startswith(("http://", "https://")):
        raise InputError(f"The mirror {mirror!r} must start with https:// or http://.")
    database = f"{_NOT_THE_CODE.get(code, code)}wiki"
    folder = f"{mirror.rstrip('/')}/{database}"
    try:
        dates = sorted(set(re.findall(r'href="[^"]*?(\d{8})/?"', _text(f"{folder}/"))), reverse=True)
    except _NotFound:
        raise InputError(f"{mirror} has no {database}. Give the code in the wiki's address, such as cy.") from None
    if date and date not in dates:
        raise InputError(f"{mirror} has no dump of {database} from {date}. It has: {', '.join(dates) or 'none'}.")
    for day in [date] if date else dates:
        if files := _finished_files(f"{folder}/{day}", f"{database}-{day}"):
            return Dump(f"{database}-{day}", files)
    raise InputError(f"{folder} has no finished dump{f' from {date}' if date else ''}. Try another date or mirror.")


def _finished_files(folder: str, prefix: str) -> list[RemoteFile]:
    try:
        jobs = json.loads(_text(f"{folder}/dumpstatus.json"))["jobs"]
        finished = [job.get("files", {}) for job in jobs.values() if job["status"] == "done"]
        listed = {name: entry for files in finished for name, entry in files.items()}
        # A large wiki has its articles in numbered parts, and later also recombined into one file.
        whole = [name for name in listed if name == f"{prefix}-pages-articles-multistream.xml.bz2"]
        part = re.compile(rf"{prefix}-pages-articles-multistream\d+\.xml-p(\d+)p\d+\.bz2")
        parts = sorted((int(match[1]), name) for name in listed if (match := part.fullmatch(name)))
        articles = whole or [name for _, name in parts]
        tables = [name for table in TABLES if (name := f"{prefix}-{table}.sql.gz") in listed]
        is_older_than_linktarget = not any("linktarget" in job for job in jobs)
        if not articles or len(tables) < len(TABLES) - is_older_than_linktarget:
            return []
        return [
            RemoteFile(f"{folder}/{name}", name, int(listed[name]["size"]), listed[name]["sha1"])
            for name in articles + tables
        ]
    except _NotFound:
        return []
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{folder}/dumpstatus.json lacks sizes or checksums ({error}). Try another mirror.") from error


def fetch(file: RemoteFile, folder: Path) -> bool:
    """Put the file in `folder`, going on from any part that is there. False if it was there already."""
    final, partial = folder / file.name, folder / f"{file.name}.part"
    if final.exists() and final.stat().st_size == file.size:
        return False
    folder.mkdir(parents=True, exist_ok=True)
    partial.touch()
    failures = 0
    while (had := partial.stat().st_size) < file.size:
        try:
            _append(file, partial)
            problem = "the connection closed early"
        except (HTTPException, ConnectionError, TimeoutError) as error:
            problem = str(error)
        failures = 0 if partial.stat().st_size > had else failures + 1
        if failures == ATTEMPTS:
            raise InputError(f"{file.url} stopped at {had:,} bytes ({problem}). Run the command again to resume.")
    if _sha1(partial) != file.sha1:
        partial.unlink()
        raise InputError(f"{file.url} does not match its checksum, and was deleted. Run the command again.")
    partial.replace(final)
    return True


def _append(file: RemoteFile, partial: Path) -> None:
    start = partial.stat().st_size
    with _open(file.url, {"Range": f"bytes={start}-"} if start else {}) as response:
        if response.status != HTTPStatus.PARTIAL_CONTENT:
            start = 0  # the server sends the whole file
        bar = tqdm(desc=file.name, total=file.size, initial=start, unit="B", unit_scale=True, disable=None)
        with bar, partial.open("r+b") as stream:
            stream.seek(start)
            while block := response.read1(min(_BLOCK, file.size - stream.tell())):
                bar.update(stream.write(block))


def _sha1(path: Path) -> str:
    digest = hashlib.sha1()
    with path.open("rb") as stream:
        while block := stream.read(_BLOCK):
            digest.update(block)
    return digest.hexdigest()


def _text(url: str) -> str:
    try:
        with _open(url, {}) as response:
            return response.read(_MAX_LISTING_BYTES).decode(errors="replace")
    except HTTPException as error:
        raise InputError(f"{url} gave a broken answer ({error!r}). Try again, or another --mirror.") from error


@contextmanager
def _open(url: str, headers: dict[str, str]) -> Iterator[HTTPResponse]:
    agent = f"weak_ner/{version('weak_ner')} (builds named-entity corpora; one connection at a time)"
    try:
        response = urlopen(Request(url, headers={"User-Agent": agent, **headers}), timeout=TIMEOUT_SECONDS)
    except HTTPError as error:
        kind = _NotFound if error.code == HTTPStatus.NOT_FOUND else InputError
        raise kind(f"{url} answered {error.code} {error.reason}.") from error
    except URLError as error:
        raise InputError(f"Cannot reach {url} ({error.reason}). Check the network, or try a --mirror.") from error
    with response:
        yield response
