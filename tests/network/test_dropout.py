import pytest
import torch

from weak_ner.network.fast_cpu.dropout import dropout

DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_drops_at_the_rate_and_passes_gradients_through_the_same_mask(device, rate):
    torch.manual_seed(0)
    values = (1 + torch.rand(100, 20, 50, device=device)).requires_grad_()
    dropped = dropout(values.transpose(0, 2), rate, training=True).transpose(0, 2)
    kept, upstream = dropped != 0, torch.rand_like(values)
    dropped.backward(upstream)
    assert kept.float().mean().item() == pytest.approx(1 - rate, abs=0.005)
    torch.testing.assert_close(dropped, values * kept / (1 - rate))
    torch.testing.assert_close(values.grad, upstream * kept / (1 - rate))


def test_masks_follow_the_seed_and_are_independent_of_neighbours_and_of_each_other():
    def mask():
        return dropout(torch.ones(100_000), 0.5, training=True)

    torch.manual_seed(0)
    first, second = mask(), mask()
    torch.manual_seed(0)
    assert torch.equal(mask(), first)
    correlations = torch.corrcoef(torch.stack([first, second, first.roll(1), first.roll(256)]))
    assert (correlations - torch.eye(4)).abs().max() < 0.015


def test_nothing_is_dropped_outside_training():
    values = torch.ones(100)
    assert dropout(values, 0.5, training=False) is values
