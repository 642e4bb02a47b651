"""Pools studies into one: a weighted mean of their effects, with an error and a z-score that hold.

Each study's z-score is standard normal under the null, however few its samples. So is their weighted sum
(Stouffer), once the studies' correlation is allowed for. The ratio of a pooled effect to its error is not,
since a sum of t statistics keeps their excess variance while it loses their heavy tails.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from pydes.noise import StudyNoise, unit_rows
from pydes.stats.correlation import mean_correlation, without_bias
from pydes.stats.meta import UPPER_END

_Z_95 = special.ndtri(UPPER_END)
_ROUNDING = 1e-6  # of residuals, which are float32


class PooledStudy(NamedTuple):
    """A pool's scores by gene, its noise, and the weight of each study's z-scores in it."""

    z: np.ndarray
    effects: np.ndarray
    errors: np.ndarray
    noise: StudyNoise | None
    weights: np.ndarray


def pool_studies(
    z: np.ndarray,
    effects: np.ndarray,
    errors: np.ndarray,
    noise: Sequence[StudyNoise | None],
    stated: np.ndarray,
) -> PooledStudy:
    """From genes x studies. Each gene is pooled over the studies that measured it.

    `stated` is the correlation of the studies' noise where a model gives it, and else NaN.
    """
    if len(noise) == 1:
        return PooledStudy(z[:, 0], effects[:, 0], errors[:, 0], noise[0], np.ones(1))
    measured = ~np.isnan(z)
    typical = np.array([_typical_error(*study) for study in zip(z.T, effects.T, errors.T, strict=True)])
    precision = np.ones(len(noise)) if np.isnan(typical).any() else typical.min() / typical
    weights = measured * precision  # of z-scores; over each gene's error, they are about 1 / error²
    implied = mean_correlation(noise)
    correlation = np.where(np.isnan(stated), without_bias(implied, noise), stated)

    def total(values: np.ndarray) -> np.ndarray:
        return np.where(measured, weights * values, 0).sum(axis=1)

    # With variances estimated, K independent studies have K times the degrees of freedom (Satterthwaite).
    shares = precision * (correlation @ precision)
    shares /= max(shares.sum(), _ROUNDING)
    overlap = np.outer(shares, shares) * correlation**2
    pooled_noise, own_variance = None, np.ones(len(z))
    if len(known := [it for it in noise if it is not None]) == len(noise):
        residuals, units = _summed_residuals(known, precision)
        sampling = _sampling_variance(precision, correlation, min(it.df for it in known))
        own_variance = _own_variance(residuals, _variance(weights, implied), sampling)
        # Genes share their noise, so even their mean correlation is unsure. Err by its standard error.
        own_variance *= 1 + np.sqrt(sampling * _coexpression(z, known))
        pooled_noise = StudyNoise(unit_rows(residuals), units, _pooled_df(known, len(units), overlap))

    with np.errstate(divide="ignore", invalid="ignore"):
        variance = _variance(weights, correlation) * own_variance
        spread = np.sqrt(np.where(variance > _ROUNDING * total(weights), variance, np.nan))
        gene_errors = np.where(errors > 0, errors, typical)
        stouffer, t = total(z) / spread, total(effects / gene_errors) / spread
        # Where studies disagree, the sum of z may not claim more than the pooled effect shows.
        pooled_z = np.where(np.isnan(t), stouffer, np.sign(t) * np.minimum(np.abs(stouffer), np.abs(t)))
        unit_error = spread / total(1 / gene_errors)
        excess = np.array([_t_over_z(*study) for study in zip(z.T, (effects / errors).T, strict=True)])
        widening = np.sqrt(total(weights * excess**2) / total(weights)) ** (1 - min(overlap.sum(), 1))
    has_errors = ~np.isnan(total(errors))
    return PooledStudy(
        pooled_z, t * unit_error, np.where(has_errors, unit_error * widening, np.nan), pooled_noise, precision
    )


def pooled_correlation(
    stated: np.ndarray, members: Sequence[np.ndarray], pooled: Sequence[PooledStudy]
) -> np.ndarray:
    """The correlation between pools that follows from that `stated` for their `members`, or else NaN."""
    weights = np.zeros((len(pooled), len(stated)))
    for row, studies, pool in zip(weights, members, pooled, strict=True):
        row[studies] = pool.weights
    covariance = weights @ np.nan_to_num(stated) @ weights.T
    covariance[weights @ np.isnan(stated) @ weights.T > 0] = np.nan
    return covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))


def _variance(weights: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", weights @ correlation, weights)


def _summed_residuals(noise: Sequence[StudyNoise], weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    units = np.unique(np.concatenate([it.units for it in noise]))
    summed = np.zeros((len(noise[0].residuals), len(units)), np.float32)
    for study, weight in zip(noise, weights, strict=True):
        summed[:, units.searchsorted(study.units)] += np.float32(weight) * study.residuals
    return summed, units


def _own_variance(residuals: np.ndarray, typical: np.ndarray, sampling: float) -> np.ndarray:
    """Each gene's pooled variance over the `typical` one. Some genes follow the donor more than others do.

    The ratios are shrunk toward 1 by the share of their variance that `sampling` explains.
    """
    ratios = np.ones(len(typical))
    if (known := typical > _ROUNDING).any():
        own = np.einsum("ij,ij->i", residuals, residuals)[known] / typical[known]
        ratios[known] += (own - 1) * max(0, 1 - max(sampling, _ROUNDING) / max(own.var(), _ROUNDING))
    return ratios


def _sampling_variance(weights: np.ndarray, correlation: np.ndarray, df: float) -> float:
    """The relative variance of a weighted sum's variance, if its correlations rest on `df`."""
    parts = weights * (correlation @ weights)
    estimated = np.outer(weights, weights) * (correlation != 0)  # studies with no donor in common have none
    slopes = (estimated - np.diag(parts)) @ correlation / max(parts.sum(), _ROUNDING)
    second_order = 5.5 * np.max(np.triu(correlation, 1) ** 2) / df  # of a sample correlation's variance
    return max(float(2 * np.sum(slopes * slopes.T) / df * (1 + second_order)), 0.0)


def _coexpression(z: np.ndarray, noise: Sequence[StudyNoise]) -> float:
    """The mean squared correlation between two genes' noise.

    Z-scores are independent of residuals, so only that can make them resemble each other across genes.
    """
    scores = unit_rows(np.nan_to_num(z).T)
    return float(np.mean([np.mean((unit_rows(it.residuals.T) @ scores.T) ** 2) for it in noise]))


def _pooled_df(noise: Sequence[StudyNoise], n_units: int, overlap: np.ndarray) -> float:
    """Satterthwaite's, but no more than the units can show."""
    df = np.array([it.df for it in noise])
    most = max(it.df + n_units - len(it.units) for it in noise)
    return float(most / max(1, most * np.sum(overlap / np.sqrt(np.outer(df, df)))))


def _typical_error(z: np.ndarray, effects: np.ndarray, errors: np.ndarray) -> float:
    """The median error, which a table without errors shows by its effects and z-scores. Else NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        sizes = errors if np.any(errors > 0) else effects / z
    sizes = sizes[(sizes > 0) & (sizes < np.inf)]
    return float(np.median(sizes)) if len(sizes) else np.nan


def _t_over_z(z: np.ndarray, t: np.ndarray) -> float:
    """How much wider than ±1.96 errors a study's 95% intervals are, which is about the spread of its t."""
    known = np.isfinite(t) & (np.abs(z) > 0)
    if not known.any():
        return 1.0
    z, t = np.sort(np.abs(z[known])), np.sort(np.abs(t[known]))
    return max(1.0, float(np.interp(_Z_95, z, t / z)))
