"""What a table's numbers say beyond z: degrees of freedom, and whether its effects are the test's own."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from pydes import read_results
from tests.io.results.tables import GENES, deseq2, z_scores

T = z_scores()
ERROR = deseq2(T)["lfcSE"]


def t_tests(df):
    return pd.DataFrame({"logFC": T * ERROR, "t": T, "P.Value": 2 * stats.t.sf(T.abs(), df)})


def with_digits(table, digits):
    return table.map(lambda number: float(f"{number:.{digits}g}"))


@pytest.mark.parametrize("df", [2, 7.4, 60, 400])
@pytest.mark.parametrize("digits", [4, 15])
def test_t_beside_p_gives_the_degrees_of_freedom(df, digits):
    assert_allclose(read_results(with_digits(t_tests(df), digits)).df, df, rtol=0.03)


def test_genes_may_differ_in_their_degrees_of_freedom():
    df = np.random.default_rng(0).uniform(3, 12, len(GENES))
    assert_allclose(read_results(t_tests(df).assign(df=df)).df.iloc[:, 0], df)
    found = read_results(t_tests(df))
    assert_allclose(stats.norm.isf(stats.t.sf(T, found.df.iloc[:, 0])), found.z.iloc[:, 0], 0.021, 0.021)
    assert found.df.max().item() < 12


@pytest.mark.parametrize("table", [with_digits(deseq2(T), 3), t_tests(5).drop(columns="t")])
def test_without_a_t_test_they_are_infinite(table):
    assert np.isinf(read_results(table).df).all(axis=None)
