from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pydes.enrichment.changes import Changes
from scipy import stats

import pydes
from pydes import InputError

CONTRAST = ("group", "test", "reference")


def t_tests(effects, errors, df):
    return np.sign(effects) * stats.norm.isf(stats.t.sf(np.abs(effects / errors), df))


@pytest.mark.parametrize("df", [5, 12, 60])
def test_a_least_effect_is_tested_as_students_t_would(df):
    rng = np.random.default_rng(0)
    effects, errors = rng.normal(0, 1, (500, 1)), rng.uniform(0.1, 0.4, (500, 1))
    changes = Changes.from_scores(t_tests(effects, errors, df), effects, errors, False, 0.5)
    np.testing.assert_allclose(changes.up, t_tests(effects - 0.5, errors, df), atol=0.12)
    np.testing.assert_allclose(changes.down, t_tests(-effects - 0.5, errors, df), atol=0.12)


@pytest.mark.parametrize("shift", [0, 0.15, -1.0])
def test_the_shift_is_found_though_a_fifth_of_the_genes_truly_rise(shift):
    rng = np.random.default_rng(0)
    errors = rng.uniform(0.1, 0.3, (5000, 1))
    effects = shift + errors * rng.standard_normal((5000, 1)) + 1.5 * (rng.random((5000, 1)) < 0.2)
    changes = Changes.from_scores(effects / errors, effects, errors, True, 0)
    assert changes.shifts[0] == pytest.approx(shift, abs=0.02)


def test_a_shift_that_spares_faint_genes_does_not_drive_them_the_other_way():
    rng = np.random.default_rng(0)
    expression, errors = rng.uniform(-5, 10, 12_000), np.full((12_000, 1), 0.1)
    effects = (0.8 / (1 + 2.0**-expression))[:, None] + errors * rng.standard_normal((12_000, 1))
    changes = Changes.from_scores(effects / errors, effects, errors, True, 0, expression)
    assert changes.z.std() == pytest.approx(1, abs=0.03)


def test_opposite_shifts_of_all_genes_are_removed_and_noted():
    simulated = pydes.simulate.expression(n_studies=2, n_donors=30, effect=0)
    obs = simulated.data.obs
    simulated.data.X += (
        np.where(obs["study"] == "study_1", 0.8, -0.8) * (obs["group"] == "test")
    ).to_numpy()[:, None]
    scores = pydes.score(simulated.data, CONTRAST, study="study", pair="donor")
    with pytest.warns(pydes.PydesWarning):
        kept = pydes.enrich(scores, simulated.gene_sets, center=False)
    result = pydes.enrich(scores, simulated.gene_sets)
    assert (kept.genes["fdr"] <= 0.05).mean() > 0.5
    assert not result.notes["message"].str.contains("anti-correlated|were cut").any()
    assert result.genes["fdr"].min() > 0.05
    assert set(result.sets["verdict"]) == {""}
    np.testing.assert_allclose(result.studies["shift"], [0.8, -0.8], atol=0.05)
    assert result.notes["message"].str.contains("shift of all genes").sum() == 2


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
