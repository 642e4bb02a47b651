"""Error rates and power on real noise, beside the paper's FDR, a Fisher test and limma's camera."""

import os
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat

import numpy as np
import pandas as pd
from scipy import stats

import pydes
from benchmarks.calibration_peers import camera_calls, fisher_calls
from benchmarks.cohorts import CANCERS, COHORTS, cohort, kegg, tumours
from benchmarks.harness import Figure
from benchmarks.scenarios import SIZE_ONLY, SPIKED, Scenario, Trial, draw
from pydes import progress

AS_GRID = True
RUNS = int(os.environ.get("RUNS", 100))
LEVEL = 0.05
SAMPLES, BARE = "pydes", "pydes, z only"
NO_GENE_IS_DISCORDANT = ("no effect", "one effect in all studies", "same sign, size differs by study")
NULLS = [
    *((truth, "paired") for truth in NO_GENE_IS_DISCORDANT),
    ("a random tenth discordant", "paired"),
    ("no effect", "unpaired"),
    ("no effect", "counts"),
    ("a random tenth discordant", "counts"),
    ("no effect", "shared donors"),
    ("no effect", "shared control"),
    ("same sign, size differs by study", "shared control"),
    ("a random tenth discordant", "uneven coverage"),
]


def run() -> Iterator[Figure]:
    yield from real_findings()
    with ProcessPoolExecutor() as pool:
        for n_studies in (2, 6, 20):
            for truth, design in NULLS:
                yield from null_figures(Scenario(truth, design, n_studies), pool)
            yield from size_figures(Scenario(SIZE_ONLY, "paired", n_studies), pool)
            yield from spiked_figures(Scenario(SPIKED, "paired", n_studies), pool)


def null_figures(scenario: Scenario, pool: ProcessPoolExecutor) -> Iterator[Figure]:
    outcomes = _outcomes(scenario, pool)
    work = f"{scenario.name}, {scenario.design}, {scenario.truth}: runs with a call"
    for method, rate in outcomes["any"].items():
        yield Figure(work, method, rate, at_most=0.1 if method in (SAMPLES, BARE) else None)
    if scenario.truth in NO_GENE_IS_DISCORDANT:
        yield Figure(work, "beyond noise", outcomes["beyond noise"][SAMPLES], at_most=0.1)


def size_figures(scenario: Scenario, pool: ProcessPoolExecutor) -> Iterator[Figure]:
    work = f"{scenario.name}, {scenario.truth}: share of those called"
    for method, rate in _outcomes(scenario, pool)["special"].items():
        yield Figure(work, method, rate, at_most=0.05 if method in (SAMPLES, BARE) else None)


def spiked_figures(scenario: Scenario, pool: ProcessPoolExecutor) -> Iterator[Figure]:
    outcomes, name = _outcomes(scenario, pool), f"{scenario.name}, spiked"
    for method, outcome in outcomes.iterrows():
        ours = method in (SAMPLES, BARE)
        yield Figure(
            f"{name}: power", method, outcome["special"], at_least=0.9 if method == SAMPLES else None
        )
        yield Figure(f"{name}: false discoveries", method, outcome["false"], at_most=0.05 if ours else None)
    yield Figure(f"{name}: power", "beyond noise", outcomes["beyond noise"][SAMPLES])


def real_findings() -> Iterator[Figure]:
    """Of the sets that beat plain random draws of genes across seven cancers, the share still called."""
    values, sheets = zip(*map(tumours, CANCERS), strict=True)
    data = dict(zip(CANCERS, values, strict=True))
    scores = pydes.score(
        data, samples=pd.concat(sheets), contrast=("tissue", "tumor", "normal"), pair="patient"
    )
    results = {SAMPLES: _enrich(scores), BARE: _enrich(scores.z)}
    probability, sets = results[SAMPLES].genes["probability"].to_numpy(), results[SAMPLES].sets
    rng = np.random.default_rng(0)
    sizes = sets["n_genes"].to_numpy()
    draws = (rng.choice(probability, sizes.max(), replace=False).cumsum()[sizes - 1] for _ in range(100_000))
    pvalues = (1 + sum(sums >= sets["observed"].to_numpy() for sums in draws)) / 100_001
    by_sampling = sets.index[stats.false_discovery_control(pvalues) <= LEVEL]
    for method, result in results.items():
        kept = (result.sets["qvalue"][by_sampling] <= LEVEL).mean()
        yield Figure(
            f"7 cancers: share kept of {len(by_sampling)} sets that gene sampling calls", method, kept, 0.8
        )


def _outcomes(scenario: Scenario, pool: ProcessPoolExecutor) -> pd.DataFrame:
    """Methods x outcomes, averaged over the runs."""
    runs = pool.map(one_run, repeat(scenario), range(RUNS), chunksize=5)
    return pd.concat(runs).groupby(level=0, sort=False).mean()


@progress.silenced()
def one_run(scenario: Scenario, number: int) -> pd.DataFrame:
    trial = draw(scenario, number, [cohort(name) for name in COHORTS], kegg())
    scores = pydes.score(trial.values, **trial.arguments)
    result, bare = (
        _enrich(it, event=scenario.event, min_each=scenario.min_each) for it in (scores, scores.z)
    )
    calls = {SAMPLES: result.sets["qvalue"] <= LEVEL, BARE: bare.sets["qvalue"] <= LEVEL}
    calls["paper's FDR"] = result.sets["des_fdr"] <= LEVEL
    if scenario.event == "discordant" and scenario.min_each == 1:
        calls["Fisher"] = fisher_calls(scores.z, result.members, LEVEL)
        if scenario.design == "paired" and scenario.n_studies == 6:
            calls["camera"] = camera_calls(trial, result.members, LEVEL)
    outcomes = pd.DataFrame({name: _judge(called, trial, result) for name, called in calls.items()}).T
    return outcomes.assign(**{"beyond noise": float(result.beyond_noise.found)})


def _judge(called: pd.Series, trial: Trial, result: pydes.Enrichment) -> dict[str, float]:
    """Sets overlap, so a call is false if the set is no richer in spiked genes than the genome."""
    spiked = result.genes.index.isin(trial.special_genes)
    shares = result.membership @ spiked / result.sets["n_genes"]
    false = called & (shares <= spiked.mean())
    special = called[called.index.intersection(trial.special)]
    return {
        "any": float(called.any()),
        "special": special.mean(),
        "false": false.sum() / max(called.sum(), 1),
    }


def _enrich(scores: pydes.Scores | pd.DataFrame, **options: object) -> pydes.Enrichment:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pydes.PydesWarning)
        return pydes.enrich(scores, kegg(), n_jobs=1, **options)
