from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import pydes
from pydes.stats.findings import group_leaders
from tests.stats.rules import assert_one_estimate, assert_one_story

pytestmark = pytest.mark.filterwarnings("ignore::pydes.PydesWarning")
GENES = pd.Index([f"G{number}" for number in range(2000)])
SETS = {f"set {number}": GENES[40 * number : 40 * number + 40] for number in range(20)}


def tables(*sizes, seed=0, error=0.2):
    """Studies with these true effects in the first set, or with these genes x studies effects."""
    true = np.zeros((len(GENES), len(sizes)))
    true[:40] = np.column_stack([np.broadcast_to(size, 40) for size in sizes])
    effects = pd.DataFrame(np.random.default_rng(seed).normal(true, error), GENES).add_prefix("study ")
    return pydes.Scores(
        effects / error, effects, pd.DataFrame(index=effects.columns), errors=0 * effects + error
    )


def enrich(scores, **options):
    return pydes.enrich(scores, SETS, independent=True, **options)


@pytest.mark.parametrize(
    ("sizes", "verdict", "rests_on"),
    [
        ([1, 1, -1], "reverses", "study 2"),
        ([1, 0.5, 2, 1], "consistent", ""),
        ([1, 1, 0], "consistent", "study 0, study 1"),
        ([np.resize([1, -1], 40), np.resize([-1, 1], 40), 0], "discordant", "study 0, study 1"),
        ([0.09] * 14, "pooled", ""),
        ([0, 0, 1, 0], "differs", "study 2"),
        ([1], "changes", "study 0"),
        ([1] + [0] * 13, "differs", "study 0"),
    ],
)
def test_each_kind_of_set_gets_its_verdict_and_says_what_it_rests_on(sizes, verdict, rests_on):
    result = enrich(tables(*sizes))
    assert result.findings[["verdict", "rests_on"]].to_dict("index") == {
        "set 0": {"verdict": verdict, "rests_on": rests_on}
    }
    assert_one_story(result)


@settings(max_examples=15, deadline=None)
@given(st.integers(0, 2**32 - 1), st.integers(1, 6))
def test_the_tables_tell_one_story_whatever_the_data(seed, n_studies):
    rng, scores = np.random.default_rng(seed), tables(*[0] * n_studies, seed=seed)
    of_sets = rng.normal(rng.normal(0, 0.2, (50, 1)), 0.15, (50, n_studies)).repeat(40, axis=0)
    effects = (scores.effects + of_sets + rng.normal(0, 0.1, n_studies)).mask(
        rng.random(scores.z.shape) < 0.2
    )
    scores = replace(scores, z=effects / 0.2, effects=effects)
    assert_one_story(enrich(scores))
    assert_one_estimate(scores.meta_analysis(), "pooled_pvalue")


def test_what_a_finding_rests_on_is_what_leaving_out_shows():
    scores = tables(0, 0, 0, 0)
    effects = scores.effects + np.random.default_rng(1).normal(0.1, 0.2, (50, 4)).repeat(40, axis=0)
    result = enrich(replace(scores, z=effects / 0.2, effects=effects), center=False)
    lost = ~(result.leave_one_out().loc[result.findings.index] <= 0.05)
    assert result.findings["verdict"].nunique() > 2
    assert result.findings["rests_on"].tolist() == [", ".join(lost.columns[row]) for row in lost.to_numpy()]


def test_no_pvalue_jumps_as_a_sets_genes_turn_from_responsive_to_opposed():
    signs = np.random.default_rng(0).choice([-1.0, 1.0], 40)

    def log_p(turn):
        scores = tables(1.0, np.where(np.arange(40) < 24, 1 - turn, signs))
        return np.log10(enrich(scores).sets.loc["set 0", "pvalue"])

    ends = [(turn, log_p(turn)) for turn in (0, 2)]
    assert ends[0][1] > -1 > -3 > ends[1][1]
    for _ in range(12):  # close in on where it passes 0.01
        middle = (ends[0][0] + ends[1][0]) / 2
        found = log_p(middle)
        ends[int(found < -2)] = middle, found
    assert ends[0][1] - ends[1][1] < 0.05


def test_a_sets_estimates_depend_on_no_other_set_or_study():
    scores = tables(1, 0.3, -1)
    columns = ["effect", "low", "high", "pvalue", "z"]
    whole = enrich(scores).by_study.set_index(["set", "study"])[columns]
    part = pydes.enrich(scores[["study 1"]], {"set 0": SETS["set 0"]}).by_study.set_index(["set", "study"])
    pd.testing.assert_frame_equal(part[columns], whole.loc[part.index])


def test_studies_that_measured_other_genes_neither_differ_nor_oppose():
    scores = tables(*[np.repeat([2, 0, -2], [15, 10, 15])] * 2)
    z = scores.z.copy()
    z.iloc[:15, 0] = z.iloc[25:40, 1] = np.nan
    result = enrich(replace(scores, z=z))
    rows = result.by_study.query("set == 'set 0'")
    assert rows["effect"].tolist() == pytest.approx([-1.2, 1.2], abs=0.15)
    np.testing.assert_allclose(rows["shared_effect"], scores.effects[15:25].mean())
    assert result.sets.loc["set 0", "verdict"] == "changes"


def test_drivers_carry_their_sets_verdict():
    agreeing = np.repeat([1.0, 0.0], [30, 10])
    odd = np.repeat([0.0, 3.0], [38, 2])
    drivers = enrich(tables(agreeing + odd, agreeing - odd, agreeing)).drivers
    assert set(drivers["gene"]) == set(GENES[:30])
    assert drivers["z"].is_monotonic_decreasing


def test_a_set_follows_the_leader_that_holds_most_of_its_signal():
    signal = [
        [1, 1, 0, 0, 0],
        [0, 0, 1, 1, 0],
        [0, 1, 2, 0, 4],
        [0, 1, 0, 0, 4],
        [1, 1, 0, 0, 0],
        [1, 1, 0, 0, 0],
    ]
    verdicts = np.array(["consistent"] * 4 + ["differs", ""])
    assert group_leaders(verdicts, sparse.csr_array(np.array(signal, float))).tolist() == [0, 1, 1, 3, 4, 5]


@pytest.mark.parametrize(("background", "first"), [(1, "consistent"), (-1, "reverses")])
def test_replication_leads_where_the_studies_agree(background, first):
    scores = tables(1, -1)
    effects = scores.effects + np.outer(np.random.default_rng(1).normal(0, 0.2, len(GENES)), [1, background])
    effects.iloc[40:80] += 1
    result = enrich(replace(scores, z=effects / 0.2, effects=effects))
    assert (result.findings["verdict"].iloc[0], result.sets["verdict"].iloc[0]) == (first, "reverses")


@pytest.mark.parametrize("bare", [False, True])
def test_a_third_study_does_not_make_other_genes_a_reversal(bare):
    genes = np.repeat([1.0, -1.0], [28, 12])
    scores = tables(genes, genes, 3 * genes)
    z = scores.z.copy()
    z.iloc[:28, 1] = np.nan
    result = enrich(z if bare else replace(scores, z=z))
    assert result.by_study.query("set == 'set 0'")["z"].iloc[1] < -3
    assert result.sets.loc["set 0", "verdict"] not in ("reverses", "discordant")


def test_a_study_that_defies_a_replicating_set_reverses_it_among_any_number_of_sets():
    rng = np.random.default_rng(0)
    others = {f"other {n}": rng.choice(GENES[40:], 20, replace=False) for n in range(300)}
    result = pydes.enrich(tables(1, 1, -0.3), SETS | others, independent=True, event="up")
    assert result.by_study.query("set == 'set 0'")["qvalue"].iloc[2] > 0.05
    assert result.sets.loc["set 0", "verdict"] == "reverses"


def test_leaving_out_works_where_the_rest_are_too_few_to_reverse():
    result = enrich(tables(1, 1, 1, 1), min_each=2)
    assert result.leave_one_out().loc["set 0"].max() < 0.05
