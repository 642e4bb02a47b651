from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pydes
from pydes import InputError, PydesWarning
from pydes.paper import mixture
from tests.stats.rules import assert_one_story

CONTRAST = ("group", "test", "reference")


@pytest.fixture(scope="module")
def simulated():
    return pydes.simulate.expression()


@pytest.fixture(scope="module")
def scores(simulated):
    return pydes.score(simulated.data, CONTRAST, study="study", pair="donor")


@pytest.fixture(scope="module")
def result(scores, simulated):
    return pydes.enrich(scores, simulated.gene_sets)


def called(result):
    return set(result.sets.index[result.sets["qvalue"] <= 0.05])


def test_the_planted_sets_lead_with_their_pattern_and_drivers(result, simulated):
    assert called(result) == set(simulated.enriched) == set(result.sets.index[:4])
    assert set(result.sets["verdict"][:4]) == {"reverses"}
    directions = result.by_study["direction"][:16] * np.tile([1, 1, -1, -1], 4)
    assert directions.min() >= 0
    assert directions.mean() > 0.8
    assert result.beyond_noise.found

    discordant = simulated.truth.index[(simulated.truth.max(axis=1) > 0) & (simulated.truth.min(axis=1) < 0)]
    drivers = result.drivers.query("set == 'set_1'")
    assert len(set(drivers["gene"]) ^ set(discordant.intersection(simulated.gene_sets["set_1"]))) <= 2
    assert drivers["probability"].is_monotonic_decreasing
    assert result.model.theta == pytest.approx(len(discordant) / len(simulated.truth), rel=0.25)


def test_the_tables_agree_with_each_other(result):
    probability = result.genes["probability"]
    observed = [probability[genes].sum() for genes in result.members.values()]
    np.testing.assert_allclose(result.sets["observed"], observed)
    np.testing.assert_allclose(result.sets["fold"], observed / result.sets["expected"])
    assert_one_story(result)
    assert (result.sets["qvalue"] >= result.sets["pvalue"]).all()
    assert result.model.log_likelihood == pydes.fit(result.scores).log_likelihood


@pytest.mark.parametrize("bare", [False, True])
def test_reordering_and_swapping_the_groups_change_nothing(simulated, scores, bare):
    shuffled = simulated.data[::-1, np.random.default_rng(0).permutation(simulated.data.n_vars)].copy()
    shuffled.obs["study"] = shuffled.obs["study"].cat.reorder_categories(scores.z.columns[::-1])
    swapped = pydes.score(shuffled, ("group", "reference", "test"), study="study", pair="donor")
    first, second = (pydes.enrich(it.z if bare else it, simulated.gene_sets) for it in (scores, swapped))
    assert_frame_equal(first.sets.drop(columns="pattern"), second.sets.drop(columns="pattern"), rtol=1e-5)


def test_the_workers_change_nothing(scores, simulated, result):
    with ProcessPoolExecutor(1, get_context("spawn")) as processes:
        for workers in ({"n_jobs": 1}, {"n_jobs": 3}, {"executor": processes}):
            assert_frame_equal(
                pydes.enrich(scores, simulated.gene_sets, **workers).sets, result.sets, rtol=0, atol=0
            )


def test_the_input_is_left_as_it_was(simulated, scores):
    z = scores.z.copy()
    pydes.enrich(z, simulated.gene_sets)
    assert_frame_equal(z, scores.z)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"set_1", "set_2"}),
        ({"min_each": 2}, {"set_2"}),
        ({"event": "up"}, {"set_3"}),
        ({"event": "down"}, {"set_4"}),
        ({"event": "concordant"}, {"set_3", "set_4"}),
    ],
)
def test_each_event_finds_its_own_sets(options, expected):
    simulated = pydes.simulate.z_scores(n_enriched=0, discordant_share=0.02, concordant_share=0.1)
    z = simulated.data.copy()
    for number, signs in enumerate([(1, 1, 1, -1), (1, 1, -1, -1), (1, 1, 1, 1), (-1, -1, -1, -1)], start=1):
        genes = simulated.gene_sets[f"set_{number}"][:25]
        z.loc[genes] += 4 * np.array(signs) - simulated.truth.loc[genes]
    assert called(pydes.enrich(z, simulated.gene_sets, **options)) == expected


def test_genes_in_too_few_studies_are_outside_the_universe(scores, simulated):
    z = scores.z.copy()
    z.iloc[:5, 1:] = np.nan
    z.iloc[5:8, 2:] = np.nan
    result = pydes.enrich(z, simulated.gene_sets)
    assert list(result.genes.index) == list(z.index[5:])
    assert list(result.genes["n_studies"][:4]) == [2, 2, 2, 4]
    assert result.sets.loc["set_1", "n_genes"] == 35
    assert result.notes.query("message.str.contains('fewer than 2 studies')")["count"].item() == 5


def test_noise_alone_is_not_beyond_noise():
    simulated = pydes.simulate.z_scores(effect=0, correlation=0.3)
    result = pydes.enrich(simulated.data, simulated.gene_sets)
    assert not called(result)
    assert result.beyond_noise.sentence.startswith("No more genes look discordant")


def test_a_fit_that_does_not_converge_says_so(scores, simulated, monkeypatch):
    monkeypatch.setattr(mixture, "MAX_PASSES", 2)
    with pytest.warns(PydesWarning, match="did not converge"):
        result = pydes.enrich(scores, simulated.gene_sets)
    assert not result.model.converged
    assert "did not converge" in result.notes["message"][0]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda z: z.assign(study_2=np.nan), {}, "study_2"),
        (lambda z: z.assign(study_2=z["study_1"]), {}, "same z-scores"),
        (lambda z: z.assign(study_2=z["study_2"].abs()), {}, "'study_2' have one sign"),
        (lambda z: z * 1e6, {}, "too large"),
        (pd.DataFrame.copy, {"min_each": 3}, "measured in 6 studies"),
        (pd.DataFrame.copy, {"min_size": 41}, "they have 40 to 40"),
        (pd.DataFrame.copy, {"max_size": 5}, "max_size must be"),
        (pd.DataFrame.copy, {"constrain": "no"}, "constrain must be True or False"),
        (pd.DataFrame.copy, {"independent": "False"}, "independent must be True or False"),
    ],
)
def test_bad_input_is_refused_with_its_cause(scores, simulated, change, options, message):
    with pytest.raises(InputError, match=message):
        pydes.enrich(change(scores.z), simulated.gene_sets, **options)


def test_a_written_folder_serves_as_scores(scores, result, simulated, tmp_path):
    for name, written in {"scores": scores, "run": result}.items():
        written.write(tmp_path / name)
        assert_frame_equal(pydes.enrich(tmp_path / name, simulated.gene_sets).sets, result.sets)


@pytest.mark.parametrize("seed", range(8))
def test_the_only_discordant_set_of_a_concordant_genome_is_found(seed):
    plan = {"n_genes": 8000, "n_studies": 2, "n_sets": 100, "n_enriched": 1, "correlation": 0}
    simulated = pydes.simulate.z_scores(
        effect=2.5, concordant_share=0.04, discordant_share=0, rng=seed, **plan
    )
    assert pydes.enrich(simulated.data, simulated.gene_sets).sets["pvalue"].idxmin() == "set_1"
    assert called(pydes.enrich(simulated.data, simulated.gene_sets, correlation=0.05)) == {"set_1"}


@pytest.mark.filterwarnings("ignore:Few genes look unchanged")
def test_no_pattern_contradicts_a_clear_z_score():
    rng = np.random.default_rng(0)
    z = pd.DataFrame(
        rng.choice([-2.5, 0, 2.5], (3000, 1)) + rng.normal(0, 1.3, (3000, 12)), columns=[*"ABCDEFGHIJKL"]
    )
    z = z.add_prefix("G", axis="index")
    z.loc["G0"] = [-2.2, *[3] * 11]
    result = pydes.enrich(z, {"some": z.index[:30]}, independent=True)
    assert result.genes.loc["G0", "pattern"] == f"up: {', '.join(z.columns[1:])}; down: A"


@pytest.mark.parametrize("event", ["up", "concordant"])
def test_a_concordant_gene_agrees_in_its_own_z_scores_and_in_most_studies(event):
    rng = np.random.default_rng(0)
    z = pd.DataFrame(rng.choice([-4, 0, 4], (3000, 1)) + rng.normal(0, 2, (3000, 6))).add_prefix(
        "G", axis="index"
    )
    z.iloc[0] = [9, 9, *[np.nan] * 4]
    genes = pydes.enrich(z, {"some": z.index[:30]}, event=event, independent=True).genes
    signs = np.sign(z.loc[genes.index[(genes["fdr"] <= 0.05) | (genes["probability"] >= 0.5)]])
    assert len(signs) > 100
    assert signs.nunique(axis=1).max() == 1
    assert "G0" not in genes.index


def test_one_study_is_enough(scores, simulated, tmp_path):
    result = pydes.enrich(scores["study_3"], simulated.gene_sets)
    assert set(result.findings["verdict"]) == {"changes"}
    assert set(result.findings.index[result.findings["effect"] < 0]) >= set(simulated.enriched)
    np.testing.assert_allclose(result.sets["qvalue"], result.by_study["qvalue"])
    assert result.beyond_noise.sentence.startswith("More genes look changed")
    assert_frame_equal(pydes.load(result.write(tmp_path)).findings, result.findings)


def test_the_papers_fdr_and_theta_appear_only_with_the_papers_model(scores, simulated, result):
    paper = pydes.enrich(scores, simulated.gene_sets, constrain=False)
    assert ["des_fdr" in own.sets for own in (result, paper)] == [False, True]
    assert ["theta" in repr(own) for own in (result, paper)] == [False, True]
    assert result.sets["des"][simulated.enriched].min() > 0.99
