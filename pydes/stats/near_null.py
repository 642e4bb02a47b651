"""What the genes nearest zero say about each study's noise.

A normal seen through a normal window is normal again, with the two precisions added. So the moments of the
windowed z-scores give back the noise's own, while genes that truly change barely count.
"""

import numpy as np
from scipy import special

from pydes.stats.constants import FEWEST_GENES

_WIDEST_SPREAD = 1.5  # in windows; past it, too little of the shape shows through
_LOW_QUANTILE = 0.1
_NARROW = 0.6  # random groups of a real cohort stay above it in 99 runs of 100
_FEWEST_AT_EDGE = 30


def null_width(z: np.ndarray) -> np.ndarray:
    """Each study's standard deviation near zero: 1 where p-values are right and many genes are unchanged."""
    window = _window(z)
    values, weights = _through(z / window)
    total = np.maximum(weights.sum(axis=0), 1e-300)
    mean = (weights * values).sum(axis=0) / total
    variance = np.minimum((weights * (values - mean) ** 2).sum(axis=0) / total, 0.95)
    return window * np.sqrt(variance / (1 - variance))


def correlation_near_zero(z: np.ndarray) -> np.ndarray:
    """Studies x studies: the correlation near zero."""
    values, weights = _through(z / _window(z))
    weighted = weights * values
    total = np.maximum(weights.T @ weights, 1e-300)
    mean = weighted.T @ weights / total
    variance = np.clip((weighted * values).T @ weights / total - mean**2, 1e-12, 0.95)
    covariance = weighted.T @ weighted / total - mean * mean.T
    n_effective = total**2 / np.maximum((weights**2).T @ weights**2, 1e-300)

    # The 2 x 2 inverse, less the window's unit precision, inverted again.
    determinant = np.maximum(variance * variance.T - covariance**2, 0)
    correlation = covariance / np.sqrt((variance - determinant) * (variance.T - determinant))
    correlation = np.where(n_effective >= FEWEST_GENES, np.clip(correlation, -1, 1), 0.0)
    np.fill_diagonal(correlation, 1.0)
    return correlation


def is_too_narrow(z: np.ndarray, expression: np.ndarray | None = None) -> bool:
    """Whether one study has far more p-values near 1 than even a study with no change has.

    Genes with hardly any reads have them in any test, so only the better expressed half is judged.
    """
    judged = ~np.isnan(z)
    if expression is not None and (known := judged & ~np.isnan(expression)).any():
        judged = known & (expression >= np.median(expression[known]))
    sizes = np.abs(z[judged])
    expected = _LOW_QUANTILE * len(sizes)
    found = np.sum(sizes < special.ndtri(0.5 + _LOW_QUANTILE / 2))
    return bool(found > expected / _NARROW and special.pdtrc(found - 1, expected) < 1e-3)


def lacks_unchanged(values: np.ndarray) -> bool:
    """Whether genes x studies has a hole around zero, as a cut to the genes that changed anywhere leaves.

    However strong their signal, whole studies are densest at zero. So of the genes in a small box around
    zero, at least half lie in the box of half its volume. After a cut, none do.
    """
    sizes = np.fmax.reduce(np.abs(values), axis=1)
    sizes = sizes[~np.isnan(sizes)]
    count = max(_FEWEST_AT_EDGE, len(sizes) // (20 * values.shape[1]))
    if len(sizes) < count:
        return False
    edge = np.partition(sizes, count - 1)[count - 1]
    return bool(np.sum(sizes <= edge * 0.5 ** (1 / values.shape[1])) < _LOW_QUANTILE * count)


def _window(z: np.ndarray) -> np.ndarray:
    ranks = (_LOW_QUANTILE * np.sum(~np.isnan(z), axis=0)).astype(int)
    low = [np.partition(sizes, rank)[rank] for sizes, rank in zip(np.abs(z.T), ranks, strict=True)]
    return np.fmax(low / special.ndtri(0.5 + _LOW_QUANTILE / 2) / _WIDEST_SPREAD, 1.0)


def _through(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values and their weights in a unit window; both are 0 where a gene was not measured."""
    measured = ~np.isnan(z)
    values = np.where(measured, z, 0.0)
    return values, np.exp(-0.5 * values**2) * measured
