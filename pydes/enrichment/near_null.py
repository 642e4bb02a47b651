"""What the genes nearest zero say about each study's noise, and how to undo noise that opposes.

A normal seen through a normal window is normal again, with the two precisions added. So the moments of the
windowed z-scores give back the noise's own, while genes that truly change barely count.
"""

import numpy as np
from scipy import optimize, special

_WIDEST_SPREAD = 1.5  # in windows; past it, too little of the shape shows through
_LOW_QUANTILE = 0.1
_MIN_GENES = 100
_STANDARD_ERRORS = 4.0
_OPPOSED = -0.25  # independent small studies reach about this by chance
_CANCELLED = 0.2  # of the variance that a sum of independent studies has


def null_width(z: np.ndarray) -> np.ndarray:
    """Each study's standard deviation near zero: 1 where p-values are right and many genes are unchanged."""
    window = _window(z)
    values, weights = _through(z / window)
    total = np.maximum(weights.sum(axis=0), 1e-300)
    mean = (weights * values).sum(axis=0) / total
    variance = np.minimum((weights * (values - mean) ** 2).sum(axis=0) / total, 0.95)
    return window * np.sqrt(variance / (1 - variance))


def null_correlation(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Studies x studies: the correlation near zero, and whether their noise is clearly opposed."""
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
    correlation = np.where(n_effective >= _MIN_GENES, np.clip(correlation, -1, 1), 0.0)
    np.fill_diagonal(correlation, 1.0)

    if _cancel_out(z, correlation):
        return correlation, ~np.eye(len(correlation), dtype=bool)
    beyond_chance = covariance**2 * n_effective > _STANDARD_ERRORS**2 * variance * variance.T
    return correlation, beyond_chance & (correlation < _OPPOSED)


def _cancel_out(z: np.ndarray, correlation: np.ndarray) -> bool:
    """Whether noise and effects both sum to little over the studies, as for each group against the rest.

    Among many groups, no single pair is anti-correlated enough to stand out.
    """
    filled = np.nan_to_num(z)
    all_cancels = filled.sum(axis=1).var() < _CANCELLED * filled.var(axis=0).sum()
    return bool(all_cancels and correlation.sum() < 2 * _CANCELLED * len(correlation))


def remove_opposition(z: np.ndarray, correlation: np.ndarray, opposed_studies: np.ndarray) -> np.ndarray:
    """Add to each study enough of its opposed studies to make their noise independent, at unit variance.

    Where every study opposes every other, as groups against the rest do, effects oppose as noise does, so
    all that they predict, over all genes, is removed. No multiple is negative, so effects that agree in
    sign still agree.
    """
    n_studies = len(correlation)
    all_opposed = n_studies > 2 and opposed_studies.sum() == n_studies * (n_studies - 1)
    eigenvalues, eigenvectors = np.linalg.eigh(correlation)
    root = np.sqrt(np.maximum(eigenvalues, 0.05))[:, None] * eigenvectors.T
    fitted_to = np.asarray(np.linalg.qr(np.nan_to_num(z), mode="r")) if all_opposed else root
    corrected = z.copy()
    for study, opposed in enumerate(opposed_studies):
        if opposed.any():
            weights, unexplained = optimize.nnls(fitted_to[:, opposed], -fitted_to[:, study])
            if not all_opposed:
                weights /= 1 + unexplained  # the other side of each pair does the rest
            others = z[:, opposed]
            mix = np.where(np.isnan(others), 0.0, weights)
            spread = np.linalg.norm(root[:, study] + mix @ root[:, opposed].T, axis=1)
            corrected[:, study] = (z[:, study] + (mix * np.nan_to_num(others)).sum(axis=1)) / spread
    return corrected


def _window(z: np.ndarray) -> np.ndarray:
    spread = np.nanquantile(np.abs(z), _LOW_QUANTILE, axis=0) / special.ndtri(0.5 + _LOW_QUANTILE / 2)
    return np.maximum(spread / _WIDEST_SPREAD, 1.0)


def _through(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values and their weights in a unit window; both are 0 where a gene was not measured."""
    return np.nan_to_num(z), np.nan_to_num(np.exp(-0.5 * z**2))
