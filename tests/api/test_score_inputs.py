"""Sample sheets and matrices as users bring them: repaired and noted, or refused with the cause."""

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pydes
from pydes import InputError, PydesWarning
from tests.scoring.cohorts import CONTRAST, as_counts, cohort, noted, with_values


def score(data, contrast=CONTRAST, **options):
    return pydes.score(data, contrast, **{"study": "site", "pair": "patient"} | options)


def edited(**changes):
    """The usual cohort, with ``column={sample: value}`` written into its sheet."""
    data = cohort()
    for column, values in changes.items():
        data.obs[column] = data.obs[column].astype(object)
        data.obs.loc[list(values), column] = list(values.values())
    return data


def without(*samples):
    data = cohort()
    return data[~data.obs_names.isin(samples)].copy()


def test_spellings_of_a_label_are_one_level():
    data = edited(tissue={"S0": "Tumor", "S2": "tumor "}, site={"S0": " SITE  0"}, patient={"S1": "p0"})
    scores = score(data, ("Tissue", "TUMOR", "normal"))
    assert_array_equal(scores.z, score(cohort()).z)
    assert noted(scores, "'tissue'")["examples"].item() == "'Tumor = tumor'"


def test_a_synonym_joins_only_when_listed():
    data = edited(tissue={"S0": "cancer"})
    assert noted(score(data), "other levels of 'tissue' ('cancer')")["examples"].item() == "'S0'"
    assert_array_equal(score(data).z, score(without("S0", "S1")).z)
    assert_array_equal(score(data, ("tissue", ["tumor", "cancer"], "normal")).z, score(cohort()).z)


def test_each_data_set_may_lack_some_listed_levels():
    other = cohort()
    other.obs["tissue"] = other.obs["tissue"].replace("tumor", "cancer")
    scores = score({"a": cohort(), "b": other}, ("tissue", ["tumor", "cancer"], "normal"))
    assert scores.design["test"].to_dict() == {
        "a: site 0": "tumor",
        "a: site 1": "tumor",
        "b: site 0": "cancer",
        "b: site 1": "cancer",
    }
    with pytest.raises(InputError, match=r"no sample has 'tumor'.*'cancer'"):
        score({"a": cohort(), "b": other})


@pytest.mark.parametrize(
    ("column", "levels"),
    [
        ([60, 0], ("60", "0")),
        (["60", "0"], (60.0, 0)),
        ([60.0, 0.0], (60, 0)),
        ([True, False], ("TRUE", "FALSE")),
        (["aa", "AA"], ("aa", "AA")),
        (["NA", "EU"], ("NA", "EU")),
    ],
)
@pytest.mark.parametrize("dtype", [None, "category", "string"])
def test_levels_of_any_type(column, levels, dtype):
    data = cohort()
    data.obs["level"] = pd.Series(column * 12, data.obs_names, dtype=dtype)
    assert_array_equal(score(data, ("level", *levels)).z, score(cohort()).z)


def test_studies_follow_their_categories_or_else_natural_order():
    data = cohort(n_donors=24, n_genes=30, n_studies=12)
    assert score(data).z.columns.tolist() == [f"site {number}" for number in range(12)]
    order = ["unused", *(f"site {number}" for number in range(11, -1, -1))]
    data.obs["site"] = pd.Categorical(data.obs["site"], order)
    assert score(data).z.columns.tolist() == order[1:]


@pytest.mark.parametrize("blank", [None, "", "NA"])
def test_samples_with_no_donor_are_not_each_other_s_mates(blank):
    scores = score(edited(patient={"S0": blank, "S1": blank}))
    assert_array_equal(scores.z, score(without("S0", "S1")).z)
    assert noted(scores, "no mate")["examples"].item() == "'S0', 'S1'"


def test_two_tumours_of_one_patient_are_averaged():
    data, extra = cohort(), cohort()[:1].copy()
    extra.obs_names = ["again"]
    data.X[0] -= 1
    extra.X += 1
    extra.X[0, 3], data.X[0, 3] = np.nan, data.X[0, 3] + 1
    scores = score(anndata.concat([data, extra]))
    assert_allclose(scores.z, score(cohort()).z)
    assert noted(scores, "averaged")["examples"].item() == "'S0', 'again'"


def test_a_study_without_donors_is_unpaired_and_says_so():
    other = cohort(seed=1)
    del other.obs["patient"]
    with pytest.warns(PydesWarning):
        scores = score({"a": cohort(), "b": other}, study=None)
    assert scores.design["n_pairs"].tolist() == [12, 0]
    assert_array_equal(scores.z["b"], pydes.score(other, CONTRAST).z["data"])


@pytest.mark.parametrize("test", ["moderated", "permutation"])
def test_a_lone_sample_against_a_large_group_is_scored_with_a_warning(test):
    with pytest.warns(PydesWarning, match="single replicate"):
        scores = pydes.score(cohort()[[0, *range(1, 24, 2)]], CONTRAST, test=test)
    assert noted(scores, "single replicate")["examples"].item() == "'S0'"
    assert scores.z["data"][:20].mean() > 1


def test_gaps_infinities_and_constant_genes():
    data = cohort()
    data.X[:, 0] = 5
    data.X[:, 1] = np.nan
    data.X[4:, 2] = np.nan
    data.X[0, 3] = -np.inf
    data.X[:, 4] = np.tile([6, 5], 12)
    for test in ("moderated", "permutation"):
        scores = score(data, test=test)
        assert scores.z.notna().sum(axis=1)[:5].tolist() == [0, 0, 0, 2, 2]
        assert np.isfinite(scores.z[3:]).all(axis=None)
        assert noted(scores, "not measured")["count"].tolist() == [3, 3]
        assert_allclose(np.linalg.norm(scores.noise[0].residuals[:5], axis=1), [0, 0, 0, 1, 1], atol=1e-6)


@pytest.mark.parametrize("first", [1.0, np.inf])
def test_the_callers_matrix_is_never_written_to(first):
    data = cohort()
    data.X[0, 0] = first
    expected = score(data.copy()).z
    data.X.flags.writeable = False
    assert_allclose(score(data).z, expected)


def test_an_empty_library_is_left_out():
    data = as_counts(cohort())
    data.X[0] = 0
    scores = score(data)
    assert noted(scores, "only zeros")["examples"].item() == "'S0'"
    assert_array_equal(scores.z, score(data[2:]).z)


def test_the_most_expressed_probe_stands_for_its_gene():
    data = cohort()
    data.X[:, 1] = data.X[:, 0] + 1
    data.var["symbol"] = ["A", "A", *data.var_names[2:]]
    assert_array_equal(score(data, gene_id="symbol").z, score(data[:, 1:]).z)


def test_covariates_as_text_with_gaps_or_absorbed_by_pairs():
    data = edited(quality={"S0": None})
    data.obs["quality"] = data.obs["quality"].map(lambda value: "" if value is None else repr(value))
    data.obs["age"] = np.repeat(np.arange(12) + 50.1, 2)
    scores = score(data, covariates=["quality", "age"])
    assert_allclose(scores.z, score(without("S0"), covariates="quality").z, atol=1e-9)
    assert noted(scores, "no value for the covariate quality")["examples"].item() == "'S0'"
    assert scores.design["covariates"].tolist() == ["quality", "quality"]


def test_a_study_with_too_few_pairs_is_left_out_and_named():
    scores = score(edited(site={"S0": "lone", "S1": "lone"}))
    assert_array_equal(scores.z, score(without("S0", "S1")).z)
    assert noted(scores, "left out, since it has 1 complete pair")["study"].item() == "lone"


def test_the_expression_filter_can_be_set():
    data = as_counts(cohort())
    data.X[:, 0] = 0
    measured = [score(data, min_count=it).z.count().min() for it in (50, 10, 0)]
    assert measured[0] < measured[1] < measured[2] == data.n_vars - 1


def test_a_formula_with_interactions_is_its_columns_spelled_out():
    data = cohort(30)
    sheet = data.obs
    sheet["code"] = sheet["batch"].map({"a": 1, "b": 2, "c": 7})
    by_formula = score(
        data, study=None, pair=None, covariates="~ factor(code):site + site:log(quality) + tissue"
    )
    sheet["cell"] = sheet["batch"] + sheet["site"]
    for site in "01":
        sheet[site] = np.log(sheet["quality"]) * (sheet["site"] == f"site {site}")
    assert_allclose(
        by_formula.z, score(data, study=None, pair=None, covariates=["cell", "0", "1"]).z, atol=1e-8
    )


def confounded():
    data = cohort()
    data.obs["batch"] = data.obs["batch"].where(data.obs["site"] == "site 0", data.obs["tissue"])
    return data


REFUSALS = {
    r"contrast must be \(column": (cohort(), {"contrast": "tissue"}),
    "a different reference": (cohort(), {"contrast": ("tissue", "tumor", "tumor")}),
    r"No sample has 'tumour'.*'normal', 'tumor'": (cohort(), {"contrast": ("tissue", "tumour", "normal")}),
    r"no column 'donor'.*'patient'": (cohort(), {"pair": "donor"}),
    "study must be the name of a sample-sheet column": (cohort(), {"study": ["site"]}),
    "No value of 'quality' occurs in both groups": (cohort(), {"pair": "quality"}),
    "'site 0' has 1 complete pair": (cohort(2), {}),
    "'lone' has 1 test and 2 reference": (
        edited(site=dict.fromkeys(["S0", "S1", "S3"], "lone")),
        {"pair": None},
    ),
    "leave their study blank": (edited(site={"S1": "control", "S3": "control"}), {"pair": None}),
    "'site 1', the contrast is confounded with the covariates 'batch'": (
        confounded(),
        {"covariates": "batch"},
    ),
    "too few samples to adjust for 'quality'": (cohort(4), {"covariates": "quality"}),
    "mixes numbers with text, such as 'n.d.'": (edited(quality={"S0": "n.d."}), {"covariates": "quality"}),
    "cannot adjust for 'quality'": (cohort(), {"covariates": "quality", "test": "permutation"}),
    "no gene that can be tested": (with_values(cohort(), np.full((24, 300), 7.5)), {}),
    "every value is zero or missing": (with_values(cohort(), np.full((24, 300), np.nan)), {}),
    "formula '~ batch \\+' cannot be read": (cohort(), {"covariates": "~ batch +"}),
    r"no column 'exit\(1\)'": (cohort(), {"covariates": "~ exit(1)"}),
    r"log\(batch\) is not a finite number": (cohort(), {"covariates": "~ log(batch)"}),
    "min_count must be a number": (cohort(), {"min_count": -1}),
    "n_jobs must be a whole number": (cohort(), {"n_jobs": 0}),
    "Each contrast needs a name": (cohort(), {"contrast": {"": CONTRAST}}),
    "scale must be one of": (cohort(), {"scale": "tpm"}),
    "test must be one of": (cohort(), {"test": "wald"}),
    "rng must be a whole number": (cohort(), {"rng": -1}),
    "more than the limit of 500 studies": (cohort(501, 25, 501), {}),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(message):
    data, options = REFUSALS[message]
    with pytest.raises(InputError, match=message):
        score(data, **options)


def test_the_contrast_column_as_study_compares_each_level_with_the_reference():
    data = cohort()
    treated = data.obs["tissue"] == "tumor"
    data.obs["drug"] = data.obs["site"].astype(str).where(treated, "vehicle")
    data.obs["site"] = data.obs["site"].where(treated)
    drugs = data.obs["site"].dropna().unique().tolist()
    scores = score(data, ("drug", drugs, "vehicle"), study="drug", pair=None)
    assert_array_equal(scores.z, score(data, pair=None).z)


def test_a_pseudobulk_table_takes_replicate_without_min_cells():
    data = as_counts(cohort())
    scores = score(data, pair=None, replicate="patient")
    assert_allclose(scores.z, score(data).z)
    assert len(noted(scores, "min_cells does not apply")) == 1
    data.obs["barcode"] = data.obs_names
    with pytest.raises(InputError, match="already a whole sample"):
        score(data, pair=None, replicate="barcode")


def test_gene_id_applies_to_the_data_sets_that_have_the_column():
    plain, annotated = cohort(), cohort()
    annotated.var["symbol"] = annotated.var_names
    annotated.var_names = [f"ENSG{number:011}" for number in range(annotated.n_vars)]
    scores = score({"a": plain, "b": annotated}, study=None, gene_id="symbol")
    assert_array_equal(scores.z["a"], scores.z["b"])
    with pytest.raises(InputError, match="no column 'smybol'"):
        score({"a": plain, "b": annotated}, study=None, gene_id="smybol")


def test_a_named_series_is_a_sample_sheet():
    data = cohort()
    scores = pydes.score(data.to_df().T, CONTRAST, samples=data.obs["tissue"])
    assert_allclose(scores.z, pydes.score(data, CONTRAST).z)


def test_a_failed_library_is_left_out_and_named():
    data = as_counts(cohort())
    data.X[0] = np.arange(data.n_vars) < 5
    scores = score(data)
    assert noted(scores, "under 1%")["examples"].item() == "'S0'"
    assert_array_equal(scores.z, score(data[2:].copy()).z)
    with pytest.raises(InputError, match=r"under 1%.*'S0'.*1 complete pair"):
        score(data[:4].copy(), study=None)


def test_a_level_may_be_another_spelling_of_its_number():
    data = cohort()
    data.obs["dose"] = np.where(data.obs["tissue"] == "tumor", 0.5, 0.1)
    assert_array_equal(score(data, ("dose", "0.50", "1e-1")).z, score(data).z)
    with pytest.raises(InputError, match=r"No sample has '0\.50'"):
        score(data, ("dose", "0.50", "0.5"))
    data.obs["cluster"] = np.where(data.obs["tissue"] == "tumor", "1.10", "1.1")
    assert_array_equal(score(data, ("cluster", "1.10", "1.1")).z, score(data).z)
