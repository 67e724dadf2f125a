"""The CRF's loss with its gradient, and Viterbi, against the fastest of four other CRFs at each shape.

The peers get one full label a token, which is their cheapest case. Ours gets masks with half of the tokens unknown.
"""

import itertools
import warnings

import torch

from benchmarks.speed.timing import duration, race, ratio, seconds_of, show
from weak_ner.corpus.tags import TagSet
from weak_ner.crf.masked_crf import MaskedCrf

SIZES, TAGS = ((1, 10), (1, 200), (16, 10), (32, 50), (128, 10), (128, 200)), (3, 11, 37)
OUT_OF_THE_RACE = (3, 0.05), (2, 0.01), (1.3, 0)  # in each heat: times the fastest peer's seconds, plus seconds
MAX_SCAN_CELLS = 3e7  # the parallel scans hold batch x length x tags^3 floats, and lose by far before this


class Problem:
    def __init__(self, batch, length, tag_count, device="cpu"):
        torch.manual_seed(0)
        self.shape, self.device = (batch, length, tag_count), device
        self.emissions = torch.randn(self.shape, device=device).mul_(3).requires_grad_()
        self.lengths = torch.randint(int(0.8 * length), length + 1, (batch,), device=device)
        self.lengths[0] = length
        self.mask = torch.arange(length, device=device) < self.lengths[:, None]
        self.crf = MaskedCrf(tag_count // 2).to(device)
        torch.nn.init.normal_(self.crf.transitions)
        self.tags = torch.from_numpy(self.crf.viterbi(torch.randn(self.shape), self.mask)).long().to(device)
        unknown = torch.rand(batch, length, 1, device=device) < 0.5
        self.allowed = (torch.nn.functional.one_hot(self.tags, tag_count).bool() | unknown).float()
        self.scores = self.emissions.detach()

    def jobs(self, module, loss, decode):
        inputs = [self.emissions, *(one for one in module.parameters() if one.requires_grad)]
        return {"loss": lambda: torch.autograd.grad(loss().sum(), inputs), "viterbi": decode}


def ours(p):
    return p.jobs(p.crf, lambda: p.crf(p.emissions, p.mask, p.allowed), lambda: p.crf.viterbi(p.scores, p.mask))


def allennlp(p):
    from allennlp.modules.conditional_random_field.conditional_random_field import (
        ConditionalRandomField,
        allowed_transitions,
    )

    labels = dict(enumerate(TagSet([f"T{number}" for number in range(p.shape[2] // 2)]).tags))
    crf = ConditionalRandomField(p.shape[2], allowed_transitions("BIO", labels)).to(p.device)
    return p.jobs(crf, lambda: crf(p.emissions, p.tags, p.mask), lambda: crf.viterbi_tags(p.scores, p.mask))


def pytorch_crf(p):
    from torchcrf import CRF

    crf = CRF(p.shape[2], batch_first=True)
    return p.jobs(crf, lambda: crf(p.emissions, p.tags, p.mask), torch.no_grad()(lambda: crf.decode(p.scores, p.mask)))


def partial_tagger(p):
    from partial_tagger.crf import functional, nn

    crf = nn.CRF(p.shape[2])
    return p.jobs(
        crf,
        lambda: functional.log_likelihood(crf(p.emissions, p.mask), p.tags, p.mask),
        lambda: functional.decode(crf(p.scores, p.mask)),
    )


def torch_struct(p):
    from torch_struct import LinearChainCRF

    steps = torch.nn.Linear(p.shape[2], p.shape[2], bias=False)
    one_hot = torch.nn.functional.one_hot(p.tags, p.shape[2]) * p.mask[..., None]
    parts = (one_hot[:, 1:, :, None] * one_hot[:, :-1, None, :]).float()

    def chain(emissions):
        edges = emissions[:, 1:, :, None] + steps.weight
        edges[:, 0] += emissions[:, 0, None, :]
        return LinearChainCRF(edges, p.lengths)

    return p.jobs(steps, lambda: chain(p.emissions).log_prob(parts), lambda: chain(p.scores).argmax)


LOOPS = {"AllenNLP": allennlp, "pytorch-crf": pytorch_crf}
SCANS = {"partial-tagger": partial_tagger, "torch-struct": torch_struct}


def compare(peers, own, rounds):
    """Our seconds, and the fastest peer with its seconds."""
    best = {}
    for factor, grace in OUT_OF_THE_RACE:
        once = {name: seconds_of(job) for name, job in peers.items()}
        best = {name: min(seconds, best.get(name, seconds)) for name, seconds in once.items()}
        peers = {name: job for name, job in peers.items() if best[name] < factor * min(best.values()) + grace}
    own()
    seconds = race(peers | {"ours": own}, rounds)
    return seconds.pop("ours"), *min(seconds.items(), key=lambda item: item[1])


class _Nothing(torch.autograd.Function):
    @staticmethod
    def forward(ctx, first, second):
        return torch.empty(1)

    @staticmethod
    def backward(ctx, upstream):
        return torch.empty(1), torch.empty(1)


def _autograd_floor():
    inputs = [torch.zeros(1, requires_grad=True) for _ in range(2)]
    return race({"floor": lambda: torch.autograd.grad(_Nothing.apply(*inputs).sum(), inputs)}, 15)["floor"]


def run(bench):
    warnings.filterwarnings("ignore", ".*arg_constraints")
    rows = []
    for tag_count, (batch, length) in itertools.product(TAGS, SIZES):
        problem = Problem(batch, length, tag_count)
        builders = LOOPS | (SCANS if batch * length * tag_count**3 < MAX_SCAN_CELLS else {})
        peers, own = {name: build(problem) for name, build in builders.items()}, ours(problem)
        row = [f"{batch} x {length} x {tag_count}"]
        for work, target in (("loss", 10 if tag_count < 37 else 5), ("viterbi", 30)):
            seconds, name, theirs = compare({name: jobs[work] for name, jobs in peers.items()}, own[work], 5)
            row += [duration(seconds), f"{name} {duration(theirs)}", ratio(theirs, seconds, target)]
        rows.append(row)
    header = ["Batch x length x tags", "Loss and gradient", "Fastest peer", "Ratio", "Viterbi", "Fastest peer", "Ratio"]
    show("The CRF", header, rows)
    print(f"\nAutograd alone, through a function that computes nothing: {duration(_autograd_floor())}")
