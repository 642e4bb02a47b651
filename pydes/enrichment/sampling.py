"""How a set's sum of gene probabilities varies when its genes are drawn at random, like for like."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

# Tilts of the largest value: dense near zero, wide enough for the most skewed probabilities.
_TILTS = np.sinh(np.linspace(-9.0, 9.0, 240)) / 4
_MAX_SKEW_CORRECTION = 0.5
_BINS_PER_DOUBLING = 32


@dataclass(frozen=True)
class RandomSets:
    """For each set, the random sets that take as many genes from each stratum as it does."""

    values: np.ndarray
    strata: np.ndarray
    membership: sparse.csr_array

    @property
    def counts(self) -> np.ndarray:
        """Sets x strata."""
        genes = np.arange(len(self.strata))
        return (self.membership @ sparse.csr_array((np.ones(len(genes)), (genes, self.strata)))).toarray()

    def mean(self) -> np.ndarray:
        return self.counts @ self._stratum_means(self.values)

    def tail(self, extra_variance: np.ndarray | float = 0.0) -> np.ndarray:
        """P(a random set's sum is at least this set's), by saddlepoint.

        Extra variance counts as a smaller set of heavier genes, which keeps the null's skew in step with it.
        """
        counts, largest = self.counts, max(self.values.max(), 1e-150)
        scaled = self.values / largest
        variances = self._stratum_means((scaled - self._stratum_means(scaled)[self.strata]) ** 2)
        without_replacement = (counts * (1 - counts / np.bincount(self.strata))) @ variances
        with_replacement = counts @ variances
        variance = without_replacement + extra_variance / largest**2
        varies = without_replacement > 1e-18
        inflation = np.where(varies, variance, 1.0) / np.where(varies, with_replacement, 1.0)

        by_stratum = [_cumulants(scaled[self.strata == stratum]) for stratum in range(counts.shape[1])]
        divergence, means, curvature = counts @ np.stack(by_stratum, axis=1)
        observed = self.membership @ scaled
        root = _at(observed, means, np.sign(_TILTS) * np.sqrt(2 * np.maximum(divergence, 0)))
        wald = _at(observed, means, _TILTS * np.sqrt(curvature))
        return np.where(varies, _saddlepoint(root / np.sqrt(inflation), wald / np.sqrt(inflation)), 1.0)

    def _stratum_means(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.strata, values) / np.bincount(self.strata)


def _cumulants(values: np.ndarray) -> np.ndarray:
    """At each tilt s, of one draw from `values` with generating function K: sK' − K, K' and K''."""
    # Near-equal values are pooled, on the logit scale, so that the cost does not grow with the genes.
    bins = np.round(special.logit(np.clip(values, 1e-9, 1 - 1e-6)) * _BINS_PER_DOUBLING / np.log(2))
    _, members, sizes = np.unique(bins, return_inverse=True, return_counts=True)
    centres = np.bincount(members, values) / sizes
    shifted = centres - np.where(_TILTS > 0, centres.max(), centres.min())[:, None]
    weights = sizes / len(values) * np.exp(_TILTS[:, None] * shifted)
    total = weights.sum(axis=1)
    weights /= total[:, None]
    shifted_mean = (weights * shifted).sum(axis=1)
    variance = (weights * (shifted - shifted_mean[:, None]) ** 2).sum(axis=1)
    return np.stack([_TILTS * shifted_mean - np.log(total), weights @ centres, variance])


def _at(x: np.ndarray, grid: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Interpolate each row of `values`, given on that row of the rising `grid`, at that row's x."""
    rows = np.arange(len(x))
    right = np.clip((grid < x[:, None]).sum(axis=1), 1, grid.shape[1] - 1)
    low, high = grid[rows, right - 1], grid[rows, right]
    part = np.clip((x - low) / np.maximum(high - low, 1e-200), 0, 1)
    return (1 - part) * values[rows, right - 1] + part * values[rows, right]


def _saddlepoint(root: np.ndarray, wald: np.ndarray) -> np.ndarray:
    """Barndorff-Nielsen's tail, held in check where the sum is nearly discrete and that formula breaks."""
    with np.errstate(divide="ignore", invalid="ignore"):
        correction = np.nan_to_num(np.log(wald / root) / root, nan=0.0)
    tail = special.ndtr(-root - np.clip(correction, -np.abs(root) - 1, _MAX_SKEW_CORRECTION))
    return np.minimum(tail, np.exp(-0.5 * np.maximum(root, 0) ** 2))  # Chernoff's bound
