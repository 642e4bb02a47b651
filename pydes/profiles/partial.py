"""The partial-profile mixture: each value comes from its cluster's normal, or else from a shared background.

The chance of the first is fitted for each cluster in each experiment, and is that experiment's relevance.
"""

from dataclasses import dataclass

import numpy as np

from pydes.profiles.em import EMPTY, Clusters, Expectation, Mixture, normalise
from pydes.profiles.partial_kernels import add_own_moments, density_products, in_blocks

_LEAST_SHARE = 1e-9  # EM could never leave a relevance of exactly 0 or 1


@dataclass(frozen=True)
class PartialClusters(Clusters):
    relevance: np.ndarray
    background_mean: np.ndarray
    background_variance: float


class PartialMixture(Mixture[PartialClusters]):
    """A cluster's statistics are its size, then by experiment its observed values and its own moments."""

    def __init__(self, values: np.ndarray) -> None:
        super().__init__(values)
        self._blocks = in_blocks(self.deviations)
        self._known, self._observed = np.nan_to_num(self.deviations), 1.0 - np.isnan(values)
        self._totals = np.array([(self._observed * self._known**power).sum(axis=0) for power in range(3)])

    def start(self, membership: np.ndarray) -> PartialClusters:
        """Half of every value is the cluster's own, and tighter than a plain mixture would have it."""
        sizes, counts = membership.sum(axis=1) + EMPTY, membership @ self._observed + EMPTY
        means = membership @ self._known / counts
        pooled = (self._totals[2].sum() - (counts * means**2).sum()) / counts.sum()
        variances = np.full(len(sizes), max(pooled / 2, self.min_variance))
        relevance = np.full(means.shape, 0.5)
        return PartialClusters(
            sizes / sizes.sum(), means + self.offset, variances, relevance, self.offset, self.variance
        )

    def expect(self, parameters: PartialClusters) -> Expectation:
        k = len(parameters.weights)
        means = np.vstack([parameters.means, parameters.background_mean]) - self.offset
        variances = np.append(parameters.variances, parameters.background_variance)
        decays, peaks = 1 / (2 * variances), 1 / np.sqrt(2 * np.pi * variances)
        heights, rests = parameters.relevance * peaks[:k, None], (1 - parameters.relevance) * peaks[k]

        shape = (k, len(self._blocks), self._blocks.shape[2])
        fractions, exponents = np.ones(shape), np.zeros(shape, dtype=np.int64)
        density_products(self._blocks, means, decays, heights, rests, fractions, exponents)
        log_densities = (np.log(fractions) + np.log(2) * exponents).reshape(k, -1)[:, : self.n_genes]
        log_likelihood, membership = normalise(log_densities + np.log(parameters.weights)[:, None])

        moments = np.zeros((k, 3, self.n_experiments))
        with np.errstate(divide="ignore"):
            add_own_moments(self.deviations, membership, means, decays, np.log(rests / heights), moments)
        statistics = [membership.sum(axis=1), membership @ self._observed, moments.reshape(k, -1)]
        return Expectation(log_likelihood, membership, np.column_stack(statistics))

    def maximise(self, statistics: np.ndarray) -> PartialClusters:
        sizes, k = statistics[:, 0] + EMPTY, len(statistics)
        observed, own = np.split(statistics[:, 1:].reshape(k, 4, -1), [1], axis=1)
        relevance = np.clip(own[:, 0] / (observed[:, 0] + EMPTY), _LEAST_SHARE, 1 - _LEAST_SHARE)
        # The background has whatever no cluster owns, and is then fitted like one more cluster.
        counts, sums, squares = np.vstack([own, [self._totals - own.sum(axis=0)]]).transpose(1, 0, 2)
        counts = np.maximum(counts, 0) + EMPTY
        means = sums / counts
        variances = np.maximum((squares - sums * means).sum(axis=1) / counts.sum(axis=1), self.min_variance)
        means += self.offset
        return PartialClusters(
            sizes / sizes.sum(), means[:k], variances[:k], relevance, means[k], float(variances[k])
        )

    def n_parameters(self, k: int) -> int:
        return k * (2 * self.n_experiments + 2) + self.n_experiments
