"""Many sets as a few findings, and the studies on which each rests."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from scipy import sparse

from pydes.stats.analysis import SetRows
from pydes.stats.constants import LEVEL, SHARED_SIGNAL
from pydes.stats.verdicts import Rules, from_directions

MOST_RERUNS = 10

Omission = tuple[int, dict[str, np.ndarray]]
"""The arguments of `SetRows.qvalues_without`."""


def group_leaders(verdicts: np.ndarray, signal: sparse.csr_array) -> np.ndarray:
    """For sets that come best first, the position of each one's leading set, which may be itself.

    `signal` is sets x genes. A set follows if the genes of better leaders with its verdict hold much of its
    signal, and it then joins the one that holds the largest part. Followers claim no genes, since a chain of
    overlaps would join unrelated sets.
    """
    leaders = np.arange(len(verdicts))
    for verdict in set(verdicts) - {""}:
        holders = np.full(signal.shape[1], -1)
        for row in np.flatnonzero(verdicts == verdict):
            own = slice(*signal.indptr[row : row + 2])
            genes, parts = signal.indices[own], signal.data[own]
            held = holders[genes] >= 0
            if parts[held].sum() > SHARED_SIGNAL * parts.sum():
                leaders[row] = np.bincount(holders[genes[held]], parts[held]).argmax()
            else:
                holders[genes[~held & (parts > 0)]] = row
    return leaders


def rests_on(
    sets: SetRows, leaders: np.ndarray, rerun: Callable[[list[Omission]], Iterable[np.ndarray]]
) -> np.ndarray:
    """Leaders x studies: whether the verdict is lost without the study.

    To `rerun` the tests is costly, so it is spared where counting directions settles the matter. Of more than
    MOST_RERUNS studies, it is done for those that stand out most, and for the others the count stands.
    """
    z, verdicts = sets.estimates.z[leaders], sets.verdicts[0][leaders]
    if z.shape[1] == 1:
        return np.ones(z.shape, bool)

    def counted(rates: np.ndarray, rules: Rules = sets.rules) -> np.ndarray:
        found = np.empty(z.shape)
        for verdict in set(verdicts):
            own = verdicts == verdict
            for study in range(z.shape[1]):
                rest, signs = (np.delete(values, study, axis=1) for values in (rates[leaders[own]], z[own]))
                found[own, study] = from_directions(verdict, rest, signs, rules)
        return found

    lost = counted(sets.rates) > LEVEL
    settled = (counted(sets.rates_alone) <= LEVEL) | (lost & (counted(sets.estimates.pvalue) > LEVEL))
    with_one_to_spare = counted(sets.rates, replace(sets.rules, min_each=sets.rules.min_each + 1))
    settled |= (with_one_to_spare <= LEVEL) & (verdicts == "reverses")[:, None]
    oddness = (np.nan_to_num(z) - np.median(np.nan_to_num(z), axis=1, keepdims=True)) ** 2 + 1e-9
    priority = np.sum(~settled * oddness / oddness.sum(axis=1, keepdims=True), axis=0)
    studies = [study for study in np.argsort(-priority)[:MOST_RERUNS].tolist() if priority[study]]
    omissions = [(study, by_verdict(sets.verdicts[0], leaders[~settled[:, study]])) for study in studies]
    for study, without in zip(studies, rerun(omissions), strict=True):
        lost[~settled[:, study], study] = ~(without[leaders[~settled[:, study]]] <= LEVEL)
    return lost


def by_verdict(verdicts: np.ndarray, rows: np.ndarray) -> dict[str, np.ndarray]:
    """For each verdict among some `rows`, a mask of those that have it."""
    chosen = np.isin(np.arange(len(verdicts)), rows)
    return {verdict: chosen & (verdicts == verdict) for verdict in set(verdicts[rows].tolist())}
