"""Meta-analysis of rows x studies, where a row is a gene or a gene set. NaN is "not measured".

The model is DerSimonian and Laird's (1986), extended to studies whose noise is correlated.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from pydes.errors import InputError, require_count
from pydes.noise import StudyNoise
from pydes.stats.correlation import study_correlation
from pydes.stats.multiplicity import (
    LEVEL,
    opposition_pvalues,
    qvalues,
    replication_pvalues,
    screened_replication_pvalues,
)
from pydes.stats.student import NORMAL_DF, approximate_z, implied_df, usable_errors

UPPER_END = 0.975  # of a 95% interval


class Estimates(NamedTuple):
    """Effects and their errors, each study's degrees of freedom, and the correlation of studies' noise."""

    effects: np.ndarray
    errors: np.ndarray
    df: np.ndarray
    correlation: np.ndarray


class Pooled(NamedTuple):
    effect: np.ndarray
    error: np.ndarray
    df: np.ndarray
    i2: np.ndarray


def gene_meta_analysis(
    z: pd.DataFrame,
    effects: pd.DataFrame,
    errors: pd.DataFrame,
    noise: Sequence[StudyNoise | None] | None,
    min_studies: int | None = None,
    noise_correlation: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """One row for each gene that any study measured. `noise_correlation` is NaN where it is not known."""
    needed = studies_needed(min_studies, z.shape[1])
    measured = z.notna().any(axis=1).to_numpy()
    scores, changes, known = (table.to_numpy()[measured] for table in (z, effects, errors))
    known = usable_errors(scores, changes, known)
    has_effects = not np.isnan(changes + known).all()
    if not has_effects:
        changes, known = scores, np.ones_like(scores)
    correlation = study_correlation(noise or [None] * z.shape[1])
    if noise_correlation is not None:
        correlation = np.where(noise_correlation.isna(), correlation, noise_correlation)
    estimates = Estimates(changes, known, implied_df(scores, changes / known), correlation)
    pooled = pool(estimates)
    table = meta_table(
        pooled,
        margin=special.ndtri(UPPER_END) * pooled.error,
        pooled_t=pooled.effect / pooled.error,
        differs=heterogeneity_pvalues(estimates) if has_effects else None,
        consistent=consistency_pvalues(
            scores, needed, screen=np.count_nonzero(correlation) == len(correlation)
        ),
        z=scores,
    )
    return table.set_axis(z.index[measured].rename("gene"))


def studies_needed(min_studies: int | None, n_studies: int) -> int:
    """How many studies make a finding consistent: by default, more than half."""
    if min_studies is None:
        return n_studies // 2 + 1
    require_count("min_studies", min_studies)
    if min_studies > n_studies:
        raise InputError(f"There are only {n_studies} studies, so {min_studies} cannot agree.")
    return int(min_studies)


def meta_table(
    pooled: Pooled,
    *,
    margin: np.ndarray,
    pooled_t: np.ndarray,
    differs: np.ndarray | None,
    consistent: np.ndarray,
    z: np.ndarray,
) -> pd.DataFrame:
    """The columns of a meta-analysis. `differs` is None for bare z-scores, which differ only in sign."""
    sizes = {"effect": pooled.effect, "low": pooled.effect - margin, "high": pooled.effect + margin}
    table = pd.DataFrame(sizes | {"i2": pooled.i2})
    return (table * np.nan if differs is None else table).assign(
        pooled_qvalue=qvalues(2 * special.stdtr(pooled.df, -np.abs(pooled_t))),
        consistent_qvalue=qvalues(consistent),
        differs_qvalue=qvalues(opposition_pvalues(z, -z) if differs is None else differs),
    )


def pool(estimates: Estimates) -> Pooled:
    """The random-effects mean of each row."""
    effects, weights = _weighted(estimates)
    with np.errstate(divide="ignore", invalid="ignore"):
        total, several = weights.sum(axis=1), np.count_nonzero(weights, axis=1) > 1
        q = np.sum(_deviations(effects, weights) ** 2, axis=1)
        excess = np.maximum(q - _q_moments(weights, estimates.correlation)[0], 0)
        between = np.where(several, excess / (total - np.sum(weights**2, axis=1) / total), 0.0)

        shares = weights / (1 + between[:, None] * weights)
        shares /= shares.sum(axis=1, keepdims=True)
        parts = np.where(weights > 0, shares / np.sqrt(weights), 0.0)
        apart, together = np.sum(parts**2, axis=1), np.sum(parts @ estimates.correlation * parts, axis=1)
        variance = together + between * np.sum(shares**2, axis=1)
        # Satterthwaite's. Studies that share their noise share their degrees of freedom too.
        df = apart**2 / np.sum(parts**4 / estimates.df, axis=1) * np.minimum(apart / together, 1)
        df = np.clip(df * (variance / together) ** 2, 1, NORMAL_DF)
        i2 = np.where(several, excess / np.maximum(q, 1e-300), np.nan)
    return Pooled(np.sum(shares * effects, axis=1), np.sqrt(variance), df, i2)


def heterogeneity_pvalues(estimates: Estimates) -> np.ndarray:
    """Cochran's Q, with each study's term turned from t to z, since small studies' errors are uncertain."""
    effects, weights = _weighted(estimates)
    with np.errstate(divide="ignore", invalid="ignore"):
        q = np.sum(approximate_z(_deviations(effects, weights), estimates.df) ** 2, axis=1)
        mean, half_variance = _q_moments(weights, estimates.correlation)
        pvalues = special.chdtrc(mean**2 / half_variance, q * mean / half_variance)
    return np.where(np.count_nonzero(weights, axis=1) > 1, pvalues, np.nan)


def consistency_pvalues(z: np.ndarray, min_studies: int, screen: bool = False) -> np.ndarray:
    """Small where `min_studies` studies each show one direction, and no study is called in the other."""
    called = qvalues(2 * special.ndtr(-np.abs(z))) <= LEVEL
    sides = [np.where(np.any(called & (side < 0), axis=1)[:, None], -np.abs(z), side) for side in (z, -z)]
    if screen:
        return screened_replication_pvalues(sides, min_studies)
    return np.minimum(2 * np.minimum(*(replication_pvalues(side, min_studies) for side in sides)), 1.0)


def _weighted(estimates: Estimates) -> tuple[np.ndarray, np.ndarray]:
    """Effects and inverse variances, both 0 where a study did not measure the row."""
    known = ~np.isnan(estimates.effects) & (estimates.errors > 0)
    return np.where(known, estimates.effects, 0.0), np.where(known, estimates.errors, np.inf) ** -2


def _deviations(effects: np.ndarray, weights: np.ndarray) -> np.ndarray:
    mean = np.sum(weights * effects, axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    return (effects - mean) * np.sqrt(weights)


def _q_moments(weights: np.ndarray, correlation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Q's mean and half its variance, with no heterogeneity. For K independent studies both are K − 1."""
    measured, roots = 1.0 * (weights > 0), np.sqrt(weights / weights.sum(axis=1, keepdims=True))
    mixed = measured * (roots @ correlation)
    of_the_mean = np.sum(mixed * roots, axis=1)
    squares = np.sum(measured @ correlation**2 * measured, axis=1)
    return measured.sum(axis=1) - of_the_mean, squares - 2 * np.sum(mixed**2, axis=1) + of_the_mean**2
