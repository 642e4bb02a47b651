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
    """Of the sets that beat random draws of genes across seven cancers, the share still called."""
    values, sheets = zip(*map(tumours, CANCERS), strict=True)
    data = dict(zip(CANCERS, values, strict=True))
    scores = pydes.score(
        data, samples=pd.concat(sheets), contrast=("tissue", "tumor", "normal"), pair="patient"
    )
    results = {SAMPLES: _enrich(scores), BARE: _enrich(scores.z)}
    full = results[SAMPLES]
    for draws, strata in {
        "all genes": 0 * full.genes["n_studies"],
        "like coverage": full.genes["n_studies"],
    }.items():
        by_sampling = _called_by_sampling(full, strata.to_numpy())
        work = f"7 cancers: share kept of {len(by_sampling)} sets that draws from {draws} call"
        for method, result in results.items():
            yield Figure(work, method, (result.sets["qvalue"][by_sampling] <= LEVEL).mean(), at_least=0.8)


def _called_by_sampling(result: pydes.Enrichment, strata: np.ndarray, n_draws: int = 100_000) -> pd.Index:
    rng, probability = np.random.default_rng(0), result.genes["probability"].to_numpy()
    sums = np.zeros((n_draws, len(result.sets)))
    for stratum in np.unique(strata):
        values, sizes = probability[strata == stratum], (result.membership @ (strata == stratum)).astype(int)
        for row in sums:
            row += np.append(0, rng.choice(values, sizes.max(), replace=False).cumsum())[sizes]
    pvalues = (1 + np.sum(sums >= result.sets["observed"].to_numpy(), axis=0)) / (1 + n_draws)
    return result.sets.index[stats.false_discovery_control(pvalues) <= LEVEL]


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
