"""Tagging's results: plain dicts and lists, which a notebook shows as highlighted text."""

import zlib
from collections.abc import Iterable
from html import escape
from typing import Any

SHOWN = 50  # results of a list
COLUMNS = ("text", "label", "start", "end", "confidence")  # of a table with a row for each entity


def headings(fields: Iterable[str]) -> list[str]:
    """For such a table, after the `fields` of its input."""
    return [*(f"input {key}" if key in COLUMNS else key for key in fields), *COLUMNS]


class Prediction(dict[str, Any]):
    text: str

    def _repr_html_(self) -> str:
        pieces, done = list[str](), 0
        for entity in self["entities"]:
            label = entity["label"]
            colour = f"background: hsl({zlib.crc32(label.encode()) % 360} 80% 85%); color: black"
            name = f"{escape(entity['text'])} <small><b>{escape(label)}</b></small>"
            pieces += escape(self.text[done : entity["start"]]), f'<mark style="{colour}">{name}</mark>'
            done = entity["end"]
        text = "".join(pieces) + escape(self.text[done:])
        return f'<p dir="auto" class="tex2jax_ignore mathjax_ignore" style="white-space: pre-wrap">{text}</p>'


class Predictions(list[Prediction]):
    def _repr_html_(self) -> str:
        more = f"<p>and {len(self) - SHOWN:,} more</p>" * (len(self) > SHOWN)
        return "".join(one._repr_html_() for one in self[:SHOWN]) + more
