"""Scanning nested wiki markup in linear time, and the control characters that stand for it while a page is cleaned.

XML cannot carry these characters, so no page holds them.
"""

import re
from collections.abc import Callable

LINK, LINK_TEXT, LINK_END = "\x01", "\x02", "\x03"  # LINK number LINK_TEXT anchor LINK_END
BOLD, ITALIC = "\x04", "\x05"  # each switches its style on or off
HOLE = "\x06"  # something that readers may see was left out here

MAX_DEPTH = 100

BRACES = re.compile(r"\{\{|\}\}")
BRACKETS = re.compile(r"\[\[|\]\](?!\](?!\]))")  # of `]]]`, the first closes an external link in a caption


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"markup nested more than {MAX_DEPTH} deep")


def replace_outermost(text: str, delimiters: re.Pattern[str], render: Callable[[str], str]) -> str:
    """Replace each outermost balanced pair by `render` of its content. Unbalanced delimiters stay, as in MediaWiki."""
    opened: list[int] = []
    pairs: list[tuple[int, int]] = []
    for match in delimiters.finditer(text):
        position = match.start()
        if text[position] in "{[":
            opened.append(position)
            if len(opened) > MAX_DEPTH:
                raise TooDeep
        elif opened:
            start = opened.pop()
            while pairs and pairs[-1][0] > start:
                pairs.pop()
            pairs.append((start, position))
    pieces: list[str] = []
    done = 0
    for start, end in pairs:
        pieces += text[done:start], render(text[start + 2 : end])
        done = end + 2
    return "".join(pieces) + text[done:]
