"""Error rates of slopes, interactions and blocks on real noise, and a blocked fit's speed."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import pydes
from benchmarks.harness import Figure, against, output_of, seconds
from benchmarks.null_studies import NULL_COHORTS, null_cohort, pathways
from benchmarks.trials import LEVEL, Outcome, most_false, quietly, workers

Null = tuple[np.ndarray, dict[str, Any], dict[str, Any]]
"""Genes x samples, the sample sheet's columns, and the arguments of `score`."""

_LIMMA = """
setwd(commandArgs(TRUE)); x <- as.matrix(read.csv("values", row.names = 1)); sheet <- read.csv("sheet")
design <- model.matrix(~ condition * hour, sheet)
cat(system.time({
    rho <- limma::duplicateCorrelation(x, design, block = sheet$subject)$consensus.correlation
    limma::eBayes(limma::lmFit(x, design, block = sheet$subject, correlation = rho))
})[["elapsed"]])
"""


def _slope(draw: Callable[[np.random.Generator], np.ndarray]) -> Callable[..., Null]:
    def null(noise: np.ndarray, rng: np.random.Generator) -> Null:
        x = draw(rng)
        return noise[:, : len(x)], {"x": x}, {"contrast": "x"}

    return null


def _interaction(first: int, second: int) -> Callable[..., Null]:
    def null(noise: np.ndarray, rng: np.random.Generator) -> Null:
        samples = np.arange(2 * (first + second))
        sheet = {"a": samples < 2 * first, "b": samples % 2 == 0}
        return noise[:, samples], sheet, {"contrast": "a[True]:b[True]", "design": "~ a * b"}

    return null


def _blocked(contrast: str) -> Callable[..., Null]:
    """Ten donors give three samples each. How much the donors differ varies from gene to gene."""

    def null(noise: np.ndarray, rng: np.random.Generator) -> Null:
        donors = np.repeat(np.arange(10), 3)
        values = noise[:, donors] * rng.lognormal(0, 0.7, (len(noise), 1)) + noise[:, 10:40]
        sheet = {"donor": donors, "ill": donors % 2, "day": np.arange(30) % 3}
        return values, sheet, {"contrast": contrast, "design": "~ ill + day", "block": "donor"}

    return null


NULLS = {
    "a slope over 12 ages": _slope(lambda rng: rng.normal(size=12)),
    "a slope over 30 ages": _slope(lambda rng: rng.normal(size=30)),
    "a slope over doses of 0, 1, 10 and 100": _slope(lambda rng: np.repeat([0, 1, 10, 100], 3)),
    "an interaction, 4 samples a group": _interaction(4, 4),
    "an interaction, 2 and 10 samples a group": _interaction(2, 10),
    "blocks, between donors": _blocked("ill"),
    "blocks, within donors": _blocked("day"),
}


def run() -> Iterator[Figure]:
    with workers() as repeat:
        for name in NULLS:
            outcomes = repeat(null_run, name)
            for (counted, method), value in outcomes.mean().items():
                most = most_false(len(outcomes)) if counted.startswith("runs") else None
                yield Figure(f"{name}: {counted}", method, value, None, most, f"{len(outcomes)} runs")
    ours, theirs = blocked_seconds()
    measure = "times faster than duplicateCorrelation and lmFit"
    yield Figure("Influenza, blocked by subject", measure, theirs / ours, 10, None, against(ours, theirs))


def null_run(name: str, number: int, gene_step: int = 1) -> Outcome:
    cohort = null_cohort(NULL_COHORTS[number % len(NULL_COHORTS)])[::gene_step]
    rng = np.random.default_rng(number)
    means = cohort.to_numpy().mean(axis=1, keepdims=True)
    values, sheet, arguments = NULLS[name](rng.permutation(cohort.to_numpy() - means, axis=1), rng)
    data = pd.DataFrame(values + means, cohort.index).rename(columns="S{}".format)
    scores = pydes.score(data, samples=pd.DataFrame(sheet, data.columns), scale="log", **arguments)
    pvalues = 2 * stats.norm.sf(scores.z.dropna().abs().to_numpy().ravel())
    sets = pydes.enrich(scores, pathways(), n_jobs=1).by_study
    return {
        ("runs with a gene", "pydes"): stats.false_discovery_control(pvalues).min() <= LEVEL,
        ("runs with a set", "pydes"): sets["qvalue"].min() <= LEVEL,
        ("genes with p below 0.05", "pydes"): np.mean(pvalues < LEVEL),
    }


def blocked_seconds() -> tuple[float, float]:
    flu = pydes.datasets.influenza()
    model = {"design": "~ condition * hour", "block": "subject"}
    with quietly():
        ours = seconds(lambda: pydes.score(flu, "condition[symptomatic]:hour", **model))
    with tempfile.TemporaryDirectory() as folder:
        flu.to_df().T.to_csv(Path(folder) / "values")
        flu.obs.to_csv(Path(folder) / "sheet")
        return ours, float(output_of("Rscript", "-e", _LIMMA, folder))
