import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from weak_ner.crf.masked_crf import MaskedCrf
from weak_ner.tagging.export.numpy_crf import NumpyCrf


@given(
    st.integers(1, 5),
    st.lists(st.sampled_from([1, 2, 3, 7, 30, 400]), min_size=1, max_size=4),
    st.sampled_from([0.1, 3, 15]),
    st.sampled_from(["viterbi", "mbr"]),
    st.integers(0, 2**16),
)
def test_names_and_probabilities_are_those_of_the_crf(types, lengths, scale, decoding, seed):
    torch.manual_seed(seed)
    crf = MaskedCrf(types)
    crf.transitions.data.normal_(0, 2)
    emissions = scale * torch.randn(len(lengths), max(lengths), crf.tag_count, dtype=torch.float64)
    mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    paths = (crf.viterbi if decoding == "viterbi" else crf.minimum_bayes_risk)(emissions, mask)
    expected = crf.names(emissions, mask, paths)
    found = NumpyCrf(crf.transitions.data.numpy(), decoding).find_names(emissions.numpy(), mask.numpy())
    assert found[0].tolist() == expected[0].tolist()
    np.testing.assert_allclose(found[1], expected[1], atol=1e-5)


def test_huge_logits_give_finite_probabilities():
    emissions = 1e4 * np.random.default_rng(0).choice([-1.0, 1.0], (3, 50, 5))
    spans, probabilities = NumpyCrf(np.zeros((6, 6)), "viterbi").find_names(emissions, np.ones((3, 50), bool))
    assert len(spans) and ((probabilities >= 0) & (probabilities <= 1 + 1e-9)).all()
