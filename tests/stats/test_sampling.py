import numpy as np
import pytest
from scipy import stats

from pydes.stats.constants import FEWEST_GENES
from pydes.stats.gene_by_gene.sampling import RandomSets
from pydes.stats.gene_by_gene.strata import stratify
from pydes.stats.membership import membership_matrix

N_GENES = 5000


def tails(values, sets, strata=None, noise=0.0, extra_variance=0.0):
    random = RandomSets(values, np.zeros(len(values), int) if strata is None else strata)
    membership = membership_matrix(sets, len(values))
    counts = random.counts(membership)
    excess = membership @ values + noise - random.mean(counts)
    return stats.norm.sf(random.z(counts, excess, np.full(len(sets), extra_variance)))


@pytest.mark.parametrize("size", [10, 100, 1000])
@pytest.mark.parametrize(("shape", "noise_share"), [((0.05, 1.0), 0), ((0.3, 0.3), 0), ((0.05, 1.0), 1)])
def test_the_tail_is_that_of_real_random_draws(size, shape, noise_share):
    rng = np.random.default_rng(0)
    values = rng.beta(*shape, N_GENES)
    draws = np.array([rng.choice(N_GENES, size, replace=False) for _ in range(20_000)])
    variance = noise_share * size * values.var()
    noise = rng.normal(0, np.sqrt(variance), len(draws))
    shares = np.array([0.002, 0.01, 0.05, 0.3, 0.8])
    chosen = np.argsort(-values[draws].sum(axis=1) - noise)[(shares * len(draws)).astype(int)]
    found = tails(values, draws[chosen], noise=noise[chosen], extra_variance=variance)
    np.testing.assert_array_less(np.abs(found / shares - 1), 0.1 + 3 / np.sqrt(shares * len(draws)))


def test_the_far_tail_follows_an_exact_gamma():
    values = stats.expon.ppf((np.arange(200_000) + 0.5) / 200_000)
    sets = [np.searchsorted(values, mean) + np.arange(60) for mean in (1.5, 2.0)]
    exact = stats.gamma.sf([values[genes].sum() for genes in sets], 60)
    np.testing.assert_allclose(tails(values, sets), exact, rtol=0.1)


def test_a_set_is_compared_within_its_own_strata():
    rng = np.random.default_rng(2)
    strata = np.arange(N_GENES) % 2
    values = rng.beta(1, np.where(strata, 2, 20))
    sets = [2 * rng.choice(2500, 50, replace=False) + 1 for _ in range(1000)]
    assert stats.kstest(tails(values, sets, strata), "uniform").pvalue > 0.001


@pytest.mark.parametrize("value", [0.0, 1e-200, 0.3, 1.0])
def test_equal_values_give_no_evidence(value):
    assert tails(np.full(100, value), [np.arange(10)]) > 0.3


def test_a_set_of_all_genes_gives_no_evidence():
    assert tails(np.linspace(0, 1, 100), [np.arange(100)]) > 0.3


def test_strata_follow_coverage_then_expression_and_are_never_tiny():
    coverages = [[1, 1, 0, 0, 0], [1, 1, 1, 0, 0], [1, 1, 0, 1, 0], [1, 1, 1, 1, 0], [1, 1, 1, 1, 1]]
    z = np.where(np.repeat(coverages, [30, 200, 200, 2000, 10], axis=0), np.arange(1.0, 6), np.nan)
    assert np.bincount(stratify(z, None)).tolist() == [230, 200, 2010]

    strata = stratify(z, np.arange(len(z), dtype=float))
    assert (np.diff(strata) >= 0).all()
    assert len(set(strata[430:])) == 4
    assert np.bincount(strata).min() >= FEWEST_GENES
