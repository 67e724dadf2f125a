import numba
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from weak_ner.network.encoders import BiLstm, Recurrent
from weak_ner.network.freezing import freeze_all

DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


@pytest.fixture(params=[1, 2, 6])
def threads(request, monkeypatch):
    """Decides how the work is cut into tasks, on however many cores there are."""
    monkeypatch.setattr(torch, "get_num_threads", lambda: request.param)


def problem(lengths, input_size, hidden_size, scale=1.0):
    torch.manual_seed(0)
    inputs = (scale * torch.randn(len(lengths), max(lengths) + 1, input_size)).requires_grad_()
    return BiLstm(input_size, hidden_size), inputs, torch.tensor(lengths)


reference = Recurrent.forward


def with_gradients(output, encoder, inputs):
    upstream = torch.randn(output.shape, generator=torch.Generator().manual_seed(1)).to(output.device)
    return [one.cpu() for one in (output, *torch.autograd.grad(output, [inputs, *encoder.parameters()], upstream))]


def assert_close(actual, expected, tolerance=1e-4):
    for one, other in zip(actual, expected, strict=True):
        torch.testing.assert_close(one, other, rtol=0, atol=tolerance * max(1, other.abs().max().item()))


@settings(max_examples=12, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.integers(1, 12), min_size=1, max_size=9),
    st.sampled_from([1, 1, 7]),
    st.sampled_from([1, 5, 16, 37]),
    st.sampled_from([1, 3, 16, 21, 70]),
    st.sampled_from([1, 30]),
)
def test_outputs_and_gradients_equal_pytorchs(threads, lengths, copies, input_size, hidden_size, scale):
    encoder, inputs, lengths = problem(lengths * copies, input_size, hidden_size, scale)
    expected = with_gradients(reference(encoder, inputs, lengths), encoder, inputs)
    assert_close(with_gradients(encoder(inputs, lengths), encoder, inputs), expected, 1e-4 * scale)


@pytest.mark.parametrize("device", DEVICES)
def test_long_ragged_batches_on_each_device(threads, device):
    encoder, inputs, lengths = problem([90, 2, 1, 40] * 10, 20, 18)
    expected = with_gradients(reference(encoder, inputs, lengths), encoder, inputs)
    output = encoder.to(device)(inputs.to(device), lengths.to(device))
    assert_close(with_gradients(output, encoder, inputs), expected, 1e-4 if device == "cpu" else 5e-3)  # TF32


@torch.no_grad()
def test_a_table_of_distinct_inputs_gives_the_same(threads):
    encoder, _, lengths = problem([9, 3, 1, 6] * 8, 7, 20)
    table, rows = torch.randn(5, 7), torch.randint(5, (len(lengths), 10))
    assert torch.equal(encoder.read_words(table, rows, lengths), encoder(table[rows], lengths))


@torch.no_grad()
def test_a_sentence_gives_the_same_bits_alone_and_in_a_batch(threads):
    encoder, inputs, lengths = problem([9, 3, 6] * 9, 19, 21)
    alone = torch.cat([encoder(*one) for one in zip(inputs.split(1), lengths.split(1), strict=True)])
    assert torch.equal(encoder(inputs, lengths), alone)


@torch.no_grad()
def test_training_again_thaws_frozen_weights():
    encoder, inputs, lengths = problem([4, 2], 3, 5)
    freeze_all(encoder)
    assert_close([encoder(inputs, lengths)], [reference(encoder, inputs, lengths)])
    encoder.train().rnn.weight_hh_l0.add_(1)
    assert_close([encoder.eval()(inputs, lengths)], [reference(encoder, inputs, lengths)])


@torch.no_grad()
def test_loading_weights_renews_the_frozen_copy():
    encoder, inputs, lengths = problem([4, 2], 3, 5)
    freeze_all(encoder)
    encoder(inputs, lengths)
    encoder.load_state_dict(BiLstm(3, 5).state_dict())
    assert_close([encoder(inputs, lengths)], [reference(encoder, inputs, lengths)])


def test_misuse_is_named():
    encoder, inputs, lengths = problem([4, 2], 3, 5)
    with pytest.raises(ValueError, match="width 3, got 2"):
        encoder(inputs[..., :2], lengths)
    with pytest.raises(ValueError, match="expected lengths"):
        encoder(inputs[:, :2], lengths)
    total = encoder(inputs, lengths).sum()
    total.backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="only once"):
        total.backward()


def test_the_users_thread_count_survives_numbas_start(monkeypatch):
    """numba sets OpenMP's count once in a process, so this test stands in for that call."""
    before, start = torch.get_num_threads(), numba.set_num_threads
    monkeypatch.setattr(numba, "set_num_threads", lambda count: (start(count), torch.set_num_threads(5)))
    encoder, inputs, lengths = problem([4, 2], 3, 5)
    torch.set_num_threads(2)
    encoder(inputs, lengths)
    after = torch.get_num_threads()
    torch.set_num_threads(before)
    assert after == 2
