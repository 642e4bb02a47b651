"""Finds result tables that share a group on opposite sides, as B against A and C against B do.

The shared group's noise pushes the two tables in opposite directions, which looks like discordance.
A table's mean lies between its two groups, a fraction of the effect from each. So with a shared group, the
difference between two tables' means follows exactly from their effects. Separate samples leave noise over.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from pydes.stats.constants import FEWEST_GENES

_GENES = 1000
_MOST_LEFT_OVER = 0.15
_SMALLEST_FRACTION = 0.03


def shown_by_means(means: pd.DataFrame, effects: pd.DataFrame) -> pd.Series:
    """For each study, the one whose test group is its reference, or ""."""
    # High means escape the tools' added counts. Small effects let a square stand for the curve of a log mean.
    top = means.mean(axis="columns").nlargest(min(_GENES, len(means) // 2)).index
    levels, changes = means.loc[top].to_numpy().T, effects.loc[top].to_numpy().T
    usable = np.isfinite(levels) & (np.abs(changes) < 1.5)
    found = pd.Series("", means.columns, dtype=str)
    for first, second in combinations(np.flatnonzero(usable.any(axis=1)).tolist(), 2):
        both = usable[first] & usable[second]
        gap = levels[first, both] - levels[second, both]
        fractions = _fractions(gap, changes[first, both], changes[second, both])
        if (fractions > _SMALLEST_FRACTION).all():
            found.iloc[first] = means.columns[second]
        elif (fractions < -_SMALLEST_FRACTION).all():
            found.iloc[second] = means.columns[first]
    return found


def _fractions(gap: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How much of each effect makes up the gap between the means; zeros if they do not make it up."""
    if len(gap) < FEWEST_GENES:
        return np.zeros(2)
    terms = np.column_stack([first, second, first**2, second**2, np.ones(len(gap))])
    weights = np.linalg.lstsq(terms, gap, rcond=None)[0]
    left_over, spread = np.median(np.abs(gap - terms @ weights)), np.median(np.abs(gap - np.median(gap)))
    return weights[:2] if left_over < _MOST_LEFT_OVER * spread else np.zeros(2)
