"""The pages of a MediaWiki XML export, of any schema version."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from weak_ner.corpus.errors import InputError
from weak_ner.labeling.wikipedia.dump.site import CANONICAL_NAMESPACES, Site, decode_entities
from weak_ner.labeling.wikipedia.dump.streams import Chunk, CutOff, DumpFile

MAX_PAGE_BYTES = 16 << 20
MAX_PAGE_TAGS = 50_000

_ROOT = re.compile(rb"<mediawiki\b[^<>]*>")
_TITLE = re.compile(rb"<title>([^<]{0,1000})</title>")


class Page(NamedTuple):
    id: int
    namespace: int
    title: str
    redirect: str | None
    text: str


class Skipped(NamedTuple):
    title: str
    reason: str


def is_xml_dump(file: DumpFile) -> bool:
    return bool(_ROOT.search(file.head))


def read_site(file: DumpFile) -> Site:
    """What the header says. Only the root element is parsed, so no entity that a DOCTYPE defines is ever expanded."""
    root = _ROOT.search(file.head)
    assert root
    siteinfo, closed, _ = file.head[root.end() :].partition(b"</siteinfo>")
    try:
        header = ElementTree.fromstring(root[0] + (siteinfo + closed if closed else b"") + b"</mediawiki>")
    except ElementTree.ParseError as error:
        raise InputError(f"{file.path}: the dump's header is not well-formed XML ({error}).") from error
    database = header.findtext("{*}siteinfo/{*}dbname", "").removesuffix("wiki").replace("_", "-")
    local = {
        element.text.lower(): int(key)
        for element in header.iterfind(".//{*}namespace")
        if element.text and re.fullmatch(r"-?\d{1,9}", key := element.get("key", ""))
    }
    return Site(
        language=header.get("{http://www.w3.org/XML/1998/namespace}lang") or database or None,
        first_letter=header.findtext("{*}siteinfo/{*}case") != "case-sensitive",
        namespaces={**CANONICAL_NAMESPACES, **local},
    )


def page_chunks(file: DumpFile) -> Iterator[Chunk]:
    tails: list[bytes] = []
    last = b""
    for chunk in file.chunks(b"</page>", tails.append):
        last = b"" if chunk.compressed else chunk.data
        yield chunk
    if b"</mediawiki>" not in tails[0]:
        broken, whole = _last_title(tails[0]), _last_title(last)
        where = f'in the page "{broken}"' if broken else f'after the page "{whole}"' if whole else "before any page"
        raise CutOff(f"{file.path} is cut off: it ends {where}.")


def read_pages(data: bytes, site: Site) -> Iterator[Page | Skipped]:
    """Each page is parsed apart, so that a broken one costs no other."""
    for xml in data.split(b"</page>")[:-1]:
        xml = xml[max(0, xml.rfind(b"<page>")) :]
        try:
            if len(xml) > MAX_PAGE_BYTES:
                raise ValueError(f"larger than {MAX_PAGE_BYTES >> 20} MB")
            if xml.count(b"<") > MAX_PAGE_TAGS:
                raise ValueError(f"more than {MAX_PAGE_TAGS:,} XML tags")
            yield _page(ElementTree.fromstring(xml + b"</page>"), site)
        except (ElementTree.ParseError, ValueError) as error:
            yield Skipped(_last_title(xml), str(error))


def _page(page: ElementTree.Element, site: Site) -> Page:
    written = page.findtext("title", "")
    namespace = int(page.findtext("ns") or site.resolve(written)[0])
    number = int(page.findtext("id") or 0)
    if max(abs(namespace), abs(number)) >= 1 << 31:
        raise ValueError("its id or namespace is out of range")
    revisions = page.findall("revision")
    redirect = page.find("redirect")
    return Page(
        id=number,
        namespace=namespace,
        title=site.title_in(namespace, written),
        redirect=None if redirect is None else redirect.get("title", ""),
        text=revisions[-1].findtext("text", "") if revisions else "",
    )


def _last_title(xml: bytes) -> str:
    titles = _TITLE.findall(xml)
    return decode_entities(titles[-1].decode(errors="replace")) if titles else ""
