"""Lining up predictions with gold sentences, when the two cut the same text into other tokens or sentences."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from os.path import commonprefix
from unicodedata import normalize

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import PathLike
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import Span, is_settled, spans_of, tags_of
from weak_ner.corpus.tokenizer import Tokenizer

Tags = list[list[str]]


def align(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], gold_path: PathLike, predicted_path: PathLike
) -> tuple[Tags, Tags]:
    """Both sides' tags over the same units: the tokens if they agree, and otherwise the characters other than space."""
    if [sentence.tokens for sentence in gold] == [sentence.tokens for sentence in predicted]:
        return [sentence.tags for sentence in gold], [sentence.tags for sentence in predicted]
    ours, theirs = _Characters(gold), _Characters(predicted)
    if ours.text != theirs.text:
        position = len(commonprefix([ours.text, theirs.text]))
        raise InputError(
            f"The files differ in their text: {ours.describe(position, gold_path)}, but "
            f"{theirs.describe(position, predicted_path)}. Tag the gold file itself to get the predictions."
        )
    # A gold sentence end that a predicted name crosses is left out, or the name would count as two.
    bounds = [bound for bound in ours.bounds if bound == len(ours.text) or not theirs.tags[bound].startswith("I")]
    return [ours.tags[a:b] for a, b in pairwise(bounds)], [theirs.tags[a:b] for a, b in pairwise(bounds)]


class _Characters:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self.tags: list[str] = []
        self.bounds = [0]
        texts = []
        visible = Tokenizer(characters=True).tokens
        for sentence in sentences:
            tokens = ["".join(visible(normalize("NFD", token))) for token in sentence.tokens]
            starts = [0, *accumulate(map(len, tokens))]
            spans = (Span(starts[start], starts[end], label) for start, end, label in spans_of(sentence.tags))
            names = tags_of((span for span in spans if span.start < span.end), starts[-1], rest="")
            masks = (tag for token, tag in zip(tokens, sentence.tags, strict=True) for _ in token)
            self.tags += [name or mask for name, mask in zip(names, masks, strict=True)]
            self.bounds.append(len(self.tags))
            texts += tokens
        self.text = "".join(texts)

    def describe(self, position: int, path: PathLike) -> str:
        if position == len(self.text):
            return f"{path} ends"
        sentence = self._sentences[bisect_right(self.bounds, position) - 1]
        return f"{path}, line {sentence.line}, goes on with {self.text[position : position + 20]!r}"


def without_unjudged(gold: Tags, predicted: Tags) -> Tags:
    """The predictions, less those that lie wholly in tokens whose gold tag is not settled."""
    judged = []
    for gold_tags, tags in zip(gold, predicted, strict=True):
        settled = [is_settled([tag]) for tag in gold_tags]
        judged.append(tags_of((span for span in spans_of(tags) if any(settled[span.start : span.end])), len(tags)))
    return judged
