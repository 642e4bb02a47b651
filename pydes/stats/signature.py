"""The share of one study's change, the disease's, that each other study undoes.

The signature is a weighted set: the disease's clearest genes, with their effects d as the weights w. If the
true changes are δ in the disease and β under a treatment, the share undone is

    u = -Σwβ / Σwδ

Genes are chosen, and weighted, partly for their noise e = d - δ. That does two kinds of harm.

- Σwd overstates Σwδ, so every share would seem too small. Each δ is therefore its posterior mean, under a
  prior that is fitted to all genes (Stephens 2017, Biostatistics 18:275).
- A treatment that shares samples with the disease shares e. With a correlation ρ between their noise, and
  errors s and t, the treatment's effects b carry ρ(t/s)e, which would pass for a cure.

So the estimate is

    u = -(Σwb - ρ(t/s)Σwe) / Σwδ

Σwb has the variance of any weighted set. What is subtracted from it rests on variances with the residuals'
degrees of freedom, so it adds 2/df times its own square.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from pydes.stats.constants import LEAST_RELIABILITY, PRIOR_DF, SIGNATURE_GENES, TABLE_DF
from pydes.stats.estimates import Estimates
from pydes.stats.genes import Genes, known_mean
from pydes.stats.near_null import correlation_near_zero
from pydes.stats.sets import gene_counts, set_estimates

_PRIOR_SDS = np.r_[0, 2.0 ** np.arange(-3, 4)]  # log2 changes, from none to the largest seen
_EM_STEPS = 60
_NORMAL_DF = 1e6
_ONE_SHARED_GROUP = 0.5  # the correlation between two contrasts of three equal groups


class Reversal(NamedTuple):
    """`undone` and `n_genes` are by study. `reliability` is the share of the signature that is not noise."""

    undone: Estimates
    n_genes: np.ndarray
    signature: sparse.csr_array
    reliability: float


def shares_undone(genes: Genes, disease: int, has_errors: bool) -> Reversal:
    """`disease` is a study's position. Its own entry in the result means nothing.

    `has_errors` is false if the disease's errors are only those that its p-values imply.
    """
    estimates = genes.estimates
    signature = _signature(estimates, disease)
    change = np.nan_to_num(estimates.effect[:, disease])
    true_change = _posterior_means(estimates[:, disease], has_errors and genes.noise.df[disease] == 0)

    def weighted_mean(values: np.ndarray) -> np.ndarray:
        """Over the part of the signature that each study measured."""
        totals = (abs(signature) @ estimates.measured)[0]
        return (signature @ (values[:, None] * estimates.measured))[0] / np.where(totals > 0, totals, np.nan)

    seen, true = weighted_mean(change), weighted_mean(true_change)
    noise = (seen - true) * _error_ratios(estimates, disease)
    correlation, doubt = _shared_noise(genes, disease)
    moved = set_estimates(genes, signature)[0][0]
    size = np.maximum(true, LEAST_RELIABILITY * seen)
    undone = Estimates(
        effect=-(moved.effect - correlation * noise) / size,
        error=np.hypot(moved.error, doubt * noise) / size,
        df=moved.df,
        shift=-moved.shift / size,
        net_error=np.hypot(moved.net_error, doubt * noise) / size,
    )
    return Reversal(
        undone, gene_counts(signature, estimates.measured)[0], signature, true[disease] / seen[disease]
    )


def _signature(estimates: Estimates, disease: int) -> sparse.csr_array:
    """1 x genes. Only a gene that some other study measured is of use."""
    own = estimates[:, disease]
    usable = np.flatnonzero(own.measured & (own.effect != 0) & (estimates.measured.sum(axis=1) > 1))
    clearest = np.sort(
        usable[np.argsort(-np.abs(own.effect / own.error)[usable], kind="stable")[:SIGNATURE_GENES]]
    )
    return sparse.csr_array((own.effect[clearest], clearest, [0, len(clearest)]), (1, len(own.effect)))


def _posterior_means(own: Estimates, is_table_of_errors: bool) -> np.ndarray:
    """The prior is a mixture of normals around zero, fitted by EM. Student's tails allow for unsure errors.

    A table from Wald's test, as DESeq2's, takes its errors as exact, which they are not.
    """
    effect, error, df = (values[own.measured, None] for values in (own.effect, own.error, own.df))
    variances = error**2 + _PRIOR_SDS**2
    df = np.where(np.isinf(df), TABLE_DF if is_table_of_errors else _NORMAL_DF, df)
    logs = -(np.log(variances) + (df + 1) * np.log1p(effect**2 / variances / df)) / 2
    likelihoods = np.exp(logs - logs.max(axis=1, keepdims=True))
    # Small effects look like none, so the fit starts from the side of caution.
    prior = np.where(_PRIOR_SDS > 0, 0.1 / len(_PRIOR_SDS), 0.9)
    for _ in range(_EM_STEPS):
        prior *= (1 / (likelihoods @ prior)) @ likelihoods / len(effect)
    means = np.zeros(len(own.effect))
    means[own.measured] = (likelihoods * effect * _PRIOR_SDS**2 / variances) @ prior / (likelihoods @ prior)
    return means


def _error_ratios(estimates: Estimates, disease: int) -> np.ndarray:
    """t/s of a typical gene, by study."""
    return np.exp(known_mean(np.log(estimates.error / estimates.error[:, [disease]]), 0)[0])


def _shared_noise(genes: Genes, disease: int) -> tuple[np.ndarray, np.ndarray]:
    """ρ by study, and its error. Tables show it only roughly, in the genes that hardly change."""
    noise, z = genes.noise, genes.estimates.effect / genes.estimates.error
    correlation, unknown = noise.correlation[disease].copy(), noise.unknown[disease]
    for study in np.flatnonzero(unknown):
        correlation[study] = correlation_near_zero(z[:, [disease, study]])[0, 1]
    df = max(noise.df[disease], PRIOR_DF)
    return correlation, np.where(unknown, _ONE_SHARED_GROUP, np.abs(correlation) * np.sqrt(2 / df))
