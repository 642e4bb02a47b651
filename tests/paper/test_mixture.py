from dataclasses import astuple
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from pydes.paper import em, mixture
from pydes.paper.expectation import expectation, log_likelihood, to_blocks
from pydes.paper.mixture import CONSTRAINED, UNCONSTRAINED, fit_mixture, starting_point
from pydes.paper.posterior import event_probability, expected_share
from pydes.stats.events import Event
from tests.paper import paper

seeds, study_counts = st.integers(0, 2**32 - 1), st.integers(2, 8)


def simulated(seed, n_studies, n_genes=600, missing=0.2):
    rng = np.random.default_rng(seed)
    truth = paper.random_parameters(n_studies, rng)
    return truth, paper.draw(truth, n_genes, rng, missing)


def e_step(z):
    return partial(expectation, list(to_blocks(z)))


def assert_same(first, second, **tolerance):
    for ours, theirs in zip(astuple(first), astuple(second), strict=True):
        np.testing.assert_allclose(ours, theirs, **tolerance)


@given(seeds, study_counts, st.sampled_from([CONSTRAINED, UNCONSTRAINED]))
def test_one_pass_is_the_papers(seed, n_studies, bounds):
    truth, z = simulated(seed, n_studies)
    step = em.step(e_step(z), truth, bounds._replace(far_side=0.0))
    expected_likelihood, expected = paper.em_step(z, truth, bounds.least_mean, bounds.least_sd**2)
    assert step.log_ratio + np.nansum(stats.norm.logpdf(z)) == pytest.approx(expected_likelihood, rel=1e-11)
    assert_same(step.end, expected, rtol=1e-9)


@given(st.floats(-4, 12), st.floats(0.1, 15))
def test_a_bounded_component_is_the_likeliest_that_scipy_finds(average, spread):
    def cost(component):
        mean, sd = component
        return np.log(sd) + (spread**2 + (average - mean) ** 2) / (2 * sd**2)

    within_far_side = optimize.LinearConstraint([[1, -3]], lb=-3)
    best = optimize.minimize(cost, [6, 2], bounds=[(1, None)] * 2, constraints=within_far_side, tol=1e-12)
    mean, sd = em._best_components(average, spread**2 + average**2, CONSTRAINED)
    assert min(mean, sd) >= 1 - 1e-12
    assert stats.norm.cdf(-3, mean, sd) <= stats.norm.cdf(-3) + 1e-12
    assert cost((mean, sd)) == pytest.approx(best.fun, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_in_large_studies_a_clear_reversal_is_discordant(seed):
    rng = np.random.default_rng(seed)
    shared, own = rng.normal(0, 5, (4000, 1)), rng.normal(0, 3.5, (4000, 3))
    z = shared + own * [0.6, 0.6, 1.3] + rng.standard_normal(own.shape)
    weaker_side = np.minimum(z.max(axis=1), -z.min(axis=1))
    probability = event_probability(z, fit_mixture(z).parameters, Event())
    assert probability[weaker_side > 4].min() > 0.5
    assert probability[weaker_side < 0].max() < 0.5


@pytest.mark.parametrize("constrain", [True, False])
def test_the_accelerated_fit_ends_where_plain_em_does(constrain):
    _, z = simulated(1, 4, n_genes=3000)
    bounds = CONSTRAINED if constrain else UNCONSTRAINED
    expected_likelihood, expected = paper.fit(
        z,
        starting_point(np.nanmean(z**2, axis=0)),
        1e-7,
        least_mean=bounds.least_mean,
        least_variance=bounds.least_sd**2,
    )
    fitted = fit_mixture(z, constrain)
    assert fitted.converged
    assert fitted.log_likelihood == pytest.approx(expected_likelihood, abs=0.01)
    assert_same(fitted.parameters, expected, atol=0.02)


@given(seeds, study_counts, st.sampled_from([None, 1, 6]))
def test_the_likelihood_never_falls_beyond_rounding(seed, n_studies, noise_width):
    _, z = simulated(seed, n_studies, n_genes=300)
    if noise_width:
        z = np.random.default_rng(seed).normal(0, noise_width, z.shape)
    with pytest.MonkeyPatch.context() as patch:
        values = []
        for passes in range(2, 40, 4):
            patch.setattr(mixture, "MAX_PASSES", passes)
            values.append(fit_mixture(z, constrain=seed % 2 == 0).log_likelihood)
    assert np.diff(values).min() > -1e-6 * abs(values[0])


def test_parameters_are_recovered():
    truth, z = simulated(2, 5, n_genes=60_000)
    found = fit_mixture(z).parameters
    np.testing.assert_allclose(found.classes, truth.classes, atol=0.01)
    np.testing.assert_allclose(found.states, truth.states, atol=0.025)
    np.testing.assert_allclose(found.means, truth.means, atol=0.06)
    np.testing.assert_allclose(found.variances, truth.variances, rtol=0.08)


@given(seeds, study_counts)
def test_order_and_direction_change_nothing(seed, n_studies):
    rng = np.random.default_rng(seed)
    z = 1.2 * rng.standard_normal((400, n_studies))  # a flat likelihood, where rounding would show
    studies, fitted = rng.permutation(n_studies), fit_mixture(z)
    shuffled = fit_mixture(-rng.permutation(z)[:, studies])
    assert shuffled.log_likelihood == pytest.approx(fitted.log_likelihood, abs=1e-9)
    assert_same(shuffled.parameters, fitted.parameters.of_studies(studies).mirrored(), rtol=1e-12)


@pytest.mark.parametrize("n_studies", [2, 100])
@pytest.mark.parametrize("constrain", [True, False])
def test_huge_z_in_many_studies_stays_finite_and_right(n_studies, constrain):
    rng = np.random.default_rng(3)
    signs = np.repeat(rng.choice([0, 1, -1], (600, 1)), n_studies, axis=1)
    signs[:120] = rng.permuted(np.tile([1, -1], (120, n_studies // 2)), axis=1)
    z = np.clip(38 * signs + rng.standard_normal(signs.shape), -40, 40)
    fitted = fit_mixture(z, constrain)
    found = fitted.parameters

    means, variances = np.c_[[0] * n_studies, found.means], np.c_[[1] * n_studies, found.variances]
    log_phi = stats.norm.logpdf(z[:, :, None], means, np.sqrt(variances))
    independent = special.logsumexp(log_phi, b=found.states, axis=2).sum(axis=1)
    expected = special.logsumexp(np.c_[log_phi.sum(axis=1), independent], b=found.classes, axis=1).sum()
    assert fitted.converged
    assert fitted.log_likelihood == pytest.approx(expected, rel=1e-9)
    np.testing.assert_allclose(event_probability(z, found, Event()), np.arange(600) < 120, atol=1e-9)


def test_no_variance_collapses_on_a_pile_of_equal_scores():
    z = np.random.default_rng(4).standard_normal((2000, 3))
    z[:400] = 5.2
    assert fit_mixture(z, constrain=False).parameters.variances.min() >= 0.25


def test_constraints_keep_noise_from_looking_discordant():
    z = np.random.default_rng(5).standard_normal((20_000, 4))
    assert expected_share(fit_mixture(z).parameters, Event()) < 0.01


@pytest.mark.parametrize("n_studies", [2, 16, 500])
def test_where_single_precision_stops_double_precision_gains_nothing(n_studies):
    _, z = simulated(3, n_studies, n_genes=1500)
    fitted = fit_mixture(z)
    last = mixture._converge(e_step(z), fitted.parameters, CONSTRAINED, 1e-4)
    assert fitted.converged
    assert log_likelihood(z, last.parameters) == pytest.approx(fitted.log_likelihood, abs=0.01)
    assert_same(last.parameters, fitted.parameters, atol=0.005)


def test_a_single_study_is_a_mixture_of_three_normals():
    rng = np.random.default_rng(6)
    z = rng.normal(rng.choice([0, 4, -3], (30_000, 1), p=[0.7, 0.2, 0.1]))
    found = fit_mixture(z).parameters
    np.testing.assert_allclose(
        found.classes[:3] + found.classes[3] * found.states[0], [0.7, 0.2, 0.1], atol=0.01
    )
    np.testing.assert_allclose(found.means[0], [4, -3], atol=0.1)
    assert expected_share(found, Event()) == 0
    assert not event_probability(z, found, Event()).any()


@pytest.mark.parametrize("constrain", [True, False])
@pytest.mark.parametrize("outlier", [100, 500])
def test_a_wild_z_leaves_the_fit_as_good_as_double_precision_makes_it(constrain, outlier):
    _, z = simulated(4, 3, n_genes=3000)
    z[0, 0] = outlier
    fitted = fit_mixture(z, constrain)
    bounds = CONSTRAINED if constrain else UNCONSTRAINED
    last = mixture._converge(e_step(z), fitted.parameters, bounds, 1e-4)
    assert fitted.converged
    assert log_likelihood(z, last.parameters) == pytest.approx(fitted.log_likelihood, abs=0.05)
