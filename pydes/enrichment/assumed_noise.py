"""What is assumed of the noise of studies that come as tables, with no residuals to measure it."""

import numpy as np
from scipy import sparse, special

from pydes.stats.near_null import correlation_near_zero

# In real cohorts the usual value holds the error rate. Only data in which sets hardly stray earn less.
USUAL_CORRELATION, _LEAST_CORRELATION = 0.15, 0.03
_TIGHTEST_OVER_TYPICAL = 5  # false calls come from the few most tightly co-expressed sets
_SETS_TO_TRUST = 20


def correlation_within_sets(z: np.ndarray, membership: sparse.csr_array) -> float:
    """The correlation to assume between a set's genes. The more sets, the more their mean z-scores count."""
    measured, clipped = ~np.isnan(z), np.nan_to_num(np.clip(z, -3, 3))
    centred = (clipped - clipped.sum(axis=0) / measured.sum(axis=0)) * measured
    sizes, sums = np.hsplit(membership @ np.hstack([measured, centred]), 2)
    # Var(Σz) = nσ² + n(n − 1)ρ, solved for ρ at the median of χ².
    excess = sums**2 / special.chdtri(1, 0.5) - sizes * np.sum(centred**2, axis=0) / measured.sum(axis=0)
    typical = np.median(excess / np.maximum(sizes * (sizes - 1), 1))
    seen = np.clip(_TIGHTEST_OVER_TYPICAL * typical, _LEAST_CORRELATION, USUAL_CORRELATION)
    return float(np.average([seen, USUAL_CORRELATION], weights=[len(sizes), _SETS_TO_TRUST]))


def correlation_between_studies(z: np.ndarray) -> float:
    """The share of their noise that tables seem to have in common, as from one control group."""
    correlation = correlation_near_zero(z)
    return float(np.clip(correlation[np.triu_indices_from(correlation, 1)].mean(), 0, 1))
