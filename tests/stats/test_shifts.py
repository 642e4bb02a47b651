from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pydes
from pydes import InputError
from pydes.stats.estimates import Estimates
from tests.stats.transcription import as_z

CONTRAST = ("group", "test", "reference")


@pytest.mark.parametrize("df", [3, 12, np.inf])
def test_a_least_effect_is_tested_as_students_t_would(df):
    rng = np.random.default_rng(0)
    effects, errors = rng.normal(0, 1, 500), rng.uniform(0.1, 0.4, 500)
    rows = Estimates(effects, errors, np.full(500, df), 0 * effects, errors, min_effect=0.5)
    np.testing.assert_allclose(rows.z_each_way[0], as_z((effects - 0.5) / errors, df), atol=0.01)
    np.testing.assert_allclose(
        rows.pvalue, np.minimum(2 * stats.t.sf((np.abs(effects) - 0.5) / errors, df), 1)
    )
    np.testing.assert_allclose([rows.low, rows.high], stats.t.interval(0.95, df, effects, errors), atol=1e-6)


def shifted(effects_of_studies):
    simulated = pydes.simulate.expression(n_studies=2, n_donors=30, effect=0)
    adata = simulated.data
    for study, effects in zip(
        ("study_1", "study_2"), effects_of_studies(adata, simulated.gene_sets), strict=True
    ):
        adata.X[(adata.obs["study"] == study) & (adata.obs["group"] == "test")] += effects
    return pydes.score(adata, CONTRAST, study="study", pair="donor"), simulated.gene_sets


@pytest.mark.filterwarnings("ignore:.*of its genes go")
def test_opposite_shifts_of_all_genes_make_no_discovery_and_are_said():
    scores, gene_sets = shifted(lambda *_: (0.8, -0.8))
    with pytest.warns(pydes.PydesWarning, match="anti-correlated|cut|go up"):
        kept = pydes.enrich(scores, gene_sets, center=False)
    result = pydes.enrich(scores, gene_sets)
    assert (kept.genes["fdr"] <= 0.05).mean() > 0.5
    assert not result.notes["message"].str.contains("anti-correlated|were cut").any()
    assert result.genes["fdr"].min() > 0.05
    assert result.findings.empty
    np.testing.assert_allclose(result.studies["shift"], [0.8, -0.8], atol=0.05)
    assert "All genes share a large shift" in " ".join(repr(result).split())


def test_a_set_that_stays_while_most_genes_rise_does_not_fall():
    def effects(adata, gene_sets):
        inside = adata.var_names.isin(gene_sets["set_1"])
        return 1.0 * ~inside * (np.arange(adata.n_vars) % 4 > 0), 1.0 * inside

    result = pydes.enrich(*shifted(effects))
    assert result.by_study.query("set == 'set_1'")["direction"].tolist() == [0, 1]
    assert result.sets["qvalue"].min() > 0.05
    assert "go up in study_1" in " ".join(repr(result).split())


def test_min_effect_drops_a_small_reversal_and_keeps_a_large_one():
    rng = np.random.default_rng(0)
    effects = pd.DataFrame(rng.normal(0, 0.05, (2000, 2)), columns=["A", "B"]).add_prefix("G", axis="index")
    effects.iloc[:30] += [0.3, -0.3]
    effects.iloc[30:60] += [1.0, -1.0]
    scores = pydes.Scores(
        effects / 0.05, effects, pd.DataFrame(index=effects.columns), errors=0 * effects + 0.05
    )
    sets = {"small": effects.index[:30], "large": effects.index[30:60]}
    assert set(pydes.enrich(scores, sets).sets["verdict"]) == {"reverses"}
    result = pydes.enrich(scores, sets, min_effect=0.5)
    assert result.sets["qvalue"].le(0.05).to_dict() == {"large": True, "small": False}
    assert set(result.genes.index[result.genes["fdr"] <= 0.05]) == set(sets["large"])
    assert set(pydes.enrich(scores, sets, min_effect=3).sets["verdict"]) == {""}
    with pytest.raises(InputError, match="min_effect needs log2 fold changes"):
        pydes.enrich(replace(scores, effects=effects * np.nan), sets, min_effect=0.5)
