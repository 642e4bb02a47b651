"""Public studies whose answer is known."""

import numpy as np
import pandas as pd
import pytest

import pydes
from benchmarks import cohorts
from benchmarks.reversal_cases import CASES, REPLICATIONS, lone_reversal
from tests.stats.rules import assert_one_estimate, assert_one_story

pytestmark = pytest.mark.filterwarnings("ignore::pydes.PydesWarning")
MISSED = ("colitis", "prostate_weak")
BOTH = ["hallmark", "reactome"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.name}-{case.hallmarks[0]}")
def test_a_textbook_reversal_is_found_until_the_studies_agree(shared_data, case):
    result = pydes.enrich(case.scores(), case.gene_sets)
    assert_one_story(result)
    if case.name not in MISSED and case.up != ("recovery",):
        assert set(result.sets.loc[case.expected, "verdict"]) == {"reverses"}
        directions = result.by_study.set_index("study").query("set in @case.expected")["direction"]
        assert set(directions[list(case.up)]) == set(-directions[list(case.down)]) == {1}
    assert "reverses" not in set(pydes.enrich(case.agreeing(), case.gene_sets).sets["verdict"][case.expected])


@pytest.mark.parametrize("case", REPLICATIONS, ids=lambda case: case.name)
def test_textbook_replications_are_consistent_and_random_sets_are_not(shared_data, case):
    scores, rng = case.scores(), np.random.default_rng(0)
    result = pydes.enrich(scores, case.gene_sets)
    assert_one_story(result)
    assert_one_estimate(scores.meta_analysis(), "pooled_pvalue")
    assert set(result.sets.loc[case.expected, "verdict"]) == {"consistent"}
    random = {f"random {n}": rng.choice(scores.z.index, 100, replace=False) for n in range(200)}
    assert "consistent" not in set(pydes.enrich(scores, random).sets["verdict"])


def test_a_hundred_sets_of_an_infection_are_a_few_findings(shared_data):
    result = pydes.enrich(REPLICATIONS[1].scores(), BOTH)
    consistent = result.sets.query("verdict == 'consistent'")
    assert consistent["group"].nunique() <= 15 < len(consistent) / 4
    interferon = consistent.index.str.contains("INTERFERON_(?:ALPHA|GAMMA|SIGNALING)")
    assert consistent["group"][interferon].nunique() <= 2
    assert len(repr(result).splitlines()) <= 40


def test_a_partial_reversal_needs_no_second_study_on_its_side(shared_data):
    result = pydes.enrich(CASES[0].scores(), "hallmark")
    assert result.leave_one_out().loc["HALLMARK_HYPOXIA"].max() < 0.05


def test_a_reversal_in_one_study_of_twelve_is_found(shared_data):
    scores, genes = lone_reversal(0, 12)
    sets = pydes.enrich(scores, cohorts.kegg() | {"exchanged": genes}).sets
    assert (sets.index[0], sets["verdict"].iloc[0]) == ("exchanged", "reverses")
    assert sets["pattern"].iloc[0].endswith("down: 0")


def test_seven_cancers(shared_data):
    scores = cohorts.paired_cancers()
    result = pydes.enrich(scores, "hallmark")
    assert_one_story(result)
    directions = result.by_study.set_index(["set", "study"])["direction"]
    assert directions["HALLMARK_E2F_TARGETS"].tolist() == [1] * 7
    assert directions["HALLMARK_INTERFERON_GAMMA_RESPONSE"][["KIRC", "LIHC"]].tolist() == [1, -1]

    result = pydes.enrich(scores, BOTH)
    assert_one_story(result)
    assert {"RAD51", "BRCA1", "PCNA"} <= set(result.drivers.query("set == 'REACTOME_DNA_REPAIR'")["gene"])
    first = result.findings.head(5).query("verdict == 'consistent'")
    assert (
        first["effect"]["HALLMARK_E2F_TARGETS"]
        > 0
        > first["effect"].filter(regex="OXIDATION|METABOLISM").max()
    )


@pytest.mark.parametrize("name", ["gtex_eqtl_z_1000x44.tsv.gz", "pbmc_facs_z.tsv.gz"])
def test_a_gene_that_clearly_goes_both_ways_is_probable(shared_data, name):
    z = pd.read_csv(shared_data / "multistudy" / name, sep="\t", index_col=0)
    genes = pydes.enrich(z, {"any": z.index[:100]}, independent=True).genes
    opposed = z.index[(z.max(axis=1) > 5) & (z.min(axis=1) < -5)]
    assert genes["probability"][opposed].min() >= 0.9


def test_interferon_differs_between_the_ill_and_the_well():
    scores = pydes.score(pydes.datasets.influenza(), ("hour", 77, 0), study="condition", pair="subject")
    assert (
        pydes.enrich(scores, "hallmark").sets.loc["HALLMARK_INTERFERON_ALPHA_RESPONSE", "verdict"]
        == "differs"
    )
