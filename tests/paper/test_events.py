import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pydes import InputError
from pydes.paper.posterior import event_probability, expected_share
from pydes.stats.events import Event
from tests.paper import paper

EVENTS = [Event(), Event(min_each=2), Event(min_each=3), Event("concordant"), Event("up"), Event("down")]


def case(seed, n_studies):
    rng = np.random.default_rng(seed)
    parameters = paper.random_parameters(n_studies, rng)
    return parameters, paper.draw(parameters, 300, rng, missing=0.25)


@given(st.integers(0, 2**32 - 1), st.integers(2, 6), st.sampled_from(EVENTS))
def test_probabilities_match_all_patterns_by_brute_force(seed, n_studies, event):
    parameters, z = case(seed, n_studies)
    patterns, weights = paper.pattern_weights(z, parameters)
    shown = paper.shows(event, patterns, ~np.isnan(z))
    posterior = (weights * shown).sum(axis=1) / weights.sum(axis=1)
    # No absolute tolerance: the tiniest probabilities must keep their digits too.
    np.testing.assert_allclose(event_probability(z, parameters, event), posterior, rtol=1e-9)

    prior = paper.pattern_weights(np.full((1, n_studies), np.nan), parameters)[1][0]
    complete = paper.shows(event, patterns, np.ones((1, n_studies), bool))[0]
    assert expected_share(parameters, event) == pytest.approx(complete @ prior)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("sideways",), "event must be one of"),
        (("up", 2), "'discordant' only"),
        (("discordant", 0), "at least 1"),
    ],
)
def test_impossible_events_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Event(*arguments)
