"""From wikitext to the running text that a reader sees, with its links and styles.

A few linear scans, and no parse tree: most of a page is thrown away.
"""

import re
import unicodedata
from dataclasses import dataclass, field

from weak_ner.labeling.wikipedia.dump.site import ARTICLE, CATEGORY, FILE, TEMPLATE, Site, decode_entities
from weak_ner.labeling.wikipedia.text import templates
from weak_ner.labeling.wikipedia.text.markup import (
    BOLD,
    BRACES,
    BRACKETS,
    HOLE,
    ITALIC,
    LINK,
    LINK_END,
    LINK_TEXT,
    replace_outermost,
)
from weak_ner.labeling.wikipedia.text.prose import mend_holes, paragraphs

_UNSEEN_TAGS = (
    "ref|references|gallery|imagemap|timeline|table|includeonly|templatedata|inputbox|categorytree|graph|mapframe"
    "|score|pre|style|script|indicator"
)
_FORMULA_TAGS = "math|chem|ce|hiero|source|syntaxhighlight"
_ELEMENT = re.compile(rf"<(?:!--|({_UNSEEN_TAGS}|{_FORMULA_TAGS}|nowiki)(?=[\s/>])[^<>]*>)", re.IGNORECASE)
_CLOSING = {
    name: re.compile(rf"</{name}\s*>" if name else "-->", re.IGNORECASE)
    for name in ["", "nowiki", *_UNSEEN_TAGS.split("|"), *_FORMULA_TAGS.split("|")]
}
_BLOCK_TAGS = frozenset(["br", "p", "div", "center", "blockquote", "hr", "li", "ul", "ol", "dl", "dd", "dt", "poem"])
_TAG = re.compile(r"</?([A-Za-z][A-Za-z0-9]{0,19})(?:[\s/][^<>]{0,500})?>")
_SPECIAL = re.compile(r"[\[\]{}<>'|*#:;=]")
_PREFIXED_LINK = re.compile(r"\[\[[ _]{0,9}([^\[\]|:\n{}]{1,40}:[^\[\]|{}]{1,255})(?=\||\]\])")
_MEDIA = re.compile(r":.*\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gva]|webm|wav|mid|pdf|djvu)\s*$", re.IGNORECASE)
_LANGUAGE = re.compile(r"\s*(?!(?:doi|mw|rfc|voy|wmf|wp):)(?:[a-z]{2,3}(?:-[a-z]+){0,2}|simple)\s*:")
_OTHER_WIKI = re.compile(
    r"\s*(?::\s*[a-z-]{1,12}|[bcdmnqsvw]|wik[a-z]+|commons|meta|species|doi|mw|rfc|voy|wmf|wp)\s*:", re.IGNORECASE
)
_ILLEGAL_IN_TITLE = re.compile(rf"[\[\]{{}}<>\n{HOLE}]")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*(?: ([^\[\]\n]*))?\]")
_SWITCH = re.compile(r"__[^\W_a-z]{2,30}(?:_[^\W_a-z]{1,30}){0,3}__")
_VARIANT = re.compile(r"-\{(?:[A-Za-z]\|)?(?:[a-z-]{2,12}:)?([^{};\n]{0,200})(?:;[^{}\n]{0,500})?\}-")
_HIDDEN_VARIANT = re.compile(r"-\{[HT-]\|[^{}\n]{0,2000}\}-")  # a rule for the rest of the page, or for its title
_QUOTES = re.compile("''+")
_STYLES = {2: ITALIC, 3: BOLD, 4: "'" + BOLD}
_ENTITY = re.compile(r"&#?\w{1,32};")
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_MARKER = re.compile(f"([{LINK}{LINK_TEXT}{LINK_END}{BOLD}{ITALIC}\n](?:(?<={LINK})[0-9]+{LINK_TEXT})?)")


@dataclass
class Wikitext:
    text: str = ""  # a paragraph a line; HOLE where something is missing from a sentence
    anchors: list[tuple[int, int, str]] = field(default_factory=list)  # start, end, title (with any #section)
    bold: list[tuple[int, int]] = field(default_factory=list)
    italic: list[tuple[int, int]] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    templates: list[str] = field(default_factory=list)  # those not inside another
    unread: list[str] = field(default_factory=list)  # the templates on one line whose text is not known


def parse(source: str, site: Site, title: str = "") -> Wikitext:
    """Raises `TooDeep` for markup nested past the limit."""
    page = Wikitext()
    called: dict[str, None] = {}
    targets: list[str] = []

    def template(content: str) -> str:
        called[content[:255].partition("|")[0]] = None
        if (shown := templates.render(content, title)) == HOLE and "\n" not in content:
            page.unread.append(content[:255].partition("|")[0].strip())
        return shown

    text = _drop_elements(source)
    links = map(site.resolve, _PREFIXED_LINK.findall(text))
    categories = (name.partition("#")[0].rstrip() for namespace, name in links if namespace == CATEGORY)
    page.categories = list(dict.fromkeys(filter(None, categories)))
    text = replace_outermost(text, BRACES, template)
    names = (site.title_in(TEMPLATE, name) for name in called)
    page.templates = list(dict.fromkeys(name for name in names if name and ":" not in name and "{" not in name))

    text = replace_outermost(text, BRACKETS, lambda content: _link(content, site, targets))
    text = _TAG.sub(_tag, paragraphs(_SWITCH.sub("", text)))
    text = _EXTERNAL_LINK.sub(lambda match: match[1] or "", text)
    text = _VARIANT.sub(r"\1", _HIDDEN_VARIANT.sub("", text))
    text = "\n".join(_with_apostrophe(line) if "'''" in line else line for line in text.split("\n"))
    text = _QUOTES.sub(lambda match: _STYLES.get(len(match[0])) or match[0][5:] + BOLD + ITALIC, text)
    text = _ENTITY.sub(lambda match: decode_entities(match[0]), text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " ")
    _take_markers(mend_holes(text), targets, page)
    return page


def _with_apostrophe(line: str) -> str:
    """Where a line leaves both italics and bold open, MediaWiki reads one bold mark as an apostrophe and an italic one:
    the first after a word of one letter, or else after a longer word, or else after a space."""
    marks = list(_QUOTES.finditer(line))
    italics, bolds = sum(len(one[0]) not in (3, 4) for one in marks), sum(len(one[0]) > 2 for one in marks)
    ends = [one.end() for one in marks if len(one[0]) in (3, 4)]
    if not (italics % 2 and bolds % 2 and ends):
        return line
    end = min(ends, key=lambda end: 2 if line[end - 4 : end - 3] == " " else line[end - 5 : end - 4] != " ")
    return f"{line[: end - 3]}&#39;{line[end - 2 :]}"


def _drop_elements(text: str) -> str:
    """Remove comments, and the tags whose content is no running text."""
    pieces, position = [], 0
    never_closed: set[str] = set()
    while opening := _ELEMENT.search(text, position):
        pieces.append(text[position : opening.start()])
        name, position = (opening[1] or "").lower(), opening.end()
        if opening[0].endswith("/>") or name in never_closed or name not in _CLOSING:
            continue
        closing = _CLOSING[name].search(text, position)
        if not closing:
            if not name:
                return "".join(pieces)  # an open comment hides the rest of the page
            never_closed.add(name)
            continue
        if name == "nowiki":
            pieces.append(_SPECIAL.sub(lambda match: f"&#{ord(match[0])};", text[position : closing.start()]))
        elif name in _FORMULA_TAGS.split("|"):
            pieces.append(f" {HOLE}")
        position = closing.end()
    return "".join(pieces) + text[position:]


def _link(content: str, site: Site, targets: list[str]) -> str:
    written, _, shown = content.partition("|")
    namespace, title = site.resolve(written)
    if ":" in written:
        visible = written.lstrip().startswith(":")
        # <siteinfo> lists no aliases, so a file is also known by its extension.
        if not visible and (namespace in (FILE, CATEGORY) or _MEDIA.search(written[:300])):
            return ""
        if namespace == ARTICLE and _LANGUAGE.match(written):
            return ""
        if namespace == ARTICLE and _OTHER_WIKI.match(written):
            return shown or written.rpartition(":")[2]
        written = written.lstrip(": ")
    if "[[" in shown or _ILLEGAL_IN_TITLE.search(written):
        return f"[[{content}]]"
    if namespace != ARTICLE or not title:
        return shown or written
    targets.append(title)
    return f"{LINK}{len(targets) - 1}{LINK_TEXT}{(shown or written).replace(chr(10), ' ')}{LINK_END}"


def _tag(match: re.Match[str]) -> str:
    name = match[1].lower()
    return "\n" if name in _BLOCK_TAGS else "||" if name in ("td", "th", "tr") else ""


def _take_markers(marked: str, targets: list[str], page: Wikitext) -> None:
    """Fill in the page's text and the character ranges that the markers enclose. None runs past its line."""
    pieces = _MARKER.split(marked)
    styles = {BOLD: page.bold, ITALIC: page.italic}
    opened: dict[str, int] = {}
    position, target = 0, ""
    for index in range(1, len(pieces), 2):
        position += len(pieces[index - 1])
        marker = pieces[index]
        if marker == "\n":
            opened.clear()
            position += 1
            continue
        pieces[index] = ""
        if len(marker) > 1:
            opened[LINK], target = position, targets[int(marker[1:-1])]
        elif marker == LINK_END and LINK in opened:
            page.anchors.append((opened.pop(LINK), position, target))
        elif marker in styles:
            if marker in opened:
                styles[marker].append((opened.pop(marker), position))
            else:
                opened[marker] = position
    page.text = "".join(pieces)
