"""A model's names beside the gold ones: scores, a confusion table and the errors."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from weak_ner.corpus.scoring.matches import Comparison
from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import Span, is_settled, spans_of, tags_of
from weak_ner.labeling.quality import FEW_HELD_OUT
from weak_ner.learning.diagnosis.finding import Finding
from weak_ner.learning.diagnosis.of_model import unlikely_counts
from weak_ner.review.report.highlighting import Excerpt, excerpt

RIGHT, TYPE, BOUNDS, MISSED, SPURIOUS, UNJUDGED = range(6)
TITLES = {
    TYPE: "Wrong type",
    BOUNDS: "Wrong bounds",
    MISSED: "Missed",
    SPURIOUS: "Found where there is no name",
    UNJUDGED: "Found in unlabelled text, so perhaps right",
}
SHOWN_ERRORS = 12


class Outcome(NamedTuple):
    kind: int
    gold: Span | None
    predicted: Span | None


class Error(NamedTuple):
    times: int
    gold: Excerpt
    predicted: Excerpt


def outcomes(tags: Sequence[str], predicted: Sequence[Span], unjudged: Iterable[bool]) -> Iterator[Outcome]:
    """One for each gold name, and one for each prediction that touches none."""
    at = {position: span for span in predicted for position in range(span.start, span.end)}
    touched: set[Span] = set()
    for name in spans_of(tags):
        rivals = [at[position] for position in range(name.start, name.end) if position in at]
        touched.update(rivals)
        if not rivals:
            yield Outcome(MISSED, name, None)
        else:
            yield Outcome(
                RIGHT if rivals[0] == name else TYPE if rivals[0][:2] == name[:2] else BOUNDS, name, rivals[0]
            )
    for span, is_unjudged in zip(predicted, unjudged, strict=False):
        if span not in touched:
            yield Outcome(UNJUDGED if is_unjudged else SPURIOUS, None, span)


def _labels(span: Span | None) -> list[Label]:
    return [Label(span.start, span.end, (span.label,), "")] if span else []


class Mistakes:
    def __init__(self, gold: Sequence[Sentence], predicted: Sequence[Sequence[Label]], types: Sequence[str]) -> None:
        """`types` are the model's."""
        found = [[Span(name.start, name.end, name.types[0]) for name in names] for names in predicted]
        gold_tags = [sentence.tags for sentence in gold]
        tags = [tags_of(spans, len(sentence.tokens)) for sentence, spans in zip(gold, found, strict=True)]
        self.sentences, self._types = len(gold), types
        self.scores = Comparison(gold_tags, tags)
        self._is_whole = all(map(is_settled, gold_tags))
        names = Counter({name: score.gold for name, score in self.scores.by_type.items()})
        # A partly labelled file with few names holds only the easiest, and any model scores near 100.
        self.lacking = [] if self._is_whole else [name for name in types if names[name] < FEW_HELD_OUT]
        self.judged_score, unjudged = self.scores.judged, iter(self.scores.unjudged)
        # Rows and columns are types, or else the kind of outcome.
        self.confusion: Counter[tuple[str | int, str | int]] = Counter()
        self.kinds: Counter[int] = Counter()
        self._repeats: dict[int, dict[object, list[tuple[Sentence, Outcome]]]] = defaultdict(lambda: defaultdict(list))
        for sentence, spans in zip(gold, found, strict=True):
            for outcome in outcomes(sentence.tags, spans, unjudged):
                kind, name, guess = outcome
                self.kinds[kind] += 1
                self.confusion[name.label if name else kind, guess.label if guess and kind != BOUNDS else kind] += 1
                key = tuple(span and (*sentence.tokens[span.start : span.end], span.label) for span in (name, guess))
                self._repeats[kind][key].append((sentence, outcome))

    def findings(self) -> list[Finding]:
        if self.lacking:
            problem = f"The scored file is partly labelled, with too few names of {', '.join(self.lacking)} to go by."
            return [Finding(1, problem, "Label some sentences in full, and pass them as --gold.")]
        scores = self.scores.by_type if self._is_whole else {}
        labelled = {name: one.gold for name, one in scores.items() if name in self._types and one.gold}
        return list(unlikely_counts(labelled, {name: one.predicted for name, one in scores.items()}, "the scored file"))

    def errors(self, kind: int) -> list[Error]:
        """The most repeated ones, each in its first sentence."""
        errors = []
        for repeats in sorted(self._repeats[kind].values(), key=len, reverse=True)[:SHOWN_ERRORS]:
            sentence, (_, name, guess) = repeats[0]
            place = next(filter(None, (name, guess)))[:2]
            errors.append(Error(len(repeats), *(excerpt(sentence, _labels(span), *place) for span in (name, guess))))
        return errors
