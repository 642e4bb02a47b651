from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pydes
from pydes.pl.methods import paragraph

CONTRAST = ("group", "test", "reference")
SMALL = {"n_genes": 400, "n_sets": 10}
pytestmark = pytest.mark.filterwarnings("ignore::pydes.PydesWarning")


def assert_says(result, present, absent):
    text = paragraph(result)
    assert [phrase for phrase in present if phrase not in text] == []
    assert [phrase for phrase in absent if phrase in text] == []


def test_the_defaults():
    simulated = pydes.simulate.expression(**SMALL)
    scores = pydes.score(simulated.data, CONTRAST, study="study", pair="donor")
    assert_says(
        pydes.enrich(scores, simulated.gene_sets),
        [
            "4 studies",
            "log scale",
            "paired by donor",
            "empirical-Bayes",
            "at least 3 of the 4 studies",
            "Bogomolov M",
            "from the residuals",
            "DerSimonian R",
            "Gail M",
            "Simes RJ",
        ],
        [
            "TMM",
            "permuted",
            "adjusting",
            "assumed",
            "Cells",
            "one cohort",
            "mixture",
            "weights",
            "doubt",
            "Welch",
        ],
    )


def test_the_papers_options_on_a_split_cohort():
    simulated = pydes.simulate.expression(n_studies=2, n_donors=9, **SMALL)
    scores = pydes.score(
        simulated.data, CONTRAST, pair="donor", split_by="gene_7", splits=3, test="permutation"
    )
    assert_says(
        pydes.enrich(scores, simulated.gene_sets, constrain=False, min_size=15, max_size=90),
        ["log-ratio of gene_7", "3 subsets", "permuted", "without constraints", "15 to 90", "BMC Genomics"],
        ["empirical-Bayes", "constrained to"],
    )


def test_unpaired_counts_with_a_covariate():
    simulated = pydes.simulate.expression(paired=False, scale="counts", **SMALL)
    simulated.data.obs["age"] = np.random.default_rng(0).normal(50, 9, simulated.data.n_obs)
    scores = pydes.score(simulated.data, CONTRAST, study="study", covariates=["age"])
    assert_says(
        pydes.enrich(scores, simulated.gene_sets, min_each=2),
        ["TMM", "adjusting for age.", "up in at least 2 studies and down in at least 2 studies"],
        ["paired", "earlier release"],
    )


def test_single_cells():
    simulated = pydes.simulate.single_cells(n_cells=20, **SMALL)
    scores = pydes.score(simulated.data, CONTRAST, study="study", replicate="donor", min_cells=5)
    assert_says(
        pydes.enrich(scores, simulated.gene_sets, event="up"),
        ["summed for each donor", "fewer than 5 cells", "paired by donor", "up in every study"],
        ["discordant", "opposed", "Gail"],
    )


def test_data_sets_on_different_scales_are_named():
    logs, counts = (pydes.simulate.expression(scale=scale, **SMALL) for scale in ("log", "counts"))
    data = {"array": logs.data[:16].copy(), "sequencing": counts.data[16:32].copy()}
    result = pydes.enrich(pydes.score(data, CONTRAST, pair="donor"), logs.gene_sets)
    assert_says(result, ["Expression values in array", "Counts in sequencing"], [])


def test_result_tables():
    simulated = pydes.simulate.z_scores(n_studies=2)
    tables = {
        study: pd.DataFrame({"logFC": z / 3, "P.Value": 2 * stats.norm.sf(z.abs())})
        for study, z in simulated.data.items()
    }
    scores = pydes.read_results(tables, flip=["study_2"])
    assert_says(
        pydes.enrich(scores, simulated.gene_sets, independent=True),
        ["P.Value, signed by logFC", "reversed in study_2", "share no samples", "which was assumed"],
        ["residuals", "Ritchie", "t-statistic"],
    )


def test_bare_z_scores_and_a_fit_that_did_not_converge(found):
    result = replace(
        found,
        model=replace(found.model, converged=False, n_iter=1000),
        options=found.options | {"constrain": False},
    )
    assert_says(result, ["a table of z-scores", "not converged after 1,000 passes"], ["share no samples"])


def test_sums_that_came_ready_are_not_said_to_be_summed():
    simulated = pydes.simulate.expression(scale="counts", **SMALL)
    scores = pydes.score(simulated.data, CONTRAST, study="study", replicate="donor")
    assert_says(pydes.enrich(scores, simulated.gene_sets), ["paired by donor"], ["summed", "cells"])


def test_a_shipped_collection_is_named_with_its_release_licence_and_match(found):
    genes = sorted({gene for members in pydes.gene_sets("hallmark").values() for gene in members})
    z = found.scores.z.set_axis(genes[: len(found.scores.z)])
    result = pydes.enrich(z, "hallmark", correlation=0.1, min_studies=2)
    source = result.collections.iloc[0]
    present = [
        source["release"],
        source["licence"],
        source["reference"],
        "taken to be 0.1",
        "at least 2 of the 4 studies",
    ]
    assert_says(result, [*present, f"{len(z) / len(genes):.0%} of its genes"], ["log2 change", "Cochran"])


def test_format_1_is_described_by_the_method_that_made_it(format_1):
    assert_says(format_1, ["an earlier release", "the larger p-value"], ["random-effects", "Simes"])


def test_samples_beside_a_table_are_each_described_by_name():
    simulated = pydes.simulate.expression(**SMALL)
    scores = pydes.score(simulated.data, CONTRAST, study="study", pair="donor")
    table = pd.DataFrame(
        {"logFC": scores.effects["study_2"], "P.Value": 2 * stats.norm.sf(scores.z["study_2"].abs())}
    )
    both = pydes.combine(scores[["study_1"]], pydes.read_results({"published": table}))
    present = [
        "“reference” in study_1, paired",
        "logFC in published",
        "residuals in study_1",
        "assumed to be about 0.1 in published",
    ]
    assert_says(pydes.enrich(both, simulated.gene_sets), present, ["“”", "a table of z-scores"])


def test_an_objects_own_factors_and_weights_are_told_study_by_study(tmp_path):
    simulated = pydes.simulate.expression(n_studies=3, scale="counts", **SMALL)
    studies = simulated.data.obs["study"]
    data = dict(
        zip("ABC", (simulated.data[studies == name].copy() for name in studies.unique()), strict=True)
    )
    data["A"].obs["sizeFactor"] = data["A"].X.sum(axis=1)
    data["B"].layers["weights"] = np.ones(data["B"].shape)
    scores = pydes.load(pydes.score(data, CONTRAST, pair="donor").write(tmp_path))
    own, by_tmm = "in A were filtered by expression, normalised by the factors", "in B and C were filtered"
    assert_says(pydes.enrich(scores, simulated.gene_sets), [own, by_tmm, "weights were used in B."], [])
    pooled = scores.pool({"first": "A", "rest": ["B", "C"]})
    assert_says(pydes.enrich(pooled, simulated.gene_sets), ["weights were used in rest."], [])
    permuted = pydes.score(data, CONTRAST, pair="donor", test="permutation")
    assert_says(pydes.enrich(permuted, simulated.gene_sets), [own], ["weights"])


def test_format_2_is_described_by_the_method_that_made_it():
    result = pydes.load(Path(__file__).parents[1] / "formats" / "version_2" / "enrichment")
    assert_says(result, ["an earlier release", "the weaker result was kept"], ["Bogomolov", "finding"])


def test_one_study_is_compared_with_no_other(sized):
    result = pydes.enrich(sized.scores[["study_2"]], sized.members, center=False)
    present = ["one study with", "taken to be real", "grouped as a finding"]
    assert_says(result, present, ["pooled", "Cochran", "discordant", "Heller", "rests on"])


def test_unequal_groups():
    simulated = pydes.simulate.expression(n_studies=2, paired=False, **SMALL)
    sheet = simulated.data.obs
    data = simulated.data[(sheet["group"] == "test") | (sheet["study"] == "study_1")].copy()
    assert_says(pydes.enrich(pydes.score(data, CONTRAST), simulated.gene_sets), ["Welch BL"], [])


def test_weighted_sets(sized):
    result = pydes.enrich(sized.scores, {"Repressor": dict.fromkeys(sized.members["set_1"], -1)})
    assert_says(result, ["signed weights"], [])


def test_a_continuous_contrast_with_blocks():
    simulated = pydes.simulate.expression(n_studies=2, **SMALL)
    simulated.data.obs["dose"] = np.random.default_rng(0).random(simulated.data.n_obs)
    scores = pydes.score(simulated.data, "dose", study="study", block="donor")
    present = [
        "per unit of dose",
        "was ~ dose",
        "Samples of one donor",
        f"{scores.design['correlation'].min():.2f}",
    ]
    assert_says(pydes.enrich(scores, simulated.gene_sets), [*present, "Smyth GK, Michaud"], ["We compared"])


def test_a_formula_beside_two_groups():
    simulated = pydes.simulate.expression(n_studies=2, paired=False, **SMALL)
    data = simulated.data
    data.obs["age"] = np.random.default_rng(0).normal(50, 9, data.n_obs)
    first, second = (data[data.obs["study"] == name].copy() for name in ("study_1", "study_2"))
    by_formula = pydes.score({"A": first}, "group[test] - group[reference]", design="~ 0 + group + age")
    both = pydes.combine(by_formula, pydes.score({"B": second}, CONTRAST))
    present = ["with “reference” in B.", "group[reference]” in A.", "model in A was ~ 0 + group + age"]
    assert_says(pydes.enrich(both, simulated.gene_sets), present, ["continuous", "Smyth et al"])


def test_a_doubtful_study(reversed_study):
    assert_says(reversed_study, ["study_3 was kept, but is in doubt. It is anti-correlated"], [])
