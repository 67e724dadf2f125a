import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from weak_ner.network.fast_cpu.fixed_point import HAS_INSTRUCTION, LENGTH, allow_fixed_point
from weak_ner.network.freezing import freeze_all

pytestmark = pytest.mark.skipif(not HAS_INSTRUCTION, reason="the kernel is for AVX2")


def frozen(weight, bias=True):
    layers = torch.nn.Sequential(torch.nn.Linear(weight.shape[1], weight.shape[0], bias=bias))
    layers[0].weight.data = weight
    allow_fixed_point(layers)
    freeze_all(layers)
    return layers[0]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 60), st.integers(1, 70), st.integers(1, 300), st.booleans(), st.sampled_from([1e-6, 1, 1e6]))
def test_the_error_is_within_that_of_rounding_each_number(rows, depth, columns, bias, scale):
    torch.manual_seed(0)
    inputs, layer = torch.randn(2, rows, depth) * scale, frozen(torch.randn(columns, depth), bias)
    expected = layer(inputs).detach()
    with torch.no_grad():
        error = (layer(inputs) - expected).abs()
    lengths = inputs.norm(dim=2, keepdim=True) * layer.weight.norm(dim=1)
    assert (error <= lengths * depth**0.5 / LENGTH + 1e-6).all()


@pytest.mark.parametrize("threads", [1, 2])
def test_no_sum_overflows_and_no_outlier_is_clipped(threads):
    rows = torch.cat([torch.ones(1, 4096), -torch.ones(1, 4096), torch.eye(4096)[:2] * 64, torch.zeros(1, 4096)])
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.no_grad():
            torch.testing.assert_close(frozen(rows, bias=False)(rows), rows @ rows.T, rtol=2e-3, atol=0)
    finally:
        torch.set_num_threads(before)


def test_a_token_is_rounded_alike_in_any_batch():
    torch.manual_seed(0)
    layer, inputs = frozen(torch.randn(40, 64)), torch.randn(9, 64) * torch.logspace(-3, 3, 9)[:, None]
    with torch.no_grad():
        together, alone = layer(inputs), torch.stack(list(map(layer, inputs)))
    assert torch.equal(together, alone)
    assert not torch.equal(together, layer(inputs))  # with gradients it is PyTorch's own


def test_training_drops_the_rounded_weights():
    layer = frozen(torch.ones(2, 2), bias=False).train().eval()
    layer.weight.data.zero_()
    with torch.no_grad():
        assert not layer(torch.ones(1, 2)).any()
