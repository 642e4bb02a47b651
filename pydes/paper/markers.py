"""How much discordance one marker's split reveals, and how markers are ranked by it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pydes.compiled import kernel
from pydes.designs.splits import Split, partition_name, separation
from pydes.paper.kernel import BLOCK, MOST_STUDIES_IN_SINGLE, to_blocks
from pydes.paper.mixture import fit_as_arranged
from pydes.paper.posterior import block_probability, expected_share
from pydes.scoring.subsets import PairedCohort
from pydes.stats.events import Event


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
    ratios = job.cohort.ratios[:, marker]
    subsets = job.split.subsets(ratios)
    z = job.cohort.z_without(marker, subsets, job.split.n_subsets)
    fit = fit_as_arranged(z.astype(np.float32) if z.shape[1] <= MOST_STUDIES_IN_SINGLE else z, job.constrain)
    blocks = to_blocks(z).astype(float)
    probability = block_probability(blocks, fit.parameters.log_terms(), job.event)[: len(z)]
    # A probability stops at 1, so by θ alone many faint reversals would outrank a clear-cut subtype.
    evidence = opposition(blocks, int(job.event.min_each))[: len(z)]
    return Row(
        discordance=float(np.mean(probability * evidence)),
        theta=expected_share(fit.parameters, job.event),
        n_discordant=float(probability.sum()),
        separation=separation(ratios, subsets),
        n_pairs=int(np.sum(subsets >= 0)),
        converged=bool(fit.converged),
        partition=partition_name(subsets),
    )


@kernel
def opposition(z: np.ndarray, min_each: int) -> np.ndarray:
    """The lesser of Σz₊² and Σz₋², each without its ``min_each - 1`` largest terms (Gail and Simon 1985)."""
    evidence = np.empty((len(z), BLOCK))
    sums, largest, term = np.empty((2, BLOCK)), np.empty((min_each - 1, BLOCK)), np.empty(BLOCK)
    for block in range(len(z)):
        sums.fill(0.0)
        for side in range(2):
            largest.fill(0.0)
            for study in range(z.shape[1]):
                for gene in range(BLOCK):
                    value = (1 - 2 * side) * z[block, study, gene]
                    term[gene] = value * value if value > 0 else 0.0
                for rank in range(min_each - 1):
                    for gene in range(BLOCK):
                        held = largest[rank, gene]
                        largest[rank, gene], term[gene] = max(held, term[gene]), min(held, term[gene])
                for gene in range(BLOCK):
                    sums[side, gene] += term[gene]
        for gene in range(BLOCK):
            evidence[block, gene] = min(sums[0, gene], sums[1, gene])
    return evidence.ravel()


def ranked(rows: pd.DataFrame, wanted: pd.Index, reference: pd.Index) -> pd.DataFrame:
    """The `wanted` markers' rows, best first, each with its percentile among the `reference` markers."""
    # Markers that make the same split differ only in which of them is left out, which should not rank them.
    shared = ["discordance", "theta", "n_discordant"]
    rows = rows.groupby("partition")[shared].transform("mean").join(rows.drop(columns=[*shared, "partition"]))
    table = rows.loc[wanted].rename_axis("marker")
    others = np.sort(rows["discordance"][reference].to_numpy())
    table.insert(1, "percentile", 100 * others.searchsorted(table["discordance"], side="right") / len(others))
    return table.sort_values(["discordance", "separation", "marker"], ascending=[False, False, True])
