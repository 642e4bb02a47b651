"""What the benchmarks of error rates share: many seeded runs, one process a core."""

import os
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context

import pandas as pd
from scipy import stats
from threadpoolctl import threadpool_limits

import pydes
from pydes import progress

RUNS = int(os.environ.get("RUNS", 40))
WORKERS = int(os.environ.get("WORKERS", os.cpu_count()))
LEVEL = 0.05

Outcome = dict[tuple[str, str], float]
"""One run's numbers, by what was counted and by method."""


def most_false(runs: int = RUNS) -> float:
    """The share of runs with a false call that a true rate of 5% passes once in a hundred tries."""
    return stats.binom.isf(0.01, runs, LEVEL) / runs


def reversals(result: pydes.Enrichment) -> dict[str, bool]:
    """The two ways in which a run can claim that studies oppose each other."""
    return {
        "runs with a reversal": (result.sets["verdict"] == "reverses").any(),
        "runs with a set called by qvalue": result.sets["qvalue"].min() <= LEVEL,
    }


@contextmanager
def quietly() -> Iterator[None]:
    with progress.silenced(), warnings.catch_warnings(action="ignore", category=pydes.PydesWarning):
        warnings.filterwarnings("ignore", module="rpy2")  # of the variables that a parent's R has set
        yield


@contextmanager
def workers() -> Iterator[Callable[..., pd.DataFrame]]:
    """Yield a function that calls ``one_run(*arguments, number)`` for each run, and gives a row for each."""
    with ProcessPoolExecutor(WORKERS, mp_context=get_context("spawn")) as pool:

        def repeat(one_run: Callable[..., Outcome], *arguments: object, runs: int = RUNS) -> pd.DataFrame:
            return pd.DataFrame(pool.map(partial(_alone, one_run, arguments), range(runs), chunksize=5))

        yield repeat


def _alone(one_run: Callable[..., Outcome], arguments: tuple[object, ...], number: int) -> Outcome:
    with quietly(), threadpool_limits(1):
        return one_run(*arguments, number)
