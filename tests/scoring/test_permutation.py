import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from pydes.scoring.permutation import permutation_z


def pooled_z(t, null):
    """Each t's upper-tail mid-p among the null t's and their negatives, as a z that is positive for up."""
    null = np.concatenate([null, -null])
    null = null[~np.isnan(null)]
    p = [np.mean(null > value + 1e-8) + np.mean(np.abs(null - value) <= 1e-8) / 2 for value in t]
    return stats.norm.isf(p)


@pytest.mark.parametrize("gaps", [False, True])
def test_pairs_agree_with_every_sign_flip(gaps):
    ratios = np.random.default_rng(0).normal(0.5, 1, (5, 20))
    ratios[1, :4] = np.nan if gaps else 0

    def t(signs):
        return stats.ttest_1samp(ratios * np.array(signs)[:, None], 0, nan_policy="omit").statistic

    null = np.concatenate([t(signs) for signs in itertools.product((1, -1), repeat=5)])
    assert_allclose(permutation_z(ratios, np.ones(5), True, 0), pooled_z(t([1] * 5), null), atol=1e-9)


@pytest.mark.parametrize("gaps", [False, True])
def test_groups_agree_with_every_relabelling(gaps):
    values = np.random.default_rng(0).normal(8, 1, (7, 20))
    values[1, :4] = np.nan if gaps else 8

    def t(chosen):
        test = np.isin(np.arange(7), chosen)
        return stats.ttest_ind(values[test], values[~test], nan_policy="omit").statistic

    null = np.concatenate([t(chosen) for chosen in itertools.combinations(range(7), 3)])
    z = permutation_z(values, np.repeat([0.5, -0.5], [3, 4]), False, 0)
    assert_allclose(z, pooled_z(t([0, 1, 2]), null), atol=1e-9)


@pytest.mark.parametrize("paired", [True, False])
def test_sampled_permutations_agree_with_student_on_normal_noise(paired):
    values = np.random.default_rng(0).normal(size=(30, 500))
    contrast = np.ones(30) if paired else np.repeat([0.5, -0.5], 15)
    student = stats.ttest_1samp(values, 0) if paired else stats.ttest_ind(values[:15], values[15:])
    expected = np.sign(student.statistic) * stats.norm.isf(student.pvalue / 2)
    assert_allclose(permutation_z(values, contrast, paired, 0), expected, atol=0.05)


def test_genes_beyond_every_permutation_stay_finite_and_in_order():
    noise = np.random.default_rng(0).normal(size=(40, 1))
    z = permutation_z(noise + np.linspace(5, 50, 100), np.ones(40), True, 0)
    assert np.isfinite(z).all()
    assert (np.diff(z) > 0).all()


def test_a_gene_with_no_noise_is_the_strongest():
    ratios = np.random.default_rng(0).normal(size=(6, 50))
    ratios[:, 7] = -1
    z = permutation_z(ratios, np.ones(6), True, 0)
    assert np.isfinite(z).all()
    assert z.argmin() == 7
