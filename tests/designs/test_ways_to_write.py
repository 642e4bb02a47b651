"""Different ways to write one model give one fit, and whatever is lost on the way is said."""

import shlex

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from typer.testing import CliRunner

import pydes
from pydes import InputError, PydesWarning
from pydes.cli import app
from tests.scoring.cohorts import CONTRAST, as_counts, cohort, noted, trial


def matrix(data):
    columns = {"(Intercept)": 1, "quality": data.obs["quality"], "tumor": data.obs["tissue"] == "tumor"}
    return pd.DataFrame(columns)


@pytest.mark.parametrize("pair", [None, "patient"])
@pytest.mark.parametrize(
    ("contrast", "options"),
    [
        (CONTRAST, {"design": "~ quality + tissue"}),
        (CONTRAST, {"design": matrix(cohort())[::-1]}),
        (CONTRAST, {"covariates": cohort().obs[["quality"]].to_numpy()}),
        (CONTRAST, {"covariates": cohort().obs["quality"][::-1]}),
        ("tumor", {"design": matrix(cohort())}),
        ([0, 0, 1], {"design": matrix(cohort()).to_numpy()}),
        (pd.Series({"tumor": 1}), {"design": matrix(cohort())}),
        ("tissue[T.tumor]", {"design": "~ quality + tissue"}),
        ("tissuetumor", {"design": "~ quality + tissue"}),
        ("tissue[tumor] - tissue[normal]", {"design": "~ quality + tissue"}),
        ("tissue[tumor] - tissue[normal]", {"design": "~ 0 + tissue + quality"}),
        ("-C(tissue, Treatment('tumor'))[T.normal]", {"design": "~ C(tissue, Treatment('tumor')) + quality"}),
        ("is tumor", {"covariates": "quality"}),
    ],
)
def test_each_is_the_two_group_fit(contrast, options, pair):
    data = cohort(n_genes=300)
    data.obs["is tumor"] = (data.obs["tissue"] == "tumor").astype(int)
    expected = pydes.score(data, CONTRAST, covariates="quality", pair=pair)
    scores = pydes.score(data, contrast, pair=pair, **options)
    assert_allclose(scores.effects, expected.effects, atol=1e-10)
    assert_allclose(scores.z, expected.z, atol=1e-8)
    assert_allclose(scores.noise[0].residuals, expected.noise[0].residuals, atol=1e-5)


def test_a_numeric_contrast_is_a_slope_and_says_of_what():
    data = cohort()
    scores = pydes.score(data, {"slope": "quality", "groups": CONTRAST})
    assert_allclose(scores.effects["slope"], np.polyfit(data.obs["quality"], data.X, 1)[0])
    assert scores.design["per"].tolist() == ["quality", ""]
    assert scores.design["model"].tolist() == ["~ quality", "~ tissue"]
    assert "log2 change per unit of quality" in repr(scores)


@pytest.mark.parametrize("as_matrix", [False, True])
def test_groups_in_a_model_with_an_interaction_are_averaged_and_it_says_so(as_matrix):
    data = cohort()
    design = matrix(data).assign(quality=data.obs["site"] == "site 1")
    design["product"] = design["quality"] & design["tumor"]
    scores = pydes.score(data, CONTRAST, design=design if as_matrix else "~ site * tissue")
    assert_allclose(scores.effects["data"], pydes.score(data, CONTRAST, study="site").effects.mean(axis=1))
    assert "averaged over" in repr(scores)
    assert ("'product'" if as_matrix else "site[T.site 1]:tissue[T.tumor]") in repr(scores).replace("\n ", "")


def test_a_stated_model_fits_the_other_groups_too():
    data = trial(n_genes=50)
    assert pydes.score(data, ("group", "ill", "well"), design="~ group").design["n_samples"].item() == 18


def test_a_study_without_the_reference_level_does_not_take_another():
    data = trial(n_genes=50)
    data.obs["code"] = data.obs["group"].map({"well": 1, "ill": 2, "treated": 3})
    data.obs["site"] = data.obs["donor"] < 3
    data = data[data.obs["site"] | (data.obs["code"] > 1)]
    with pytest.raises(InputError, match=r"'False'.*confounded"):
        pydes.score(data, "factor(code)[3]", design="~ factor(code)", study="site")


def test_cells_are_summed_for_a_model_and_their_donors_are_blocks():
    cells = as_counts(trial(n_donors=60, n_genes=200))
    cells.obs["donor"] //= 10
    cells.obs["day"] = cells.obs["group"].map({"well": 0, "ill": 2, "treated": 7})
    sums = cells.to_df().groupby([cells.obs["donor"], cells.obs["day"]]).sum()
    sheet = sums.index.to_frame(index=False).rename(index="S{}".format)
    by_hand = pydes.score(sums.set_axis(sheet.index).T, "day", samples=sheet, block="donor")
    assert_allclose(pydes.score(cells, "day", replicate="donor").z, by_hand.z, atol=1e-8)


def test_studies_of_any_design_share_their_donors_noise_and_pool():
    data = cohort()
    slope, groups = (pydes.score(data, contrast, block="patient") for contrast in ("quality", CONTRAST))
    both = pydes.combine({"slope": slope, "again": slope, "groups": groups})
    assert len({tuple(noise.units) for noise in both.noise}) == 1
    assert_allclose(both.pool({"twice": ["slope", "again"]}).errors["twice"], slope.errors["data"], rtol=0.05)


@pytest.mark.parametrize(
    "name", ["__import__('os').abort()", "a`b", "log(quality)", "x:y + z\\", "{1}\n", "0"]
)
def test_a_column_s_name_and_its_levels_are_only_text(name):
    data, expected = cohort(), pydes.score(cohort(), "quality", covariates="batch")
    data.obs[name], data.obs["batch"] = data.obs["quality"], data.obs["batch"] + name
    assert_allclose(pydes.score(data, name, covariates="batch").z, expected.z)
    assert_allclose(pydes.score(data, "quality", design="~ batch + quality").z, expected.z)
    design = pd.get_dummies(data.obs["batch"]).assign(**{name: data.obs["quality"]})
    assert_allclose(pydes.score(data, name, design=design).z, expected.z)


@pytest.mark.parametrize(
    "call", ["I(open('{}', 'w'))", "log(quality.tofile('{}'))", "I(__import__('os').mkdir('{}'))"]
)
def test_a_file_s_formula_is_not_run(call, tmp_path):
    data = cohort()
    data.uns["design"] = f"~ {call.format(tmp_path / 'made')} + tissue"
    with pytest.raises(InputError):
        pydes.score(data, CONTRAST)
    assert not (tmp_path / "made").exists()


def test_a_lost_sample_or_term_is_a_warning_and_is_printed():
    data = cohort()
    data.obs["lab"], data.obs.loc["S3", "quality"] = "one", np.nan
    with pytest.warns(PydesWarning) as raised:
        scores = pydes.score(data, CONTRAST, covariates=["lab", "quality"])
    assert ["'S3'" in str(raised[0].message), "'lab'" in str(raised[1].message)] == [True, True]
    for shown in (repr(scores), scores._repr_html_()):
        assert all(text in shown for text in ("~ quality + tissue", "S3", "lab"))


def test_a_main_effect_under_an_interaction_is_said_to_be_conditional():
    noted(pydes.score(cohort(), "tissue[tumor]", design="~ site * tissue"), "at its reference level")


REFUSALS = {
    r"no coefficient 'tissue\[cancer\]'.*'tissue\[T.tumor\]'": ("tissue[cancer]", {"design": "~ tissue"}),
    "weighted sum": ("quality * quality", {"design": "~ quality"}),
    "weighted sum of": ("quality + 1", {"design": "~ quality"}),
    "every weight is zero": ("tissue[normal]", {"design": "~ tissue"}),
    "2 coefficients, and not 3": ([0, 1, -1], {"design": "~ tissue"}),
    "none of its coefficients": (CONTRAST, {"design": "~ batch"}),
    "confounded.*block=": ("site[site 1]", {"design": "~ site", "pair": "patient"}),
    "cannot be told apart": (CONTRAST, {"design": matrix(cohort()).eval("batch = ~tumor")}),
    "24 samples.*23 rows": ("V3", {"design": matrix(cohort()).to_numpy()[1:]}),
    "only numbers": ("batch", {"design": cohort().obs}),
    "begins with ~": (CONTRAST, {"design": "batch + tissue"}),
    "no column 'bach'": (CONTRAST, {"design": "~ bach + tissue"}),
    "cannot give 30 columns": (CONTRAST, {"covariates": "~ ns(quality, 30)"}),
    "states the whole model": (CONTRAST, {"design": "~ tissue", "covariates": "batch"}),
    "Give one of pair=": (CONTRAST, {"pair": "patient", "block": "site"}),
    "permutation test compares two groups": ("quality", {"test": "permutation"}),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(message):
    contrast, options = REFUSALS[message]
    with pytest.raises(InputError, match=message):
        pydes.score(cohort(), contrast, **options)


@pytest.mark.parametrize(
    ("words", "contrast", "options"),
    [
        ("--contrast quality data.h5ad", "quality", {}),
        ("data.h5ad --contrast tumor --design design.csv", CONTRAST, {"covariates": "quality"}),
        (
            "data.h5ad --contrast 'ns(quality, df=2)[1]' --design '~ ns(quality, df=2)' --block patient",
            "ns(quality, df=2)[1]",
            {"design": "~ ns(quality, df=2)", "block": "patient"},
        ),
    ],
)
def test_from_the_shell(words, contrast, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cohort().write_h5ad("data.h5ad")
    matrix(cohort()).astype(float).to_csv("design.csv")
    finished = CliRunner().invoke(app, ["score", *shlex.split(words), "--out", "scores"])
    assert finished.exit_code == 0, finished.output
    assert_allclose(pydes.load("scores").z, pydes.score(cohort(), contrast, **options).z, atol=1e-8)


def test_a_term_is_lost_with_a_warning_unless_the_pairs_account_for_it():
    data = cohort()
    data.obs["unknown"] = np.nan
    with pytest.warns(PydesWarning, match="'unknown'") as raised:
        scores = pydes.score(data, CONTRAST, pair="patient", covariates=["site", "unknown"])
    assert len(raised) == 1
    assert noted(scores, "already account")["examples"].item() == "'site'"


def test_blocks_of_one_sample_are_no_blocks():
    with pytest.warns(PydesWarning, match="No two samples share a block"):
        assert_allclose(pydes.score(cohort(), CONTRAST, block="quality").z, pydes.score(cohort(), CONTRAST).z)


def test_between_donors_the_degrees_of_freedom_follow_the_donors():
    data = cohort(n_genes=1000)
    data.X[:, 500:] += np.random.default_rng(0).normal(0, 2, (12, 500)).repeat(2, axis=0)
    scores = pydes.score(data, ("site", "site 1", "site 0"), block="patient")
    assert scores.noise[0].df == pytest.approx(10)
    assert scores.df["data"][500:].median() < scores.df["data"][:500].median() / 2
    assert_allclose(
        scores.z, stats.norm.ppf(stats.t.cdf(scores.effects / scores.errors, scores.df)), atol=1e-7
    )


def test_numbered_rows_are_refused_where_the_sheet_and_the_data_differ_in_order():
    data = cohort(n_genes=100)
    values, sheet, model = data.to_df().T, data.obs[::-1], matrix(data)[::-1]
    expected = pydes.score(data, "tumor", design=model).effects
    assert_allclose(pydes.score(values, "tumor", samples=sheet, design=model).effects, expected)
    for given in (values, data):
        with pytest.raises(InputError, match="only numbered"):
            pydes.score(given, "tumor", samples=sheet, design=model.reset_index(drop=True))


def test_row_numbers_do_not_pass_for_the_names_of_numbered_samples():
    data = cohort(n_genes=100)
    data.obs_names = [str(number) for number in range(data.n_obs)[::-1]]
    assert pydes.score(data, "tumor", design=matrix(data)).z.notna().any().all()
    with pytest.raises(InputError, match="only numbered"):
        pydes.score(data, "tumor", design=matrix(data).reset_index(drop=True))


def test_a_random_effect_is_not_lost_to_another_block():
    with pytest.raises(InputError, match="one block, but this one has 'batch', 'patient'"):
        pydes.score(cohort(n_genes=100), CONTRAST, design="~ tissue + (1 | patient)", block="batch")


def test_a_columns_name_may_hold_a_tab():
    data = cohort(n_genes=100)
    expected = pydes.score(data, "quality").z
    data.obs["RNA\tquality"] = data.obs.pop("quality")
    assert_allclose(pydes.score(data, "RNA\tquality").z, expected)


@pytest.mark.parametrize("options", [{}, {"design": "~ tissue"}])
def test_a_label_with_a_stray_full_stop_is_named_unless_the_contrast_lists_it(options):
    data = cohort(n_genes=100)
    expected = pydes.score(data, CONTRAST).z
    data.obs["tissue"] = data.obs["tissue"].astype(str)
    data.obs.loc[data.obs["tissue"].eq("tumor").idxmax(), "tissue"] = "tumor."
    with pytest.warns(PydesWarning, match=r"only in punctuation.*'tumor', 'tumor\.'\)"):
        pydes.score(data, CONTRAST, **options)
    assert_allclose(pydes.score(data, ("tissue", ["tumor", "tumor."], "normal")).z, expected)
