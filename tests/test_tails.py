import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from pydes import tails


def test_t_agrees_with_scipy_where_nothing_underflows():
    t, df = np.meshgrid(np.linspace(-20, 20, 41), [1, 2.5, 10, 300])
    assert_allclose(tails.t_to_z(t, df), np.sign(t) * stats.norm.isf(stats.t.sf(np.abs(t), df)), atol=1e-10)


def test_far_tails_agree_with_r(rscript):
    t, df = np.array([60, 60, 40, 1e4, 1e200, 39]), np.array([2000, 1e6, 1e4, 200, 5, 1e9])
    code = "x <- matrix(as.numeric(commandArgs(TRUE)), ncol = 2); writeLines(sprintf('%.15g', "
    code += "pt(-x[, 1], x[, 2], log.p = TRUE) + log(2)))"
    log_p = np.array(rscript(code, *t, *df).split(), float)
    assert_allclose(tails.t_log_p(t, df), log_p, rtol=1e-8)
    assert_allclose(stats.norm.logsf(tails.t_to_z(t, df)) + np.log(2), log_p, rtol=1e-8)


def test_edges():
    assert_array_equal(tails.t_to_z([0, np.nan, -np.inf, -60], [5, 5, 5, np.inf]), [0, np.nan, -np.inf, -60])
    assert_array_equal(tails.p_to_z([1, 0, np.nan]), [0, np.inf, np.nan])
    assert tails.chi_square_to_z(-1e-14) == 0


def test_a_chi_square_agrees_with_its_p_value():
    statistic = np.array([0.1, 4, 50])
    assert_allclose(tails.chi_square_to_z(statistic), tails.p_to_z(stats.chi2.sf(statistic, 1)))
