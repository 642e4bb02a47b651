"""Slopes, interactions and blocks on real noise, and a real interaction."""

import pandas as pd
import pytest

import pydes
from tests.error_rates import RUNS, assert_rare


@pytest.mark.usefixtures("shared_data")
@pytest.mark.parametrize(
    "name", ["a slope over 12 ages", "an interaction, 2 and 10 samples a group", "blocks, between donors"]
)
def test_null_studies_have_few_calls(name):
    from benchmarks.designs import null_run

    outcomes = pd.DataFrame([null_run(name, number, gene_step=5) for number in range(RUNS)])
    outcomes.columns = [counted for counted, _ in outcomes.columns]
    assert_rare(outcomes["runs with a gene"])
    assert_rare(outcomes["runs with a set"])
    assert 0.01 < outcomes["genes with p below 0.05"].mean() < 0.08


@pytest.mark.parametrize("donors", ["pair", "block"])
def test_the_interferon_responses_lead_the_interaction_of_hour_and_condition(donors):
    flu, model = pydes.datasets.influenza(), {"design": "~ condition * hour", donors: "subject"}
    result = pydes.enrich(pydes.score(flu, "condition[symptomatic]:hour", **model), "hallmark")
    assert set(result.sets.index[:2]) == {
        f"HALLMARK_INTERFERON_{kind}_RESPONSE" for kind in ("ALPHA", "GAMMA")
    }
    assert (result.effects.loc[result.sets.index[:2]] > 0).all(axis=None)
