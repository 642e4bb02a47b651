"""The correlation between studies' noise, which shared donors and shared samples bring."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from pydes.noise import StudyNoise

_UNBIASED_DF = 100  # from here on the bias is negligible, and SciPy's series would overflow


def study_correlation(noise: Sequence[StudyNoise | None]) -> np.ndarray:
    """Studies x studies, for a typical gene. It is 0 where two studies share no unit."""
    return _without_bias(_mean_correlation(noise), noise)


def _mean_correlation(noise: Sequence[StudyNoise | None]) -> np.ndarray:
    """Studies x studies: the mean over genes of the correlation that the residuals show."""
    known = {study: own for study, own in enumerate(noise) if own is not None}
    holders: dict[int, list[tuple[int, int]]] = {}
    for study, own in known.items():
        for column, unit in enumerate(own.units.tolist()):
            holders.setdefault(unit, []).append((study, column))
    totals = np.zeros((len(noise), len(noise)))
    for shared in (places for places in holders.values() if len(places) > 1):
        columns = np.array([known[study].residuals[:, column] for study, column in shared], float)
        studies = [study for study, _ in shared]
        totals[np.ix_(studies, studies)] += columns @ columns.T
    if totals.any():
        measured = np.array([own.residuals.any(axis=1) for own in known.values()], float)
        totals[np.ix_(list(known), list(known))] /= np.maximum(measured @ measured.T, 1)
    np.fill_diagonal(totals, 1.0)
    return totals


def _without_bias(means: np.ndarray, noise: Sequence[StudyNoise | None]) -> np.ndarray:
    """A correlation from few donors lies too near zero: with three pairs, -0.5 shows as -0.41.

    This inverts the expected value of a sample correlation.
    """
    units = [set() if study is None else set(study.units.tolist()) for study in noise]
    rows, columns = np.nonzero(np.triu(means, 1))
    df = np.clip(
        [len(units[row] | units[column]) - 1 for row, column in zip(rows, columns, strict=True)],
        1,
        _UNBIASED_DF,
    )
    true, corrected = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 201)), means.copy()
    for level in np.unique(df):
        expected = true * special.hyp2f1(0.5, 0.5, level / 2 + 1, true**2)
        pairs = rows[df == level], columns[df == level]
        corrected[pairs] = corrected.T[pairs] = np.interp(means[pairs], expected / expected[-1], true)
    return corrected
