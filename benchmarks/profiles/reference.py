"""Independent versions of the profile methods, and scores of their results. The tests use them too."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp
from sklearn.mixture import GaussianMixture

from pydes.profiles.em import Clusters
from pydes.profiles.partial import PartialClusters

# Prints the log-likelihood after 1 M-step and 10 passes, given a file of labels with the values beside them.
MCLUST_PASSES = """
suppressMessages(library(mclust))
table <- as.matrix(read.table(commandArgs(TRUE)[1]))
x <- table[, -1]
step <- list(z = unmap(table[, 1]))
for (pass in 0:10) step <- estepVII(x, mstepVII(x, step$z)$parameters)
cat(sprintf("%.17g", step$loglik))
"""


def scikit_learn_from(start: Clusters, passes: int) -> GaussianMixture:
    """A spherical mixture that runs exactly this many passes from `start`."""
    return GaussianMixture(
        len(start.weights),
        covariance_type="spherical",
        tol=0,
        reg_covar=0,
        max_iter=passes,
        init_params="random_from_data",
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=1 / start.variances,
    )


def partial_pass(x: np.ndarray, now: PartialClusters) -> tuple[float, PartialClusters]:
    """One EM pass of the partial-profile mixture in plain NumPy, over genes x clusters x experiments."""
    observed, x = ~np.isnan(x[:, None]), np.nan_to_num(x[:, None])
    own = np.log(now.relevance) + _log_normal(x, now.means, now.variances[:, None])
    other = np.log1p(-now.relevance) + _log_normal(x, now.background_mean, now.background_variance)
    either = np.logaddexp(own, other)
    joint = np.log(now.weights) + (either * observed).sum(axis=2)
    by_gene = logsumexp(joint, axis=1, keepdims=True)
    membership = np.exp(joint - by_gene)

    seen = membership[:, :, None] * observed
    inside = seen * np.exp(own - either)
    outside = (seen - inside).sum(axis=1, keepdims=True)
    means, background = ((share * x).sum(axis=0) / share.sum(axis=0) for share in (inside, outside))
    return by_gene.sum(), PartialClusters(
        weights=membership.mean(axis=0),
        means=means,
        variances=(inside * (x - means) ** 2).sum(axis=(0, 2)) / inside.sum(axis=(0, 2)),
        relevance=inside.sum(axis=0) / seen.sum(axis=0),
        background_mean=background[0],
        background_variance=(outside * (x - background) ** 2).sum() / outside.sum(),
    )


def _log_normal(x: np.ndarray, mean: np.ndarray, variance: np.ndarray | float) -> np.ndarray:
    return -((x - mean) ** 2) / (2 * variance) - np.log(2 * np.pi * variance) / 2


def recovery(found, truth) -> tuple[float, float]:
    """Match processes by their activities. Returns the mean correlation, and F1 on who uses which."""
    correlations = np.abs(np.corrcoef(found.activities, truth.activities)[: found.k, found.k :])
    ours, theirs = linear_sum_assignment(correlations, maximize=True)
    used, truly = found.loadings.to_numpy() != 0, truth.loadings.to_numpy() != 0
    f1 = 2 * (used[:, ours] & truly[:, theirs]).sum() / (used.sum() + truly.sum())
    return correlations[ours, theirs].mean(), f1


def one_hot(labels: np.ndarray, k: int) -> np.ndarray:
    """Clusters x genes: the membership of a hard assignment."""
    return (labels == np.arange(k)[:, None]).astype(float)
