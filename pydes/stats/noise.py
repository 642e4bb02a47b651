"""The noise of any weighted sum of genes, within and between studies.

A few samples measure the correlation of a set's genes poorly, so it is shrunk toward a prior, as limma
shrinks variances. A study that comes as a table has no samples, and keeps its prior.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from pydes.caching import cached_property
from pydes.noise import StudyNoise
from pydes.stats.constants import GENE_CORRELATION, PRIOR_DF, TABLE_DF
from pydes.stats.correlation import study_correlation
from pydes.stats.covariance import Covariance, MeasuredPart, Part, summed
from pydes.stats.near_null import correlation_near_zero

_EXACT_DF = 1e12  # as good as infinite, and safe in arithmetic


@dataclass(frozen=True)
class Noise:
    """All studies' residuals side by side. `studies` and `units` say whose each column is.

    `df` and the two priors are by study. `correlation` is that between studies, for a typical gene.
    `unknown` marks the pairs of tables of which nothing is known, and `suspected` is what they seem to share.
    """

    residuals: np.ndarray
    studies: np.ndarray
    units: np.ndarray
    df: np.ndarray
    prior_correlation: np.ndarray
    prior_df: np.ndarray
    correlation: np.ndarray
    unknown: np.ndarray
    suspected: np.ndarray

    @classmethod
    def from_studies(
        cls,
        noise: Sequence[StudyNoise | None],
        z: np.ndarray,
        df: np.ndarray,
        stated: np.ndarray,
        gene_correlation: float | None,
        independent: bool,
    ) -> Self:
        """`df` is that of each study's typical gene. `stated` is the correlation between tables, or NaN."""
        own = [
            study or StudyNoise(np.zeros((len(z), 0), np.float32), np.zeros(0, int), 0.0) for study in noise
        ]
        is_table, apart = np.array([study is None for study in noise]), ~np.eye(len(own), dtype=bool)
        # A small study's errors are unsure too, and a table that does not give its size may be small.
        df = np.where(np.isinf(df), TABLE_DF, df)
        assumed = GENE_CORRELATION, 1 / (1 / TABLE_DF + 1 / df)
        for_tables = assumed if gene_correlation is None else (gene_correlation, _EXACT_DF)
        unknown = np.isnan(stated) & np.outer(is_table, is_table) & apart & (not independent)
        return cls(
            np.ascontiguousarray(np.hstack([study.residuals for study in own])),
            np.repeat(np.arange(len(own)), [len(study.units) for study in own]),
            np.unique(np.concatenate([study.units for study in own]), return_inverse=True)[1],
            np.minimum([study.df for study in own], _EXACT_DF),
            np.where(is_table, for_tables[0], GENE_CORRELATION),
            np.where(is_table, for_tables[1], PRIOR_DF),
            np.where(np.isnan(stated) | ~apart, study_correlation(noise), stated),
            unknown,
            np.maximum(correlation_near_zero(z), 0) * unknown if unknown.any() else np.zeros(apart.shape),
        )

    def of_studies(self, kept: np.ndarray) -> Self:
        columns, pairs = kept[self.studies], np.ix_(kept, kept)
        return type(self)(
            self.residuals.compress(columns, axis=1),
            (np.cumsum(kept) - 1)[self.studies[columns]],
            self.units[columns],
            self.df[kept],
            self.prior_correlation[kept],
            self.prior_df[kept],
            self.correlation[pairs],
            self.unknown[pairs],
            self.suspected[pairs],
        )

    def shared_by_all(self, errors: np.ndarray) -> np.ndarray:
        """The residuals of the mean effect of each study's genes."""
        by_study = np.hsplit(self.residuals, self.studies.searchsorted(np.arange(1, len(self.df))))
        pairs = zip(_single(errors.T), by_study, strict=True)
        return np.concatenate(
            [own @ residuals / max(int(np.count_nonzero(own)), 1) for own, residuals in pairs]
        )

    def beyond_shift(self, errors: np.ndarray) -> Self:
        """Without the noise that all genes share, which goes when their shift does."""
        shared = self._by_column(1 / errors)
        shared *= self.shared_by_all(errors)
        return replace(self, residuals=np.subtract(self.residuals, shared, out=shared))

    def _by_column(self, values: np.ndarray) -> np.ndarray:
        """Genes x studies, with a study's column repeated for each of its residuals'."""
        return _single(values).repeat(np.bincount(self.studies, minlength=len(self.df)), axis=1)

    @cached_property
    def linked(self) -> np.ndarray:
        """Studies x studies: 1 where they share a donor or a sample, and for tables, how much they share."""
        holds = np.zeros((len(self.df), len(self.units) and self.units.max() + 1))
        holds[self.studies, self.units] = 1
        return np.maximum(holds @ holds.T > 0, np.abs(self.correlation))

    @property
    def dependence(self) -> float:
        """The most studies that can count as one."""
        return float(np.minimum(self.linked + self.suspected, 1).sum(axis=1).max())

    def of_genes(self, errors: np.ndarray, df: np.ndarray) -> Covariance:
        """Each gene is its own sum. Its residuals count as far as they do in its moderated variance."""
        errors = np.nan_to_num(errors)
        share = np.nan_to_num(np.minimum(self.df / df, 1))
        residuals = (errors * np.sqrt(share))[:, self.studies]
        residuals *= self.residuals
        return self._covariance(residuals, errors**2 * (1 - share), df)

    def sums(self, weights: sparse.csc_array, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The residuals of each row of ``weights @ effects``, and its variance under the prior.

        The prior has members move together, as their signs say.
        """
        errors, weights = _single(errors), weights.astype(np.float32)
        independent, together = weights.power(2) @ errors**2, (abs(weights) @ np.abs(errors)) ** 2
        prior = independent + self.prior_correlation * (together - independent)
        scaled = self._by_column(errors)
        return weights @ np.multiply(scaled, self.residuals, out=scaled), prior

    def of_sums(self, residuals: np.ndarray, prior: np.ndarray) -> Covariance:
        df = self.df + self.prior_df
        residuals = residuals * np.sqrt(self.df / df)[self.studies]
        return self._covariance(residuals, prior * self.prior_df / df, np.broadcast_to(df, prior.shape))

    def _covariance(self, residuals: np.ndarray, prior: np.ndarray, df: np.ndarray) -> Covariance:
        measured = summed(residuals**2, self.studies, len(self.df))
        whole = Part(np.sqrt(measured + prior), self.correlation)
        noise: tuple[Part, ...] = (whole,)
        if len(np.unique(self.units)) < len(self.units):  # each row shares its own part of a donor's noise
            own = MeasuredPart(np.sqrt(measured), self.correlation, residuals, self.studies, self.units)
            noise = (own, Part(np.sqrt(prior), self.correlation))
        return Covariance(noise, df, self.linked, replace(whole, correlation=self.suspected))


def _single(values: np.ndarray) -> np.ndarray:
    """In the precision and layout of the residuals, with 0 for NaN."""
    single = values.astype(np.float32, order="C")
    single[np.isnan(single)] = 0
    return single
