"""Tests across studies, of rows that are genes or sets: pooled, differs and replicates."""

from dataclasses import replace

import numpy as np
from scipy import special

from pydes import tails
from pydes.stats.covariance import Covariance
from pydes.stats.estimates import Estimates, critical_t, widened_df


def combined(rows: Estimates, covariance: Covariance, weights: np.ndarray) -> Estimates:
    """Each row's weighted mean over the studies that measured it.

    A sum of t statistics loses their heavy tails, but keeps their excess variance. So the error is widened
    by as much as the added degrees of freedom narrow the interval (Cochran and Cox 1950).
    """
    weights = np.where(rows.measured, weights, 0)
    with np.errstate(invalid="ignore"):
        shares = weights / weights.sum(axis=1, keepdims=True)
        parts = shares * covariance.times(shares)
        influence = np.abs(parts) / np.abs(parts).sum(axis=1, keepdims=True)
    effect, shift = (np.sum(shares * np.nan_to_num(values), axis=1) for values in (rows.effect, rows.shift))
    with np.errstate(divide="ignore"):
        df_of_one = 1 / np.sum(influence * np.nan_to_num(1 / rows.df), axis=1)
    df = df_of_one / np.sqrt(np.sum(influence @ covariance.linked * influence, axis=1))
    # Few shared donors can show too low a correlation by chance, so it never counts for less than is typical.
    variance = np.maximum(parts.sum(axis=1), covariance.typical.variance(shares))
    error = np.sqrt(np.maximum(variance, 1e-30)) * critical_t(df_of_one) / critical_t(df)
    return Estimates(effect, error, df, shift, error, rows.min_effect)


def pooled(rows: Estimates, covariance: Covariance) -> Estimates:
    """The random-effects mean (DerSimonian and Laird 1986), for studies whose noise may be correlated.

    K studies measure the variance between them on K − 1 degrees of freedom. The more of the error is that
    variance, the nearer to K − 1 the mean's degrees of freedom fall.
    """
    weights, others = _precisions(rows), np.maximum(rows.measured.sum(axis=1) - 1, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        total = weights.sum(axis=1)
        between = _excess(rows, covariance.at_most)[0] / (total - np.sum(weights**2, axis=1) / total)
        between = np.where(rows.measured.sum(axis=1) > 1, between, 0)
        weights = weights / (1 + between[:, None] * weights)
        within = combined(rows, covariance.at_most, weights)
        added = between * np.sum(weights**2, axis=1) / weights.sum(axis=1) ** 2
        error = np.sqrt(within.error**2 + added)
        share = np.sqrt(added) / error
        return replace(
            within, error=error, net_error=error, df=1 / ((1 - share) / within.df + share / others)
        )


def i_squared(rows: Estimates, covariance: Covariance) -> np.ndarray:
    excess, q = _excess(rows, covariance)
    return np.where(rows.measured.sum(axis=1) > 1, excess / np.maximum(q, 1e-300), np.nan)


def differs(rows: Estimates, covariance: Covariance) -> np.ndarray:
    """The p-value of "all studies have one effect", by Cochran's Q.

    Each study is first moved toward the mean, as far as its shift and `min_effect` allow.
    Its term is turned from t to z, since a small study's error is itself unsure.
    """
    weights, n_studies = _precisions(rows), rows.measured.sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        variances = _deviation_variances(weights, covariance)
        df = widened_df(covariance.df, _deviation_variances(weights, covariance.of_noise), variances)
        least = np.minimum(rows.effect, rows.net) - rows.min_effect / 2
        most, statistics = np.maximum(rows.effect, rows.net) + rows.min_effect / 2, []
        for effect in (rows.effect, rows.net):
            nearest = np.clip(effect - _deviations(effect, weights), least, most)
            z = tails.approximate_z(_deviations(nearest, weights) / np.sqrt(variances), df)
            statistics.append(np.nansum(weights * variances * z**2, axis=1))
        # Q is a weighted sum of χ², which a scaled χ² with the same mean and variance stands for.
        mean, total = np.sum(weights * variances, axis=1), weights.sum(axis=1)
        mixed = covariance.times(weights)
        half_variance = covariance.squares(weights) - 2 * np.sum(weights * mixed**2, axis=1) / total
        half_variance += (np.sum(weights * mixed, axis=1) / total) ** 2
        freedom = np.clip(mean**2 / half_variance, 1, n_studies - 1)
        pvalues = special.chdtrc(freedom, np.minimum(*statistics) * freedom / mean)
    return np.where(n_studies > 1, pvalues, np.nan)


def differs_by_f(rows: Estimates, covariance: Covariance) -> np.ndarray:
    """Q as an F statistic on one study's degrees of freedom, for errors that may all be too small at once."""
    weights, others = _precisions(rows), rows.measured.sum(axis=1) - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.sum(weights * _deviation_variances(weights, covariance), axis=1)
        df = (others + 1) / np.nansum(1 / np.minimum(rows.df, 1e9), axis=1)
        return special.fdtrc(others, df, _excess(rows, covariance)[1] / mean)


def replicates(z: np.ndarray, covariance: Covariance, needed: int) -> np.ndarray:
    """The p-value of "fewer than `needed` studies go up" (Benjamini and Heller 2008).

    It is Fisher's test of all but the ``needed - 1`` strongest, scaled for their correlation (Brown 1975).
    """
    rest = (np.argsort(np.argsort(-z, axis=1), axis=1) >= needed - 1) & ~np.isnan(z)
    n_left, statistic = rest.sum(axis=1), -2 * np.sum(special.log_ndtr(-z), axis=1, where=rest)
    with np.errstate(divide="ignore", invalid="ignore"):
        standardised = np.where(rest, covariance.diagonal**-0.5, 0)
        scale = np.maximum(covariance.at_most.variance(standardised) / n_left, 1)
        return np.where(n_left > 0, special.chdtrc(2 * n_left / scale, statistic / scale), 1.0)


def _precisions(rows: Estimates) -> np.ndarray:
    return np.where(rows.measured, rows.error**-2, 0)


def _deviations(effect: np.ndarray, weights: np.ndarray) -> np.ndarray:
    effect = np.nan_to_num(effect)
    return effect - np.sum(weights * effect, axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)


def _deviation_variances(weights: np.ndarray, covariance: Covariance) -> np.ndarray:
    """Of each study's distance from the weighted mean, if all have one effect."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    with_the_mean, own = covariance.times(shares), covariance.diagonal
    of_the_mean = np.sum(shares * with_the_mean, axis=1, keepdims=True)
    return np.maximum(own - 2 * with_the_mean + of_the_mean, 1e-12 * own)


def _excess(rows: Estimates, covariance: Covariance) -> tuple[np.ndarray, np.ndarray]:
    """How far Cochran's Q lies above its mean, and Q."""
    weights = _precisions(rows)
    with np.errstate(divide="ignore", invalid="ignore"):
        q = np.sum(weights * _deviations(rows.effect, weights) ** 2, axis=1)
        return np.maximum(q - np.sum(weights * _deviation_variances(weights, covariance), axis=1), 0), q
