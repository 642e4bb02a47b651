"""Empirical-Bayes variances (Smyth 2004): each gene's is pulled towards what the other genes show."""

import numpy as np
from scipy import special

from pydes.scoring.linear_model import LinearFit

SMALLEST_VARIANCE = 1e-5  # as a share of the median; keeps a variance of zero off the log scale


def moderated_t(fit: LinearFit, trend: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's t and its degrees of freedom. With `trend`, the prior variance follows that covariate."""
    t, total_df = np.full((2, len(fit.df)), np.nan)
    known = ~np.isnan(fit.variances)
    if known.any():
        variances, df = fit.variances[known], fit.df[known]
        prior, prior_df = fit_prior(variances, df, None if trend is None else trend[known])
        posterior = prior + (variances - prior) * df / (df + prior_df)
        t[known] = (fit.effects / fit.unscaled_sd)[known] / np.sqrt(posterior)
        total_df[known] = np.minimum(df + prior_df, df.sum())
    return t, total_df


def fit_prior(variances: np.ndarray, df: np.ndarray, trend: np.ndarray | None) -> tuple[np.ndarray, float]:
    """The prior's variance and degrees of freedom, by matching the moments of the log variances."""
    variances = np.maximum(variances, SMALLEST_VARIANCE * (np.median(variances) or 1))
    if len(variances) == 1:
        return variances, 0.0
    levels, level_of = np.unique(df / 2, return_inverse=True)
    logs = np.log(variances) - log_bias(levels)[level_of]
    basis = np.ones((len(logs), 1)) if trend is None else trend_basis(trend)
    coefficients, _, rank, _ = np.linalg.lstsq(basis, logs, rcond=None)
    centre = basis @ coefficients
    excess = np.sum((logs - centre) ** 2) / (len(logs) - rank) - special.zeta(2, levels)[level_of].mean()
    if excess <= 0:
        return (variances.mean(keepdims=True) if rank == 1 else np.exp(centre)), np.inf
    half_df = inverse_trigamma(excess)
    return np.exp(centre + log_bias(half_df)), 2 * half_df


def log_bias(half_df: np.ndarray | float) -> np.ndarray:
    """The mean logarithm of a chi-square over its degrees of freedom."""
    return special.digamma(half_df) - np.log(half_df)


def inverse_trigamma(value: float) -> float:
    """Newton's method on 1/trigamma, which is nearly a straight line."""
    x = 0.5 + 1 / value
    for _ in range(50):
        trigamma = special.zeta(2, x)
        step = trigamma * (trigamma / value - 1) / (2 * special.zeta(3, x))
        x += step
        if abs(step) < 1e-10 * x:
            break
    return float(x)


def trend_basis(covariate: np.ndarray) -> np.ndarray:
    """A natural cubic spline with up to four knots at even quantiles, as limma's trend has."""
    from scipy.interpolate import CubicSpline

    n_knots = 1 + sum(len(covariate) >= enough for enough in (3, 6, 30))
    knots = np.unique(np.quantile(covariate, np.linspace(0, 1, n_knots)))
    if len(knots) < 2:
        return np.ones((len(covariate), 1))
    return CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(covariate)
