import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pydes.pl.figures.kinds import Scale


@given(st.lists(st.floats(-1e3, 1e3).map(lambda value: round(value, 6)), min_size=1))
def test_a_scale_says_when_and_where_it_clips(values):
    scale = Scale.of_change("effect", np.array(values))
    assert ("≤" in scale.ticks[0]) == (min(values) < scale.low)
    assert ("≥" in scale.ticks[2]) == (max(values) > scale.high)
    assert bool(scale.note) == (max(map(abs, values)) > scale.high)


def test_only_outliers_are_clipped():
    usual = np.linspace(-1, 1, 100)
    assert Scale.of_change("effect", np.r_[usual, 1.32]).high == 1.4
    assert Scale.of_change("effect", np.r_[usual, -7.25]).note.endswith("values reach −7.25.")
