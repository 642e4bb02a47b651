import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import pydes
from pydes.stats import meta
from pydes.stats.covariance import Covariance, Part
from pydes.stats.estimates import Estimates
from pydes.stats.multiplicity import qvalues, screened_replication_pvalues

METAFOR = """
given <- as.matrix(read.csv(commandArgs(TRUE)))
fits <- apply(given, 1, function(row) {
    fit <- suppressWarnings(metafor::rma(yi = row[1:5], sei = row[6:10], method = "DL"))
    with(fit, c(effect = b, low = ci.lb, high = ci.ub, i2 = I2 / 100, pooled = pval, differs = QEp))
})
write.csv(t(fits), row.names = FALSE)
"""


def test_genes_agree_with_metafor(rscript, tmp_path):
    rng = np.random.default_rng(0)
    errors = pd.DataFrame(rng.uniform(0.1, 0.5, (60, 5)), columns=[*"ABCDE"]).add_prefix("G", axis="index")
    effects = rng.normal(0, 0.5, (60, 1)) + errors * rng.normal(0, rng.uniform(0.5, 3, (60, 1)), (60, 5))
    effects.iloc[::4, 1:3] = np.nan
    pd.concat([effects, errors], axis=1).to_csv(tmp_path / "genes.csv", index=False)
    expected = pd.read_csv(io.StringIO(rscript(METAFOR, tmp_path / "genes.csv")))

    scores = pydes.Scores(effects / errors, effects, pd.DataFrame(), errors=errors)
    found = scores.meta_analysis(center=False, independent=True)
    np.testing.assert_allclose(found[["effect", "i2"]], expected[["effect", "i2"]], atol=1e-6)
    np.testing.assert_allclose(
        found["differs_qvalue"], stats.false_discovery_control(expected["differs"]), atol=1e-6
    )
    alike = (expected["i2"] == 0).to_numpy()
    np.testing.assert_allclose(found[["low", "high"]][alike], expected[["low", "high"]][alike], atol=1e-6)
    assert (found["high"][~alike] > expected["high"][~alike].to_numpy()).all()


def normal_rows(errors, correlation=0.0, means=0.0, n_rows=40_000):
    between = correlation + (1 - correlation) * np.eye(len(errors))
    errors = np.tile(errors, (n_rows, 1))
    effects = means + errors * np.random.default_rng(0).multivariate_normal(0 * errors[0], between, n_rows)
    df = np.full(errors.shape, np.inf)
    covariance = Covariance((Part(errors, between),), df, np.abs(between), Part(errors, 0 * between))
    return Estimates(effects, errors, df, 0 * errors, errors), covariance


@pytest.mark.parametrize("correlation", [-0.3, 0.0, 0.6])
def test_correlated_noise_is_neither_a_difference_nor_an_effect(correlation):
    rows = normal_rows([0.2, 0.3, 0.3, 0.6], correlation)
    assert np.mean(meta.differs(*rows) <= 0.05) == pytest.approx(0.05, abs=0.007)
    assert (0.015 if correlation >= 0 else 0) <= np.mean(meta.pooled(*rows).pvalue <= 0.05) < 0.055


@pytest.mark.parametrize("n_studies", [3, 5, 10])
@pytest.mark.parametrize("spread", [1, 2, 5])
def test_the_pooled_interval_covers_where_studies_vary_around_zero(n_studies, spread):
    means = np.random.default_rng(1).normal(0, spread, (20_000, n_studies))
    pooled = meta.pooled(*normal_rows(np.ones(n_studies), means=means, n_rows=len(means)))
    assert 0.9 < np.mean((pooled.low <= 0) & (pooled.high >= 0)) < 0.96


@pytest.mark.parametrize("correlation", [0.0, 0.5, 0.95])
def test_one_strong_study_is_no_replication(correlation):
    rows, covariance = normal_rows(np.ones(3), correlation, np.array([20, 0, 0]))
    rate = np.mean(meta.replicates(rows.z, covariance, 2) <= 0.05)
    assert rate == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize("replicating", [0, 300])
def test_screening_keeps_the_false_share_and_finds_more_than_bonferroni(replicating):
    rng, false_shares, found, plain = np.random.default_rng(0), [], 0, 0
    means = np.zeros((3000, 4))
    means[:replicating, :3], means[300:600, :2] = 3, 6  # the latter are one study short
    for _ in range(200):
        z = means + rng.standard_normal(means.shape)
        called = qvalues(screened_replication_pvalues([z, -z], 3)) <= 0.05
        false_shares.append(called[replicating:].sum() / max(called.sum(), 1))
        found += called[:replicating].sum()
        plain += np.sum(qvalues(np.minimum(4 * stats.norm.sf(np.sort(z)[:, 1]), 1))[:replicating] <= 0.05)
    assert np.mean(false_shares) < 0.05 + 2 * stats.sem(false_shares)
    assert found >= 2 * plain


def test_a_study_that_goes_the_other_way_ends_consistency():
    z = pd.DataFrame([[6, 6, 6, 0], [6, 6, 6, -6], [6, 6, np.nan, np.nan]])
    genes = pydes.Scores(z, z * np.nan, pd.DataFrame()).meta_analysis(center=False)
    assert (genes["consistent_qvalue"] <= 0.05).tolist() == [True, False, False]


@given(st.lists(st.floats(0, 1) | st.just(np.nan), min_size=1, max_size=30))
def test_qvalues_are_scipys_without_the_gaps(values):
    pvalues = np.array([*values, 0.5])
    known = ~np.isnan(pvalues)
    np.testing.assert_allclose(qvalues(pvalues)[known], stats.false_discovery_control(pvalues[known]))
    assert np.isnan(qvalues(pvalues)[~known]).all()
