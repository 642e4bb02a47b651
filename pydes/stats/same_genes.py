"""Studies that measured different genes of a set can be compared only on those that they share."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from pydes.stats.covariance import Covariance
from pydes.stats.estimates import Estimates
from pydes.stats.genes import Genes, known_mean
from pydes.stats.sets import owners, reweighted, set_estimates, set_means


def aligned(genes: Genes, weights: sparse.csr_array) -> tuple[Estimates, Covariance]:
    """For the test of differences: each gene is set against its own mean over the studies."""
    sets, covariance = set_estimates(genes, weights)
    effect, shift = (
        set_means(weights, values - known_mean(values, 1))
        for values in (genes.estimates.effect, genes.random_effects)
    )
    return replace(sets, effect=np.where(sets.measured, effect, np.nan), shift=shift), covariance


def on_common_genes(weights: sparse.csr_array, effects: np.ndarray, compared: np.ndarray) -> np.ndarray:
    """Sets x studies: the mean effect of the genes that all of a set's `compared` studies measured."""
    gaps, asked = (np.packbits(table, axis=1) for table in (np.isnan(effects), compared))  # a bit a study
    lacking = np.any(gaps.take(weights.indices, axis=0) & asked.take(owners(weights), axis=0), axis=1)
    return np.where(compared, set_means(reweighted(weights, ~lacking), effects), np.nan)


def held_on_same_genes(weights: sparse.csr_array, genes: Estimates, sets: Estimates) -> np.ndarray:
    """How much of a study's opposition to the other side's strongest study holds on their common genes.

    It is the lesser of the shares of their two effects, from 0 to 1.
    """
    z, shares = np.nan_to_num(sets.z), np.ones(sets.z.shape)
    if genes.measured.all():
        return shares
    for sign in (1, -1):
        rival = np.argmax(-sign * z, axis=1)
        in_rival = genes.effect[weights.indices, rival[owners(weights)]]
        common = reweighted(weights, ~np.isnan(in_rival))
        with np.errstate(divide="ignore", invalid="ignore"):
            own = set_means(common, genes.effect) / sets.effect
            rivals = (
                reweighted(weights, np.nan_to_num(in_rival)) @ genes.measured / (abs(common) @ genes.measured)
            )
            rivals /= np.take_along_axis(sets.effect, rival[:, None], axis=1)
        opposed = (sign * z > 0) & (np.min(sign * z, axis=1, keepdims=True) < 0)
        shares[opposed] = np.nan_to_num(np.minimum(own, rivals)[opposed]).clip(0, 1)
    return shares
