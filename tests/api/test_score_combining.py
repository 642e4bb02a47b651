"""Choosing, pooling and combining scores, and the shared samples that each must keep track of."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import pydes
from pydes import InputError, hints
from pydes.stats.correlation import study_correlation
from tests.scoring.cohorts import CONTRAST, DRUG, as_counts, cohort, noted, trial, with_values


@pytest.fixture(scope="module")
def scores():
    return pydes.score(cohort(n_studies=3), CONTRAST, study="site", pair="patient")


def as_table(scores):
    return pydes.Scores(scores.z, scores.effects, scores.design[["n_genes"]], errors=scores.errors)


def test_chosen_studies_are_those_studies_scored_alone(scores):
    data = cohort(n_studies=3)
    alone = pydes.score(data[data.obs["site"] != "site 1"], CONTRAST, study="site", pair="patient")
    chosen = scores[["site 2", "site 0"]]
    for table in ("z", "effects", "errors"):
        pd.testing.assert_frame_equal(getattr(chosen, table), getattr(alone, table).iloc[:, ::-1])
    pd.testing.assert_frame_equal(chosen.design, alone.design[::-1])
    assert_array_equal(chosen.noise[0].residuals, alone.noise[1].residuals)


@pytest.mark.parametrize("studies", [["site 9"], [], ["site 0", "site 0"]])
def test_a_wrong_choice_lists_the_studies(scores, studies):
    with pytest.raises(InputError, match="The studies are 'site 0'"):
        scores[studies]
    with pytest.raises(InputError, match="The studies are 'site 0'"):
        scores.pool({"group": studies})


def halves(data):
    return data[data.obs["group"] != "treated"].copy(), data[data.obs["group"] != "well"].copy()


@pytest.mark.parametrize("pair", [None, "donor"])
@pytest.mark.parametrize("form", [lambda data: data, as_counts])
def test_a_renamed_reordered_filtered_and_stored_copy_is_recognised(form, pair, tmp_path):
    data = form(trial())
    first, second = halves(data)
    second = second[::-1, np.random.default_rng(0).permutation(data.n_vars)[:2000]].copy()
    second.obs["donor"] += 50
    second.obs_names += " again"
    disease = pydes.load(pydes.score(first, DRUG["disease"], pair=pair).write(tmp_path / "disease"))
    combined = pydes.combine({"disease": disease, "drug": pydes.score(second, DRUG["drug"], pair=pair)})
    assert study_correlation(combined.noise)[0, 1] == pytest.approx(-0.5, abs=0.05)
    assert noted(combined, "same values")["count"].item() == 2


def test_data_sets_in_one_call_share_their_common_controls():
    data = trial()
    labs = {name: data[data.obs["group"].isin([name, "well"])] for name in ("ill", "treated")}
    scores = pydes.score(labs, ("group", ["ill", "treated"], "well"))
    assert study_correlation(scores.noise)[0, 1] == pytest.approx(0.5, abs=0.05)


def quantile_normalised(data):
    return with_values(data, np.linspace(4, 12, data.n_vars)[data.X.argsort().argsort()])


def saturated(data):
    return with_values(data, np.minimum(data.X, 10.5))


def rounded(data):
    return with_values(data, data.X.round(1))


@pytest.mark.parametrize("form", [quantile_normalised, saturated, rounded, as_counts])
def test_other_samples_under_the_same_names_are_not_shared(form):
    data = form(trial(n_donors=12))
    first, second = data[::2].copy(), data[1::2].copy()
    second.obs = first.obs
    combined = pydes.combine({"A": pydes.score(first, DRUG["drug"]), "B": pydes.score(second, DRUG["drug"])})
    assert len({unit for study in combined.noise for unit in study.units}) == 24


def test_donors_stay_shared_when_studies_are_taken_apart_pooled_and_combined():
    scores = pydes.score(trial(), DRUG, pair="donor")
    again = pydes.combine(scores["disease"], scores.pool({"drug": "drug"}))
    pd.testing.assert_frame_equal(again.z, scores.z)
    assert_allclose(study_correlation(again.noise), study_correlation(scores.noise))


def test_unpaired_samples_that_another_study_knows_as_one_donor_s_become_one_unit():
    data = trial()
    both = {"paired": pydes.score(data, DRUG["drug"], pair="donor"), "not": pydes.score(data, DRUG["drug"])}
    paired, unpaired = pydes.combine(both).noise
    assert_array_equal(paired.units, unpaired.units)
    assert_allclose(np.linalg.norm(unpaired.residuals, axis=1), 1, atol=1e-5)


def test_samples_beside_a_table_with_other_identifiers_survive_a_folder(scores, tmp_path):
    table = pd.DataFrame({"z": scores.z["site 0"], "log2FoldChange": scores.effects["site 0"]})[50:]
    ids = pd.DataFrame({"probe": table.index + "_at", "symbol": table.index})
    tables = pydes.read_results({"array": table.rename(index="{}_at".format)})
    combined = pydes.combine(scores, tables, id_map=ids)
    assert_array_equal(combined.z["array"][50:], scores.z["site 0"][50:])
    assert combined.noise[3] is None
    loaded = pydes.load(combined.write(tmp_path / "combined"))
    pd.testing.assert_frame_equal(loaded.design, combined.design)
    assert loaded.renamed["G50_at"] == "G50"
    assert [it is None for it in loaded.noise] == [False, False, False, True]
    assert loaded.pool({"mixed": ["site 1", "array"]}).z.notna().all(axis=None)


def test_what_cannot_be_combined_is_refused(scores):
    with pytest.raises(InputError, match="Several studies are named 'site 0'"):
        pydes.combine(scores, scores["site 0"])
    with hints.speaking("shell"), pytest.raises(InputError, match="as in NAME=FOLDER"):
        pydes.combine(scores, scores)
    with pytest.raises(InputError, match="not a DataFrame"):
        pydes.combine(scores, scores.z)


@pytest.mark.parametrize("form", [lambda scores: scores, as_table])
@pytest.mark.parametrize("n_donors", [2, 6])
def test_a_pool_of_small_studies_has_normal_z_and_intervals_that_cover(n_donors, form):
    studies = {f"lab {seed}": trial(n_donors, 5000, seed) for seed in range(6)}
    pooled = form(pydes.score(studies, DRUG["disease"], pair="donor")).pool({"all": list(studies)})
    assert stats.kstest(pooled.z["all"], "norm").statistic < 0.025
    assert pooled.z["all"].std() == pytest.approx(1, abs=0.04)
    margin = stats.t.ppf(0.975, 6 * (n_donors + 4)) * pooled.errors["all"]
    assert np.mean(pooled.effects["all"].abs() < margin) == pytest.approx(0.95, abs=0.015)


@pytest.mark.parametrize("pair", [None, "donor"])
def test_a_pool_allows_for_a_shared_control(pair):
    scores = pydes.score(trial(3, 5000), ("group", ["ill", "treated"], "well"), study="group", pair=pair)
    both = {"both": ["ill", "treated"]}
    stated = replace(as_table(scores), noise_correlation=pd.DataFrame([[1, 0.5], [0.5, 1]]))
    assert [it.pool(both).z["both"].std() for it in (scores, stated)] == pytest.approx([1, 1], abs=0.04)
    assert as_table(scores).pool(both).z["both"].std() > 1.15


def test_a_pool_of_two_donors_is_no_wider_than_its_studies_where_genes_share_their_noise():
    rng, genes = np.random.default_rng(0), pd.DataFrame(index=[f"G{gene}" for gene in range(300)])
    sheet = pd.MultiIndex.from_product([[*"ABC"], ["ill", "well"], [1, 2]], names=["type", "group", "donor"])
    sheet = sheet.to_frame(index=False).rename(index="S{}".format)
    ratios = []
    for _ in range(40):
        shared = rng.normal(size=(12, 3)) @ rng.normal(size=(3, 300))
        data = AnnData(8 + 0.2 * (shared + rng.normal(size=(12, 300))), obs=sheet, var=genes)
        scores = pydes.score(data, DRUG["disease"], study="type", pair="donor", scale="log")
        ratios.append(np.mean(scores.pool({"all": [*"ABC"]}).z ** 2) / np.mean(scores.z**2))
    assert 0.85 < np.sqrt(np.mean(ratios)) < 1.05


def test_a_study_pooled_with_its_own_copy_gains_nothing(scores):
    pooled = pydes.combine({"A": scores["site 0"], "B": scores["site 0"]}).pool({"site 0": ["A", "B"]})
    for table in ("z", "effects", "errors"):
        assert_allclose(getattr(pooled, table), getattr(scores["site 0"], table), rtol=1e-3)
    assert pooled.noise[0].df == pytest.approx(scores.noise[0].df, rel=1e-3)


def test_a_pool_lies_among_its_studies_and_gains_power(scores):
    gappy = replace(scores, z=scores.z.mask(np.eye(300, 3, dtype=bool)))
    pooled = gappy.pool({"all": scores.z.columns})
    effects = scores.effects.where(gappy.z.notna())
    assert pooled.effects["all"].between(effects.min(axis=1), effects.max(axis=1)).all()
    assert (pooled.z * pooled.effects >= 0).all(axis=None)
    t, own_t = (own.effects[3:20] / own.errors[3:20] for own in (pooled, scores))
    assert t["all"].mean() > 1.5 * own_t.mean(axis=None)
    assert pooled.design.loc["all", "n_pairs"] == 12


def test_bare_z_scores_pool_by_stouffer_s_sum(scores):
    pooled = pydes.Scores(scores.z, scores.z * np.nan, scores.design).pool({"all": scores.z.columns})
    assert_allclose(pooled.z["all"], scores.z.sum(axis=1) / np.sqrt(3))
    assert pooled.effects.isna().all(axis=None)


def test_a_pool_says_why_it_has_no_effects(scores):
    mixed = replace(scores, effects=scores.effects.assign(**{"site 1": np.nan}))
    pooled = mixed.pool({"mixed": ["site 0", "site 1"], "sized": ["site 0", "site 2"]})
    assert pooled.effects.isna().all().tolist() == [True, False]
    assert noted(pooled, "only z-scores")["study"].tolist() == ["mixed"]


def test_a_shift_of_all_genes_is_no_finding_in_the_meta_analysis():
    studies = {f"lab {seed}": trial(seed=seed) for seed in range(2)}
    studies["lab 0"].X[studies["lab 0"].obs["group"] == "ill"] += 0.8
    scores = pydes.score(studies, DRUG["disease"])
    centred, kept = scores.meta_analysis(), scores.meta_analysis(center=False)
    assert (kept["differs_qvalue"] <= 0.05).sum() > 500
    assert (centred.filter(like="qvalue") <= 0.05).to_numpy().sum() <= 2
    assert centred.attrs["shifts"] == pytest.approx({"lab 0": 0.8, "lab 1": 0}, abs=0.03)
    pd.testing.assert_frame_equal(centred[["effect", "i2"]], kept[["effect", "i2"]])


def test_genes_too_faint_to_take_a_shift_are_no_finding_either():
    studies = {f"lab {seed}": trial(seed=seed) for seed in range(2)}
    for data in studies.values():
        data.X[:, :500] /= 20
        data.X[data.obs["group"] == "ill", 500:] += 0.8
    genes = pydes.score(studies, DRUG["disease"]).meta_analysis()
    assert len(genes.attrs["shifts"]) == 2
    assert (genes.filter(like="qvalue") <= 0.05).to_numpy().mean() < 0.01


def test_a_gene_of_one_study_has_its_row_in_the_meta_analysis(scores):
    z = scores.z.copy()
    z.iloc[0, 1:] = np.nan
    row = replace(scores, z=z, effects=scores.effects.where(z.notna())).meta_analysis().loc["G0"]
    assert row["effect"] == pytest.approx(scores.effects.iloc[0, 0])


@pytest.mark.parametrize("donors", [{"pair": "donor"}, {"replicate": "donor"}])
def test_il1b_falls_in_kang_s_monocytes(shared_data, donors):
    stem = shared_data / "multistudy/kang/kang2018_sub2800"
    counts, sheet = f"{stem}_pseudobulk_counts.tsv.gz", f"{stem}_samples.tsv"
    scores = pydes.score(counts, ("group", "stim", "ctrl"), samples=sheet, study="cell_type", **donors)
    assert "Eryth" in set(noted(scores, "study was left out")["study"])
    assert scores.z.loc["IL1B", "CD14Mono"] < -3
    assert scores.meta_analysis().loc["IL1B", "high"] < 0


def test_scores_of_format_1_have_no_errors_but_can_be_pooled_and_combined():
    old = pydes.load(Path(__file__).parents[1] / "formats/version_1/scores")
    assert old.errors.isna().all(axis=None)
    assert [it.df for it in old.noise] == [len(it.units) - 1 for it in old.noise]
    combined = pydes.combine(old, old.pool({"all": old.z.columns}))
    assert combined.effects["all"].notna().all()
    assert_allclose((combined.effects / combined.errors)["all"], combined.z["all"])
    assert len(noted(combined, "taken to share none")) == 1
