import numpy as np
import pytest
from numpy.testing import assert_allclose

import pydes
from pydes import InputError
from tests.scoring.cohorts import CONTRAST, cohort, noted

DATA = cohort(n_donors=14)
RATIOS = DATA.X[::2, 50] - DATA.X[1::2, 50]


def split(data=DATA, **options):
    return pydes.score(data, CONTRAST, **{"pair": "patient", "split_by": "G50"} | options)


@pytest.mark.parametrize("test", ["moderated", "permutation"])
def test_a_split_is_the_same_as_naming_its_subsets(test):
    scores = split(splits=3, test=test, split_by="g50")
    named = DATA[:, DATA.var_names != "G50"].copy()
    named.obs["subset"] = np.repeat(np.repeat([1, 2, 3], [5, 4, 5])[RATIOS.argsort().argsort()], 2)
    assert_allclose(scores.z, pydes.score(named, CONTRAST, pair="patient", study="subset", test=test).z)
    assert scores.z.columns.tolist() == ["G50_1", "G50_2", "G50_3"]
    assert "G50" not in scores.z.index
    assert scores.design["marker_from"].tolist() == np.sort(RATIOS)[[0, 5, 9]].tolist()
    assert noted(scores, "no evidence about G50")["action"].item() == "assumed"


def test_a_ratio_on_a_cut_goes_above_it():
    assert split(cuts=np.sort(RATIOS)[[9, 3]]).design["n_pairs"].tolist() == [3, 6, 5]


def test_a_pair_without_the_marker_is_left_out_and_named():
    data = DATA.copy()
    data.X[0, 50] = np.nan
    scores = split(data, splits=2)
    assert scores.design["n_pairs"].sum() == 13
    assert noted(scores, "no value for G50")["examples"].item() == "'P0'"


def test_a_constant_marker_is_refused():
    data = DATA.copy()
    data.X[:, 50] = 3.5
    with pytest.raises(InputError, match="G50 cannot order the pairs"):
        split(data, splits=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either splits="),
        ({"splits": 2, "cuts": [0]}, "either splits="),
        ({"splits": 1}, "at least 2"),
        ({"splits": 8}, "14 pairs cannot fill 8 subsets"),
        ({"cuts": [0, 0]}, "different numbers"),
        ({"cuts": ["low"]}, "different numbers"),
        ({"cuts": 99}, r"subsets of \[14, 0\] pairs"),
        ({"splits": 2, "split_by": None}, "need split_by="),
        ({"splits": 2, "split_by": "TP53"}, "no gene 'TP53'"),
        ({"splits": 2, "pair": None}, "pair="),
        ({"splits": 2, "study": "site"}, "no study="),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        split(**options)
