import numpy as np
import pytest

from pydes.paper.des import enrichment_scores, posterior_fdr
from pydes.stats.membership import membership_matrix

THETA = 0.2


@pytest.fixture(scope="module")
def case():
    rng = np.random.default_rng(0)
    probability = np.r_[0, 1, rng.beta(0.3, 1.2, 998)]
    # Size·θ is whole for some of these, where "more than" and "at least" differ.
    sets = [np.arange(5), *(rng.choice(1000, size, replace=False) for size in (1, 10, 13, 50, 147, 500))]
    return probability, sets, enrichment_scores(membership_matrix(sets, 1000), probability, THETA)


def test_des_is_the_poisson_binomial_tail_of_r(case, rscript):
    probability, sets, des = case
    code = """for (set in strsplit(commandArgs(TRUE), ",")) {
        p <- as.numeric(set)
        tail <- PoissonBinomial::ppbinom(floor(length(p) * 0.2), p, method = "Convolve", lower.tail = FALSE)
        cat(sprintf("%.17g", tail), "")
    }"""
    printed = rscript(code, *(",".join(map(str, probability[genes].tolist())) for genes in sets))
    np.testing.assert_allclose(des, np.array(printed.split(), float), rtol=1e-9)


def test_des_is_what_the_papers_monte_carlo_estimates(case):
    probability, sets, des = case
    rng = np.random.default_rng(1)
    for genes, exact in zip(sets, des, strict=True):
        counts = (rng.random((2000, len(genes))) < probability[genes]).sum(axis=1)
        standard_error = np.sqrt(exact * (1 - exact) / 2000)
        assert (counts > len(genes) * THETA).mean() == pytest.approx(exact, abs=4 * standard_error + 1e-3)


def test_fdr_is_one_less_the_mean_of_the_top_and_ties_share_it():
    np.testing.assert_allclose(posterior_fdr(np.array([0.5, 1.0, 0.8, 0.8])), [0.225, 0, 0.4 / 3, 0.4 / 3])
