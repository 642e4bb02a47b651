"""How much discordance one marker's split reveals, and how markers are ranked by it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pydes.designs.splits import Split, partition_name, separation
from pydes.paper.mixture import TOLERANCE, fit_as_arranged
from pydes.paper.posterior import event_probability, expected_share
from pydes.scoring.subsets import PairedCohort
from pydes.stats.events import Event

_TOLERANCE_A_GENE = 5e-8  # on the log-likelihood; it leaves a marker's discordance good to about 1%


class Job(NamedTuple):
    """All that a worker needs to measure any marker."""

    cohort: PairedCohort
    split: Split
    event: Event
    constrain: bool


class Row(NamedTuple):
    discordance: float
    theta: float
    n_discordant: float
    separation: float
    n_pairs: int
    converged: bool
    partition: str


def measure_each(job: Job, markers: list[int]) -> list[Row]:
    return [measure(job, marker) for marker in markers]


def measure(job: Job, marker: int) -> Row:
    from pydes.paper.scan_kernel import compiled_e_step  # loading a stored scan should not wait for numba

    ratios = job.cohort.ratios[:, marker]
    subsets = job.split.subsets(ratios)
    z = job.cohort.z_without(marker, subsets, job.split.n_subsets)
    fit = fit_as_arranged(z, compiled_e_step(z), job.constrain, max(TOLERANCE, _TOLERANCE_A_GENE * len(z)))
    probability = event_probability(z, fit.parameters, job.event)
    # A probability stops at 1, so by θ alone many faint reversals would outrank a clear-cut subtype.
    evidence = weaker_direction(z, job.event.min_each)
    return Row(
        discordance=float(np.mean(probability * evidence)),
        theta=expected_share(fit.parameters, job.event),
        n_discordant=float(probability.sum()),
        separation=separation(ratios, subsets),
        n_pairs=int(np.sum(subsets >= 0)),
        converged=fit.converged,
        partition=partition_name(subsets),
    )


def weaker_direction(z: np.ndarray, min_each: int) -> np.ndarray:
    """The lesser of Σz₊² and Σz₋², each without its ``min_each - 1`` largest terms (Gail and Simon 1985)."""
    terms = np.fmax([z.T, -z.T], 0) ** 2  # directions x studies x genes
    if min_each > 1:
        terms = np.sort(terms, axis=1)[:, : 1 - min_each]
    return terms.sum(axis=1).min(axis=0)


def ranked(rows: pd.DataFrame, wanted: pd.Index, reference: pd.Index) -> pd.DataFrame:
    """The `wanted` markers' rows, best first, each with its percentile among the `reference` markers."""
    # Markers that make the same split differ only in which of them is left out, which should not rank them.
    shared = ["discordance", "theta", "n_discordant"]
    rows = rows.groupby("partition")[shared].transform("mean").join(rows.drop(columns=[*shared, "partition"]))
    table = rows.loc[wanted].rename_axis("marker")
    others = np.sort(rows["discordance"][reference].to_numpy())
    table.insert(1, "percentile", 100 * others.searchsorted(table["discordance"], side="right") / len(others))
    return table.sort_values(["discordance", "separation", "marker"], ascending=[False, False, True])
