import numpy as np
import pytest
from scipy import stats

from pydes.enrichment.membership import membership_matrix
from pydes.enrichment.sampling import RandomSets
from pydes.enrichment.strata import MIN_GENES, stratify

N_GENES = 5000


def one_stratum(values, sets):
    return RandomSets(values, np.zeros(len(values), int), membership_matrix(sets, len(values)))


@pytest.mark.parametrize("size", [10, 100, 1000])
@pytest.mark.parametrize("shape", [(0.05, 1.0), (0.3, 0.3)])
def test_the_tail_is_that_of_real_random_draws(size, shape):
    rng = np.random.default_rng(0)
    values = rng.beta(*shape, N_GENES)
    draws = np.array([rng.choice(N_GENES, size, replace=False) for _ in range(20_000)])
    by_sum = draws[np.argsort(-values[draws].sum(axis=1))]
    shares = np.array([0.002, 0.01, 0.05, 0.3, 0.8])
    found = one_stratum(values, by_sum[(shares * len(draws)).astype(int)]).tail()
    np.testing.assert_array_less(np.abs(found / shares - 1), 0.1 + 3 / np.sqrt(shares * len(draws)))


def test_the_far_tail_follows_an_exact_gamma():
    values = stats.expon.ppf((np.arange(200_000) + 0.5) / 200_000)
    sets = [np.searchsorted(values, mean) + np.arange(60) for mean in (1.5, 2.0)]
    exact = stats.gamma.sf([values[genes].sum() for genes in sets], 60)
    np.testing.assert_allclose(one_stratum(values, sets).tail(), exact, rtol=0.1)


def test_extra_variance_acts_as_fewer_genes():
    values = np.random.default_rng(1).beta(0.2, 1, 100_000)
    chosen = np.argsort(values)[85_000:]
    fewer, doubled = one_stratum(values, [chosen[:40:2]]), one_stratum(values, [chosen[:40]])
    assert doubled.tail(40 * values.var()) == pytest.approx(fewer.tail(), rel=0.02)


def test_a_set_is_compared_within_its_own_strata():
    rng = np.random.default_rng(2)
    strata = np.arange(N_GENES) % 2
    values = rng.beta(1, np.where(strata, 2, 20))
    sets = membership_matrix([2 * rng.choice(2500, 50, replace=False) + 1 for _ in range(1000)], N_GENES)
    random_sets = RandomSets(values, strata, sets)
    np.testing.assert_allclose(random_sets.mean(), 50 * values[1::2].mean())
    assert stats.kstest(random_sets.tail(), "uniform").pvalue > 0.001


@pytest.mark.parametrize("value", [0.0, 1e-200, 0.3, 1.0])
def test_equal_values_give_no_evidence(value):
    assert one_stratum(np.full(100, value), [np.arange(10)]).tail() == 1


def test_a_set_of_all_genes_gives_no_evidence():
    assert one_stratum(np.linspace(0, 1, 100), [np.arange(100)]).tail() == 1


def test_strata_follow_coverage_then_expression_and_are_never_tiny():
    n_studies = np.repeat([2, 3, 3, 6, 7], [30, 200, 200, 2000, 10])
    prior = np.repeat([0.1, 0.1, 0.2, 0.4, 0.5], [30, 200, 200, 2000, 10])
    assert np.bincount(stratify(n_studies, prior, None)).tolist() == [230, 200, 2010]

    strata = stratify(n_studies, prior, np.arange(len(prior), dtype=float))
    assert (np.diff(strata) >= 0).all()
    assert len(set(strata[430:])) == 4
    assert np.bincount(strata).min() >= MIN_GENES
