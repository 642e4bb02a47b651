from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pydes.paper.markers import weaker_direction
from pydes.stats.events import Event
from tests.paper import paper

EVENTS = [Event(), Event(min_each=2)]
seeds = st.integers(0, 2**32 - 1)


def scores(seed):
    rng = np.random.default_rng(seed)
    z = 2 * rng.standard_normal((200, 5)) + rng.choice([0, 3, -3], (200, 1))
    z[::3, 0] = np.nan
    return z


@given(seeds, st.sampled_from(EVENTS))
def test_evidence_is_the_least_squared_change_that_ends_the_event(seed, event):
    z = scores(seed)
    patterns = np.array(list(product(range(3), repeat=5)))
    states = np.where(z > 0, 1, 2)
    costs = (np.nan_to_num(z)[:, None] ** 2 * (patterns != states[:, None])).sum(axis=2)
    expected = np.where(paper.shows(event, patterns, ~np.isnan(z)), np.inf, costs).min(axis=1)
    np.testing.assert_allclose(weaker_direction(z, event.min_each), expected, atol=1e-12)
