"""What the offsets of a file's spans count: tools disagree on emoji, accents and line ends, and some count tokens."""

import re
from collections import Counter

import regex

from weak_ner.corpus.errors import BadRow
from weak_ner.corpus.formats.exports import Annotation, Mark
from weak_ner.corpus.options import InputFile
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tokenizer import Tokenizer

_DISPUTED = regex.compile(r"[\r\p{M}\u200c\u200d\u0e33\u1160-\u11ff\U00010000-\U0010ffff]")
# doccano's clusters are from before Unicode joined the consonants of an Indic conjunct.
_GRAPHEME = regex.compile(r"[\u0900-\u0d7f][\p{M}\u200c\u200d]+|\X")
_TWO_UNITS = re.compile("[\r\U00010000-\U0010ffff]")
_Ranges = list[tuple[int, int]]
_NOWHERE = (-1, -1)


def _units(annotation: Annotation, unit: str) -> _Ranges:
    """The character range of each unit. Both halves of a surrogate pair have that of their character."""
    text = annotation.text
    if unit == "tokens":
        return Sentence(annotation.tokens, [], text).located()[1] if annotation.tokens else []
    if unit == "graphemes":
        return [match.span() for match in _GRAPHEME.finditer(text)]
    matches = re.finditer(r"(?s)\r\n|." if unit == "utf-16-lf" else "(?s).", text)
    return [match.span() for match in matches for _ in range(1 + (match[0] > "\uffff"))]


def _located(annotation: Annotation, unit: str) -> _Ranges:
    """The character range of each mark, if the offsets count this unit."""
    marks = annotation.marks or []
    if unit == "characters" or unit.startswith("utf-16") and not _TWO_UNITS.search(annotation.text):
        return [(a, b) if 0 <= a < b <= len(annotation.text) else _NOWHERE for a, b, *_ in marks]
    units = _units(annotation, unit)
    return [(units[a][0], units[b - 1][1]) if 0 <= a < b <= len(units) else _NOWHERE for a, b, *_ in marks]


def _is_quoted(mark: Mark, found: str) -> bool:
    return mark.quoted is None or "".join(found.split()) == "".join(mark.quoted.replace("\\n", "").split())


def _readings(annotation: Annotation) -> dict[str, _Ranges]:
    """Where the marks lie under each unit that this text could tell apart. The tool's usual unit comes first."""
    units = ["characters", "tokens"] if annotation.tokens else ["characters"]
    if annotation.unit == "tokens":
        units = ["tokens"]
    elif (not annotation.text.isascii() or "\r" in annotation.text) and _DISPUTED.search(annotation.text):
        units = [annotation.unit, "utf-16", "utf-16-lf", "graphemes", *units]
    return {unit: _located(annotation, unit) for unit in dict.fromkeys(units)}


def _fits(annotation: Annotation, readings: dict[str, _Ranges]) -> dict[str, int]:
    """For each unit, how many more of the disputed starts and ends are those of a word than are not."""
    disputed = [index for index, ranges in enumerate(zip(*readings.values(), strict=True)) if len(set(ranges)) > 1]
    if not disputed or not annotation.marks:
        return {}
    text, words = annotation.text, Tokenizer().offsets(annotation.text)
    starts, ends = {start for start, _ in words}, {end for _, end in words}

    def fit(mark: Mark, start: int, end: int) -> int:
        found = text[start:end]
        if not found.strip() or not _is_quoted(mark, found):
            return -2
        edges = (end - len(found.lstrip()) in starts) + (start + len(found.rstrip()) in ends)
        return 2 if mark.quoted is not None else 2 * edges - 2

    return {unit: sum(fit(annotation.marks[i], *ranges[i]) for i in disputed) for unit, ranges in readings.items()}


class OffsetReader:
    """Takes the unit under which the spans seen so far best fit their words."""

    def __init__(self, file: InputFile, sample: list[Annotation]) -> None:
        self._file = file
        self._votes: Counter[str] = Counter()
        self._counted = len(sample)
        for annotation in sample:
            self._votes.update(_fits(annotation, _readings(annotation)))

    def in_characters(self, annotation: Annotation) -> Annotation:
        """Changes it in place. For each annotation in turn, from those of the sample on."""
        readings, unit = _readings(annotation), self._file.options.offset_unit
        fits = _fits(annotation, readings) if len(readings) > 1 else {}
        self._counted -= 1
        if fits and self._counted < 0:
            self._votes.update(fits)
        if (
            unit is None
            or unit not in readings
            or unit != self._file.own.get("offset_unit")
            and self._loses(unit, fits)
        ):
            unit = self._choose(annotation, readings, fits)
        text, marks = annotation.text, []
        for mark, (start, end) in zip(annotation.marks or (), readings[unit], strict=True):
            if not text[start:end].strip():
                raise BadRow(f"the span from {mark.start} to {mark.end} is empty, or outside the text")
            if mark.quoted is not None and not _is_quoted(mark, text[start:end]):
                raise BadRow(
                    f"the span {mark.quoted!r:.42} is not at its offsets, where the text has {text[start:end]!r:.42}"
                )
            marks.append(Mark(start, end, *mark[2:]))
        annotation.marks, annotation.tokens = marks, annotation.tokens if unit == "tokens" else None
        return annotation

    def _loses(self, unit: str, fits: dict[str, int]) -> bool:
        return any(self._votes[other] > max(self._votes[unit], 0) for other in fits)

    def _choose(self, annotation: Annotation, readings: dict[str, _Ranges], fits: dict[str, int]) -> str:
        if not fits:
            return next(iter(readings)) if len(readings) == 1 else max(readings, key=self._votes.__getitem__)
        if all(mark.quoted is not None for mark in annotation.marks or ()):
            return max(fits, key=fits.__getitem__)
        unit = max(readings, key=self._votes.__getitem__)
        if fits[unit] <= 0 and (self._votes[unit] <= 0 or max(fits.values()) > fits[unit]):
            raise BadRow(
                "the spans do not fit their words under any one unit of offsets. If they are meant to cut words, "
                f"name the unit: --offset-unit {'|'.join(readings)}"
            )
        ties = (readings[other] for other in fits if self._votes[other] == self._votes[unit])
        if any(ranges != readings["characters"] for ranges in ties):
            self._file.say(f"took the offsets to count {unit}. --offset-unit overrules that.")
        return unit
