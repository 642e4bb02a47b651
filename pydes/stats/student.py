"""From z-scores back to the t-tests behind them, so that an effect can be tested against another value."""

import numpy as np

NORMAL_DF = 1e12  # as good as infinite, and safe in arithmetic
_CANDIDATE_DF = np.append(np.geomspace(1, 3000, 80), NORMAL_DF)
_GENES_TO_FIT = 200
_TOO_NEAR_ZERO = 0.05  # the rounding of a table can swamp effect / z


def usable_errors(z: np.ndarray, effects: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Standard errors. Where none is known, effect / z stands in, and errs on the large side."""
    errors = np.where(errors > 0, errors, np.nan)
    lacking = np.isnan(errors) & ~np.isnan(effects + z)
    for study in np.flatnonzero(lacking.any(axis=0)):
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = np.abs(effects[:, study] / z[:, study])
        reliable = (np.abs(z[:, study]) > _TOO_NEAR_ZERO) & (ratios > 0)
        typical = np.median(ratios[reliable]) if reliable.any() else np.nan
        errors[lacking[:, study], study] = np.where(reliable, ratios, typical)[lacking[:, study]]
    return errors


def approximate_z(t: np.ndarray, df: np.ndarray | float) -> np.ndarray:
    """Wallace's (1959) z for Student's t. From 4 degrees of freedom on, it is within 2%."""
    return np.copysign(np.sqrt(df * np.log1p(t * t / df)), t) * ((8 * df + 1) / (8 * df + 3))


def widened_df(df: np.ndarray, estimated: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The degrees of freedom of a `variance` of which only a part is `estimated`, and the rest is known."""
    return np.fmin(df * (variance / np.maximum(estimated, 1e-30)) ** 2, NORMAL_DF)


def implied_df(z: np.ndarray, t: np.ndarray) -> np.ndarray:
    """For each study, the degrees of freedom that best turn its t into its z, any prior's included."""
    df = np.full(z.shape[1], NORMAL_DF)
    for study, (sizes, statistics) in enumerate(zip(np.abs(z.T), np.abs(t.T), strict=True)):
        known = np.flatnonzero(statistics + sizes > 0)
        if len(known):
            top = np.argpartition(-statistics[known], min(_GENES_TO_FIT, len(known)) - 1)[:_GENES_TO_FIT]
            misses = approximate_z(statistics[known[top]], _CANDIDATE_DF[:, None]) - sizes[known[top]]
            df[study] = _CANDIDATE_DF[np.argmin(np.abs(misses).sum(axis=1))]
    return df
