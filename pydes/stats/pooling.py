"""Several studies as one: a weighted mean of their effects, with its own error and residuals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pydes.noise import StudyNoise, unit_rows
from pydes.stats.covariance import summed
from pydes.stats.estimates import Estimates
from pydes.stats.genes import Genes
from pydes.stats.meta import combined


class PooledStudy(NamedTuple):
    """A pool's estimates by gene, its noise, and the weight of each study's z-scores in it."""

    estimates: Estimates
    noise: StudyNoise | None
    weights: np.ndarray


def pool_studies(genes: Genes, noise: Sequence[StudyNoise | None]) -> PooledStudy:
    """A weight is 1 / (the gene's error x the study's typical error). So it is a weighted sum of z-scores."""
    estimates = genes.estimates
    if len(noise) == 1:
        return PooledStudy(estimates[:, 0], noise[0], np.ones(1))
    precision = 1 / np.nanmedian(estimates.error, axis=0)
    pooled = combined(
        estimates, genes.noise.of_genes(estimates.error, estimates.df), precision / estimates.error
    )
    if len(known := [study for study in noise if study is not None]) < len(noise):
        return PooledStudy(pooled, None, precision)
    units = np.unique(np.concatenate([study.units for study in known]))
    residuals = summed(genes.noise.residuals * precision[genes.noise.studies], genes.noise.units, len(units))
    # Satterthwaite's: studies that share their donors share their degrees of freedom too.
    shares = precision**2 / np.sum(precision**2) / np.sqrt(genes.noise.df)
    return PooledStudy(
        pooled, StudyNoise(unit_rows(residuals), units, 1 / (shares @ genes.noise.linked @ shares)), precision
    )


def pooled_correlation(
    stated: np.ndarray, members: Sequence[np.ndarray], pooled: Sequence[PooledStudy]
) -> np.ndarray:
    """The correlation between pools that follows from that `stated` for their `members`, or else NaN."""
    weights = np.zeros((len(pooled), len(stated)))
    for row, studies, pool in zip(weights, members, pooled, strict=True):
        row[studies] = pool.weights
    covariance = weights @ np.nan_to_num(stated) @ weights.T
    covariance[weights @ np.isnan(stated) @ weights.T > 0] = np.nan
    return covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
