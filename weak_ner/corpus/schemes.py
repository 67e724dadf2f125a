"""Reading the tags of any scheme (IOB1, IO, BIO, BIOES, BIOUL, BMES, bare types) as BIO masks."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from weak_ner.corpus.errors import BadRow
from weak_ner.corpus.options import InputFile
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN
from weak_ner.corpus.type_names import TypeNames

MAX_TAGS = 20_000  # distinct ones in a file
_UNNAMED_TYPE = "ENTITY"  # for files tagged just B, I and O
_PLAIN = {"O": OUTSIDE, "o": OUTSIDE} | dict.fromkeys(["?", "UN", "UNK", "un", "unk", "-", "_"], UNKNOWN)
_PREFIXED = re.compile(r"([BIESLUM])(?:[-_]([^|\s-](?:[^|\t\n]{0,98}[^|\s])?))?", re.IGNORECASE)
_TYPE_FIRST = re.compile(r"([^\W\d_][\w.\-/]{1,98})[-_]([BIESLUM])")
BLANKS = ("_", "-")  # unknown in a file that has O, and otherwise O
_BARE = re.compile(r"[^\W\d_][\w.\-/]{0,99}")


@lru_cache(maxsize=4096)
def looks_like_tag(cell: str) -> bool:
    """Whether a cell is evidence for a column of tags, rather than a word or a mark."""
    first = cell.partition("|")[0]
    if first in ("O", "o", "?", "UN", "UNK"):
        return True
    is_type_first = first[-2:] in ("-B", "-I", "_B", "_I") and first.isupper() and _TYPE_FIRST.fullmatch(first)
    return len(first) > 2 and bool(is_type_first or _PREFIXED.fullmatch(first))


def class_name(number: int, names: Sequence[str]) -> str:
    if not 0 <= number < len(names):
        cause = (
            f"--class-names has only {len(names)} names" if names else "name 0, 1, ... with --class-names O,B-PER,..."
        )
        raise BadRow(f"the label {number} is a number, not a name such as B-PER or O (the letter): {cause}")
    return names[number]


class TagReader:
    """Reads the tags of one file. `sample` is some of them, which settles how the file spells its types."""

    def __init__(self, sample: Iterable[Any] = (), wary: bool = False, file: InputFile | None = None) -> None:
        """`wary`: a word could be mistaken for a bare tag, as in a row `New York` that has lost its tag."""
        self._class_names = file.options.class_names if file else ()
        distinct = list(dict.fromkeys(tag.strip() for tag in sample if isinstance(tag, str)))
        if not any(map(looks_like_tag, distinct)):
            distinct += self._class_names
        self._is_type_first = any(tag[-1] in "BIS" and _TYPE_FIRST.fullmatch(tag) for tag in filter(None, distinct))
        distinct = list(map(self._prefix_first, distinct))
        blanks = [tag for tag in BLANKS if tag in distinct and _PLAIN.keys() & distinct == {tag}]
        self._outside = blanks[0] if file and blanks and len(distinct) > 1 else None
        if file and self._outside:
            file.say(f"took {self._outside} for O, as the file has no O. For a tag that is unknown, write ?.")
        self._nt_is_untyped = "UN" in distinct
        prefixed = [match for tag in distinct if (match := _PREFIXED.fullmatch(tag)) and match[2]]
        self._unnamed = UNKNOWN if prefixed else _UNNAMED_TYPE
        self._wary = wary and bool(prefixed)
        prefixed.sort(key=lambda match: (match[1].islower(), not match[2].isupper()))
        self._types = TypeNames(list(dict.fromkeys(match[2] for match in prefixed)))
        self._masks: dict[Any, str] = {}
        self._closing: set[Any] = set()  # tags after which no span goes on
        self._inside: set[str] = set()  # masks that may need a B- instead

    def _prefix_first(self, tag: str) -> str:
        """`B-PER` for `PER-B`. A bare type may end as a tag does, as `VITAMIN-E`."""
        match = None if _PREFIXED.fullmatch(tag) else _TYPE_FIRST.fullmatch(tag)
        return f"{match[2]}-{match[1]}" if match and (self._is_type_first or match[2] in "BI") else tag

    def mask(self, tag: Any) -> str:
        """One tag's mask, before its neighbours are looked at. A tag may be the number of its class."""
        if type(tag) not in (str, int):
            raise BadRow(f"the tag {tag!r:.40} is not a name such as B-PER or O")
        if tag not in self._masks:
            if len(self._masks) >= MAX_TAGS:
                raise BadRow(f"the file has over {MAX_TAGS:,} different tags")
            is_number = isinstance(tag, int) or tag.strip().isdecimal() and len(tag) < 10
            name = class_name(int(tag), self._class_names) if is_number else tag
            if "," in name and all(looks_like_tag(option.strip()) for option in name.split(",")):
                name = "|".join(sorted(map(str.strip, name.split(","))))
            parts = [self._prefix_first(option.strip()) for option in name.split("|")]
            options = list(dict.fromkeys(self._option(option, name) for option in parts))
            if len(parts) == 1 and parts[0][0] in "ESLUeslu" and _PREFIXED.fullmatch(parts[0]):
                self._closing.add(tag)
            mask = self._masks[tag] = UNKNOWN if UNKNOWN in options else "|".join(options)
            if any(option[0] == "I" for option in options):
                self._inside.add(mask)
        return self._masks[tag]

    def _option(self, option: str, tag: str) -> str:
        if option in _PLAIN:
            if self._outside and _PLAIN[option] == OUTSIDE:
                raise BadRow(f"an O, though {self._outside} has stood for O so far. Write ? where a tag is unknown")
            return OUTSIDE if option == self._outside else _PLAIN[option]
        if match := _PREFIXED.fullmatch(option):
            prefix, name = match[1].upper(), match[2] or self._unnamed
        elif _BARE.fullmatch(option) and not (
            option[1:] in ("-", "_") or self._wary and not option.isupper() and not self._types.knows(option)
        ):
            prefix, name = "I", option
        else:
            raise BadRow(f"{tag[:40]!r} is not a tag" if tag.strip() else "the tag is missing")
        name = UNKNOWN if name == "NT" and self._nt_is_untyped else self._types[name]
        return f"{'B' if prefix in 'BSU' else 'I'}-{name}"

    def read(self, tags: list[Any]) -> list[str]:
        """A sentence's masks. An `I-` that continues nothing opens a span, as in conlleval."""
        try:
            masks = list(map(self._masks.__getitem__, tags))
        except KeyError, TypeError:
            masks = list(map(self.mask, tags))
        inside = self._inside
        if not inside.isdisjoint(masks):
            last, reached = -2, OUTSIDE
            for position in [position for position, mask in enumerate(masks) if mask in inside]:
                if position == 0 or tags[position - 1] in self._closing:
                    reached = OUTSIDE
                elif position != last + 1:
                    reached = masks[position - 1]
                last = position
                masks[position], reached = _after(reached, masks[position])
                if tags[position] in ("I", "M", "E", "L"):  # with no type of its own, it has that of its span
                    masks[position] = reached
        return masks


@lru_cache(maxsize=4096)
def _after(previous: str, mask: str) -> tuple[str, str]:
    """`mask`, opening a span if it can continue none, and those of its tags that a legal path can reach."""
    open_types = {option[2:] for option in previous.split("|")} - {""}
    options = mask.split("|")
    reached = {option for option in options if option[0] == "B"}
    for name in (option[2:] for option in options if option[0] == "I"):
        if name == UNKNOWN:
            reached.update(f"I-{other}" for other in open_types)
        elif name in open_types or UNKNOWN in open_types:
            reached.add(f"I-{name}")
    if reached:
        return mask, "|".join(sorted(reached))
    opening = "|".join(option if option == OUTSIDE else "B" + option[1:] for option in options)
    return opening, opening
