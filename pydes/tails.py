"""Test statistics and p-values as z-scores, by way of log tail areas, so that t = 60 stays finite.

Every function works element by element, and NaN stays NaN.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

_UNDERFLOW = 1e-290  # below this SciPy's tail areas lose digits, then reach zero


def t_to_z(t: ArrayLike, df: ArrayLike) -> np.ndarray:
    """The z-score with the same sign and tail area as Student's t. `df` may be infinite."""
    t, df = np.broadcast_arrays(np.asarray(t, float), np.asarray(df, float))
    size = np.where(np.isinf(df), np.abs(t), log_p_to_z(t_log_p(t, df)))
    return np.copysign(size, t)


def approximate_z(t: np.ndarray, df: np.ndarray) -> np.ndarray:
    """`t_to_z` by Hill's (1970) series, which is far faster: within 1e-4 from 4 degrees of freedom on."""
    df = np.minimum(df, 1e12)
    y = (df - 0.5) * np.log1p(t * t / df)
    b = 48 * (df - 0.5) ** 2
    series = (((-0.4 * y - 3.3) * y - 24) * y - 85.5) / (0.8 * y * y + 100 + b) + y + 3
    return np.copysign((series / b + 1) * np.sqrt(y), t)


def p_to_z(p: ArrayLike) -> np.ndarray:
    """The unsigned z-score of a two-sided p-value: 0 at p = 1, and infinite at p = 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return log_p_to_z(np.log(np.asarray(p, float)))


def log_p_to_z(log_p: ArrayLike) -> np.ndarray:
    """The unsigned z-score of a two-sided p-value, given as its natural logarithm."""
    return np.abs(special.ndtri_exp(np.asarray(log_p, float) - np.log(2)))


def chi_square_to_z(statistic: ArrayLike) -> np.ndarray:
    """The unsigned z-score of a chi-square on one degree of freedom. Rounding can leave one below zero."""
    return np.sqrt(np.maximum(np.asarray(statistic, float), 0))


def t_log_p(t: ArrayLike, df: ArrayLike) -> np.ndarray:
    """The natural logarithm of Student's two-sided p-value."""
    size, df = np.broadcast_arrays(np.abs(np.asarray(t, float)), np.asarray(df, float))
    p = 2 * special.stdtr(df, -size)
    with np.errstate(divide="ignore", invalid="ignore"):
        log_p, normal = np.asarray(np.log(p)), np.isinf(df)
    log_p[normal] = np.log(2) + special.log_ndtr(-size[normal])
    far = (p < _UNDERFLOW) & np.isfinite(size) & np.isfinite(df)
    if far.any():
        log_p[far] = _far_log_p(size[far], df[far])
    return log_p


def _far_log_p(t: np.ndarray, df: np.ndarray) -> np.ndarray:
    """Twice the density over its logarithmic slope, times an asymptotic series in 1/t² (DLMF 8.17.8)."""
    half = df / 2
    odds = df / t / t
    log_x = np.log(df) - 2 * np.log(t) - np.log1p(odds)
    term, series = np.ones_like(t), np.ones_like(t)
    for order in range(8):
        term = -term * odds * (order + 0.5) / (half + order + 1)
        series += term
    return half * log_x + 0.5 * np.log1p(odds) - np.log(half) - special.betaln(half, 0.5) + np.log(series)
