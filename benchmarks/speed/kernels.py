"""What each hand-written kernel is worth: whole jobs as shipped, and with a library's route in the kernel's place."""

import json
import shutil
import time
from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

import torch

import weak_ner
from benchmarks.speed.corpora import ENGLISH, NEWS, SETSWANA
from benchmarks.speed.models import brief_default, train_quietly, trained_default, trained_encoder
from benchmarks.speed.process import isolated, log_to
from benchmarks.speed.timing import duration, in_turn, ratio, seconds_of, show
from weak_ner.crf.masked_crf import MaskedCrf
from weak_ner.network import network
from weak_ner.network.embedders import CharacterCnn
from weak_ner.network.encoders import BiLstm, Encoder
from weak_ner.network.fast_cpu.fixed_point import FixedPointLinear
from weak_ner.tagging.export.graphs import write_model
from weak_ner.tagging.export.onnx_model import OnnxModel
from weak_ner.tagging.tagger import Tagger

SHIPPED = "as shipped"
ENCODER = "dslim/bert-base-NER"


def _padded_lstm():
    """PyTorch's fastest LSTM, oneDNN's. It reads the padding too, so a correct use of it would take longer still."""
    return patch.multiple(BiLstm, forward=lambda self, inputs, _: self.rnn(inputs)[0], read_words=Encoder.read_words)


ROUTES = {
    SHIPPED: nullcontext,
    "PyTorch's LSTM, packed": partial(patch.object, BiLstm, "uses_kernels", False),
    "PyTorch's LSTM, padded": _padded_lstm,
    "PyTorch's character CNN": partial(patch.object, CharacterCnn, "uses_kernels", False),
}
TRAINING_ROUTES = ROUTES | {"PyTorch's dropout": partial(patch.object, network, "dropout", torch.nn.functional.dropout)}
ENCODER_ROUTES = {
    SHIPPED: nullcontext,
    "PyTorch's floats": partial(patch.object, FixedPointLinear, "uses_kernels", False),
}


class _OnnxWithOurCrf(OnnxModel):
    """So that only the network differs."""

    def __init__(self, archive, folder, int8):
        model = weak_ner.load(archive).model
        if not folder.exists():
            write_model(model, folder, int8)
        super().__init__(folder, torch.get_num_threads())
        self._kernels = MaskedCrf(len(model.types))
        self._kernels.transitions.data = model.crf.transitions.data / model.crf.temperature

    def find_names(self, batch, evidence=None):
        emissions = self.emissions(batch)
        return self._kernels.names(emissions, batch.present, self._kernels.viterbi(emissions, batch.present))


def _routes_for(corpus, routes):
    return {name: route for name, route in routes.items() if not (corpus.by_character and "character" in name)}


def _rows(job, corpus, seconds):
    ours = seconds.pop(SHIPPED)
    return [[job, corpus.name, duration(ours), name, duration(one), ratio(one, ours)] for name, one in seconds.items()]


def epochs(bench, corpus):
    config = brief_default(bench.write_corpus("kernels.jsonl", corpus.first(bench, 30_000)))

    def epoch(route):
        with route():
            train_quietly(config, folder := bench.out / "kernels")
        return json.loads((folder / "history.json").read_text())[0]["seconds"]

    epoch(nullcontext)
    measures = {name: partial(epoch, route) for name, route in _routes_for(corpus, TRAINING_ROUTES).items()}
    return _rows("An epoch", corpus, in_turn(measures, bench.rounds))


def tagging(bench, corpus, archive, routes, sizes, int8=False):
    log_to(bench.out / "kernels.log")
    ours, rows = weak_ner.load(archive), []
    sides = {name: (ours, route) for name, route in _routes_for(corpus, routes).items()}
    for name, rounded in {"ONNX Runtime's floats": False, "ONNX Runtime's int8": int8}.items():
        if rounded or "floats" in name:
            folder = archive.with_name(f"onnx-{rounded}")
            sides[name] = Tagger(_OnnxWithOurCrf(archive, folder, rounded)), nullcontext

    def seconds(tagger, route, texts, singly):
        time.sleep(0.3)  # the threads of the side before still spin, and would take the cores
        with route():
            tagger.tag(texts[:2])
            return seconds_of(lambda: list(map(tagger.tag, texts)) if singly else tagger.tag(texts))

    for job, size, singly in zip(("`tag(texts)`", "`tag(text)`, one by one"), sizes, (False, True), strict=True):
        texts = list(map(corpus.text_of, corpus.first(bench, size)))
        measures = {name: partial(seconds, *side, texts, singly) for name, side in sides.items()}
        rows += _rows(job, corpus, in_turn(measures, bench.rounds))
    return rows


def run(bench):
    rows = []
    for corpus in SETSWANA, NEWS:
        rows += isolated(epochs, bench, corpus)
        rows += isolated(tagging, bench, corpus, trained_default(bench, corpus), ROUTES, (20_000, 5_000))
    archive = trained_encoder(bench, ENGLISH, ENCODER)
    rows += isolated(tagging, bench, ENGLISH, archive, ENCODER_ROUTES, (1000, 300), True)
    shutil.rmtree(bench.out / "kernels")
    show("The kernels against libraries", ["Job", "Corpus", "As shipped", "In their place", "Time", "Ratio"], rows)
