"""The partial-profile mixture: each value comes from its cluster's normal, or else from a shared background.

The chance of the first is fitted for each cluster in each experiment, and is that experiment's relevance.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import entr

from pydes.profiles.em import EMPTY, Clusters, Expectation, Fit, Mixture, normalise, onward, rounding
from pydes.profiles.partial_kernel import add_log_densities, in_blocks, own_moments
from pydes.profiles.spherical import fit_normals

_LEAST_SHARE = 1e-9  # a relevance this close to 1 is 1, but each mean keeps some values to follow
_LEAST_WEIGHT = 1e-3


@dataclass(frozen=True)
class PartialClusters(Clusters):
    relevance: np.ndarray
    background_mean: np.ndarray
    background_variance: float

    def beyond(self, earlier: Self, share: float) -> Self:
        own = onward(self.relevance, earlier.relevance, share)
        other = onward(1 - self.relevance + EMPTY, 1 - earlier.relevance + EMPTY, share)
        return replace(super().beyond(earlier, share), relevance=own / (own + other))


class PartialMixture(Mixture[PartialClusters]):
    """A cluster's statistics are its size, then by experiment its observed values and its own moments."""

    def arrange(self) -> None:
        self._blocks = in_blocks(self.deviations)
        self._known = np.nan_to_num(self.deviations).astype(float)
        self._observed = 1.0 - np.isnan(self.deviations)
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
        means = np.vstack([parameters.means, parameters.background_mean]) - self.offset
        variances = np.append(parameters.variances, parameters.background_variance)
        with np.errstate(divide="ignore"):  # an experiment may have no relevance
            log_heights = np.log(parameters.relevance * np.sqrt(variances[-1] / variances[:-1, None]))
        real = self.deviations.dtype
        terms = [
            term.astype(real, "C") for term in (means, 0.5 / variances, log_heights, 1 - parameters.relevance)
        ]
        membership = np.repeat(np.log(parameters.weights[:, None]).astype(real), self.n_genes, axis=1)
        add_log_densities(self._blocks, *terms, membership)
        log_likelihood, margins = normalise(membership)
        log_likelihood -= self._totals[0].sum() * np.log(2 * np.pi * variances[-1]) / 2
        moments = own_moments(self.deviations, *terms, membership).reshape(len(membership), -1)
        return Expectation(
            float(log_likelihood), membership, np.column_stack([membership.sum(axis=1), moments]), margins
        )

    def maximise(self, statistics: np.ndarray) -> PartialClusters:
        sizes, k = statistics[:, 0] + EMPTY, len(statistics)
        observed, own = np.split(statistics[:, 1:].reshape(k, 4, -1), [1], axis=1)
        relevance = np.maximum(own[:, 0] / (observed[:, 0] + EMPTY), _LEAST_SHARE)
        relevance[relevance > 1 - _LEAST_SHARE] = 1
        # The background has whatever no cluster owns, and is then fitted like one more cluster.
        rest = (1 + rounding(self.deviations)) * self._totals - own.sum(axis=0)
        counts, sums, squares = np.vstack([own, [rest]]).transpose(1, 0, 2)
        means, variances, _ = fit_normals(
            counts.clip(0) + EMPTY, sums, squares.sum(axis=1), self.min_variance
        )
        means += self.offset
        return PartialClusters(
            sizes / sizes.sum(), means[:k], variances[:k], relevance, means[k], float(variances[k])
        )

    def tightness(self, statistics: np.ndarray) -> np.ndarray:
        observed, counts, sums, squares = np.split(statistics[:, 1:], 4, axis=1)
        of_shares = entr(observed) - entr(counts) - entr((observed - counts).clip(0))
        of_values = fit_normals(counts + EMPTY, sums, squares.sum(axis=1), self.min_variance)[2]
        return of_shares.sum(axis=1) + of_values

    def without_idle_experiments(self, fit: Fit[PartialClusters]) -> PartialClusters:
        """Give the background each experiment in which a cluster's own normal does not pay its way in BIC.

        Where the two normals coincide, any relevance fits equally well, and EM leaves it where it began.
        """
        found, pays = fit.parameters, []
        for j, weights in enumerate(fit.expectation.membership):
            members = weights > _LEAST_WEIGHT
            values, share = self.deviations[members] + self.offset, found.relevance[j]
            own = _log_normal(values, found.means[j], found.variances[j])
            other = _log_normal(values, found.background_mean, found.background_variance)
            with np.errstate(divide="ignore", invalid="ignore"):
                gains = np.logaddexp(np.log(share) + own - other, np.log1p(-share))
            pays.append(weights[members] @ np.nan_to_num(gains) > np.log1p(weights.sum()))
        means = np.where(pays, found.means, found.background_mean)
        return replace(found, means=means, relevance=np.where(pays, found.relevance, 0))

    def n_parameters(self, k: int) -> int:
        return k * (2 * self.n_experiments + 2) + self.n_experiments


def _log_normal(values: np.ndarray, means: np.ndarray, variance: float) -> np.ndarray:
    return -((values - means) ** 2 / variance + np.log(2 * np.pi * variance)) / 2
