from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pydes.paper.expectation import expectation, to_blocks
from pydes.paper.markers import weaker_direction
from pydes.paper.scan_kernel import compiled_e_step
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


@pytest.mark.parametrize(("n_studies", "stretch"), [(2, 1), (7, 1), (7, 10), (400, 1)])
def test_the_compiled_e_step_is_the_plain_one(n_studies, stretch):
    rng = np.random.default_rng(n_studies)
    parameters = paper.random_parameters(n_studies, rng)
    z = stretch * paper.draw(parameters, 700, rng, missing=0.2)
    plain = expectation(list(to_blocks(z)), parameters)
    for ours, theirs in zip(compiled_e_step(z)(parameters), plain, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-3)
