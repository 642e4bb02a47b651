"""Error rates and power on the noise of paired cohorts, beside the paper's FDR, a Fisher test and camera."""

from collections.abc import Iterator

import pandas as pd

import pydes
from benchmarks import peers
from benchmarks.cohorts import COHORTS, cohort, kegg
from benchmarks.hard_nulls import COVERAGE, HARD_NULLS
from benchmarks.harness import Figure
from benchmarks.scenarios import SIZE_ONLY, SPIKED, Scenario, Trial, draw
from benchmarks.trials import LEVEL, RUNS, Outcome, most_false, workers
from pydes.paper.des import posterior_fdr

_RUNS = RUNS // 2
SAMPLES, BARE = "pydes", "pydes, z only"
NO_GENE_IS_DISCORDANT = ("no effect", "one effect in all studies", "same sign, size differs by study")
DESIGNS = [
    *((truth, "paired") for truth in NO_GENE_IS_DISCORDANT),
    ("a random tenth discordant", "paired"),
    ("no effect", "unpaired"),
    ("no effect", "counts"),
    ("a random tenth discordant", "counts"),
    ("no effect", "shared donors"),
    ("no effect", "shared control"),
    ("same sign, size differs by study", "shared control"),
    ("a random tenth discordant", "uneven coverage"),
    (SIZE_ONLY, "paired"),
    (SPIKED, "paired"),
]
SCENARIOS = [
    *(Scenario(truth, design, n_studies) for n_studies in (2, 6, 20) for truth, design in DESIGNS),
    Scenario("no effect", event="concordant"),
    Scenario("no effect", "shared control", event="concordant"),
    Scenario("no effect", "shared donors", event="up"),
    Scenario("no effect", min_each=2),
    Scenario(SPIKED, event="concordant"),
]


def run() -> Iterator[Figure]:
    at_most = {"runs with a call": most_false(_RUNS), "runs beyond noise": most_false(_RUNS)}
    at_most |= {"share of those called": LEVEL, "false discoveries": LEVEL}
    with workers() as repeat:
        for name, design in HARD_NULLS.items():
            for (counted, method), value in repeat(design, runs=_RUNS).mean().items():
                target = (
                    (None if name.startswith("2 ") else 0.9, None)
                    if counted == COVERAGE
                    else (None, most_false(_RUNS))
                )
                yield Figure(f"{name}: {counted}", method, value, *target, f"{_RUNS} runs")
        for scenario in SCENARIOS:
            for (counted, method), value in repeat(one_run, scenario, runs=_RUNS).mean().items():
                yield Figure(
                    f"{scenario.name}, {scenario.design}, {scenario.truth}: {counted}",
                    method,
                    value,
                    at_least=0.9 if (counted, method) == ("power", SAMPLES) else None,
                    at_most=at_most.get(counted) if method in (SAMPLES, BARE) else None,
                    detail=f"{_RUNS} runs",
                )


def one_run(scenario: Scenario, number: int) -> Outcome:
    trial = draw(scenario, number, [cohort(name) for name in COHORTS], kegg())
    scores = pydes.score(trial.values, **trial.arguments)
    options = {"event": scenario.event, "min_each": scenario.min_each, "n_jobs": 1}
    result, bare = (pydes.enrich(it, kegg(), **options) for it in (scores, scores.z))
    qvalues = {
        SAMPLES: result.sets["qvalue"],
        BARE: bare.sets["qvalue"],
        "paper's FDR": pd.Series(posterior_fdr(result.sets["des"].to_numpy()), result.sets.index),
    }
    if scenario.event == "discordant" and scenario.min_each == 1:
        qvalues |= {"Fisher": peers.fisher(result), "camera": peers.camera_reversals(peers.camera(result))}
    outcome = {
        (counted, method): value
        for method, own in qvalues.items()
        for counted, value in _judge(own <= LEVEL, scenario, trial, result).items()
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
