"""Raw text to entities with a pretrained encoder, against transformers' token-classification pipeline."""

from functools import partial
from unittest.mock import patch

import numpy as np

import weak_ner
from benchmarks.speed.corpora import BC5CDR, ENGLISH, NEWS
from benchmarks.speed.models import trained_encoder
from benchmarks.speed.process import isolated, log_to
from benchmarks.speed.tagging import tag_command
from benchmarks.speed.timing import fastest_of, in_turn, ratio, seconds_of, show
from weak_ner.corpus.scoring.matches import Comparison

TRAINED = "dslim/bert-base-NER"
CASES = (  # the corpus, the encoder, the tokens, and whether it is fine-tuned
    (ENGLISH, TRAINED, 1000, True),
    (NEWS, "google-bert/bert-base-chinese", 2000, True),
    (BC5CDR, "FacebookAI/roberta-base", 4000, False),
)
SINGLE_TOKENS, PIPELINE_BATCHES = 500, (8, 32)


def _pipeline(encoder):
    """An encoder that was never trained to tag gets a head that finds no name: the pipeline's cheapest case."""
    from transformers import AutoModelForTokenClassification, pipeline

    model, loading = AutoModelForTokenClassification.from_pretrained(encoder, output_loading_info=True)
    if "classifier.bias" in loading["missing_keys"]:
        model.config.id2label, model.classifier.bias.data[0] = {0: "O", 1: "B-NAME"}, 100
    return pipeline("token-classification", model, tokenizer=encoder, aggregation_strategy="simple")


def _measure(bench, archive, encoder, texts, few):
    log_to(bench.out / "encoder.log")
    tagger, peer = weak_ner.load(archive), _pipeline(encoder)
    tagger.tag(texts[:2]), peer(texts[:2])
    ordered, files = sorted(texts, key=len), (bench.write("text.txt", texts), bench.out / "tagged.jsonl")
    measures = {
        "list": partial(seconds_of, lambda: tagger.tag(texts)),
        "command": partial(seconds_of, partial(tag_command, archive, *files)),
        "tuned": fastest_of(partial(seconds_of, partial(peer, ordered, batch_size=size)) for size in PIPELINE_BATCHES),
        "singly": partial(seconds_of, lambda: list(map(tagger.tag, few))),
        "plain": partial(seconds_of, lambda: list(map(peer, few))),
    }
    with patch.object(weak_ner, "load", return_value=tagger):  # loading varies by more than a short text takes
        return in_turn(measures, bench.rounds)


def _tokens(sentences):
    return sum(len(one.tokens) for one in sentences)


def _rows(bench, corpus, encoder, size, fine_tune):
    many, few = corpus.first(bench, size), corpus.first(bench, SINGLE_TOKENS)
    archive, texts = trained_encoder(bench, corpus, encoder, fine_tune), list(map(corpus.text_of, many))
    seconds = isolated(_measure, bench, archive, encoder, texts, texts[: len(few)])
    rates = {name: _tokens(few if name in ("singly", "plain") else many) / one for name, one in seconds.items()}
    for interface, ours, peer, sentences in (
        ("`tag(text)`, one by one", "singly", "plain", few),
        ("`tag(texts)`", "list", "tuned", many),
        ("`weak-ner tag`", "command", "tuned", many),
    ):
        cells = f"{_tokens(sentences):,}", f"{rates[ours]:,.0f}", f"{rates[peer]:,.0f}"
        name = f"{corpus.name}, {encoder.partition('/')[2]}" + ", frozen" * (not fine_tune)
        yield interface, name, *cells, ratio(rates[ours], rates[peer], 2)


def _labels(bench, rounding):
    """A trained tagger's F1, and its names with their confidence."""
    from weak_ner.teachers import hugging_face

    log_to(bench.out / "encoder.log")
    with patch.object(hugging_face, "allow_fixed_point", hugging_face.allow_fixed_point if rounding else id):
        teacher = hugging_face.HuggingFaceTeacher(TRAINED, 0)
    gold, names, predicted = ENGLISH.sentences(bench, "dev"), {}, []
    for row, labels in enumerate(teacher.label_tokens([one.tokens for one in gold])):
        predicted.append(tags := ["O"] * len(gold[row].tokens))
        for label in labels:
            if not label.outside:
                tags[label.start : label.end] = [f"I-{label.types[0]}"] * (label.end - label.start)
                tags[label.start] = f"B-{label.types[0]}"
                names[row, label.start, label.end, label.types] = label.confidence
    return Comparison([one.tags for one in gold], predicted).overall.f1, names


def run(bench):
    rows = [row for case in CASES for row in _rows(bench, *case)]
    header = ["Interface", "Corpus and encoder", "Tokens", "Ours, tokens/s", "Pipeline, tokens/s", "Ratio"]
    show("Raw text to entities with an encoder", header, sorted(rows, key=lambda row: row[0]))
    (exact_f1, exact), (rounded_f1, rounded) = (isolated(_labels, bench, rounding) for rounding in (False, True))
    gaps = np.abs([exact[name] - rounded[name] for name in exact.keys() & rounded.keys()])
    print(
        f"\n{TRAINED} on {ENGLISH.name}: F1 {exact_f1:.2%} in floats and {rounded_f1:.2%} in integers. Of {len(exact)} "
        f"names, {len(gaps)} are the same. Their confidence differs by at most {gaps.max():.5f}."
    )
