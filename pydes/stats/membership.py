"""Gene sets as a sparse sets x genes matrix, so that a sum over every set is one product."""

from collections.abc import Collection

import numpy as np
from scipy import sparse

_SETS_A_BATCH = 512


def membership_matrix(positions: Collection[np.ndarray], n_genes: int) -> sparse.csr_array:
    starts = np.cumsum([0, *map(len, positions)])
    entries = (np.ones(starts[-1]), np.concatenate(list(positions)), starts)
    return sparse.csr_array(entries, shape=(len(positions), n_genes))


def in_batches(membership: sparse.csr_array) -> list[sparse.csr_array]:
    """Runs of sets whose work fits in memory, and can be shared among workers."""
    starts = range(0, membership.shape[0], _SETS_A_BATCH)
    return [membership[start : start + _SETS_A_BATCH] for start in starts]
