"""A small seeded part of benchmarks/calibration.py, on the noise of the shipped influenza data."""

from itertools import islice

import numpy as np
import pytest
from scipy import stats

import pydes
from benchmarks.cohorts import cohort
from benchmarks.scenarios import SIZE_ONLY, SPIKED, Scenario, draw
from pydes.paper.des import posterior_fdr

pytestmark = pytest.mark.filterwarnings("ignore::pydes.PydesWarning")


@pytest.fixture(scope="module")
def analyse():
    gene_sets = dict(islice(pydes.datasets.gene_ontology().items(), 0, None, 20))

    def runs(scenario, count, bare=False):
        for run in range(count):
            trial = draw(scenario, run, [cohort("influenza")], gene_sets)
            scores = pydes.score(trial.values, **trial.arguments)
            yield trial, pydes.enrich(scores.z if bare else scores, gene_sets, event=scenario.event, n_jobs=1)

    return runs


@pytest.mark.parametrize(
    ("scenario", "bare"),
    [
        (Scenario("no effect"), False),
        (Scenario("no effect"), True),
        (Scenario("no effect", "shared donors", 2), False),
        (Scenario("same sign, size differs by study", "shared control"), False),
        (Scenario("no effect", "shared control", event="concordant"), True),
        (Scenario("a random tenth discordant", "uneven coverage"), False),
    ],
)
def test_null_runs_rarely_make_a_call(analyse, scenario, bare):
    with_a_call = sum(result.sets["qvalue"].min() <= 0.05 for _, result in analyse(scenario, 12, bare))
    assert with_a_call <= stats.binom.isf(0.02, 12, 0.05)


def test_a_shared_control_is_not_concordance_beyond_noise(analyse):
    runs = analyse(Scenario("no effect", "shared control", event="concordant"), 6, bare=True)
    assert sum(result.beyond_noise.found for _, result in runs) <= 1


def test_the_papers_fdr_does_make_calls_on_such_noise(analyse):
    runs = analyse(Scenario("no effect"), 6)
    assert sum(posterior_fdr(result.sets["des"].to_numpy()).min() <= 0.05 for _, result in runs) >= 3


@pytest.mark.parametrize("bare", [False, True])
def test_spiked_sets_are_found(analyse, bare):
    found = [
        result.sets["qvalue"][trial.special] <= 0.05 for trial, result in analyse(Scenario(SPIKED), 4, bare)
    ]
    assert np.mean(found) >= 0.9


def test_sets_that_differ_only_in_size_are_not_called(analyse):
    runs = analyse(Scenario(SIZE_ONLY), 6)
    assert np.mean([result.sets["qvalue"][trial.special] <= 0.05 for trial, result in runs]) <= 0.05


def test_random_sets_among_discordant_genes_get_pvalues_that_are_valid_and_not_wasteful():
    plan = {"n_genes": 40_000, "n_sets": 1000, "n_enriched": 0, "discordant_share": 0.25, "correlation": 0}
    simulated = pydes.simulate.expression(**plan)
    scores = pydes.score(simulated.data, ("group", "test", "reference"), study="study", pair="donor")
    pvalues = pydes.enrich(scores, simulated.gene_sets).sets["pvalue"]
    assert stats.kstest(pvalues, "uniform", alternative="greater").pvalue > 0.001
    assert (pvalues <= 0.05).mean() > 0.02


@pytest.mark.parametrize(("reversed_share", "verdict"), [(1.0, "reverses"), (0.5, "differs")])
def test_a_drug_that_moves_a_sets_genes_at_random_does_not_reverse_it(reversed_share, verdict):
    simulated = pydes.simulate.expression(n_studies=2, effect=0)
    adata = simulated.data
    genes = adata.var_names.get_indexer(simulated.gene_sets["set_1"])
    for study, effects in {
        "study_1": 3,
        "study_2": np.where(np.arange(40) < 40 * reversed_share, -3, 3),
    }.items():
        adata.X[np.ix_((adata.obs["study"] == study) & (adata.obs["group"] == "test"), genes)] += effects
    scores = pydes.score(adata, ("group", "test", "reference"), study="study", pair="donor")
    assert pydes.enrich(scores, simulated.gene_sets).sets.loc["set_1", "verdict"] == verdict
