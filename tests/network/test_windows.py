import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from weak_ner.network.windows import Windows


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 150), min_size=1, max_size=5).map(np.array), st.integers(1, 40))
def test_each_token_is_read_with_context_in_a_window_of_its_own_sentence(lengths, size):
    windows = Windows.over(lengths, size)
    positions = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
    window, offset = windows.locate(positions)
    assert windows.lengths.max() <= size
    assert (windows.starts + windows.lengths <= lengths[windows.sentences]).all()
    assert (windows.sentences[window] == np.arange(len(lengths))[:, None]).all()
    assert (windows.starts[window] + offset == positions).all()
    assert (offset >= np.minimum(positions, windows.margin)).all()
    assert (windows.lengths[window] - 1 - offset >= np.minimum(lengths[:, None] - 1 - positions, windows.margin)).all()
    assert (np.diff(windows.first)[lengths <= size] == 1).all()
