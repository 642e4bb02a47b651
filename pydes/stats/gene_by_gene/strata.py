"""Groups genes that had the same chance to show the event, so that "random" means like for like."""

import numpy as np

from pydes.stats.constants import EXPRESSION_LEVELS, FEWEST_GENES


def stratify(z: np.ndarray, expression: np.ndarray | None) -> np.ndarray:
    """Number each gene's stratum: by the studies that measured it, then by its level of expression."""
    measured = ~np.isnan(z)
    # Coverages of one size are ordered by how much changes in their studies, so that neighbours are alike.
    strengths = np.nansum(np.abs(z), axis=0) / np.maximum(measured.sum(axis=0), 1)
    keys = measured @ (1 + strengths / (2 * strengths.sum() + 1))
    _, coverage, sizes = np.unique(keys.round(9), return_inverse=True, return_counts=True)
    strata = _pool_neighbours(sizes)[coverage]
    if expression is None:
        return strata
    levels = np.zeros_like(strata)
    for stratum in range(strata.max() + 1):
        genes = np.flatnonzero((strata == stratum) & np.isfinite(expression))
        n_levels = min(EXPRESSION_LEVELS, len(genes) // (2 * FEWEST_GENES))
        if n_levels > 1:
            cuts = np.quantile(expression[genes], np.arange(1, n_levels) / n_levels, method="lower")
            levels[genes] = np.searchsorted(cuts, expression[genes])
    return np.unique(strata * EXPRESSION_LEVELS + levels, return_inverse=True)[1]


def _pool_neighbours(sizes: np.ndarray) -> np.ndarray:
    """Join runs of ordered groups until each has enough genes. A short last run joins the one before."""
    pools, pool, filled = np.empty(len(sizes), int), 0, 0
    for group, size in enumerate(sizes):
        pools[group], filled = pool, filled + size
        if filled >= FEWEST_GENES:
            pool, filled = pool + 1, 0
    return np.minimum(pools, max(pool - 1, 0))
