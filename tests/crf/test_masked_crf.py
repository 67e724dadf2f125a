import itertools

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from weak_ner.corpus.tags import TagSet, spans_of
from weak_ner.crf.masked_crf import MaskedCrf


def legal_paths(type_count, length):
    tags = TagSet("AB"[:type_count]).tags
    for path in itertools.product(range(len(tags)), repeat=length):
        names = ["O", *(tags[tag] for tag in path)]
        if all(after[0] != "I" or after[1:] == before[1:] for before, after in itertools.pairwise(names)):
            yield path


def enumerate_paths(crf, emissions, length, allowed=None):
    """Every legal path of one sentence, and its log weight."""
    paths = torch.tensor(list(legal_paths(crf.tag_count // 2, length)))
    edge = torch.full((len(paths), 1), crf.tag_count)
    steps = crf.transitions[torch.cat([edge, paths], 1), torch.cat([paths, edge], 1)]
    scores = emissions[torch.arange(length), paths].sum(1) + steps.sum(1)
    if allowed is not None:
        scores = scores + allowed.double().log()[torch.arange(length), paths].sum(1)
    return paths, scores


def enumerated_marginals(paths, scores, tag_count):
    return torch.einsum("p,ptk->tk", scores.softmax(0), torch.nn.functional.one_hot(paths, tag_count).double())


@st.composite
def problems(draw):
    type_count = draw(st.integers(1, 2))
    lengths = draw(st.lists(st.integers(1, 4), min_size=1, max_size=3)) * draw(st.sampled_from([1, 1, 1, 12]))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    crf = MaskedCrf(type_count).double()
    crf.transitions.data = torch.tensor(random.normal(size=crf.transitions.shape)) * draw(st.sampled_from([1, 8, 300]))
    shape = (len(lengths), max(lengths), crf.tag_count)
    emissions = torch.tensor(random.normal(size=shape) * draw(st.sampled_from([1, 20, 1e4])), requires_grad=True)
    allowed = torch.tensor(random.random(shape) < 0.5)
    for row, length in enumerate(lengths):
        allowed[row, range(length), list(random.choice(list(legal_paths(type_count, length))))] = True
    if draw(st.booleans()):
        allowed = allowed * torch.tensor(random.uniform(0.01, 1, shape)).float()
    return crf, emissions, torch.arange(shape[1]) < torch.tensor(lengths)[:, None], allowed, lengths


many_problems = settings(max_examples=60, deadline=None, derandomize=True)


@many_problems
@given(problems())
def test_loss_and_gradients_match_enumeration(problem):
    crf, emissions, mask, allowed, lengths = problem
    expected = torch.stack(
        [
            enumerate_paths(crf, emissions[row], length)[1].logsumexp(0)
            - enumerate_paths(crf, emissions[row], length, allowed[row])[1].logsumexp(0)
            for row, length in enumerate(lengths)
        ]
    )
    actual = crf(emissions, mask, allowed)
    torch.testing.assert_close(actual, expected, atol=1e-6, rtol=1e-6)
    upstream, inputs = torch.linspace(0.5, 2, len(lengths)).double(), [emissions, crf.transitions]
    torch.testing.assert_close(
        torch.autograd.grad(actual, inputs, upstream),
        torch.autograd.grad(expected, inputs, upstream),
        atol=1e-6,
        rtol=0,
    )


@many_problems
@given(problems(), st.booleans())
def test_marginals_and_viterbi_match_enumeration(problem, constrained):
    crf, emissions, mask, allowed, lengths = problem
    allowed = allowed if constrained else None
    marginals, best = crf.marginals(emissions, mask, allowed), crf.viterbi(emissions, mask, allowed)
    for row, length in enumerate(lengths):
        paths, scores = enumerate_paths(crf, emissions[row], length, allowed[row] if constrained else None)
        expected = enumerated_marginals(paths, scores, crf.tag_count)
        torch.testing.assert_close(marginals[row, :length], expected, atol=1e-6, rtol=0)
        assert best[row, :length].tolist() == paths[scores.argmax()].tolist()
    assert not marginals[~mask].any()


@many_problems
@given(problems())
def test_span_probabilities_and_minimum_bayes_risk_match_enumeration(problem):
    crf, emissions, mask, _, lengths = problem
    row, length = len(lengths) - 1, lengths[-1]
    tag_set = TagSet("AB"[: crf.tag_count // 2])
    paths, scores = enumerate_paths(crf, emissions[row].detach(), length)
    ranges = itertools.combinations(range(length + 1), 2)
    expected = {(start, end, name): 0.0 for start, end in ranges for name in tag_set.types}
    for path, probability in zip(paths.tolist(), scores.softmax(0).tolist(), strict=True):
        for span in spans_of([tag_set.tags[tag] for tag in path]):
            expected[span] += probability
    spans = np.array([(row, start, end, tag_set.types.index(name)) for start, end, name in expected])
    assert crf.span_probabilities(emissions, mask, spans) == pytest.approx(list(expected.values()), abs=1e-6)

    spans, probabilities = crf.names(emissions, mask, best := crf.viterbi(emissions, mask))
    on_path = spans_of([tag_set.tags[tag] for tag in best[row, :length]])
    own = spans[:, 0] == row
    assert [(start, end, tag_set.types[kind]) for _, start, end, kind in spans[own].tolist()] == list(on_path)
    assert probabilities[own] == pytest.approx([expected[span] for span in on_path], abs=1e-6)

    gains = enumerated_marginals(paths, scores, crf.tag_count)[torch.arange(length), paths].sum(1)
    chosen = paths.tolist().index(crf.minimum_bayes_risk(emissions, mask)[row, :length].tolist())
    assert gains[chosen].item() == pytest.approx(gains.max().item())


def test_a_long_unlikely_path_that_the_mask_forces_at_the_end():
    emissions = torch.tensor([30.0, 0, 0]).repeat(1, 200, 1)
    allowed = torch.tensor([[[1, 1, 0]] + [[1, 0, 1]] * 198 + [[0, 0, 1]]]).bool()
    assert MaskedCrf(1)(emissions, torch.ones(1, 200).bool(), allowed).item() == pytest.approx(200 * 30)


@pytest.mark.parametrize("scale", [1, 1e4])
def test_unknown_sentences_and_empty_ones_cost_nothing(scale):
    emissions = (torch.randn(3, 9, 5, generator=torch.Generator().manual_seed(0)) * scale).requires_grad_()
    mask = torch.arange(9) < torch.tensor([[9], [1], [0]])
    loss = MaskedCrf(2)(emissions, mask, torch.ones(3, 9, 5).bool())
    loss.sum().backward()
    assert loss.tolist() == pytest.approx([0, 0, 0], abs=1e-9)
    assert emissions.grad.abs().max() < 1e-9


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("device", ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def test_half_precision_gives_the_float_result(dtype, device):
    half = torch.randn(2, 6, 3, generator=torch.Generator().manual_seed(0)).to(device, dtype).requires_grad_()
    full = half.detach().float().cpu().requires_grad_()
    mask, allowed = torch.ones(2, 6).bool(), torch.tensor([True, True, False]).repeat(2, 6, 1)
    actual = MaskedCrf(1).to(device)(half, mask.to(device), allowed.to(device))
    expected = MaskedCrf(1)(full, mask, allowed)
    (actual.sum() + expected.sum()).backward()
    torch.testing.assert_close(actual.cpu(), expected)
    torch.testing.assert_close(half.grad.cpu(), full.grad.to(dtype))


@pytest.mark.parametrize("device", ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def test_transitions_may_be_on_another_device_than_the_emissions(device):
    emissions = torch.randn(2, 6, 3, generator=torch.Generator().manual_seed(0))
    mask, allowed = torch.ones(2, 6).bool(), torch.tensor([True, True, False]).repeat(2, 6, 1)
    here, there = MaskedCrf(1), MaskedCrf(1).to(device)
    (here(emissions, mask, allowed) + there(emissions, mask, allowed)).sum().backward()
    assert here.transitions.grad.any()
    torch.testing.assert_close(there.transitions.grad, here.transitions.grad.to(device))


@pytest.mark.parametrize("type_count", [3, 4, 8, 18])
def test_wide_tag_sets_and_long_sentences_match_a_plain_recursion(type_count):
    torch.manual_seed(0)
    crf, lengths = MaskedCrf(type_count).double(), [150, 1, 40, 2, 149, 7]
    torch.nn.init.normal_(crf.transitions)
    tags = crf.tag_count
    emissions = (3 * torch.randn(len(lengths), 150, tags).double()).requires_grad_()
    allowed = (torch.rand(emissions.shape) < 0.3) | (torch.arange(tags) == 0)
    before, after = torch.meshgrid(torch.arange(tags + 1), torch.arange(tags + 1), indexing="ij")
    illegal = (after > 0) & (after % 2 == 0) & (before != after) & (before != after - 1)
    steps = crf.transitions.masked_fill(illegal, -1e9)

    def over_paths(scores, reduce):
        alpha = steps[tags, :tags] + scores[0]
        for score in scores[1:]:
            alpha = reduce(alpha[:, None] + steps[:tags, :tags], 0) + score
        return reduce(alpha + steps[:tags, tags], 0)

    def each_sentence(scores, reduce):
        return torch.stack([over_paths(one[:length], reduce) for one, length in zip(scores, lengths, strict=True)])

    mask, inputs = torch.arange(150) < torch.tensor(lengths)[:, None], [emissions, crf.transitions]
    expected = each_sentence(emissions, torch.logsumexp) - each_sentence(emissions - 1e9 * ~allowed, torch.logsumexp)
    actual = crf(emissions, mask, allowed)
    with torch.no_grad():
        assert torch.equal(crf(emissions, mask, allowed), actual)
    torch.testing.assert_close(actual, expected, atol=1e-6, rtol=0)
    gradients = (torch.autograd.grad(loss.sum(), inputs, retain_graph=True) for loss in (actual, expected))
    torch.testing.assert_close(*gradients, atol=1e-6, rtol=0)
    (on_best_path,) = torch.autograd.grad(each_sentence(emissions, torch.amax).sum(), emissions)
    assert crf.viterbi(emissions, mask).tolist() == on_best_path.argmax(dim=2).tolist()


@many_problems
@given(st.integers(7, 20), st.integers(0, 2**32), st.sampled_from([0, 0.1, 1, 30]), st.sampled_from([0.1, 1]))
def test_ruling_out_steps_never_loses_the_best_path(type_count, seed, spread, share_allowed):
    random, crf = np.random.default_rng(seed), MaskedCrf(type_count).double()
    tags, scores = np.arange(crf.tag_count), random.normal(size=crf.transitions.shape) * spread
    crf.transitions.data = torch.tensor(scores)
    emissions = random.normal(size=(5, 12, len(tags))) + 2 * (tags % 2 == 0)  # names run on
    allowed = (random.random(emissions.shape) < share_allowed) | (tags == 1)
    continues = (tags > 0) & (tags % 2 == 0)
    steps = np.where(continues & ((tags[:, None] + 1) // 2 != tags // 2), -np.inf, scores[:-1, :-1])
    found = crf.viterbi(torch.tensor(emissions), torch.ones(5, 12).bool(), torch.tensor(allowed))
    for path, potentials in zip(found, np.where(allowed, emissions, -np.inf), strict=True):
        first = np.where(continues, -np.inf, scores[-1, :-1])
        best = first + potentials[0]
        for potential in potentials[1:]:
            best = (best[:, None] + steps).max(axis=0) + potential
        own = first[path[0]] + potentials[range(12), path].sum() + steps[path[:-1], path[1:]].sum()
        assert own + scores[path[-1], -1] == pytest.approx((best + scores[:-1, -1]).max())


@pytest.mark.parametrize("method", ["forward", "marginals", "viterbi"])
@pytest.mark.parametrize("scale", [1, 1e4])
def test_a_mask_without_a_legal_path_names_the_sentence(method, scale):
    allowed = torch.ones(3, 2, 3).bool()
    allowed[1] = torch.tensor([[1, 0, 0], [0, 0, 1]])
    with pytest.raises(ValueError, match="sentence 1 .* no legal"):
        getattr(MaskedCrf(1), method)(torch.arange(18.0).view(3, 2, 3) * scale, torch.ones(3, 2).bool(), allowed)


def test_bad_shapes_and_gaps_are_named():
    crf, emissions = MaskedCrf(1), torch.zeros(2, 3, 3)
    with pytest.raises(ValueError, match="sentence 1 .* gap"):
        crf.viterbi(emissions, torch.tensor([[1, 1, 0], [1, 0, 1]]).bool())
    with pytest.raises(ValueError, match=r"\(batch, time, 3\), got \(2, 3, 5\)"):
        crf.viterbi(torch.zeros(2, 3, 5), torch.ones(2, 3).bool())
    with pytest.raises(ValueError, match="expected spans"):
        crf.span_probabilities(emissions, torch.ones(2, 3).bool(), np.array([[0, 1, 4, 0]]))
