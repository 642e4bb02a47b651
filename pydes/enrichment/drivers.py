"""The genes behind each set's result, and the groups of sets that rest on the same genes."""

import numpy as np
from scipy import sparse

from pydes.stats.multiplicity import LEVEL, qvalues

_SHARED_DRIVERS = 0.5


def find_drivers(
    membership: sparse.csr_array, pvalues: np.ndarray, fdr: np.ndarray, called: np.ndarray
) -> sparse.csr_array:
    """The genes that are called among all genes or, in a `called` set, among that set's own."""
    drivers = membership.copy()
    drivers.data = (fdr <= LEVEL)[drivers.indices].astype(float)
    for row in np.flatnonzero(called):
        own = slice(*drivers.indptr[row : row + 2])
        drivers.data[own] = np.maximum(drivers.data[own], qvalues(pvalues[drivers.indices[own]]) <= LEVEL)
    drivers.eliminate_zeros()
    return drivers


def group_leaders(drivers: sparse.csr_array, n_candidates: int) -> np.ndarray:
    """For sets in order of merit, the first leading set that holds half of each one's drivers, or itself.

    Only the first `n_candidates` sets may lead others.
    """
    n_drivers = np.diff(drivers.indptr)
    own = np.arange(len(n_drivers))
    leaders = own.copy()
    by_gene = drivers.T.tocsr()
    for leader in np.flatnonzero(n_drivers[:n_candidates]):
        if leaders[leader] == leader:
            genes = drivers.indices[drivers.indptr[leader] : drivers.indptr[leader + 1]]
            shared = np.bincount(by_gene[genes].indices, minlength=len(own))
            follows = (
                (own > leader) & (leaders == own) & (shared >= np.maximum(_SHARED_DRIVERS * n_drivers, 1))
            )
            leaders[follows] = leader
    return leaders
