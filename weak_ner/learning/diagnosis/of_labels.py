"""Findings about weak labels, which need no model."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from weak_ner.labeling.quality import FEW_NAMES, MOST
from weak_ner.labeling.wikipedia.text.frames import FEW_PAGES, MIN_WORDS, NOTABLE_SHARE
from weak_ner.labeling.wikipedia.text.shapes import shape
from weak_ner.learning.diagnosis.finding import ENOUGH, Finding
from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.learning.letter_case import LetterCase
from weak_ner.learning.reliability.rates import Rates
from weak_ner.learning.reliability.sample import MAX_TOKENS

ORDINARY_SHARE = 0.03  # of a source's labels; true labels have up to a third of that
FUNCTION_WORD = 0.01  # a word with this share of all tokens is no name in any script


def diagnose_labels(corpus: FlatCorpus, letter_case: LetterCase, rates: Rates, names: Counter[str]) -> list[Finding]:
    """`names` counts each type's. The worst finding comes first."""
    sentences = corpus.spread(MAX_TOKENS, ~corpus.gold)
    findings = [*_few_names(names), *_wrong_sources(rates), *_thin_cover(rates)]
    if len(sentences):
        findings += [*_ordinary_words(corpus, sentences, letter_case), *_frames(corpus, sentences)]
    return sorted(findings, reverse=True)


def _few_names(names: Counter[str]) -> Iterator[Finding]:
    for name, count in names.items():
        if count < FEW_NAMES:
            problem = f"{name} is labelled only {count} time{'s' * (count != 1)}, too few to learn it well."
            yield Finding(1 - count / FEW_NAMES, problem, f"Add names, rules or text for {name}.")


def _wrong_sources(rates: Rates) -> Iterator[Finding]:
    for source, by_type in rates.items():
        bad = {name: one for name, one in by_type.items() if one["wrong"] > 0.5 and one["labels"] >= ENOUGH}
        if bad:
            listed = ", ".join(f"{one['wrong']:.0%} of its {name} labels" for name, one in bad.items())
            totals = {name: sum(own[name]["labels"] for own in rates.values() if name in own) for name in bad}
            harm = max(one["wrong"] * one["labels"] / totals[name] for name, one in bad.items())
            cure = "Training gives them less weight. Read some, and mend the source or leave it out."
            yield Finding(harm, f"The source {source} seems mostly wrong: {listed}.", cure)


def _thin_cover(rates: Rates) -> Iterator[Finding]:
    by_type: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for source, own in rates.items():
        for name, one in own.items():
            by_type[name][source] = one
    alone, missed = [], []  # each with its share
    for name, sources in by_type.items():
        labels = {source: one["labels"] for source, one in sources.items()}
        if (total := sum(labels.values())) >= ENOUGH:
            busiest = max(labels, key=labels.__getitem__)
            if len(labels) > 1 and (share := labels[busiest] / total) > MOST:
                alone.append((share, f"{busiest} gives {share:.0%} of {name}"))
            if (share := math.prod(one["missed"] for one in sources.values())) > MOST:
                missed.append((share, f"about {share:.0%} of {name}"))
    if alone:
        problem = f"A type rests on one source: {_worst_first(alone)}."
        yield Finding(max(alone)[0] / 4, problem, "That source's mistakes will be learned. Read some, or add another.")
    if missed:
        problem = f"Most names seem to have no label: {_worst_first(missed)}."
        yield Finding(max(missed)[0] / 2, problem, "Training allows for that, but a longer list or an LLM would help.")


def _worst_first(cases: list[tuple[float, str]]) -> str:
    return "; ".join(case for _, case in sorted(cases, reverse=True))


def _ordinary_words(corpus: FlatCorpus, sentences: np.ndarray, letter_case: LetterCase) -> Iterator[Finding]:
    """Names of one word, where that is a function word, or is in lower case although its type has capitals."""
    places, lexicon, types = corpus.places(sentences), corpus.lexicon, corpus.tag_set.types
    words, patterns = corpus.word_ids[places], corpus.pattern_ids[places]
    is_common = letter_case.common(words, np.isin(places, corpus.starts))
    is_frequent = (lexicon.counts[words] > max(FUNCTION_WORD * len(corpus.word_ids), 10 * ENOUGH)) & is_common
    proper = {name for name, is_capitalised in zip(types, letter_case.capitalised, strict=True) if is_capitalised}
    # For each source and pattern: a name begins, a proper one begins, a sure one begins, a name goes on.
    marks: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((4, len(corpus.claims.patterns)), bool))
    for number, pattern in enumerate(corpus.claims.patterns):
        for claim in pattern.claims:
            if claim.types and not claim.outside:
                kinds = [True, proper.issuperset(claim.types), not claim.optional]
                marks[claim.source][:, number] |= [*kinds, False] if claim.begins else [False] * 3 + [True]
    for source, own in marks.items():
        begins, is_proper, is_sure, goes_on = own[:, patterns]
        ordinary = begins & ~np.roll(goes_on, -1) & (is_frequent | is_proper & is_common)
        if ordinary.sum() >= max(ORDINARY_SHARE * begins.sum(), ENOUGH):
            counts = Counter(lexicon.words[word].lower() for word in words[ordinary].tolist())
            listed = ", ".join(f'"{word}"' for word, _ in counts.most_common(6))
            share, sure = ordinary.sum() / begins.sum(), (ordinary & is_sure).sum() / ordinary.sum()
            problem = f"{share:.0%} of the labels of {source} are ordinary words, such as {listed}."
            doubted = f"{1 - sure:.0%} of these are already marked as doubtful. " * bool(sure < 0.99)
            cure = "Delete those entries or give them a rule with the label O, and do without --ignore-case if you can."
            yield Finding(float(share * (1 + sure) / 2), problem, doubted + cure)


def _frames(corpus: FlatCorpus, sentences: np.ndarray) -> Iterator[Finding]:
    """A frame is a sentence's plain words outside its names, and is known by the sum of a random number for each."""
    places, lexicon, lengths = corpus.places(sentences), corpus.lexicon, corpus.lengths[sentences]
    words, tags = corpus.word_ids[places], corpus.mask_table.gold[corpus.mask_ids[places]]
    is_plain = np.array([shape(word or " ") in "ac" for word in lexicon.words])[words] & (tags == 0)
    starts, codes = np.cumsum(lengths) - lengths, np.random.default_rng(0).integers(2**40, size=len(lexicon.words))
    _, firsts, frames, sizes = np.unique(np.add.reduceat(codes[words] * is_plain, starts), True, True, True)
    is_repeated = (sizes[frames] > FEW_PAGES) & (np.add.reduceat(is_plain.astype(int), starts) >= MIN_WORDS)
    for number, name in enumerate(corpus.tag_set.types):
        counts = np.add.reduceat((tags == 2 * number + 1).astype(int), starts)
        if counts.sum() >= ENOUGH and (share := counts[is_repeated].sum() / counts.sum()) > NOTABLE_SHARE:
            first = firsts[np.bincount(frames, counts * is_repeated).argmax()]
            own = slice(starts[first], starts[first] + lengths[first])
            frame = " ".join(lexicon.words[word] for word in words[own][is_plain[own]][:12])
            problem = f'{share:.0%} of the {name} names are in sentences that repeat a frame, such as "{frame}".'
            cure = f"The model will learn the frame, and not the names. Label {name} in varied text too."
            yield Finding(float(share), problem, cure)
