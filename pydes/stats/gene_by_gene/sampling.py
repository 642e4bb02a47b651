"""How a set's sum of gene values varies when its genes are drawn at random, each from its own stratum."""

import numpy as np
from scipy import sparse

# In inverse standard deviations of the values: dense near zero, where large sets need them.
_TILTS = np.sinh(np.linspace(-6.0, 6.0, 64)) / 20
_MAX_SKEW_CORRECTION = 0.5
_BINS_PER_SD = 16


class RandomSets:
    """The null distribution of sums of `values`. Its methods take sets x strata `counts`."""

    def __init__(self, values: np.ndarray, strata: np.ndarray) -> None:
        self.strata, self.sizes = strata, np.bincount(strata)
        self.means = np.bincount(strata, values) / self.sizes
        centred = values - self.means[strata]
        self.variances = np.bincount(strata, centred**2) / self.sizes + 1e-30
        self.scale = np.sqrt(self.variances @ self.sizes / len(values))
        self.cumulants = _cumulants(centred / self.scale, strata)

    def counts(self, membership: sparse.csr_array) -> np.ndarray:
        entries = (membership.data, self.strata[membership.indices], membership.indptr)
        return sparse.csr_array(entries, (membership.shape[0], len(self.sizes))).toarray()

    def mean(self, counts: np.ndarray) -> np.ndarray:
        return counts @ self.means

    def variance(self, counts: np.ndarray) -> np.ndarray:
        return (counts * (1 - counts / (self.sizes + 1e-6))) @ self.variances

    def z(self, counts: np.ndarray, excess: np.ndarray, extra_variance: np.ndarray) -> np.ndarray:
        """The z-score with the tail of `excess` over the mean, for a random sum plus normal noise.

        The values are too skewed for a normal tail, so this is Barndorff-Nielsen's saddlepoint.
        """
        # Drawing without replacement narrows the sum, but leaves it about the same shape.
        narrowing = self.variance(counts) / (counts @ self.variances)
        extra = (extra_variance / self.scale**2 / narrowing)[:, None]
        divergence, means, curvature = counts @ self.cumulants
        roots = np.sign(_TILTS) * np.sqrt(np.maximum(2 * divergence + extra * _TILTS**2, 0))
        walds = _TILTS * np.sqrt(curvature + extra)
        root, wald = _at(excess / self.scale, means + extra * _TILTS, roots, walds) / np.sqrt(narrowing)
        with np.errstate(divide="ignore", invalid="ignore"):
            correction = np.nan_to_num(np.log(wald / root) / root, nan=0.0)
        # Where the sum is nearly discrete the formula breaks, and is held in check.
        return root + np.clip(correction, -np.abs(root) - 1, _MAX_SKEW_CORRECTION)


def _cumulants(values: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """By stratum and tilt s, for one draw with generating function K: sK' − K, K' and K''."""
    # Near-equal values are pooled, so that the cost does not grow with the genes.
    bins = np.rint(np.arcsinh(values) * _BINS_PER_SD).astype(int)
    bins -= bins.min()
    shape = (strata.max() + 1, bins.max() + 1)
    cells = strata * shape[1] + bins
    sizes, totals = (np.bincount(cells, part, shape[0] * shape[1]).reshape(shape) for part in (None, values))
    centres = (totals / np.maximum(sizes, 1))[..., None]
    exponents = centres * _TILTS
    peaks = exponents.max(axis=1, keepdims=True)
    weights = (sizes / sizes.sum(axis=1, keepdims=True))[..., None] * np.exp(exponents - peaks)
    total = weights.sum(axis=1, keepdims=True)
    weights /= total
    means = np.sum(weights * centres, axis=1, keepdims=True)
    variances = np.sum(weights * (centres - means) ** 2, axis=1, keepdims=True)
    return np.stack([_TILTS * means - peaks - np.log(total), means, variances])[:, :, 0]


def _at(x: np.ndarray, grid: np.ndarray, *tables: np.ndarray) -> np.ndarray:
    """Interpolate each table's rows, given on that row of the rising `grid`, at that row's x."""
    rows = np.arange(len(x))
    right = np.clip((grid < x[:, None]).sum(axis=1), 1, grid.shape[1] - 1)
    low, high = grid[rows, right - 1], grid[rows, right]
    part = np.clip((x - low) / np.maximum(high - low, 1e-200), 0, 1)
    return np.array([(1 - part) * table[rows, right - 1] + part * table[rows, right] for table in tables])
