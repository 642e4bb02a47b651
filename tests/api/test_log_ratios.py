import numpy as np
import pytest
from numpy.testing import assert_allclose

import pydes
from tests.scoring.cohorts import CONTRAST, as_counts, cohort


def test_each_column_is_a_donor_s_test_minus_reference():
    data = cohort()
    data.X[0, 5] = np.nan
    ratios = pydes.log_ratios(data[:-1], CONTRAST, pair="patient")
    assert ratios.columns.tolist() == [f"P{donor}" for donor in range(11)]
    assert_allclose(ratios, (data.X[::2] - data.X[1::2])[:11].T)
    assert [note["examples"] for note in ratios.attrs["notes"] if "mate" in note["message"]] == ["'S22'"]


def test_the_mean_of_counts_ratios_is_the_effect():
    data = as_counts(cohort())
    ratios = pydes.log_ratios(data, CONTRAST, pair="patient")
    assert len(ratios) < data.n_vars
    assert_allclose(ratios.mean(axis=1), pydes.score(data, CONTRAST, pair="patient").effects["data"].dropna())


def test_donors_that_recur_are_named_with_their_study():
    ratios = pydes.log_ratios({"a": cohort(2), "b": cohort(2, 200, seed=1)}, CONTRAST, pair="patient")
    assert ratios.count().to_dict() == {"a: P0": 300, "a: P1": 300, "b: P0": 200, "b: P1": 200}


def test_pairs_are_required():
    with pytest.raises(pydes.InputError, match="pair="):
        pydes.log_ratios(cohort(), CONTRAST)
