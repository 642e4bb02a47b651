"""The moderated test on subsets of one cohort's pairs, cut down to what a scan needs: z-scores, fast."""

from typing import NamedTuple

import numpy as np

from pydes.scoring.linear_model import ROUNDING
from pydes.scoring.moderation import moderated_variances
from pydes.scoring.t_table import tabulated_z


class PairedCohort(NamedTuple):
    """Pairs x genes: log-ratios, and mean log values if the variance follows them."""

    ratios: np.ndarray
    levels: np.ndarray | None

    def z_without(self, marker: int, subsets: np.ndarray, n_subsets: int) -> np.ndarray:
        """Genes x subsets z-scores of every gene but the marker."""
        z = np.zeros((n_subsets, self.ratios.shape[1]))
        for subset in range(n_subsets):
            pairs = subsets == subset
            means, variances, counts = _one_sample(self.ratios[pairs])
            variances[marker] = np.nan
            if not np.isnan(variances).all():  # a subset in which nothing can be tested is no evidence
                trend = None if self.levels is None else _centre(self.levels[pairs])[0]
                variances, df = moderated_variances(variances, counts - 1, trend)
                z[subset] = tabulated_z(means * np.sqrt(counts / variances), df)
        return np.delete(z, marker, axis=1).T


def _centre(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Turn pairs x genes into deviations, in place, with 0 in the gaps. Returns the means and counts."""
    gaps = np.isnan(values)
    counts = len(values) - gaps.sum(axis=0, dtype=float)
    values[gaps] = 0
    with np.errstate(invalid="ignore"):
        means = values.sum(axis=0) / counts
    values -= means
    values[gaps] = 0
    return means, counts


def _one_sample(ratios: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each gene's mean, its variance (NaN if it cannot be tested), and its count. Overwrites `ratios`."""
    means, counts = _centre(ratios)
    squares = np.einsum("pg,pg->g", ratios, ratios)
    testable = (counts > 1) & (squares + counts * means**2 > ROUNDING**2 * len(ratios))
    return means, squares / np.where(testable, counts - 1, np.nan), counts
