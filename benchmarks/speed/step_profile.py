"""Where a training step's time goes, and how near it is to the time that its matrix products alone must take."""

import time
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.speed.corpora import NEWS, SETSWANA
from benchmarks.speed.network import training_step, untrained
from benchmarks.speed.process import isolated, log_to
from benchmarks.speed.timing import duration, seconds_of, show
from weak_ner.network.batch import batches_by_length
from weak_ner.plugin.loading import import_plugin

CASES = ("best", SETSWANA, 32), ("best", NEWS, 32), ("ours", SETSWANA, 32)
STEPS = 40
KERNELS = "forward_tasks", "backward_tasks"


def _peak_rate():
    """Operations a second of PyTorch's largest matrix products, on all threads."""
    matrix = torch.randn(1536, 1536)
    return 2 * len(matrix) ** 3 / min(seconds_of(lambda: matrix @ matrix) for _ in range(5))


def _clocked(function, part, seconds):
    def run(*arguments, **options):
        started = time.perf_counter()
        result = function(*arguments, **options)
        seconds[part] += time.perf_counter() - started
        return result

    return run


def _profile(bench, recipe, corpus, batch_size):
    log_to(bench.out / "profile.log")
    import_plugin()
    from weak_ner.network.fast_cpu import lstm_kernels

    torch.set_flush_denormal(True)
    model, optimizer, flat = network = untrained(recipe, corpus.sentences(bench, "train"))
    batches = batches_by_length(flat.lengths, flat.lengths, batch_size)
    batches = [batches[index] for index in np.random.default_rng(0).permutation(len(batches))[:STEPS]]
    steps, seconds = [training_step(network, rows) for rows in batches], Counter()
    parts = [
        *(("The BiLSTM's kernels, forwards and backwards", lstm_kernels, name) for name in KERNELS),
        ("The CRF's loss and gradient", model.core.crf, "forward"),
        *(("Embedders, forwards", one, "forward") for one in model.core.embedders.values()),
        ("The optimizer", optimizer, "step"),
    ]
    for step in steps[:5]:
        step()
    with ExitStack() as patches:
        for part, owner, name in parts:
            patches.enter_context(patch.object(owner, name, _clocked(getattr(owner, name), part, seconds)))
        total = sum(map(seconds_of, steps))
    shares = {part: seconds[part] / total for part, _, _ in parts}
    shares["The rest: dropout, tag scores, the embedders' gradients, autograd"] = 1 - sum(shares.values())
    layers = model.core.network.encoder, model.core.network.tag_scores
    weights = sum(one.numel() for part in layers for one in part.parameters())
    tokens = int(flat.lengths[np.concatenate(batches)].sum())
    # A multiplication and an addition for each weight and token: once forwards, twice backwards.
    shares["**The network's own arithmetic, at the machine's peak rate**"] = 6 * weights * tokens / _peak_rate() / total
    summary = {"A step": duration(total / len(steps)), "Tokens/s": f"{tokens / total:,.0f}"}
    return summary | {part: f"{share:.0%}" for part, share in shares.items()}


def run(bench):
    columns = {
        f"`{recipe}`, {corpus.name}": isolated(_profile, bench, recipe, corpus, size) for recipe, corpus, size in CASES
    }
    first = next(iter(columns.values()))
    show("A training step", ["", *columns], [[part, *(column[part] for column in columns.values())] for part in first])
