"""Users' regular expressions, which may backtrack for years."""

import math
from collections.abc import Iterator, Sequence

import regex

from weak_ner.corpus.errors import BadRow, InputError

SECONDS = 2.0  # for one expression on one sentence
MAX_LENGTH = 100_000
MAX_REPEATS = 10_000  # the library unrolls counted repeats as it compiles them


def compiled(expression: object) -> regex.Pattern[str]:
    if not isinstance(expression, str) or not 0 < len(expression) <= MAX_LENGTH:
        raise BadRow(f"a regular expression is a string of 1 to {MAX_LENGTH:,} characters")
    if "\b" in expression:
        raise BadRow(r"JSON has read \b as a backspace. Write \\b")
    nested = regex.findall(r"\)\{(\d{1,9})", expression)
    if math.prod(max(1, int(count)) for count in nested) > MAX_REPEATS or regex.search(r"\{0*[1-9]\d{4}", expression):
        raise BadRow(f"the expression's counted repeats are over the limit of {MAX_REPEATS:,}")
    try:
        return regex.compile(expression)
    except (regex.error, RecursionError, OverflowError) as error:
        raise BadRow(f"the regular expression is malformed: {error}") from None


def timed(expression: regex.Pattern[str], texts: Sequence[str], where: str) -> Iterator[tuple[int, regex.Match[str]]]:
    """Each match, with the number of its text."""
    for row, text in enumerate(texts):
        try:
            for match in expression.finditer(text, timeout=SECONDS):
                yield row, match
        except TimeoutError:
            raise InputError(
                f"{where}: this rule took over {SECONDS:.0f} s on {text[:60]!r}, and was stopped. A repeat inside a "
                "repeat, as in (a+)+, can take for ever."
            ) from None
