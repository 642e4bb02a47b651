"""Error rates and power on the noise of paired cohorts, beside the paper's FDR."""

from collections.abc import Iterator

import pandas as pd

import pydes
from benchmarks.cohorts import COHORTS, cohort, kegg
from benchmarks.harness import Figure
from benchmarks.reversal_cases import lone_reversal
from benchmarks.scenarios import SIZE_ONLY, SPIKED, Scenario, Trial, draw
from benchmarks.trials import LEVEL, RUNS, Outcome, most_false, workers
from pydes.paper.des import posterior_fdr

SAMPLES, BARE, VERDICT = "pydes, qvalue", "pydes, qvalue from z only", "pydes, verdict"
NO_GENE_IS_DISCORDANT = ("no effect", "one effect in all studies", "same sign, size differs by study")
SCENARIOS = [
    *(Scenario("no effect", n_studies=n_studies) for n_studies in (2, 20)),
    *(Scenario(SPIKED, n_studies=n_studies) for n_studies in (2, 6)),
    Scenario("one effect in all studies"),
    Scenario("a random tenth discordant", "counts"),
    Scenario("a random tenth discordant", "uneven coverage"),
    Scenario("no effect", "shared donors"),
    Scenario("same sign, size differs by study", "shared control"),
    Scenario(SIZE_ONLY),
    Scenario("no effect", "shared control", event="concordant"),
]


def run() -> Iterator[Figure]:
    at_most = dict.fromkeys(("runs with a call", "runs beyond noise"), most_false(RUNS))
    at_most |= {"share of those called": LEVEL, "false discoveries": LEVEL}
    with workers() as repeat:
        for scenario in SCENARIOS:
            for (counted, method), value in repeat(one_run, scenario, runs=RUNS).mean().items():
                yield Figure(
                    f"{scenario.name}, {scenario.design}, {scenario.truth}: {counted}",
                    method,
                    value,
                    at_least=0.9 if (counted, method) == ("power", SAMPLES) else None,
                    at_most=at_most.get(counted) if method in (SAMPLES, BARE, VERDICT) else None,
                    detail=f"{RUNS} runs",
                )
        found = repeat(lone_run, 12, runs=10).mean().item()
        yield Figure("a set that reverses in one of 12 studies: power", VERDICT, found, 0.8, detail="10 runs")


def lone_run(n_studies: int, number: int) -> Outcome:
    scores, genes = lone_reversal(number, n_studies)
    sets = pydes.enrich(scores, kegg() | {"exchanged": genes}, n_jobs=1).sets
    return {("power", VERDICT): sets.loc["exchanged", "verdict"] == "reverses"}


def one_run(scenario: Scenario, number: int) -> Outcome:
    trial = draw(scenario, number, [cohort(name) for name in COHORTS], kegg())
    scores = pydes.score(trial.values, **trial.arguments)
    options = {"event": scenario.event, "n_jobs": 1}
    result, bare = (pydes.enrich(given, kegg(), **options) for given in (scores, scores.z))
    qvalues = {
        SAMPLES: result.sets["qvalue"],
        BARE: bare.sets["qvalue"],
        "paper's FDR": pd.Series(posterior_fdr(result.sets["des"].to_numpy()), result.sets.index),
    }
    calls = {method: own <= LEVEL for method, own in qvalues.items()}
    if scenario.event == "discordant":
        calls[VERDICT] = result.sets["verdict"] == "reverses"
    outcome = {
        (counted, method): value
        for method, called in calls.items()
        for counted, value in _judge(called, scenario, trial, result).items()
    }
    if scenario.truth in NO_GENE_IS_DISCORDANT:
        outcome["runs beyond noise", SAMPLES] = result.beyond_noise.found
    return outcome


def _judge(called: pd.Series, scenario: Scenario, trial: Trial, result: pydes.Enrichment) -> dict[str, float]:
    if not trial.special:
        return {"runs with a call": called.any()}
    special = called[called.index.intersection(trial.special)].mean()
    if scenario.truth == SIZE_ONLY:
        return {"share of those called": special}
    # Sets overlap, so a call is false only if the set is no richer in spiked genes than the genome.
    spiked = result.genes.index.isin(trial.special_genes)
    false = called & (result.membership @ spiked / result.sets["n_genes"] <= spiked.mean())
    return {"power": special, "false discoveries": false.sum() / max(called.sum(), 1)}
