"""Empirical-Bayes variances (Smyth 2004): each gene's is pulled towards what the other genes show."""

from collections.abc import Callable

import numpy as np
from scipy import special

_SMALLEST_VARIANCE = 1e-5  # as a share of the median; keeps a variance of zero off the log scale


def moderated_variances(
    variances: np.ndarray, df: np.ndarray, trend: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's posterior variance and its degrees of freedom: limma's s2.post and df.total.

    Both are NaN where the variance is. With `trend`, the prior variance follows that covariate.
    """
    known = ~np.isnan(variances)
    df, prior = np.where(known, df, np.nan), np.full(len(known), np.nan)
    if np.count_nonzero(known) < 2:
        return variances.copy(), df
    prior[known], prior_df = _prior(variances[known], df[known], None if trend is None else trend[known])
    total_df = df + prior_df
    return prior + (variances - prior) * df / total_df, np.minimum(total_df, df[known].sum())


def _prior(variances: np.ndarray, df: np.ndarray, trend: np.ndarray | None) -> tuple[np.ndarray, float]:
    """The prior variances and their degrees of freedom, which match the moments of the log variances."""
    variances = np.maximum(variances, _SMALLEST_VARIANCE * (_even_quantiles(variances, 3)[1] or 1))
    logs = np.log(variances) - _for_each_gene(_log_mean, df)
    terms = np.ones((1, len(logs))) if trend is None else _spline_terms(trend)
    coefficients, _, n_terms, _ = np.linalg.lstsq(terms @ terms.T, terms @ logs, rcond=1e-13)
    centres = coefficients @ terms
    excess = np.sum((logs - centres) ** 2) / (len(logs) - n_terms) - _for_each_gene(_log_variance, df).mean()
    if excess > 0:
        prior_df = 2 * _inverse_trigamma(excess)
        return np.exp(centres + _log_mean(prior_df)), prior_df
    # The variances differ by no more than chance, so all are the prior's.
    return np.exp(centres) if n_terms > 1 else np.full(len(logs), variances.mean()), np.inf


def _log_mean(df: np.ndarray | float) -> np.ndarray:
    """The mean of the logarithm of a chi-square over its degrees of freedom."""
    return special.digamma(df / 2) - np.log(df / 2)


def _log_variance(df: np.ndarray | float) -> np.ndarray:
    """The variance of that logarithm: the trigamma function."""
    return special.zeta(2, df / 2)


def _for_each_gene(function: Callable[[np.ndarray], np.ndarray], df: np.ndarray) -> np.ndarray:
    """Special functions are slow, and most genes have the same degrees of freedom."""
    most = df.max()
    values, fewer = np.full(len(df), function(most)), df < most
    distinct, positions = np.unique(df[fewer], return_inverse=True)
    values[fewer] = function(distinct)[positions]
    return values


def _inverse_trigamma(value: float) -> float:
    """Newton's method on 1/trigamma, which is nearly a straight line."""
    x = 0.5 + 1 / value
    for _ in range(50):
        trigamma, half_slope = special.zeta([2, 3], x)
        step = trigamma * (trigamma / value - 1) / (2 * half_slope)
        x += step
        if abs(step) < 1e-10 * x:
            break
    return float(x)


def _even_quantiles(values: np.ndarray, count: int) -> np.ndarray:
    """From the least value to the greatest. NumPy sorts faster than it selects."""
    places, ordered = np.linspace(0, len(values) - 1, count), np.sort(values)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return below + places % 1 * (above - below)


def _spline_terms(x: np.ndarray) -> np.ndarray:
    """Terms x genes: a natural cubic spline with up to four knots at even quantiles, as in limma.

    The terms are 1, x and differences of truncated cubes (Hastie, Tibshirani and Friedman 2009, eq. 5.4).
    """
    knots = np.unique(_even_quantiles(x, 1 + sum(len(x) >= enough for enough in (3, 6, 30))))
    if len(knots) == 1:
        return np.ones((1, len(x)))
    x, knots = ((values - knots[0]) / (knots[-1] - knots[0]) for values in (x, knots[:-1, None]))
    beyond = np.maximum(x - knots, 0)
    cubes = beyond * beyond * beyond / (1 - knots)
    return np.vstack([np.ones_like(x), x, cubes[:-1] - cubes[-1]])
