"""A sentence as people read it."""

from dataclasses import replace
from itertools import pairwise

from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tokenizer import is_unspaced


def with_text(sentence: Sentence) -> Sentence:
    """With its text and offsets. Where the text is unknown, spaces go between tokens unless the script has none."""
    if sentence.text is None:
        sentence = replace(sentence, text=joined(sentence.tokens, sentence.characters), offsets=None)
    text, offsets = sentence.located()
    return replace(sentence, text=text, offsets=offsets)


def joined(tokens: list[str], characters: bool) -> str:
    if characters or not tokens:
        return "".join(tokens)
    if all(map(str.isascii, tokens)):
        return " ".join(tokens)
    gaps = ("" if is_unspaced(left[-1:]) and is_unspaced(right[:1]) else " " for left, right in pairwise(tokens))
    return tokens[0] + "".join(gap + token for gap, token in zip(gaps, tokens[1:], strict=True))


def phrase(sentence: Sentence, start: int, end: int) -> str:
    """The text of the tokens `[start, end)`."""
    if sentence.text is None:
        return joined(sentence.tokens[start:end], sentence.characters)
    offsets = sentence.located()[1]
    return sentence.text[offsets[start][0] : offsets[end - 1][1]]


def in_context(sentence: Sentence, start: int, end: int, reach: int = 60) -> str:
    """One line: the tokens `[start, end)` in brackets, with up to `reach` characters on each side."""
    text, offsets = with_text(sentence).located()
    first, last = offsets[start][0], offsets[end - 1][1]
    before, after = text[max(first - reach, 0) : first], text[last : last + reach]
    line = f"{'…' * (first > reach)}{before}[{text[first:last]}]{after}{'…' * (last + reach < len(text))}"
    return " ".join(line.split())
