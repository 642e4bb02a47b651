"""Which studies oppose which: for genes, for sets, and for sets that tell the same story."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pydes.enrichment.events import Event

PROBABLE = 0.5
_SHARED_DRIVERS = 0.5


def describe(up: np.ndarray, down: np.ndarray, studies: Sequence[str]) -> list[str]:
    """One text a row of two boolean matrices, such as "up: A, B; down: C"."""
    names = np.array(studies, dtype=object)
    keys = [row.tobytes() for row in np.hstack([up, down])]
    texts = {}
    for key in set(keys):
        sides = zip(("up", "down"), np.frombuffer(key, bool).reshape(2, -1), strict=True)
        texts[key] = "; ".join(
            f"{side}: {', '.join(names[chosen])}" for side, chosen in sides if chosen.any()
        )
    return [texts[key] for key in keys]


def mean_states(weights: sparse.csr_array, states: np.ndarray) -> np.ndarray:
    """Sets x studies: the weighted mean of P(up) − P(down) over the genes that each study measured."""
    totals = weights @ (1.0 - np.isnan(states))
    return (weights @ np.nan_to_num(states)) / np.where(totals > 0, totals, np.nan)


def set_patterns(
    drivers: sparse.csr_array, states: np.ndarray, event: Event, studies: Sequence[str]
) -> list[str]:
    """The pattern that a set's drivers share, "mixed" if that is not the event, and "" if it has none."""
    means = mean_states(drivers, states)
    up, down = means > PROBABLE, means < -PROBABLE
    if event.is_discordant:
        shared = np.minimum(up.sum(axis=1), down.sum(axis=1)) >= event.min_each
    else:
        shared = (up | down).any(axis=1)
    fallback = np.where(np.diff(drivers.indptr) > 0, "mixed", "")
    return np.where(shared, np.array(describe(up, down, studies), dtype=object), fallback).tolist()


def group_leaders(drivers: sparse.csr_array, n_candidates: int) -> np.ndarray:
    """For sets in order of merit, the first leading set that holds half of each one's drivers, or itself.

    Only the first `n_candidates` sets may lead others.
    """
    n_drivers = np.diff(drivers.indptr)
    leaders = np.arange(len(n_drivers))
    by_gene = drivers.T.tocsr()
    for leader in range(n_candidates):
        if leaders[leader] == leader:
            genes = drivers.indices[drivers.indptr[leader] : drivers.indptr[leader + 1]]
            sets, shared = np.unique(by_gene[genes].indices, return_counts=True)
            follows = (
                (sets > leader) & (leaders[sets] == sets) & (shared >= _SHARED_DRIVERS * n_drivers[sets])
            )
            leaders[sets[follows]] = leader
    return leaders
