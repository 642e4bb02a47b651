"""Error rates on the noise of the shipped influenza data. A fifth of its genes keeps the runs cheap."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

import pydes
from benchmarks.cohorts import Cohort, cohort
from benchmarks.scenarios import SIZE_ONLY, SPIKED, Scenario, draw
from pydes.paper.des import posterior_fdr
from tests.error_rates import MOST_FALSE, RUNS, assert_rare

pytestmark = pytest.mark.filterwarnings("ignore::pydes.PydesWarning")


@cache
def small_genome():
    flu = cohort("influenza")
    noise = Cohort(flu.genes[::5], flu.test[::5], flu.reference[::5])
    hallmark = pydes.gene_sets("hallmark")
    return noise, {name: noise.genes.intersection(genes).tolist() for name, genes in hallmark.items()}


def analyse(scenario, count=RUNS, bare=False):
    noise, gene_sets = small_genome()
    for run in range(count):
        trial = draw(scenario, run, [noise], gene_sets)
        scores = pydes.score(trial.values, **trial.arguments)
        yield trial, pydes.enrich(scores.z if bare else scores, gene_sets, event=scenario.event, n_jobs=1)


def claims_opposition(sets):
    return (sets["qvalue"] <= 0.05) | (sets["verdict"] == "reverses")


def test_the_check_passes_a_rate_of_5_percent_and_fails_one_of_20():
    assert stats.binom.cdf(MOST_FALSE, RUNS, 0.05) >= 0.99
    assert stats.binom.sf(MOST_FALSE, RUNS, 0.2) >= 0.9


@pytest.mark.parametrize(
    ("design", "n_studies", "bare"), [("paired", 3, False), ("paired", 3, True), ("shared donors", 2, False)]
)
def test_studies_with_no_effect_rarely_have_a_finding(design, n_studies, bare):
    runs = analyse(Scenario("no effect", design, n_studies), bare=bare)
    assert_rare([not result.findings.empty or result.beyond_noise.found for _, result in runs])


@pytest.mark.parametrize(
    ("truth", "design"),
    [
        ("same sign, size differs by study", "shared control"),
        ("a random tenth discordant", "uneven coverage"),
    ],
)
def test_changes_that_favour_no_set_rarely_oppose_one(truth, design):
    runs = analyse(Scenario(truth, design, n_studies=3))
    assert_rare([claims_opposition(result.sets).any() for _, result in runs])


def test_a_shared_control_is_rarely_concordance():
    runs = analyse(Scenario("no effect", "shared control", 3, event="concordant"), bare=True)
    assert_rare([result.beyond_noise.found for _, result in runs])


def test_a_set_that_differs_only_in_size_is_rarely_opposed():
    runs = analyse(Scenario(SIZE_ONLY, n_studies=2))
    assert_rare([claims_opposition(result.sets)[trial.special[0]] for trial, result in runs])


def test_the_papers_fdr_does_make_calls_on_such_noise():
    runs = analyse(Scenario("no effect"), 10)
    assert sum(posterior_fdr(result.sets["des"].to_numpy()).min() <= 0.05 for _, result in runs) >= 4


@pytest.mark.parametrize("bare", [False, True])
def test_spiked_sets_are_found(bare):
    runs = analyse(Scenario(SPIKED), 6, bare)
    assert np.mean([result.sets["qvalue"][trial.special] <= 0.05 for trial, result in runs]) >= 0.9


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
