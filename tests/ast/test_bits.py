"""Packed flags."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ovoparse.ast import bits


@given(st.lists(st.integers(0, 3000), max_size=60))
def test_positions_are_those_of_flatnonzero(places):
    mask = np.isin(np.arange(3001), places)
    assert bits.positions(bits.packed(mask)).tolist() == np.flatnonzero(mask).tolist()


def test_a_stretch_may_cross_a_word_and_end_the_text():
    mask = np.isin(np.arange(128), [0, 1, 63, 64, 127])
    starts, ends = bits.edges(bits.packed(mask))
    assert (starts.tolist(), ends.tolist()) == ([0, 63, 127], [2, 65, 128])
