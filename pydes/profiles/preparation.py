"""Which profiles can be used, and the forms in which the methods take them. NaN is a missing value."""

import numpy as np
import pandas as pd

_ROUNDING = 1e-12


def mostly_missing(values: np.ndarray) -> np.ndarray:
    observed = np.count_nonzero(~np.isnan(values), axis=1)
    return observed < max(2, values.shape[1] / 2)


def constant(values: np.ndarray) -> np.ndarray:
    """The rows whose values differ by no more than rounding error."""
    highest, lowest = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
    return highest - lowest <= _ROUNDING * np.abs(highest)


def are_levels(values: np.ndarray) -> bool:
    """Levels of expression, unlike changes, are never negative, or else lie well above zero."""
    if not np.any(values < 0):
        return True
    means = np.nanmean(values, axis=1)
    return bool(np.mean(means > 0) > 0.75 and np.median(means) > 2 * np.median(np.nanstd(values, axis=1)))


def barely_detected(values: np.ndarray) -> np.ndarray:
    """Among expression levels, the rows that are mostly zero, with at most two other values.

    Thousands of genes with a stray read share a few exact shapes, which would make the tightest clusters.
    """
    detected, zeros = np.count_nonzero(values > 0, axis=1), np.count_nonzero(values == 0, axis=1)
    return (detected <= 2) & (zeros > detected + 1) & are_levels(values[~mostly_missing(values)])


def ranks(values: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).rank(axis="columns").to_numpy()


def centered(values: np.ndarray) -> np.ndarray:
    return values - np.nanmean(values, axis=1, keepdims=True)


def standardized(values: np.ndarray) -> np.ndarray:
    """Give each row's observed values mean 0 and variance 1."""
    return centered(values) / np.nanstd(values, axis=1, keepdims=True)


def filled(values: np.ndarray) -> np.ndarray:
    """Set each gap to the mean of its row."""
    return np.where(np.isnan(values), np.nanmean(values, axis=1, keepdims=True), values)


def unit_length(values: np.ndarray) -> np.ndarray:
    """Scale each row to length 1, with 0 in its gaps. Centered rows then multiply to their correlation."""
    values = np.nan_to_num(values)
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    return values / np.where(lengths > 0, lengths, 1)


def sphere_correction(variances: np.ndarray) -> np.ndarray:
    """What to add to a spherical normal's log density for it to be a density of standardised profiles.

    Those lie on a sphere, two dimensions short of their space. A tighter normal puts more of its mass near
    that sphere, so without this, BIC would tile pure noise with dozens of clusters. The term is minus the
    log of the normal's density of a profile's sum and length, each taken as normal.
    """
    variances = np.minimum(variances, 1)
    return np.log(2 * np.pi * variances) + np.log(1 - variances / 2) / 2
