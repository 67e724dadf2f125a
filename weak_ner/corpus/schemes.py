"""Reading the tags of any scheme (IOB1, IO, BIO, BIOES, BIOUL, BMES, bare types) as BIO masks."""

import re
from collections.abc import Iterable
from functools import lru_cache

from weak_ner.corpus.errors import BadRow
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN
from weak_ner.corpus.type_names import TypeNames

MAX_TAGS = 20_000  # distinct ones in a file
_UNNAMED_TYPE = "ENTITY"  # for files tagged just B, I and O
_PLAIN = {"O": OUTSIDE, "o": OUTSIDE} | dict.fromkeys(["?", "UN", "UNK", "un", "unk", "-", "_"], UNKNOWN)
_PREFIXED = re.compile(r"([BIESLUM])(?:[-_]([^|\s-](?:[^|\t\n]{0,98}[^|\s])?))?", re.IGNORECASE)
_BARE = re.compile(r"[^\W\d_][\w.\-/]{0,99}")


def looks_like_tag(cell: str) -> bool:
    """Whether a cell is evidence for a column of tags, rather than a word or a mark."""
    first = cell.partition("|")[0]
    return first in ("O", "o", "?", "UN", "UNK") or len(first) > 2 and bool(_PREFIXED.fullmatch(first))


class TagReader:
    """Reads the tags of one file. `sample` is some of them, which settles how the file spells its types."""

    def __init__(self, sample: Iterable[str] = (), wary: bool = False) -> None:
        """`wary`: a word could be mistaken for a bare tag, as in a row `New York` that has lost its tag."""
        distinct = list(dict.fromkeys(tag.strip() for tag in sample))
        self._nt_is_untyped = "UN" in distinct
        prefixed = [match for tag in distinct if (match := _PREFIXED.fullmatch(tag)) and match[2]]
        self._wary = wary and bool(prefixed)
        prefixed.sort(key=lambda match: (match[1].islower(), not match[2].isupper()))
        self._types = TypeNames(list(dict.fromkeys(match[2] for match in prefixed)))
        self._masks: dict[str, str] = {}
        self._closing: set[str] = set()  # tags after which no span goes on
        self._inside: set[str] = set()  # masks that may need a B- instead

    def mask(self, tag: str) -> str:
        """One tag's mask, before its neighbours are looked at."""
        if not isinstance(tag, str) or tag not in self._masks:
            if len(self._masks) >= MAX_TAGS:
                raise BadRow(f"the file has over {MAX_TAGS:,} different tags")
            if not isinstance(tag, str) or tag.strip().isdigit():
                raise BadRow(f"the tag {tag!r} is not a name such as B-PER or O (the letter)")
            options = list(dict.fromkeys(self._option(option.strip(), tag) for option in tag.split("|")))
            mask = self._masks[tag] = UNKNOWN if UNKNOWN in options else "|".join(options)
            if any(option[0] == "I" for option in options):
                self._inside.add(mask)
        return self._masks[tag]

    def _option(self, option: str, tag: str) -> str:
        if option in _PLAIN:
            return _PLAIN[option]
        if match := _PREFIXED.fullmatch(option):
            prefix, name = match[1].upper(), match[2] or _UNNAMED_TYPE
        elif _BARE.fullmatch(option) and not (
            option[1:] in ("-", "_") or self._wary and not option.isupper() and not self._types.knows(option)
        ):
            prefix, name = "I", option
        else:
            raise BadRow(f"{tag[:40]!r} is not a tag" if tag.strip() else "the tag is missing")
        if prefix in "ESLU" and option == tag.strip():
            self._closing.add(tag)
        name = UNKNOWN if name == "NT" and self._nt_is_untyped else self._types[name]
        return f"{'B' if prefix in 'BSU' else 'I'}-{name}"

    def read(self, tags: list[str]) -> list[str]:
        """A sentence's masks. An `I-` that continues nothing opens a span, as in conlleval."""
        try:
            masks = list(map(self._masks.__getitem__, tags))
        except (KeyError, TypeError):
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
