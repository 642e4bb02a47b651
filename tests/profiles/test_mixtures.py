from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import betaln, logsumexp

from benchmarks.profiles.reference import MCLUST_PASSES, one_hot, partial_pass, scikit_learn_from
from pydes import simulate
from pydes.profiles import dirichlet
from pydes.profiles.dirichlet import DirichletMixture
from pydes.profiles.em import Fit, run_em
from pydes.profiles.partial import PartialClusters, PartialMixture
from pydes.profiles.spherical import SphericalMixture

MODELS = [SphericalMixture, PartialMixture, DirichletMixture]
LABELS = np.arange(300) % 3


def profiles(**settings):
    return simulate.modules(len(LABELS), 7, 3, noise=1, **settings).data.to_numpy()


def objectives(model, parameters, passes):
    found = []
    for _ in range(passes + 1):
        expectation = model.expect(parameters)
        found.append(expectation.objective)
        parameters = model.maximise(expectation.statistics)
    return found


def started(kind, values):
    model = kind(values)
    return model, model.start(one_hot(LABELS, 3))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_mixture_follows_scikit_learn_from_the_same_start():
    values = profiles()
    model, start = started(SphericalMixture, values)
    peer, ours = scikit_learn_from(start, 10).fit(values), objectives(model, start, 10)[-1]
    assert ours == pytest.approx(peer.score(values) * len(values), rel=1e-12)
    assert model.n_parameters(3) * np.log(len(values)) - 2 * ours == pytest.approx(
        peer.bic(values), rel=1e-12
    )


def test_the_mixture_follows_mclust_from_the_same_start(rscript, tmp_path):
    values = profiles()
    np.savetxt(tmp_path / "data", np.column_stack([LABELS, values]))
    expected = float(rscript(MCLUST_PASSES, tmp_path / "data"))
    assert objectives(*started(SphericalMixture, values), 10)[-1] == pytest.approx(expected, rel=1e-12)


def test_a_missing_value_drops_out_of_the_likelihood():
    values = profiles(missing=0.2)
    model, start = started(SphericalMixture, values)
    densities = stats.norm.logpdf(values[:, None], start.means, np.sqrt(start.variances)[:, None])
    expected = logsumexp(np.nansum(densities, axis=2), b=start.weights, axis=1).sum()
    assert model.expect(start).objective == pytest.approx(expected, rel=1e-12)
    np.testing.assert_allclose(start.means[1], np.nanmean(values[LABELS == 1], axis=0))
    assert start.variances[1] == pytest.approx(np.nanmean((values[LABELS == 1] - start.means[1]) ** 2))


@pytest.mark.parametrize("missing", [0, 0.2])
def test_the_partial_kernel_matches_plain_numpy(missing):
    values = profiles(background=0.3, missing=missing)
    model, ours = started(PartialMixture, values)
    for _ in range(5):
        expectation, (log_likelihood, expected) = model.expect(ours), partial_pass(values, ours)
        ours = model.maximise(expectation.statistics)
        assert expectation.objective == pytest.approx(log_likelihood, rel=1e-11)
        for name, value in asdict(expected).items():
            np.testing.assert_allclose(getattr(ours, name), value, rtol=1e-8, err_msg=name)


def test_the_partial_kernel_does_not_underflow_on_long_profiles():
    values = 1e6 * np.random.default_rng(0).standard_normal((len(LABELS), 400))
    model, start = started(PartialMixture, values)
    assert model.expect(start).objective == pytest.approx(partial_pass(values, start)[0], rel=1e-11)


def test_the_partial_model_with_no_background_is_the_plain_mixture():
    values = profiles(missing=0.1)
    plain, start = started(SphericalMixture, values)
    same = PartialClusters(start.weights, start.means, start.variances, np.ones((3, 7)), np.zeros(7), 1.0)
    np.testing.assert_allclose(
        objectives(PartialMixture(values), same, 10), objectives(plain, start, 10), 1e-8
    )


def test_an_experiment_in_which_a_cluster_is_like_the_background_has_no_relevance():
    means = 3 * np.eye(3, 7)
    model = PartialMixture(np.random.default_rng(0).normal(means[LABELS]))
    truth = PartialClusters(np.full(3, 1 / 3), means, np.ones(3), np.full((3, 7), 0.9), np.zeros(7), 1.0)
    reported = model.without_idle_experiments(Fit(truth, model.expect(truth), converged=True))
    np.testing.assert_array_equal(reported.relevance, 0.9 * np.eye(3, 7))


def test_with_one_cluster_the_dirichlet_bound_is_the_exact_evidence():
    values = np.random.default_rng(0).standard_normal((20, 3))
    model, shape = DirichletMixture(values), dirichlet.PRIOR_SHAPE
    covariance = np.kron(np.eye(20) + 1 / dirichlet.PRIOR_GENES, np.eye(3)) * model.variance
    of_values = stats.multivariate_t.logpdf(model.deviations.ravel(), shape=covariance, df=2 * shape)
    of_labels = betaln(21, dirichlet.CONCENTRATION) - betaln(1, dirichlet.CONCENTRATION)
    assert model.expect(model.start(np.ones((1, 20)))).objective == pytest.approx(of_values + of_labels)


@pytest.mark.parametrize("kind", MODELS)
@given(seed=st.integers(0, 999), missing=st.floats(0, 0.3), background=st.floats(0, 0.5))
def test_no_pass_lowers_the_objective(kind, seed, missing, background):
    values = profiles(rng=seed, missing=missing, background=background)
    assert np.diff(objectives(*started(kind, values), 12)).min() > -1e-7


@pytest.mark.parametrize("kind", MODELS)
def test_units_and_offsets_do_not_matter(kind):
    values = profiles(missing=0.1)
    plain, moved = (objectives(*started(kind, it), 5)[-1] for it in (values, 1000 * values + 1e9))
    assert moved == pytest.approx(plain - np.isfinite(values).sum() * np.log(1000), rel=1e-9)


@pytest.mark.parametrize("kind", MODELS)
def test_single_precision_takes_the_same_steps(kind):
    model, start = started(kind, profiles(missing=0.1, background=0.1) + 1e6)
    twin = model.in_single_precision()
    assert twin.expect(start).membership.dtype == np.float32
    np.testing.assert_allclose(objectives(twin, start, 5), objectives(model, start, 5), rtol=2e-5)


@pytest.mark.parametrize("kind", [SphericalMixture, PartialMixture])
def test_momentum_reaches_what_plain_em_does_in_fewer_passes(kind):
    model, start = started(kind, simulate.modules(len(LABELS), 7, 3, noise=2, background=0.1).data.to_numpy())
    passes = []
    fit = run_em(model, start, 1e-6, lambda: passes.append(1))
    assert fit.converged
    assert fit.expectation.objective > objectives(model, start, len(passes))[-1]
