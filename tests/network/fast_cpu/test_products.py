import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from weak_ner.crf.simd import FLOATS
from weak_ner.network.fast_cpu.products import multiply, panel_count, to_panels, transposed_to_panels


@numba.njit
def add_product(left, right, panels, out):
    if len(right):
        to_panels(right, panels)
    multiply(left, panels, out, True)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(0, 60), st.integers(1, 9), st.integers(1, 90), st.booleans())
def test_products_are_right_and_touch_nothing_else(rows, depth, columns, transposed):
    random = np.random.default_rng(0)
    left, right = (random.standard_normal(shape, np.float32) for shape in ((rows, depth), (depth, columns)))
    panels = np.full((panel_count(columns), depth, FLOATS), np.nan, np.float32)
    if transposed:
        transposed_to_panels(right.T.copy(), panels)
    out = np.ones((rows + 20, columns), np.float32)
    add_product(left, right[:0] if transposed else right, panels, out[:rows])
    np.testing.assert_allclose(out[:rows], 1 + left @ right, atol=1e-5)
    assert (out[rows:] == 1).all()
