"""Error rates with 2, 3 and 6 samples a group, from cohorts of one condition, beside QuSAGE."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

import pydes
from benchmarks import peers
from benchmarks.harness import Figure
from benchmarks.null_studies import (
    NULL_COHORTS,
    NULL_DESIGNS,
    Draw,
    compare,
    drug_at_random,
    pathways,
    planted_genes,
)
from benchmarks.trials import LEVEL, RUNS, Outcome, most_false, reversals, workers

SIZES = (2, 3, 6)
COVERAGE, FOUND, FALSE_SHARE = "intervals that cover", "share found", "false share of the genes called"


def run() -> Iterator[Figure]:
    with workers() as repeat:
        for name in NULL_DESIGNS:
            yield from _figures(
                name, pd.concat(repeat(null_run, name, size, runs=RUNS // 2) for size in SIZES)
            )
        for name, one_run, runs in [
            ("Hallmark alone", qusage_run, len(NULL_COHORTS)),
            ("a drug that acts at random", random_drug_run, RUNS // 2),
        ]:
            yield from _figures(name, pd.concat(repeat(one_run, size, runs=runs) for size in SIZES))
        for (n_studies, size), sds in product([(2, 6), (6, 4)], [5.0, 3.5]):
            outcomes = repeat(planted_run, n_studies, size, sds, runs=RUNS // 4)
            yield from _figures(
                f"40 genes opposed by {sds} sd in {n_studies} studies of {size} a group", outcomes
            )


def _figures(work: str, outcomes: pd.DataFrame) -> Iterator[Figure]:
    targets = {COVERAGE: (0.93, 0.97), FOUND: (0.85, None), FALSE_SHARE: (None, LEVEL)}
    for (counted, method), value in outcomes.mean().items():
        target = (None, most_false(len(outcomes))) if counted.startswith("runs") else targets.get(counted)
        target = target if target and "pydes" in method else (None, None)
        yield Figure(f"{work}: {counted}", method, value, *target, f"{len(outcomes)} runs")


def null_run(name: str, size: int, number: int) -> Outcome:
    design, outcome = NULL_DESIGNS[name], {}
    scores = design.scores(Draw(number, size))
    for method, given in {"pydes": scores, "pydes, tables": replace(scores, noise=None)}.items():
        result = pydes.enrich(given, pathways(), n_jobs=1)
        least = result.overall.filter(like="qvalue").min()
        found = reversals(result) | {"runs beyond noise": result.beyond_noise.found}
        if design.idle:
            found |= _of_idle_study(
                result.by_study[result.by_study["study"] == design.idle].dropna(subset="pvalue")
            )
            found["runs with a consistent set"] = least["consistent_qvalue"] <= LEVEL
        if design.one_effect:
            found["runs with a set that differs"] = least["differs_qvalue"] <= LEVEL
        if design.idle and design.one_effect:
            found["runs with a pooled effect"] = least["pooled_qvalue"] <= LEVEL
            found["runs with any finding"] = not result.findings.empty
        outcome |= {(counted, method): value for counted, value in found.items()}
    return outcome


def qusage_run(size: int, number: int) -> Outcome:
    draw = Draw(number, size)
    studies = {name: (draw.group(), draw.group()) for name in ("first", "second")}
    result = pydes.enrich(compare(studies), "hallmark", n_jobs=1)
    rows = {
        "pydes": result.by_study.query("study == 'first'"),
        "QuSAGE": peers.qusage(*studies["first"], result.members),
    }
    return {
        (counted, method): value
        for method, own in rows.items()
        for counted, value in _of_idle_study(own).items()
    }


def random_drug_run(size: int, number: int) -> Outcome:
    scores, name = drug_at_random(Draw(number, size))
    result = pydes.enrich(scores, "hallmark", n_jobs=1)
    return {("runs in which it reverses the set", "pydes"): result.sets["verdict"].get(name) == "reverses"}


def planted_run(n_studies: int, size: int, sds: float, number: int) -> Outcome:
    large_enough = NULL_COHORTS[:2]
    scores, planted = planted_genes(Draw(number, size, large_enough), n_studies, sds)
    genes = pydes.enrich(scores, "hallmark", n_jobs=1).genes
    true = genes.index[genes["fdr"] <= LEVEL].isin(planted)
    return {
        (FOUND if sds >= 5 else "share of these weak ones found", "pydes"): true.sum() / len(planted),
        (FALSE_SHARE, "pydes"): np.sum(~true) / max(len(true), 1),
    }


def _of_idle_study(rows: pd.DataFrame) -> dict[str, float]:
    covered = (rows["low"] <= 0) & (rows["high"] >= 0)
    return {"runs with a call in the null study": rows["qvalue"].min() <= LEVEL, COVERAGE: covered.mean()}
