"""Stands in for residuals where z-scores come without their samples."""

import numpy as np
from scipy import sparse, special

from pydes.enrichment.near_null import null_correlation
from pydes.noise import StudyNoise

# False calls come from the few most tightly co-expressed sets, not from the typical one.
_TIGHTEST_OVER_TYPICAL = 15
LEAST_CORRELATION, MOST_CORRELATION = 0.05, 0.5
_MIN_SETS = 30
_OWN_DIMENSIONS = 31


def assumed_correlation(z: np.ndarray, membership: sparse.csr_array) -> float:
    """The correlation to assume between the noise of a set's genes, from how far the sets' mean z stray."""
    if membership.shape[0] < _MIN_SETS:
        return MOST_CORRELATION
    clipped = np.clip(z, -3, 3)
    measured = ~np.isnan(z)
    n_measured = np.maximum(measured.sum(axis=0), 1)
    centred = np.nan_to_num(clipped - np.nansum(clipped, axis=0) / n_measured)
    sizes = membership @ measured.astype(float)
    independent = sizes * (centred**2).sum(axis=0) / n_measured
    # Var(Σz) = nσ² + n(n − 1)ρ, solved for ρ at the median of χ².
    excess = (membership @ centred) ** 2 / special.chdtri(1, 0.5) - independent
    typical = np.median(excess[sizes > 1] / (sizes * (sizes - 1))[sizes > 1]) if (sizes > 1).any() else 0.0
    return float(np.clip(_TIGHTEST_OVER_TYPICAL * typical, LEAST_CORRELATION, MOST_CORRELATION))


def shared_share(z: np.ndarray) -> float:
    """The share of each study's noise that all studies seem to have in common, as from one control group."""
    correlation = null_correlation(z)[0]
    return float(np.clip(correlation[np.triu_indices_from(correlation, 1)].mean(), 0, 1))


def assumed_noise(
    correlation: float, between_studies: float, gene_ranks: np.ndarray, study_ranks: np.ndarray
) -> list[StudyNoise]:
    """Unit noise with one correlation between all genes, and another between all studies.

    Each gene gets one shared direction and a random one of its own. The ranks are those of the names, so
    that the order of the table changes nothing.
    """
    own = np.random.default_rng(0).standard_normal((len(gene_ranks), _OWN_DIMENSIONS))[gene_ranks]
    own *= np.sqrt(1 - correlation) / np.linalg.norm(own, axis=1, keepdims=True)
    residuals = np.column_stack([np.full(len(own), np.sqrt(correlation)), own])
    directions = np.arange(_OWN_DIMENSIONS + 1)
    units = [rank + len(study_ranks) * directions for rank in study_ranks]
    if between_studies:
        residuals = np.hstack(
            [residuals * np.sqrt(1 - between_studies), residuals * np.sqrt(between_studies)]
        )
        units = [np.append(len(directions) + study, directions) for study in units]
    residuals = residuals.astype(np.float32)
    return [StudyNoise(residuals, study) for study in units]
