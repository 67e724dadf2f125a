"""The CRF and the BiLSTM network on a GPU, on synthetic sentences. Needs no data and no peer but AllenNLP's own CRF.

python -m benchmarks.speed.gpu
"""

import argparse
import os

import numpy as np
import torch

from benchmarks.speed import crf
from benchmarks.speed.network import synthetic_sentences, training_step, untrained
from benchmarks.speed.timing import duration, race, ratio, show
from weak_ner.network.freezing import freeze_all
from weak_ner.plugin.loading import import_plugin

CRF_SHAPES = (1, 10, 3), (32, 30, 7), (32, 100, 11), (128, 50, 11), (128, 200, 37)
BATCH_SIZES = 32, 256


def _waiting(job, device):
    def run():
        job()
        if device == "cuda":
            torch.cuda.synchronize()

    return run


def crf_table(device):
    rows = []
    for shape in CRF_SHAPES:
        problem = crf.Problem(*shape, device)
        sides, row = {"ours": crf.ours(problem), "peer": crf.allennlp(problem)}, []
        for work in ("loss", "viterbi"):
            seconds = race({side: _waiting(jobs[work], device) for side, jobs in sides.items()}, 3)
            row += [duration(seconds["ours"]), duration(seconds["peer"]), ratio(seconds["peer"], seconds["ours"])]
        rows.append([" x ".join(map(str, shape)), *row])
    header = ["Batch x length x tags", "Loss and gradient", "AllenNLP", "Ratio", "Viterbi", "AllenNLP", "Ratio"]
    show(f"The CRF on {device} tensors", header, rows)


def network(device):
    from weak_ner.tagging.tagger import Tagger

    sentences, places = synthetic_sentences(4000), {"cpu": "cpu", "other": device}
    networks = {side: untrained("ours", sentences, place) for side, place in places.items()}
    rows = []

    def add(work, tokens, jobs):
        seconds = race({side: _waiting(job, places[side]) for side, job in jobs.items()}, 7)
        rates = (f"{tokens / seconds[side]:,.0f}" for side in places)
        rows.append([work, *rates, ratio(seconds["cpu"], seconds["other"])])

    lengths = networks["cpu"].corpus.lengths
    for size in BATCH_SIZES:
        rows_of_batch = np.argsort(lengths)[len(lengths) // 2 :][:size]
        steps = {side: training_step(one, rows_of_batch) for side, one in networks.items()}
        add(f"Training step, {size} sentences", lengths[rows_of_batch].sum(), steps)
    for one in networks.values():
        freeze_all(one.model)
    taggers = {side: Tagger(one.model.core) for side, one in networks.items()}
    for count in (1, len(sentences)):
        texts = [" ".join(sentence.tokens) for sentence in sentences[:count]]
        jobs = {side: lambda tagger=tagger, texts=texts: tagger.tag(texts) for side, tagger in taggers.items()}
        add(f"Tagging raw text, {count:,} at once", lengths[:count].sum(), jobs)
    header = ["Work", f"Tokens/s, {torch.get_num_threads()} CPU threads", f"Tokens/s, {device}", "Ratio"]
    show("The network of the `ours` recipe", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="cuda")
    chosen = parser.parse_args().device
    os.environ["TQDM_DISABLE"] = "1"
    import_plugin()
    print(f"torch {torch.__version__} on {torch.cuda.get_device_name() if chosen == 'cuda' else chosen}")
    crf_table(chosen)
    network(chosen)
