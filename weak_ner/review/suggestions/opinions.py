"""What a model makes of each sentence of a weak corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from weak_ner.corpus.sentence import GOLD, Label, Sentence
from weak_ner.corpus.tags import Span
from weak_ner.labeling.claims import labels_in

if TYPE_CHECKING:
    from weak_ner.tagging.tagger import Tagger


@dataclass
class Opinion:
    file: str
    sentence: Sentence
    names: list[Span] = field(default_factory=list)  # that the model would tag
    confidences: list[float] = field(default_factory=list)  # of those
    labels: list[tuple[Label, float]] = field(default_factory=list)  # the weak ones, with their probability


def _weak_labels(sentence: Sentence, types: list[str]) -> list[Label]:
    """Those that the model can judge: they insist on a name, of types that it knows, where gold has not spoken."""
    gold = [label for label in sentence.labels if label.source == GOLD]

    def is_settled_by(trusted: Label, label: Label) -> bool:
        overlaps = trusted.start < label.end and label.start < trusted.end
        return overlaps and (not trusted.outside or set(label.types) <= set(trusted.types))

    insisting = (label for label in sentence.names or labels_in(sentence.tags, "") if not label.optional)
    return [
        label
        for label in {label[:3]: label for label in insisting}.values()  # sources that agree are judged once
        if label.types
        and all(map(types.__contains__, label.types))
        and not any(is_settled_by(trusted, label) for trusted in gold)
    ]


def consult(tagger: Tagger, file: str, sentences: Sequence[Sentence]) -> list[Opinion]:
    import torch

    from weak_ner.network.batch import Batch
    from weak_ner.tagging.tagger import BATCH_SIZE

    model, crf, types = tagger.model, tagger.model.crf, tagger.types
    opinions = [Opinion(file, sentence) for sentence in sentences]
    for rows, batch in Batch.all_of([sentence.tokens for sentence in sentences], BATCH_SIZE):
        with torch.no_grad():
            emissions = model.emissions(model.recaser.batch(batch) if model.recaser else batch)
        own = [opinions[row] for row in rows]
        spans, confidences = crf.names(emissions, batch.present, model.decode(emissions, batch))
        for (row, start, end, kind), confidence in zip(spans.tolist(), confidences.tolist(), strict=True):
            own[row].names.append(Span(start, end, types[kind]))
            own[row].confidences.append(confidence)

        labels = [(row, label) for row, one in enumerate(own) for label in _weak_labels(one.sentence, types)]
        readings = [(row, *label[:2], types.index(name)) for row, label in labels for name in label.types]
        chances = iter(crf.span_probabilities(emissions, batch.present, np.reshape(readings, (-1, 4))).tolist())
        for row, label in labels:
            own[row].labels.append((label, sum(next(chances) for _ in label.types)))
    return opinions
