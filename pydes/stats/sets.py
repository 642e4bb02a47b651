"""A set's estimate in each study: the weighted mean of its genes' effects.

With effects β and weights w, it is a = Σwβ / Σ|w|. Its variance is that of the noise, plus that of drawing
genes, τ²Σw² / (Σ|w|)², where τ² is the spread of all genes' effects beyond their errors. So a set must beat
its noise, and random genes too. Nothing here depends on any other set.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from pydes.stats.covariance import Covariance, Part
from pydes.stats.estimates import Estimates
from pydes.stats.genes import Genes, known_mean


def set_estimates(genes: Genes, weights: sparse.csr_array) -> tuple[Estimates, Covariance]:
    """`weights` is sets x genes. A study that measured only one gene of a set has no estimate of it."""
    own, noise, measured = genes.estimates, genes.noise, genes.estimates.measured
    weights = weights.tocsc()  # by columns, a product reads the genes in order, in half the time
    effect, shift = (weights @ np.where(measured, values, 0) for values in (own.effect, genes.random_effects))
    exposure, total, squares, counts = _weight_sums(weights, measured)
    exposure, scale = exposure * genes.center, 1 / np.where(counts > 1, total, np.nan)

    errors = np.where(measured, own.error, 0)
    drawing = _spread(own.effect, errors, noise.correlation).scaled(np.sqrt(squares))
    residuals, prior = noise.sums(weights, errors)
    covariance, net = (
        replace(noise.of_sums(own_residuals, prior), drawing=(drawing,)).scaled(np.nan_to_num(scale))
        for own_residuals in (residuals, residuals - exposure[:, noise.studies] * noise.shared_by_all(errors))
    )
    error, net_error = (np.sqrt(part.diagonal) + 0 * scale for part in (covariance, net))
    # Satterthwaite's would square the ratio, but τ² is no sure thing: shared noise moves it too.
    df = covariance.df * error**2 / np.maximum(covariance.of_noise.diagonal, 1e-30)
    return Estimates(effect * scale, error, df, shift * scale, net_error, own.min_effect), covariance


def gene_counts(weights: sparse.csr_array, measured: np.ndarray) -> np.ndarray:
    return (unweighted(weights) @ measured).astype(np.int64)


def set_means(weights: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """Each set's weighted mean of the known values of genes x studies."""
    totals = abs(weights) @ ~np.isnan(values)
    return weights @ np.nan_to_num(values) / np.where(totals > 0, totals, np.nan)


def owners(weights: sparse.csr_array) -> np.ndarray:
    """The set of each entry."""
    return np.repeat(np.arange(weights.shape[0]), np.diff(weights.indptr))


def unweighted(weights: sparse.csr_array) -> sparse.csr_array:
    return type(weights)((np.ones(weights.nnz), weights.indices, weights.indptr), weights.shape)


def reweighted(weights: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((weights.data * factors, weights.indices, weights.indptr), weights.shape)


def _weight_sums(weights: sparse.csc_array, measured: np.ndarray) -> list[np.ndarray]:
    """Σw, Σ|w|, Σw² and the number of each set's measured genes. For plain sets, these are all one."""
    if (weights.data == 1).all():
        return [weights @ measured] * 4
    return [kind @ measured for kind in (weights, abs(weights), weights.power(2), unweighted(weights))]


def _spread(effects: np.ndarray, errors: np.ndarray, noise_correlation: np.ndarray) -> Part:
    """τ of each study, and the correlation between studies of the genes' true effects."""
    measured, centred = 1.0 - np.isnan(effects), np.nan_to_num(effects - known_mean(effects, 0))
    excess = (centred.T @ centred - errors.T @ errors * noise_correlation) / np.maximum(
        measured.T @ measured, 1
    )
    tau = np.sqrt(np.maximum(excess.diagonal(), 0))
    correlation = np.clip(excess / np.maximum(np.outer(tau, tau), 1e-30), -1, 1)
    np.fill_diagonal(correlation, 1)
    return Part(tau, correlation)
