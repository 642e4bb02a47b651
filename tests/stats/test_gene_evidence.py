import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from pydes.stats.events import Event
from pydes.stats.gene_by_gene.evidence import gene_evidence, side
from pydes.stats.gene_by_gene.gene_test import event_pvalues, probabilities

EDGES = [
    (Event(), [9, 0, 0, 0]),
    (Event(min_each=2), [9, 9, -9, 0]),
    (Event("concordant"), [9, 9, 9, 0]),
    (Event("down"), [-9, -9, -9, 0]),
]


def evidence(z, event):
    return gene_evidence(side(z), side(-z), event)


@pytest.mark.parametrize("mean", [-3.0, -0.5, 0.0, 1.0, 4.0])
def test_a_studys_evidence_has_the_mean_that_steins_lemma_gives(mean):
    z = np.linspace(-12, 14, 5001)
    values, gates = (integrate.simpson(it * stats.norm.pdf(z, mean), x=z) for it in side(z)[1:])
    assert values == pytest.approx(mean * gates, abs=1e-9)


@pytest.mark.parametrize(("event", "effects"), EDGES)
@pytest.mark.parametrize("correlation", [-0.3, 0, 0.7])
def test_without_the_event_evidence_has_no_positive_mean(event, effects, correlation):
    covariance = correlation + (1 - correlation) * np.eye(4)
    values = evidence(np.random.default_rng(0).multivariate_normal(effects, covariance, 50_000), event).values
    assert values.mean() < 3 * stats.sem(values)


@given(st.integers(0, 2**32 - 1), st.sampled_from([event for event, _ in EDGES]))
def test_an_unmeasured_study_adds_nothing(seed, event):
    z = 3 * np.random.default_rng(seed).standard_normal((50, 4))
    with_gap = evidence(np.column_stack([np.full(50, np.nan), z]), event)
    np.testing.assert_allclose(
        with_gap.values, evidence(z, event).values, atol=0.15 * (event.min_each > 1) + 1e-12
    )
    np.testing.assert_allclose(with_gap.weights[:, 0], 0, atol=1e-12)


@pytest.mark.parametrize(("event", "effects"), EDGES)
def test_gene_pvalues_hold_at_the_edge_of_the_event(event, effects):
    z = effects + np.random.default_rng(0).standard_normal((100_000, 4))
    assert 0.003 < (event_pvalues(z, -z, event) <= 0.01).mean() < 0.0112


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_gene_pvalues_hold_when_many_null_studies_may_share_noise(correlation):
    covariance = correlation + (1 - correlation) * np.eye(10)
    z = np.random.default_rng(0).multivariate_normal(20 * np.eye(10)[0], covariance, 200_000)
    assert 0.0003 < (event_pvalues(z, -z, Event(), covariance[0].sum()) <= 0.002).mean() < 0.0022


def test_several_fairly_clear_studies_on_each_side_add_up():
    few, many = (np.array([[3.0] * n + [-3.0] * n + [0.0] * (8 - 2 * n)]) for n in (1, 4))
    assert event_pvalues(many, -many, Event()) < 1e-3 * event_pvalues(few, -few, Event())


def test_a_lone_clear_reversal_among_dozens_of_studies_is_probable():
    z = np.random.default_rng(0).standard_normal((20_000, 44))
    z[0] = [-5, *[5] * 43]
    probability = probabilities(event_pvalues(z, -z, Event()))
    assert probability[0] > 0.9
    assert probability[1:].max() < 0.5
