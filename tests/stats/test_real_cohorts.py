"""Textbook answers in public cohorts: pancreatic tumours, and blood cells given interferon (Kang 2018)."""

import numpy as np
import pandas as pd
import pytest

import pydes
from benchmarks.hard_nulls import depth_alone
from tests.stats.rules import assert_one_story

pytestmark = pytest.mark.filterwarnings("ignore::pydes.PydesWarning")

SOUND = ["GSE130688", "GSE136569", "GSE196009", "GSE211398"]
DOUBTFUL = ["GSE171485", "GSE280271"]
EMT = "HALLMARK_EPITHELIAL_MESENCHYMAL_TRANSITION"
INTERFERON = ["HALLMARK_INTERFERON_ALPHA_RESPONSE", "HALLMARK_INTERFERON_GAMMA_RESPONSE"]
LINEAGES = {
    "myeloid": ["CD14Mono", "CD16Mono", "DC"],
    "lymphoid": ["B", "CD4MemoryT", "CD4NaiveT", "CD8T", "NK"],
}


def score_pancreas(folder, studies, read=lambda path: path):
    data = {study: read(next(folder.glob(f"{study}_raw_counts.*"))) for study in studies}
    sheets = {study: folder / f"{study}_metadata.csv" for study in studies}
    return pydes.score(data, ("Condition", ["tumor", "cancer"], "normal"), samples=sheets)


def read_as_cpm(path):
    counts = pd.read_csv(path, sep="\t", index_col=0)
    return counts / counts.sum() * 1e6


@pytest.fixture(scope="module")
def pancreas(shared_data):
    return score_pancreas(shared_data / "multistudy/pdac", SOUND + DOUBTFUL)


@pytest.fixture(scope="module")
def kang(shared_data):
    stem = shared_data / "multistudy/kang/kang2018_sub2800"
    counts, sheet = f"{stem}_pseudobulk_counts.tsv.gz", f"{stem}_samples.tsv"
    return pydes.score(counts, ("group", "stim", "ctrl"), samples=sheet, study="cell_type", pair="donor")


def test_digestion_falls_in_the_sound_pancreatic_studies_and_their_quarrels_rest_on_one(pancreas):
    result = pydes.enrich(pancreas[SOUND], ["hallmark", "reactome"])
    assert_one_story(result)
    assert result.overall.loc[EMT, "low"] > 0
    digestion = result.findings.loc[result.sets.loc["REACTOME_DIGESTION", "group"]]
    assert (digestion["verdict"], digestion["effect"] < -1) == ("consistent", True)
    quarrels = result.findings.query("verdict in ('reverses', 'differs')")
    assert quarrels["rests_on"].str.contains("GSE196009").mean() > 0.75
    assert "rests on GSE196009" in " ".join(repr(result).split())


def test_emt_is_up_in_the_pool_of_the_sound_studies_alone(pancreas):
    result = pydes.enrich(pancreas.pool({"sound": SOUND, "doubtful": DOUBTFUL}), "hallmark")
    emt = result.by_study.set_index(["set", "study"]).loc[EMT]
    assert emt.loc["sound", "qvalue"] < 0.001
    assert emt.loc["sound", "low"] > max(0, emt.loc["doubtful", "high"])


def test_markers_of_pancreatic_cancer_are_up_in_the_meta_analysis(pancreas):
    markers = pancreas[SOUND].meta_analysis().loc[["LAMC2", "S100P", "CEACAM6"]]
    assert (markers["low"] > 0).all()
    assert (markers["pooled_qvalue"][markers["i2"] < 0.5] <= 0.05).tolist() == [True, True]


def test_the_two_odd_pancreatic_studies_are_doubted_and_no_concordant_gene_defies_a_study(pancreas):
    result = pydes.enrich(pancreas, "hallmark", event="concordant")
    assert result.studies.index[result.studies["doubt"] != ""].tolist() == DOUBTFUL
    findings = result.findings
    assert findings["doubtful"].any()
    assert findings["doubtful"].equals(findings["rests_on"].str.contains("|".join(DOUBTFUL)))
    best = result.genes.nsmallest(500, "pvalue")
    assert (np.sign(pancreas.z.loc[best.index]).nunique(axis=1) == 1).all()
    assert best["n_studies"].min() >= 4


def test_counts_per_million_invent_no_findings(shared_data, pancreas):
    scores = score_pancreas(shared_data / "multistudy/pdac", SOUND, read_as_cpm)
    result = pydes.enrich(scores, "hallmark")
    assert result.studies["shift"].max() > 0.5
    assert (result.genes["fdr"] <= 0.05).mean() < 0.001
    assert result.sets["qvalue"].min() > 0.05
    down = pydes.enrich(scores, "hallmark", event="down").genes.query("fdr <= 0.05").index
    assert not (scores.z.loc[down] > 0).any(axis=None)
    differ = [(it.meta_analysis()["differs_qvalue"] <= 0.05).mean() for it in (scores, pancreas[SOUND])]
    assert differ[0] < 1.5 * differ[1]


def test_interferon_is_consistent_over_cell_types(kang):
    result = pydes.enrich(kang, "hallmark")
    assert (result.overall.loc[INTERFERON, "consistent_qvalue"] <= 0.05).all()
    assert (result.by_study.set_index("set").loc[INTERFERON, "effect"] > 0).all()
    assert result.sets["qvalue"].min() > 0.05
    assert (kang.meta_analysis().loc[["ISG15", "IFIT1"], "consistent_qvalue"] < 0.001).all()


def test_both_lineages_answer_interferon_and_the_myeloid_one_more(kang):
    result = pydes.enrich(kang.pool(LINEAGES), "hallmark")
    rows = result.by_study.set_index(["study", "set"])
    myeloid, lymphoid = (rows.loc[lineage].loc[INTERFERON] for lineage in LINEAGES)
    assert (myeloid["effect"] > lymphoid["effect"]).all()
    assert (lymphoid["low"] > 1).all()
    assert (result.sets.loc[INTERFERON, "verdict"] == "consistent").all()
    assert (result.overall.loc[INTERFERON, "differs_qvalue"] <= 0.05).all()
    assert (result.overall.loc[INTERFERON, "consistent_qvalue"] < 0.001).all()


def test_depth_alone_is_no_difference(shared_data):
    assert not any(any(depth_alone(run).values()) for run in range(3))
