"""Telling running text from the layout around it, and closing the holes that dropped markup leaves."""

import re

from weak_ner.labeling.wikipedia.text.markup import BOLD, HOLE, ITALIC, LINK, LINK_END, LINK_TEXT

SENTENCE_ENDS = ".!?।॥。！？؟۔։።។။"

_CLOSERS = "\"'”’») " + LINK_END + BOLD + ITALIC
_CITATION = re.compile(rf"//|ISBN|''|{HOLE}|\(\d{{4}}[a-z]?\)")
_HOLES = re.compile(rf"{HOLE}[{HOLE} ]*")
_BRACKETED = re.compile(r"[(（]([^()（）\n]{0,1000})[)）]")
_FILLER = f" ,;:/–—-{BOLD}{ITALIC}"
_BEFORE_STOP = r"(?=\s{0,9}(?:[,)]|\.(?!\s?\.)))"
_LEFT_OVER = re.compile(rf",{_BEFORE_STOP}|;{_BEFORE_STOP}|\(\s{{0,9}}\)")  # `re` skips quickly to literal openings
_BULLET = re.compile(r"\n {0,9}[*#:;]+")  # after a <br>
_NOTE_NUMBER = re.compile(r"\[\d{1,3}\]")


def paragraphs(text: str) -> str:
    """One paragraph a line, without headings, tables, or list items that are no sentences."""
    kept: list[str] = []
    tables, joinable = 0, False
    for line in text.split("\n"):
        line = line.strip()
        bare = line.lstrip(f": {HOLE}")
        if bare.startswith("{|"):
            tables += 1
        elif bare.startswith("|}"):
            tables = max(0, tables - 1)
        elif line.startswith("=") and line.rstrip(f" {HOLE}").endswith("="):
            tables = 0  # editors leave tables open
        elif tables or not bare or bare[0] in "|!" or bare.startswith("----"):
            pass
        elif line[0] in ":;" or bare[0] in "*#":
            if line.rstrip(_CLOSERS)[-1:] in SENTENCE_ENDS and not _CITATION.search(line):
                kept += "\n", line.lstrip("*#:; ")
        else:
            # A single line break shows as a space, but also parts sentences that lack their full stop.
            runs_on = joinable and (line[0].islower() or kept[-1][-1] == "," or _is_wrapped(kept[-1]))
            kept += " " if runs_on else "\n", line
            joinable = True
            continue
        joinable = False
    return "".join(kept[1:])


def _is_wrapped(line: str) -> bool:
    last_word = line[-20:].rpartition(" ")[2]
    return len(line) > 40 and last_word.isalpha() and last_word.islower() and len(last_word) <= 4


def mend_holes(text: str) -> str:
    """Drop what brackets hold around a hole, and the holes that leave their sentence whole. The others stay."""
    text = _BRACKETED.sub(_mend_brackets, _NOTE_NUMBER.sub("", text))
    return _LEFT_OVER.sub("", _BULLET.sub("\n", _HOLES.sub(_mend_hole, text)))


def _mend_brackets(match: re.Match[str]) -> str:
    content = match[1]
    if HOLE not in content and content.strip(_FILLER) and content.lstrip()[:1] not in ",;":
        return match[0]
    clauses = [clause.strip(" ,") for clause in content.split(";") if HOLE not in clause and clause.strip(_FILLER)]
    return f"{match[0][0]}{'; '.join(clauses)}{match[0][-1]}" if clauses else ""


def _mend_hole(match: re.Match[str]) -> str:
    text, (start, end) = match.string, match.span()
    before = text[max(0, start - 20) : start]
    after = text[end : end + 20].lstrip(BOLD + ITALIC + '"“')
    if after.startswith(LINK):
        after = after.partition(LINK_TEXT)[2]
    if before[-1:].isalpha() or before[-1:] in tuple(",;:" + LINK_END + SENTENCE_ENDS + ")”"):
        glued = match[0][-1] == HOLE and after[:1].isalpha() and before[-1].isalpha()
        return HOLE if glued else " "  # a note, set close to the word before it
    between_sentences = before.rstrip(_CLOSERS)[-1:] in SENTENCE_ENDS + "\n"
    if between_sentences and (after[:1] in "\n" or after[0].isalpha() and not after[0].islower()):
        return " "
    return HOLE + " "
