import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from weak_ner.network.batch import Batch, batches_by_length

many = settings(max_examples=100, deadline=None, derandomize=True)


@many
@given(st.lists(st.lists(st.text("abcdefgh", max_size=2), max_size=12), max_size=12), st.integers(1, 4))
def test_batches_hold_each_sentence_that_has_tokens_once(sentences, batch_size):
    found = []
    for rows, batch in Batch.all_of(sentences, batch_size):
        found += zip(rows.tolist(), batch.to_json(), strict=True)
        ids, places = batch.distinct
        assert ids.tolist() == sorted(set(batch.word_ids.flat))
        assert (ids[places] == batch.word_ids).all()
    assert sorted(found) == [(row, tokens) for row, tokens in enumerate(sentences) if tokens]


@many
@given(st.lists(st.integers(1, 60), max_size=30).map(np.array), st.integers(1, 8))
def test_batches_keep_to_both_limits(lengths, batch_size):
    batches = batches_by_length(lengths, lengths, batch_size, max_tokens=50)
    assert sorted(row for batch in batches for row in batch) == list(range(len(lengths)))
    assert all(len(one) == 1 or len(one) <= min(batch_size, 50 // lengths[one].max()) for one in batches)
