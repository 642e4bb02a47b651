from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pydes.enrichment.events import Event
from pydes.enrichment.evidence import block_evidence, gene_pvalues, without_event
from pydes.enrichment.kernel import to_blocks
from tests.enrichment import paper

EVENTS = [Event(), Event(min_each=2), Event("concordant"), Event("up"), Event("down")]
seeds = st.integers(0, 2**32 - 1)


def scores(seed):
    rng = np.random.default_rng(seed)
    z = 2 * rng.standard_normal((200, 5)) + rng.choice([0, 3, -3], (200, 1))
    z[::3, 0] = np.nan
    return z


def evidence(z, event):
    return block_evidence(to_blocks(z), event)[: len(z)]


@given(seeds, st.sampled_from(EVENTS))
def test_evidence_is_the_least_squared_change_that_ends_the_event(seed, event):
    z = scores(seed)
    patterns = np.array(list(product(range(3), repeat=5)))
    states = np.where(z > 0, 1, 2)
    costs = (np.nan_to_num(z)[:, None] ** 2 * (patterns != states[:, None])).sum(axis=2)
    expected = np.where(paper.shows(event, patterns, ~np.isnan(z)), np.inf, costs).min(axis=1)
    np.testing.assert_allclose(evidence(z, event), expected, atol=1e-12)


@given(seeds, st.sampled_from(EVENTS))
def test_no_evidence_is_left_without_the_event(seed, event):
    z = scores(seed)
    effects = without_event(z, event)
    assert evidence(z, event).any()
    assert not evidence(effects, event).any()
    np.testing.assert_array_equal(np.isnan(effects), np.isnan(z))


@pytest.mark.parametrize(
    ("event", "effects"),
    [(Event(), [9, 0, 0, 0]), (Event(min_each=2), [9, 9, -9, 0]), (Event("concordant"), [9, 9, 9, 0])],
)
def test_gene_pvalues_hold_at_the_edge_of_the_event(event, effects):
    z = effects + np.random.default_rng(0).standard_normal((100_000, 4))
    assert 0.003 < (gene_pvalues(z, event) <= 0.01).mean() < 0.0112
