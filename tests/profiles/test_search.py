import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.profiles.reference import one_hot
from pydes import simulate
from pydes.profiles.dirichlet import DirichletMixture
from pydes.profiles.em import Fit, run_em
from pydes.profiles.partial import PartialMixture
from pydes.profiles.pruning import _joining_losses, pruned_statistics
from pydes.profiles.search import choose_mixture, default_candidates
from pydes.profiles.spherical import SphericalMixture

MODELS = [SphericalMixture, PartialMixture, DirichletMixture]


def choose(kind, values, candidates=None):
    return choose_mixture(kind(np.asarray(values)), candidates or default_candidates(len(values)), 2, 0, 1)


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("k", [1, 7])
def test_k_is_found(kind, k):
    truth = simulate.modules(700, 15, k, missing=0.05)
    fit = choose(kind, truth.data).fit
    assert fit.k == k
    assert adjusted_rand_score(truth.labels, fit.expectation.membership.argmax(axis=0)) > 0.97


@pytest.mark.parametrize("k", [37, 42])
def test_a_large_k_is_found_between_the_strides(k):
    assert choose(SphericalMixture, simulate.modules(2500, 20, k, noise=0.3).data).fit.k == k


def test_a_small_cluster_beside_a_large_one_is_kept():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((2015, 20)) + 3.0 * (np.arange(2015) < 15)[:, None]
    assert sorted(choose(DirichletMixture, values).fit.parameters.sizes.round()) == [15, 2000]


@pytest.mark.parametrize("kind", [SphericalMixture, PartialMixture])
def test_the_loss_from_joining_two_clusters_is_bounded(kind):
    truth = simulate.modules(600, 10, 3, noise=1.2, background=0.1, missing=0.05)
    model = kind(truth.data.to_numpy())
    fit = run_em(model, model.start(one_hot(truth.labels.factorize()[0], 3)), 1e-8)
    first, second, third = fit.expectation.statistics
    loss = (
        fit.expectation.objective - model.expect(model.maximise(np.array([first + second, third]))).objective
    )
    assert loss < _joining_losses(model, fit, np.array([1, 0, 0]))[0] < 4 * loss


@pytest.mark.parametrize("kind", [SphericalMixture, DirichletMixture])
def test_the_halves_of_a_large_cluster_are_joined_before_a_small_one_is_removed(kind):
    values = np.random.default_rng(0).standard_normal((4012, 30)) + 1.2 * (np.arange(4012) < 12)[:, None]
    model = kind(values)
    halves = np.where(np.arange(4012) < 12, 2, values[:, 0] > 0)
    expectation = model.expect(start := model.start(one_hot(halves, 3)))
    pruned = pruned_statistics(model, Fit(start, expectation, converged=False), 2)
    np.testing.assert_allclose(pruned[:, 0], [4000, 12], atol=2)


@pytest.mark.parametrize("truncation", [8, 20, 60])
def test_the_dirichlet_count_does_not_follow_the_truncation(truncation):
    assert choose(DirichletMixture, simulate.modules(600, 12, 5).data, range(1, truncation + 1)).fit.k == 5


def test_every_listed_candidate_is_tried_and_no_other():
    choice = choose(SphericalMixture, simulate.modules(400, 10, 4).data, [2, 3, 9, 19])
    assert list(choice.trials) == [2, 3, 9, 19]
    assert choice.fit.k == min(choice.trials, key=choice.trials.get)


def test_a_lone_outlier_does_not_buy_a_cluster_with_zero_variance():
    values = simulate.modules(200, 40, 2).data.to_numpy(copy=True)
    values[0] = 4 * np.random.default_rng(0).standard_normal(40)
    assert choose(SphericalMixture, values).fit.parameters.variances.min() > 0.05


def test_a_background_that_no_value_needs_does_not_mislead_the_search():
    tables = [simulate.modules(240, 20, 3, noise=0.3, missing=0.03, rng=seed).data for seed in range(10)]
    assert {choose(PartialMixture, table).fit.k for table in tables} == {3}


@pytest.mark.parametrize("kind", MODELS)
def test_clusters_that_some_experiments_never_measured_are_found(kind):
    for seed in range(5):
        truth = simulate.modules(400, 10, 4, rng=seed)
        codes, values = truth.labels.factorize()[0], truth.data.to_numpy(copy=True)
        values[np.arange(400), codes] = np.nan
        fit = choose(kind, values).fit
        assert fit.k == 4
        assert adjusted_rand_score(codes, fit.expectation.membership.argmax(axis=0)) > 0.9
