"""A p-value is signed by the effect that it tests, and no contrast is lost in silence."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pydes import InputError, PydesWarning, read_results
from tests.io.results.tables import assert_z, deseq2, noted, z_scores

Z, OTHER_Z = z_scores(1), z_scores(1) + z_scores(2, spread=0.4)
AS_LIMMA = {"log2FoldChange": "logFC", "stat": "t", "pvalue": "P.Value"}
LIMMA, DESEQ2 = deseq2(Z).rename(columns=AS_LIMMA)[list(AS_LIMMA.values())], deseq2(OTHER_Z)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_p_value_takes_its_own_tools_effect_and_error(order):
    blocks = [
        LIMMA[["logFC", "t"]],
        LIMMA["P.Value"],
        DESEQ2.drop(columns="pvalue").eval("lfcSE = lfcSE * 2"),
    ]
    scores = read_results(pd.concat([blocks[at] for at in order], axis="columns"))
    assert_z(scores, Z)
    assert_allclose(scores.errors.iloc[:, 0], LIMMA["logFC"] / LIMMA["t"])
    assert noted(scores, "'log2FoldChange' look like results") == 1


def test_of_two_whole_tests_the_first_is_read_and_the_other_can_be_named():
    assert_z(read_results(LIMMA.join(DESEQ2)), Z)
    assert_z(read_results(DESEQ2.join(LIMMA)), OTHER_Z)
    assert_z(read_results(LIMMA.join(DESEQ2), columns={"pvalue": "pvalue"}), OTHER_Z)


def test_effects_of_which_neither_is_the_tests_own_raise_a_question():
    effects = {"logFC": z_scores(3), "log2FoldChange": z_scores(4)}
    with pytest.raises(InputError, match=r"not clear which.*columns="):
        read_results(pd.DataFrame(effects | {"p": LIMMA["P.Value"]}))


def wide(names):
    tables = [deseq2(z_scores(seed))[["log2FoldChange", "pvalue"]] for seed in range(len(names))]
    return pd.concat(
        [table.set_axis(pair, axis=1) for table, pair in zip(tables, names, strict=True)], axis=1
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("effects_first", [False, True])
def test_contrasts_whose_columns_are_not_named_alike_are_all_read(effects_first):
    table = wide(
        [
            ("logFC liver", "p liver"),
            ("lung KO/WT log2FC", "lung P-value"),
            ("age log2 ratio a year", "p (age)"),
            ("logFC_hart", "pval_heart"),
        ]
    )
    scores = read_results(table.iloc[:, np.r_[6:-1:-2, 1:8:2]] if effects_first else table)
    for seed, study in enumerate(["liver", "lung", "age", "heart"]):
        assert_allclose(scores.z[study], z_scores(seed), atol=1e-8)


@pytest.mark.parametrize(("effect", "p"), [("slope B", "p B"), ("logFC B", "FDR B")])
def test_half_a_contrast_is_named_in_a_warning(effect, p):
    with pytest.warns(PydesWarning, match="B' look like results"):
        assert list(read_results({"A": wide([("logFC A", "p A"), (effect, p)])}).z) == ["A"]


def test_another_contrasts_scores_are_named():
    table = LIMMA.add_prefix("liver ").assign(kidney_zscore=z_scores(7))
    with pytest.warns(PydesWarning, match="'kidney_zscore' look like results"):
        assert_z(read_results(table), Z)
