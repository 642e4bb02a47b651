"""Many sets as a few findings, and the studies on which each rests."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import sparse

from pydes.stats.analysis import SetRows
from pydes.stats.constants import LEVEL, SHARED_SIGNAL
from pydes.stats.verdicts import from_directions

MOST_RERUNS = 10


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
    sets: SetRows, leaders: np.ndarray, rerun: Callable[[list[int]], Iterable[np.ndarray]]
) -> np.ndarray:
    """Leaders x studies: whether the verdict is lost without the study.

    `rerun` gives each set's q-value without each of some studies. That is costly, so it is spared where a
    verdict has directions in hand. Of more than MOST_RERUNS studies, it is done for those that stand out
    most, and for the others only the directions are counted.
    """
    z, verdicts = sets.estimates.z[leaders], sets.verdicts[0][leaders]
    if z.shape[1] == 1:
        return np.ones(z.shape, bool)

    def counted(levels: np.ndarray) -> np.ndarray:
        found = np.empty(z.shape)
        for study in range(z.shape[1]):
            rest = [np.delete(values, study, axis=1) for values in (levels[leaders], z)]
            for verdict in set(verdicts):
                own = verdicts == verdict
                found[own, study] = from_directions(verdict, rest[0][own], rest[1][own], sets.rules)
        return found

    lost, unsure = counted(sets.levels) > LEVEL, ~(counted(sets.levels_alone) <= LEVEL)
    oddness = (np.nan_to_num(z) - np.median(np.nan_to_num(z), axis=1, keepdims=True)) ** 2 + 1e-9
    priority = np.sum(unsure * oddness / oddness.sum(axis=1, keepdims=True), axis=0)
    studies = [study for study in np.argsort(-priority)[:MOST_RERUNS].tolist() if priority[study]]
    for study, without in zip(studies, rerun(studies), strict=True):
        lost[:, study] = ~(without[leaders] <= LEVEL)
    return lost
