"""Gene sets as a sparse sets x genes matrix, so that a sum over every set is one product."""

from collections.abc import Collection

import numpy as np
from scipy import sparse


def membership_matrix(positions: Collection[np.ndarray], n_genes: int) -> sparse.csr_array:
    starts = np.cumsum([0, *map(len, positions)])
    entries = (np.ones(starts[-1]), np.concatenate(list(positions)), starts)
    return sparse.csr_array(entries, shape=(len(positions), n_genes))
