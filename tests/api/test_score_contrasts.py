"""Several contrasts from one data set, and the model that an object brings along."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pydes
from pydes import InputError, PydesWarning
from pydes.stats.correlation import study_correlation
from tests.scoring.cohorts import CONTRAST, DRUG, as_counts, cohort, noted, trial


@pytest.mark.parametrize("pair", [None, "donor"])
@pytest.mark.parametrize("n_donors", [2, 3, 6])
def test_each_contrast_is_scored_as_if_alone_and_the_shared_group_shares_its_noise(n_donors, pair):
    data = trial(n_donors)
    scores = pydes.score(data, DRUG, pair=pair)
    for name, contrast in DRUG.items():
        assert_array_equal(scores.z[name], pydes.score(data, contrast, pair=pair).z["data"])
    assert study_correlation(scores.noise)[0, 1] == pytest.approx(-0.5, abs=0.05)


def test_contrasts_cross_with_studies_and_a_missing_arm_is_named():
    data = trial(n_genes=100)
    data.obs["site"] = np.where(data.obs["donor"] < 3, "A", "B")
    data = data[(data.obs["site"] == "A") | (data.obs["group"] != "treated")]
    scores = pydes.score(data, DRUG, study="site")
    assert scores.z.columns.tolist() == ["A: disease", "A: drug", "B: disease"]
    assert noted(scores, "study was left out")["study"].item() == "B: drug"
    assert (study_correlation(scores.noise)[2, :2] == 0).all()


def test_cells_are_summed_for_each_contrast():
    cells = as_counts(trial(n_donors=40, n_genes=200))
    cells.obs["donor"] //= 10
    scores = pydes.score(cells, DRUG, replicate="donor")
    assert_array_equal(scores.z["drug"], pydes.score(cells, DRUG["drug"], replicate="donor").z["data"])
    assert_array_equal(scores.noise[0].units, scores.noise[1].units)
    assert scores.design["n_cells"].tolist() == [80, 80]


def test_several_test_levels_are_averaged_within_a_donor():
    data = trial(n_genes=50)
    well, ill, treated = np.split(data.X, 3)
    scores = pydes.score(data, ("group", ["ill", "treated"], "well"), pair="donor")
    assert_allclose(scores.effects["data"], ((ill + treated) / 2 - well).mean(axis=0))
    assert scores.noise[0].df == 5


def designed(formula):
    data = cohort()
    data.obs["group"] = data.obs["site"] + data.obs["tissue"]
    data.obs = data.obs.join(pd.get_dummies(data.obs["group"], dtype=float))
    data.uns["design"] = formula
    return data


def test_an_own_design_holds_unless_the_call_names_other_terms():
    data = designed("~ batch + tissue")
    for options in ({}, {"pair": "patient"}, {"covariates": "quality"}, {"covariates": []}):
        expected = pydes.score(cohort(), CONTRAST, **{"covariates": "batch"} | options)
        assert_array_equal(pydes.score(data, CONTRAST, **options).z, expected.z)


@pytest.mark.filterwarnings("ignore:.*do not vary in this study")
@pytest.mark.parametrize(
    "formula",
    ["~ 1", "~ 0 + group", "~ tissue + site:tissue", "~ `site 0tumor` + `site 1tumor` + `site 1normal`"],
)
def test_terms_that_restate_the_contrast_within_a_study_add_nothing(formula):
    plain = pydes.score(cohort(), CONTRAST, study="site")
    assert_allclose(pydes.score(designed(formula), CONTRAST, study="site").z, plain.z)


@pytest.mark.parametrize("formula", ["~ 0 + group", "~ batch", "~ lost + tissue", "~ tissue +"])
def test_an_own_design_that_does_not_hold_the_contrast_is_refused(formula):
    with pytest.raises(InputError, match="covariates="):
        pydes.score(designed(formula), CONTRAST)


def test_a_random_effect_of_an_own_design_is_a_block():
    with pytest.warns(PydesWarning, match="covariates="):
        scores = pydes.score(designed("~ (1 | patient) + tissue"), CONTRAST)
    assert_array_equal(scores.z, pydes.score(cohort(), CONTRAST, block="patient").z)


def test_the_permutation_test_warns_of_what_it_cannot_use():
    data = designed("~ batch + tissue")
    data.layers["weights"] = np.abs(data.X)
    with pytest.warns(PydesWarning, match="no use of the object's own"):
        scores = pydes.score(data, CONTRAST, test="permutation")
    assert_array_equal(scores.z, pydes.score(cohort(), CONTRAST, test="permutation").z)
    assert_array_equal(scores.errors, pydes.score(cohort(), CONTRAST).errors)


def test_size_factors_belong_to_the_counts_and_to_no_other_layer():
    data = as_counts(cohort())
    plain = pydes.score(data, CONTRAST).z
    data.obs["sizeFactor"], data.layers["normalised"] = np.tile([2.0, 1], 12) * data.X.sum(axis=1), data.X
    assert pydes.score(data, CONTRAST).effects.median().item() == pytest.approx(-1, abs=0.3)
    assert_array_equal(pydes.score(data, CONTRAST, layer="normalised").z, plain)
    data.obs.loc["S0", "sizeFactor"] = 0
    with pytest.raises(InputError, match="not positive"):
        pydes.score(data, CONTRAST)
