import numba
import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from weak_ner.network.bilstm import BiLstm

DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


@pytest.fixture(params=[1, 2, 6])
def threads(request, monkeypatch):
    """Decides how the work is cut into tasks, on however many cores there are."""
    monkeypatch.setattr(torch, "get_num_threads", lambda: request.param)


def problem(lengths, input_size, hidden_size, scale=1.0):
    torch.manual_seed(0)
    mask = torch.arange(max(lengths) + 1) < torch.tensor(lengths)[:, None]
    return BiLstm(input_size, hidden_size), (scale * torch.randn(*mask.shape, input_size)).requires_grad_(), mask


def reference(encoder, inputs, mask):
    packed = pack_padded_sequence(inputs, mask.sum(1).clamp(min=1), batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(encoder.lstm(packed)[0], True, total_length=mask.shape[1])[0] * mask[..., None]


def with_gradients(output, encoder, inputs):
    upstream = torch.randn(output.shape, generator=torch.Generator().manual_seed(1)).to(output.device)
    return [one.cpu() for one in (output, *torch.autograd.grad(output, [inputs, *encoder.parameters()], upstream))]


def assert_close(actual, expected, tolerance=1e-4):
    for one, other in zip(actual, expected, strict=True):
        torch.testing.assert_close(one, other, rtol=0, atol=tolerance * max(1, other.abs().max().item()))


@settings(max_examples=12, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.integers(0, 12), min_size=1, max_size=9),
    st.sampled_from([1, 1, 7]),
    st.sampled_from([1, 5, 16, 37]),
    st.sampled_from([1, 3, 16, 21, 70]),
    st.sampled_from([1, 30]),
)
def test_outputs_and_gradients_equal_pytorchs(threads, lengths, copies, input_size, hidden_size, scale):
    encoder, inputs, mask = problem(lengths * copies, input_size, hidden_size, scale)
    expected = with_gradients(reference(encoder, inputs, mask), encoder, inputs)
    assert_close(with_gradients(encoder(inputs, mask), encoder, inputs), expected, 1e-4 * scale)


@pytest.mark.parametrize("device", DEVICES)
def test_long_ragged_batches_on_each_device(threads, device):
    encoder, inputs, mask = problem([90, 0, 1, 40] * 10, 20, 18)
    expected = with_gradients(reference(encoder, inputs, mask), encoder, inputs)
    output = encoder.to(device)(inputs.to(device), mask.to(device))
    assert_close(with_gradients(output, encoder, inputs), expected, 1e-4 if device == "cpu" else 5e-3)  # TF32


@torch.no_grad()
def test_a_table_of_distinct_inputs_gives_the_same(threads):
    encoder, _, mask = problem([9, 3, 0, 6] * 8, 7, 20)
    table, rows = torch.randn(5, 7), np.random.default_rng(0).integers(5, size=mask.shape)
    assert torch.equal(encoder.read_table(table.numpy(), rows, mask.sum(1).numpy()), encoder(table[rows], mask))


@torch.no_grad()
def test_a_sentence_gives_the_same_bits_alone_and_in_a_batch(threads):
    encoder, inputs, mask = problem([9, 3, 6] * 9, 19, 21)
    alone = torch.cat([encoder(*one) for one in zip(inputs.split(1), mask.split(1), strict=True)])
    assert torch.equal(encoder(inputs, mask), alone)


@torch.no_grad()
def test_training_again_thaws_frozen_weights():
    encoder, inputs, mask = problem([4, 2], 3, 5)
    encoder.freeze()
    assert_close([encoder(inputs, mask)], [reference(encoder, inputs, mask)])
    encoder.train().lstm.weight_hh_l0.add_(1)
    assert_close([encoder.eval()(inputs, mask)], [reference(encoder, inputs, mask)])


def test_misuse_is_named():
    encoder, inputs, mask = problem([4, 2], 3, 5)
    with pytest.raises(ValueError, match="width 3, got 2"):
        encoder(inputs[..., :2], mask)
    with pytest.raises(ValueError, match="expected a mask"):
        encoder(inputs[:, :2], mask)
    total = encoder(inputs, mask).sum()
    total.backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="only once"):
        total.backward()


def test_the_users_thread_count_survives_numbas_start(monkeypatch):
    """numba sets OpenMP's count once in a process, so this test stands in for that call."""
    before, start = torch.get_num_threads(), numba.set_num_threads
    monkeypatch.setattr(numba, "set_num_threads", lambda count: (start(count), torch.set_num_threads(5)))
    encoder, inputs, mask = problem([4, 2], 3, 5)
    torch.set_num_threads(2)
    encoder(inputs, mask)
    after = torch.get_num_threads()
    torch.set_num_threads(before)
    assert after == 2
