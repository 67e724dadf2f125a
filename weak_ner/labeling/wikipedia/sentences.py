"""The second pass: each part's articles become labelled sentences on disk."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import orjson

from weak_ner.corpus.formats.jsonl import to_line
from weak_ner.corpus.sentence import Label, Sentence, Sources
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.jobs.parts import Parts, write_whole
from weak_ner.labeling import quality
from weak_ner.labeling.merging import merge
from weak_ner.labeling.wikipedia.dump.parsing import load_articles
from weak_ner.labeling.wikipedia.names.article_labels import ANCHOR, SOURCES, all_labels, anchor_labels
from weak_ner.labeling.wikipedia.names.known_names import KnownNames
from weak_ner.labeling.wikipedia.page_types.assigning import MODEL
from weak_ner.labeling.wikipedia.page_types.links import Targets
from weak_ner.labeling.wikipedia.splits import Labelled
from weak_ner.labeling.wikipedia.text.articles import Article
from weak_ner.labeling.wikipedia.text.frames import digest, frame_of
from weak_ner.labeling.wikipedia.text.shapes import BREAK


@dataclass
class SentenceLabeler:
    parts: Parts
    step: str  # names this labelling's files among the parts
    tokenizer: Tokenizer
    known_names: KnownNames | None  # None labels from anchors alone
    types: tuple[str, ...]
    typed_only: bool
    has_model: bool

    def label(self, task: tuple[int, Targets]) -> bytes:
        """Save a part's sentences, the anchor-only versions of those that may be held out, and their scores."""
        part, targets = task
        sentences: list[Labelled] = []
        silver: dict[int, Labelled] = {}
        scores = []
        for article in load_articles(self.parts, part):
            for sentence, anchored, shapes in self._sentences(article, targets):
                if self.typed_only and not sentence.coverage:
                    continue
                row = len(sentences)
                sentences.append(_labelled(sentence))
                confidence, coverage = (anchored.confidence or 0, anchored.coverage or 0) if anchored else (0, 0)
                if anchored and anchored is not sentence:
                    silver[row] = _labelled(anchored)
                score = {
                    "part": part,
                    "row": row,
                    "digest": digest(sentence.tokens),
                    "frame": self.known_names and frame_of(sentence.tokens, shapes, sentence.labels),
                    "confidence": confidence,
                    "coverage": coverage,
                }
                scores.append(orjson.dumps(score))
        write_whole(self.parts.path(f"{self.step}-lines", part), pickle.dumps((sentences, silver)))
        write_whole(self.parts.path(f"{self.step}-scores", part), b"\n".join(scores))
        return b""

    def _sentences(self, article: Article, targets: Targets) -> Iterator[tuple[Sentence, Sentence | None, str]]:
        """Each sentence, its version with anchors alone if they cover enough for it to be held out, and its shapes."""
        tokens = article.tokens()
        anchors = anchor_labels(article, tokens, targets)[::-1]
        labels = all_labels(article, tokens, targets, self.known_names)[::-1] if self.known_names else []
        anchors_alone, all_sources = (
            {ANCHOR: self.types},
            dict.fromkeys([*SOURCES, *[MODEL] * self.has_model], self.types),
        )
        start, position = 1, 0
        while start < len(tokens):
            end = article.shapes.index(BREAK, start)
            words, own_anchors = tokens[start:end], _take(anchors, start, end)
            make = partial(self._sentence, article, position, words)
            if self.known_names:
                typed = sum(label.end - label.start for label in own_anchors if label.types)
                may_be_held_out = typed / len(words) >= quality.MIN_COVERAGE
                anchored = make(own_anchors, anchors_alone) if may_be_held_out else None
                yield make(_take(labels, start, end), all_sources), anchored, article.shapes[start:end]
            else:
                anchored = make(own_anchors, anchors_alone)
                yield anchored, anchored, ""
            start, position = end + 1, position + 1

    def _sentence(
        self, article: Article, position: int, tokens: list[str], labels: list[Label], sources: Sources
    ) -> Sentence:
        sentence = Sentence(
            tokens,
            [UNKNOWN] * len(tokens),
            document=article.title,
            language=self.tokenizer.language,
            characters=self.tokenizer.by_character,
            confidence=0.0,
            coverage=0.0,
            sources=sources,
            position=position,
        )
        if labels:
            merge(sentence, labels)
            quality.score(sentence)
        return sentence


def _take(labels: list[Label], start: int, end: int) -> list[Label]:
    """Pop a sentence's labels off a reversed list, counting their tokens from its start."""
    taken = []
    while labels and labels[-1].start < end:
        first, last, types, source, confidence, optional, _ = labels.pop()
        taken.append(Label(first - start, last - start, types, source, confidence, optional))
    return taken


def _labelled(sentence: Sentence) -> Labelled:
    mentions = [(label.types[0], label.source) for label in sentence.labels if label.types]
    is_good = quality.is_high_quality(sentence.confidence, sentence.coverage)
    return to_line(sentence), mentions, is_good
