"""What the page about a corpus shows, gathered in one pass and bounded memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, islice

from weak_ner.corpus.reading import choose_tokenizer
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN, TagSet, is_typed
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.labeling import quality
from weak_ner.labeling.claims import FileSources, labels_in
from weak_ner.learning.diagnosis.finding import Finding
from weak_ner.learning.diagnosis.of_labels import diagnose_labels
from weak_ner.learning.flat_corpus import FlatCorpus, mention_counts
from weak_ner.learning.letter_case import LetterCase
from weak_ner.learning.reliability.measurement import measure
from weak_ner.learning.reliability.rates import Rates, source_rates
from weak_ner.review.excerpts import joined
from weak_ner.review.frequent import Frequent
from weak_ner.review.report.candidates import Candidate, find_candidates
from weak_ner.review.report.disagreements import Disagreements
from weak_ner.review.report.highlighting import Excerpt, excerpt, type_name
from weak_ner.review.sampling import Sample

BINS = 20
SHOWN_SENTENCES = 12
SHOWN_NAMES = 15
SHOWN_CANDIDATES = 60
SEARCHED_SENTENCES = 20_000  # for candidates and findings
SEARCHED_LENGTH = 100  # tokens of each
UNRECORDED = "the file"  # the source of tags that come with none


def _highlighted(sentence: Sentence) -> Excerpt:
    names = labels_in(sentence.tags, "")
    start = names[0].start if names else 0
    return excerpt(sentence, names, start, len(sentence.tokens))


def _searched(sentence: Sentence) -> Sentence:
    labels = [one._replace(end=min(one.end, SEARCHED_LENGTH)) for one in sentence.labels if one.start < SEARCHED_LENGTH]
    tokens, tags = sentence.tokens[:SEARCHED_LENGTH], sentence.tags[:SEARCHED_LENGTH]
    return Sentence(tokens, tags, labels=labels, sources=sentence.sources)


class CorpusSummary:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.masks: Counter[str] = Counter()
        self.by_source: dict[str, Counter[str]] = defaultdict(Counter)
        self.mentions: Counter[str] = Counter()  # by type; labels that agree are one mention
        self.names: Frequent[tuple[str, tuple[str, ...]]] = Frequent()
        self.disagreements = Disagreements()
        self.confidence, self.coverage = [0] * BINS, [0] * BINS
        self.high_quality: Sample[Excerpt] = Sample(SHOWN_SENTENCES)
        self.noisy: Sample[Excerpt] = Sample(SHOWN_SENTENCES)
        self.searched: Sample[Sentence] = Sample(SEARCHED_SENTENCES)
        rest = iter(sentences)
        head = list(islice(rest, 100))
        tokenizer = choose_tokenizer(head, Tokenizer())
        self.language, self.characters = tokenizer.language or "", tokenizer.characters
        for sentence in chain(head, rest):
            self._add(sentence)

    def _add(self, sentence: Sentence) -> None:
        self.masks.update(sentence.tags)
        sentence.characters |= self.characters
        mentions = labels_in(sentence.tags, UNRECORDED)
        sentence.labels = sentence.labels or mentions
        for label in sentence.names:
            self.by_source[label.source][type_name(label)] += 1
        if sentence.labels:
            names = [(type_name(label), tuple(sentence.tokens[label.start : label.end])) for label in mentions]
            self.mentions.update([kind for kind, _ in names])
            self.names.update(names)
            self.disagreements.add(sentence)
        if sentence.confidence is None or sentence.coverage is None:
            quality.score(sentence)
        confidence, coverage = sentence.confidence or 0.0, sentence.coverage or 0.0
        for histogram, value in ((self.confidence, confidence), (self.coverage, coverage)):
            histogram[min(max(int(value * BINS), 0), BINS - 1)] += 1
        is_good = quality.is_high_quality(confidence, coverage)
        (self.high_quality if is_good else self.noisy).offer(_highlighted, sentence)
        self.searched.offer(_searched, sentence)

    @property
    def sentences(self) -> int:
        return self.searched.seen

    def token_counts(self) -> dict[str, int]:
        typed = sum(count for mask, count in self.masks.items() if is_typed(mask))
        unknown, outside = self.masks[UNKNOWN], self.masks[OUTSIDE]
        partial = self.masks.total() - typed - unknown - outside
        return {"in a typed name": typed, "untyped or disputed": partial, "marked O": outside, "unknown": unknown}

    def label_counts(self) -> Counter[str]:
        """By type, the commonest first."""
        return Counter(dict((sum(self.by_source.values(), Counter()) | self.mentions).most_common()))

    def frequent_names(self) -> dict[str, list[tuple[str, int]]]:
        by_type: dict[str, list[tuple[str, int]]] = {kind: [] for kind, _ in self.mentions.most_common()}
        for (kind, tokens), count in self.names.counts.most_common():
            if len(by_type[kind]) < SHOWN_NAMES:
                by_type[kind].append((joined(list(tokens), self.characters), count))
        return by_type

    def candidates(self, count: int = SHOWN_CANDIDATES) -> list[Candidate]:
        return find_candidates([(one.tokens, one.tags) for one in self.searched.items], self.characters, count)

    def diagnose(self) -> tuple[list[Finding], Rates]:
        """The findings, and the learner's view of each source, as training on the searched sentences would give."""
        sources = FileSources(UNRECORDED)
        sources.survey(self.searched.items)
        corpus = FlatCorpus([("", False, map(sources.fill_in, self.searched.items))])
        if not corpus.types:
            return [Finding(1, "No name has a type.", "Label the text with `weak-ner label`.")], {}
        corpus.index_with(TagSet(corpus.types))
        letter_case = LetterCase(corpus)
        rates = source_rates(corpus, measure(corpus, letter_case, seed=1))
        return diagnose_labels(corpus, letter_case, rates, mention_counts(self.masks)), rates
