"""A small group beside a large one."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import pydes
from pydes.scoring.unequal_groups import sandwich_moments
from tests.error_rates import RUNS, assert_rare
from tests.scoring.cohorts import noted


def two_groups(values, n_small):
    sheet = pd.DataFrame({"group": np.where(np.arange(values.shape[1]) < n_small, "few", "many")})
    values = pd.DataFrame(values).rename(index="G{}".format, columns="S{}".format)
    return pydes.score(values, ("group", "few", "many"), samples=sheet.set_axis(values.columns), scale="log")


def noise(n_samples, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(2000, n_samples)) * np.sqrt(4 / rng.chisquare(4, (2000, 1)))


@pytest.mark.parametrize(("few", "many"), [(5, 5), (2, 20), (3, 4)])
def test_the_noise_has_welch_s_degrees_of_freedom(few, many):
    welch = stats.ttest_ind(*(stats.zscore(np.arange(n), ddof=1) for n in (few, many)), equal_var=False).df
    assert two_groups(noise(few + many), few).noise[0].df == pytest.approx(welch)


def test_degrees_of_freedom_with_covariates_and_repeated_donors():
    rng = np.random.default_rng(0)
    design, units = np.column_stack([np.ones(14), rng.normal(size=(14, 3))]), rng.integers(8, size=14)
    weights, leftover = np.linalg.pinv(design)[-1], np.eye(14) - design @ np.linalg.pinv(design)
    influence = np.eye(8)[units].T @ ((weights / np.sqrt(np.diag(leftover)))[:, None] * leftover)
    eigenvalues = np.linalg.eigvalsh(influence @ influence.T)
    expected = eigenvalues.sum() ** 2 / np.sum(eigenvalues**2)
    assert sandwich_moments(np.linalg.qr(design).Q, units)[1] == pytest.approx(expected)


def test_a_noisier_small_group_widens_the_errors():
    values = noise(38)
    alike = two_groups(values, 8)
    values[:, :8] *= 2
    scores = two_groups(values, 8)
    noted(scores, "also noisier")
    assert not alike.notes["message"].str.contains("noisier").any()
    t = scores.effects / scores.errors
    assert t.std().item() == pytest.approx((alike.effects / alike.errors).std().item(), rel=0.1)
    assert_allclose(scores.z, stats.norm.ppf(stats.t.cdf(t, scores.df)), atol=1e-7)


@pytest.mark.parametrize("spread", [1, 2])
def test_random_unequal_groups_of_a_real_cohort_have_no_gene(shared_data, spread):
    cohort = pd.read_csv(shared_data / "null/all_bcell/expression.tsv.gz", sep="\t", index_col=0).to_numpy()
    cohort = cohort - cohort.mean(axis=1, keepdims=True)
    rng, called = np.random.default_rng(0), []
    for few, many in [(2, 20), (3, 40), (3, 12)] * (RUNS // 3):
        values = cohort[:, rng.permutation(cohort.shape[1])[: few + many]]
        values[:, :few] *= spread
        pvalues = 2 * stats.norm.sf(two_groups(values, few).z.abs().to_numpy().ravel())
        called.append(stats.false_discovery_control(pvalues).min() <= 0.05)
    assert_rare(called)
