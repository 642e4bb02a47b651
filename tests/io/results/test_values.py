"""What a table's numbers say beyond z: degrees of freedom, and whether its effects are the test's own."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from pydes import InputError, PydesWarning, read_results
from tests.io.results.tables import GENES, assert_z, deseq2, noted, z_scores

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


def test_an_effect_and_its_error_need_no_p_value():
    effect = T * ERROR
    for columns in (
        {"yi": effect, "sei": ERROR},
        {"yi": effect, "vi": ERROR**2},
        {"beta": effect, "SE": ERROR},
    ):
        scores = read_results(pd.DataFrame(columns))
        assert_z(scores, T)
        assert_allclose(scores.errors.iloc[:, 0], ERROR)
        assert noted(scores, "flatters") == len(T)
    scores = read_results(pd.DataFrame({"logFC": effect, "SE": ERROR, "df": 6}))
    assert_z(scores, T * 0 + stats.norm.isf(stats.t.sf(T, 6)))
    assert (scores.df == 6).all(axis=None)


def test_p_values_under_an_unknown_name_are_not_passed_over():
    table = t_tests(4).drop(columns="t").assign(SE=ERROR).rename(columns={"P.Value": "significance"})
    with pytest.raises(InputError, match="no p-values that pydes knows"):
        read_results(table)
    assert_z(read_results(table, columns={"effect": "logFC", "error": "SE"}), T)


def shrunken(table):
    share = 0.1 / (0.1 + table["lfcSE"] ** 2)
    return table.assign(log2FoldChange=table["log2FoldChange"] * share, lfcSE=table["lfcSE"] * share**0.5)


@pytest.mark.parametrize("dropped", ["stat", "padj"])
def test_shrunken_effects_leave_only_z(dropped):
    with pytest.warns(PydesWarning, match="shrunken"):
        scores = read_results({"a": shrunken(deseq2(T)).drop(columns=dropped)})
    assert_z(scores, T)
    assert scores.effects.isna().all(axis=None)
    assert scores.errors.isna().all(axis=None)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("beside", [["log2FoldChange"], ["log2FoldChange", "lfcSE"]])
def test_unshrunken_effects_are_taken_where_the_table_has_them(beside):
    table = deseq2(T)
    scores = read_results(shrunken(table).join(table[beside].add_suffix("_MLE")))
    assert_allclose(scores.effects.iloc[:, 0], table["log2FoldChange"])
    assert_allclose(scores.errors.iloc[:, 0], ERROR)
    assert noted(scores, "'log2FoldChange' look like results") == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("digits", [2, 3, 4, 6])
def test_rounding_is_no_shrinkage(digits):
    for table in (with_digits(deseq2(T), digits), deseq2(T).round(digits)):
        assert read_results(table).effects.notna().all(axis=None)
