"""The noise of a weighted sum of a set's z-scores, given that its genes are correlated.

A few samples measure a set's correlation poorly, so it is shrunk toward a prior, as limma shrinks variances.
A study that comes as a table has no samples, and keeps its prior.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from pydes.enrichment.changes import Changes
from pydes.noise import StudyNoise
from pydes.stats.student import NORMAL_DF


class Prior(NamedTuple):
    """A correlation between the noise of a set's genes, and the degrees of freedom that it is worth."""

    correlation: float
    df: float


FOR_SAMPLES = Prior(0.05, 4.0)
FOR_EFFECTS = Prior(0.1, 2.0)  # a mean of effects leans on its noisiest genes, which are more correlated
ASSUMED_DF = 20.0  # of a correlation that is assumed for tables, since sets differ in it


@dataclass(frozen=True)
class Noise:
    """All studies' residuals side by side. `studies` and `units` say whose each column is.

    `df` and the two priors are by study. `known` and `suspected` are correlations between studies that
    come as tables, with zeros on the diagonal.
    """

    residuals: np.ndarray
    studies: np.ndarray
    units: np.ndarray
    df: np.ndarray
    prior_correlation: np.ndarray
    prior_df: np.ndarray
    known: np.ndarray
    suspected: np.ndarray

    @classmethod
    def from_studies(
        cls,
        noise: Sequence[StudyNoise | None],
        genes: np.ndarray,
        changes: Changes,
        for_tables: Prior,
        known: np.ndarray,
        suspected: np.ndarray,
    ) -> Self:
        """`genes` marks the rows of `noise` that `changes` has."""
        none = StudyNoise(np.zeros((len(genes), 0), np.float32), np.zeros(0, int), 0.0)
        own = [study or none for study in noise]
        residuals = [
            _centred(study.residuals[genes], errors) if shift else study.residuals[genes]
            for study, errors, shift in zip(own, changes.errors.T, changes.shifts, strict=True)
        ]
        priors = np.array([FOR_SAMPLES if study else for_tables for study in noise])
        return cls(
            np.ascontiguousarray(np.hstack(residuals), np.float32),
            np.repeat(np.arange(len(own)), [len(study.units) for study in own]),
            np.concatenate([study.units for study in own]),
            np.array([min(study.df, NORMAL_DF) for study in own]),
            priors[:, 0],
            priors[:, 1],
            known,
            suspected,
        )

    @property
    def total_df(self) -> np.ndarray:
        return self.df + self.prior_df

    def dependence(self) -> float:
        """The most studies that can count as one. Those that share a unit are taken to share all noise."""
        units = np.unique(self.units, return_inverse=True)[1]
        holds = np.zeros((len(self.df), len(units)))
        holds[self.studies, units] = 1
        linked = (holds @ holds.T > 0) | np.eye(len(holds), dtype=bool)
        return float(np.minimum(linked + np.abs(self.known) + self.suspected, 1).sum(axis=1).max())

    def of_studies(self, kept: np.ndarray) -> Self:
        if kept.all():
            return self
        columns = kept[self.studies]
        return type(self)(
            self.residuals.compress(columns, axis=1),
            (np.cumsum(kept) - 1)[self.studies[columns]],
            self.units[columns],
            self.df[kept],
            self.prior_correlation[kept],
            self.prior_df[kept],
            self.known[np.ix_(kept, kept)],
            self.suspected[np.ix_(kept, kept)],
        )

    def for_effects(self, error_df: np.ndarray) -> Self:
        """Unlike z-scores, effects are weighed by errors, which a small study only estimates."""
        assumed = self.prior_df == ASSUMED_DF  # made for the tightest sets, and an interval is for any set
        typical = np.minimum(self.prior_correlation, np.where(assumed, FOR_EFFECTS.correlation, 1))
        for_tables = [typical, 1 / (1 / self.prior_df + 1 / error_df)]
        correlation, df = np.where(self.df > 0, np.c_[FOR_EFFECTS].T, for_tables)
        return replace(self, prior_correlation=correlation, prior_df=df)


class SetVariance(NamedTuple):
    """The variance of each set's sum, sets x studies, and its residuals, sets x the noise's columns."""

    variance: np.ndarray
    if_independent: np.ndarray
    residuals: np.ndarray


class WeightedNoise:
    """Noise with a weight for each gene in each study, ready to be summed over any sets."""

    def __init__(self, noise: Noise, weights: np.ndarray) -> None:
        self.noise, weights = noise, weights.astype(np.float32, order="C")
        # One array, since going through the sets' members costs more than the width does.
        sources = np.r_[0 : weights.shape[1], 0 : weights.shape[1], noise.studies]
        self._columns = weights.take(sources, axis=1)
        squares, sizes, residuals = self._parts(self._columns)
        squares *= weights
        np.abs(sizes, out=sizes)
        residuals *= noise.residuals

    def over(self, membership: sparse.csr_array) -> SetVariance:
        noise, n_studies = self.noise, len(self.noise.df)
        sums = (membership.astype(np.float32) @ self._columns).astype(float)
        independent, sizes, residuals = self._parts(sums)
        prior = independent + noise.prior_correlation * (sizes**2 - independent)
        measured = grouped(residuals**2, noise.studies, n_studies)
        return SetVariance(
            (noise.df * measured + noise.prior_df * prior) / noise.total_df, independent, residuals
        )

    def _parts(self, columns: np.ndarray) -> list[np.ndarray]:
        return np.hsplit(columns, [len(self.noise.df), 2 * len(self.noise.df)])


def over_studies(sets: SetVariance, noise: Noise, suspicious: bool) -> tuple[np.ndarray, np.ndarray]:
    """The variance of each set's sum over all studies, and its degrees of freedom (Satterthwaite 1946).

    If `suspicious`, noise that tables only seem to share is counted too.
    """
    variances = sets.variance + 1e-30
    apart, errors = variances.sum(axis=1), np.sqrt(variances)
    inflation = (
        1 + np.sum(errors @ (np.abs(noise.known) + noise.suspected * suspicious) * errors, axis=1) / apart
    )
    distinct, units = np.unique(noise.units, return_inverse=True)
    if len(distinct) < len(units):
        together = np.sum(grouped(sets.residuals, units, len(distinct)) ** 2, axis=1)
        inflation *= np.maximum(together / (np.sum(sets.residuals**2, axis=1) + 1e-30), 1)
    df = apart**2 / np.sum(variances**2 / noise.total_df, axis=1) / inflation
    return apart * inflation, np.maximum(df, noise.total_df.min())


def grouped(values: np.ndarray, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """Add up the columns of each group."""
    columns = np.arange(len(groups))
    return values @ sparse.csc_array((np.ones(len(groups)), (columns, groups)), (len(groups), n_groups))


def _centred(residuals: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Taking out a study's shift takes out the noise that all its genes share, too."""
    inverse = np.nan_to_num(1 / errors).astype(np.float32)
    capped = np.minimum(inverse, np.median(inverse[inverse > 0]))
    weights = capped**2 * np.nan_to_num(errors).astype(np.float32) / np.sum(capped**2)
    return residuals - np.outer(inverse, weights @ residuals)
