"""How a corpus that came in tokens was cut, so that raw text can be cut alike.

Text between spaces falls into pieces: runs of letters and digits, and single marks. The conventions say which
neighbouring pieces are one token.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise, product
from operator import add

Cutter = Callable[[str], list[str]]

KINDS = "Aa0"  # a capital, any other letter, a digit
EDGE = "_"
INITIAL = "X._"  # a lone letter keeps its full stop
MAX_WORDS = 50_000
MAX_WORD_LENGTH = 30
# A mark that stands alone in the corpus may have had spaces around it, so a small share of joined uses is enough.
JOINED_SHARE = 0.08
ENOUGH_TO_UNJOIN = 10  # uses, to overrule what the plain tokeniser joins


@dataclass(frozen=True)
class Conventions:
    joins: frozenset[str] = frozenset()  # marks with the kinds of their neighbours: `A&A`, `0-A`, `_#a`, `0%_`
    words: frozenset[str] = frozenset()  # tokens that the joins would cut: `St.`, `C++`, `--`
    prefixes: frozenset[str] = frozenset()  # cut from the word that follows: `l'`
    suffixes: frozenset[str] = frozenset()  # cut from the word before: `'s`, `n't`

    def tokens(self, chunk: str, pieces_of: Cutter) -> list[str]:
        """The tokens of a text that has no space in it."""
        key, word, mark = _straight(chunk), chunk[:-1], chunk[-1]
        if mark in ".,;:" and len(word) > 1 and word.isascii() and word.isalnum():  # the commonest case, made quick
            return [chunk] if chunk in self.words or _kind(word, -1) + mark + EDGE in self.joins else [word, mark]
        pieces = pieces_of(key)
        closed = [range(first, last) for first, last, join in _joins_in(pieces) if join in self.joins]
        if not closed and "'" not in key and self._word_starts.isdisjoint(map(add, pieces, pieces[1:], strict=False)):
            return pieces if key == chunk else pieces_of(chunk)
        bounds = list(accumulate(map(len, pieces), initial=0))
        cuts = set(bounds).difference(bounds[place] for places in closed for place in places)
        for first, piece in enumerate(pieces):
            last = first + 2
            while (
                bounds[first] in cuts and last < len(bounds) and key[bounds[first] : bounds[last]] in self._word_starts
            ):
                if key[bounds[first] : bounds[last]] in self.words:
                    cuts.difference_update(bounds[first + 1 : last])
                last += 1
            if piece == "'":
                self._cut_affix(
                    key, bounds[max(first - 1, 0)], bounds[first], bounds[min(first + 2, len(pieces))], cuts
                )
        return [chunk[start:end] for start, end in pairwise(sorted(cuts))]

    @cached_property
    def _word_starts(self) -> set[str]:
        return {word[:end] for word in self.words for end in range(2, len(word) + 1)}

    def _cut_affix(self, key: str, before: int, apostrophe: int, after: int, cuts: set[int]) -> None:
        starts = range(apostrophe, max(apostrophe - 2, before - 1), -1)
        affixes = [(start, after) for start in starts if key[start:after].lower() in self.suffixes]
        if key[before : apostrophe + 1].lower() in self.prefixes:
            affixes.append((before, apostrophe + 1))
        for start, end in affixes[:1]:
            cuts.difference_update(range(start, end))
            cuts.update((start, end))

    def ends_no_sentence(self, token: str) -> bool:
        is_initial = len(token) == 2 and token[0].isupper() and INITIAL in self.joins
        return token[-1] == "." and (is_initial or token in self.words and token[0].isalpha())


def _straight(text: str) -> str:
    return text.replace("’", "'")


def _kind(piece: str, end: int) -> str:
    """The kind of a piece's first (0) or last (-1) character. A mark has none."""
    if not piece[0].isalnum():
        return ""
    character = piece[end] if piece[end] != "." else piece[0]
    return "A" if character.isupper() else "0" if character.isdigit() else "a"


def _joins_in(pieces: Sequence[str]) -> list[tuple[int, int, str]]:
    """Each join that these pieces allow, after the range of boundaries that it would close."""
    words = [place for place, piece in enumerate(pieces) if piece[0].isalnum()]
    if not words:
        return []
    joins = [
        (left + 1, right + 1, _kind(pieces[left], -1) + "".join(pieces[left + 1 : right]) + _kind(pieces[right], 0))
        for left, right in pairwise(words)
        if right > left + 1
    ]
    if (first := words[0]) > 0:
        joins.append((first, first + 1, EDGE + pieces[first - 1] + _kind(pieces[first], 0)))
    if (last := words[-1]) + 1 < len(pieces):
        word, mark = pieces[last : last + 2]
        is_lone = len(word) == 1 and (word.isupper() or word.isalpha() and last > 0 and pieces[last - 1] == ".")
        joins.append((last + 1, last + 2, INITIAL if is_lone and mark == "." else _kind(word, -1) + mark + EDGE))
    return joins


def learn_conventions(sentences: Iterable[Sequence[str]], pieces_of: Cutter, plain: Cutter) -> Conventions | None:
    """The conventions that these sentences follow, or None if the `plain` tokeniser could have cut them."""
    tokens = [_straight(token) for sentence in sentences for token in (*sentence, " ") if token]
    counts = Counter(tokens)
    pieces = {token: found for token in counts if "".join(found := pieces_of(token)) == token}
    compounds = {token: count for token, count in counts.items() if len(pieces.get(token, ())) > 1}
    joined: Counter[str] = Counter()
    distinct: Counter[str] = Counter()
    for token, count in compounds.items():
        for _, _, join in _joins_in(pieces[token]):
            joined[join] += count
            distinct[join] += 1
    apart: Counter[str] = Counter()
    marks = {token for token in pieces if not any(map(str.isalnum, token))}
    for before, mark, after in zip([" ", *tokens], tokens, tokens[1:], strict=False):
        if mark in marks:
            for around in ((before, mark, after), (before, mark), (mark, after)):
                apart.update(join for first, last, join in _joins_in(around) if last - first == len(around) - 1)

    usual = {"".join(join) for join in product(KINDS, ".,'", KINDS) if len(plain("".join(join))) == 1}
    kept = {join for join in usual if apart[join] < ENOUGH_TO_UNJOIN or joined[join] > JOINED_SHARE * apart[join]}
    if kept == usual and all(len(plain(token)) == 1 for token in compounds):
        return None
    prefixes, suffixes = _affixes(compounds, {"'s"} if len(plain("a's")) == 2 else set())
    for join in usual:  # `3,500` says nothing of `a,b`
        del joined[join]
    joins = kept | _frequent_joins(joined, distinct, apart)
    rules = Conventions(frozenset(joins), frozenset(), prefixes, suffixes)
    pairs = Counter(pairwise(tokens))
    words = [
        token
        for token in sorted(compounds, key=lambda token: -compounds[token])
        if len(token) <= MAX_WORD_LENGTH
        and len(cut := rules.tokens(token, pieces_of)) > 1
        and 2 * counts[token] > min(pairs[pair] for pair in pairwise(cut))
        # One `Paris.` beside many `Paris` is a slip.
        and (cut[-1][0].isalnum() or counts[token] > (counts[token[: -len(cut[-1])]] > 1) + pairs[token, " "])
    ]
    return Conventions(rules.joins, frozenset(words[:MAX_WORDS]), prefixes, suffixes)


def _frequent_joins(joined: Counter[str], distinct: Counter[str], apart: Counter[str]) -> set[str]:
    outer = {join for join in joined if EDGE in (join[0], join[-1])}
    # Whatever `1.` or `St.` may suggest, the full stop after any other word ends a sentence.
    joins = {join for join in outer if distinct[join] > 1 and joined[join] > apart[join]} - {f"{k}._" for k in KINDS}
    for marks in {join[1:-1] for join in joined.keys() - outer}:
        kin = [left + marks + right for left, right in product(KINDS, KINDS)]
        together, alone = sum(joined[join] for join in kin), sum(apart[kind + marks + EDGE] for kind in KINDS)
        # Kinds of neighbours that the corpus lacks go by the mark's other uses.
        share = together / (together + alone) if len(marks) == 1 else 0
        joins.update(join for join in kin if joined[join] + share > JOINED_SHARE * (joined[join] + apart[join] + 1))
    return joins


def _affixes(compounds: dict[str, int], usual_suffixes: set[str]) -> tuple[frozenset[str], frozenset[str]]:
    """The short tokens with an apostrophe that stand alone more often than in longer tokens."""
    counts: Counter[str] = Counter()
    for token, count in compounds.items():
        if "'" in token:
            counts[token.lower()] += count

    def alone(shape: str, has: Callable[[str, str], bool], usual: Iterable[str] = ()) -> frozenset[str]:
        return frozenset(
            affix
            for affix in {token for token in counts if re.fullmatch(shape, token)}.union(usual)
            if 2 * counts[affix] >= sum(count for token, count in counts.items() if has(token, affix))
        )

    return alone(r"[^\W\d]{1,2}'", str.startswith), alone(
        r"'[^\W\d]{1,3}|[^\W\d]'[^\W\d]", str.endswith, usual_suffixes
    )
