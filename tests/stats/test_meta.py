import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import pydes
from pydes.stats import meta
from pydes.stats.multiplicity import qvalues, replication_pvalues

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

    found = pydes.Scores(effects / errors, effects, pd.DataFrame(), errors=errors).meta_analysis()
    columns = ["effect", "low", "high", "i2"]
    np.testing.assert_allclose(found[columns], expected[columns], atol=1e-6)
    for test in ("pooled", "differs"):
        np.testing.assert_allclose(
            found[f"{test}_qvalue"], stats.false_discovery_control(expected[test]), atol=1e-6
        )


@pytest.mark.parametrize("correlation", [-0.3, 0.0, 0.6])
def test_correlated_noise_is_neither_a_difference_nor_an_effect(correlation):
    between = correlation + (1 - correlation) * np.eye(4)
    errors = np.tile([0.2, 0.3, 0.3, 0.6], (40_000, 1))
    effects = errors * np.random.default_rng(0).multivariate_normal(np.zeros(4), between, len(errors))
    estimates = meta.Estimates(effects, errors, np.full(4, 1e12), between)
    assert np.mean(meta.heterogeneity_pvalues(estimates) <= 0.05) == pytest.approx(0.05, abs=0.007)
    pooled = meta.pool(estimates)
    assert 0.003 < np.mean(np.abs(pooled.effect) > 1.96 * pooled.error) < 0.055


def test_one_strong_study_is_no_replication():
    z = np.random.default_rng(0).standard_normal((50_000, 3)) + np.array([20, 0, 0])
    assert np.mean(replication_pvalues(z, 2) <= 0.05) == pytest.approx(0.05, abs=0.004)


@pytest.mark.parametrize("replicating", [0, 300])
def test_screening_keeps_the_false_share_and_finds_more(replicating):
    rng, false_shares, gains = np.random.default_rng(0), [], []
    means = np.zeros((3000, 4))
    means[:replicating, :3], means[300:600, :2] = 3, 6  # the latter are one study short
    for _ in range(200):
        z = means + rng.standard_normal(means.shape)
        plain, screened = (qvalues(meta.consistency_pvalues(z, 3, it)) <= 0.05 for it in (False, True))
        false_shares.append(screened[replicating:].sum() / max(screened.sum(), 1))
        gains.append(screened[:replicating].sum() - 2 * plain[:replicating].sum())
    assert np.mean(false_shares) < 0.05 + 2 * stats.sem(false_shares)
    assert np.mean(gains) >= 0


def test_a_study_that_goes_the_other_way_ends_consistency():
    z = np.array([[6, 6, 6, 0], [6, 6, 6, -6], [6, 6, np.nan, np.nan]])
    assert (meta.consistency_pvalues(z, 3) <= 0.05).tolist() == [True, False, False]


@given(st.lists(st.floats(0, 1) | st.just(np.nan), min_size=1, max_size=30))
def test_qvalues_are_scipys_without_the_gaps(values):
    pvalues = np.array([*values, 0.5])
    known = ~np.isnan(pvalues)
    np.testing.assert_allclose(qvalues(pvalues)[known], stats.false_discovery_control(pvalues[known]))
    assert np.isnan(qvalues(pvalues)[~known]).all()
