"""The EM loop that every mixture shares. A model supplies its two steps."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

MAX_PASSES = 1000
VARIANCE_FLOOR = 1e-6  # as a share of the data's variance
EMPTY = 1e-12  # added to counts, so that a cluster with no genes divides safely


@dataclass(frozen=True)
class Clusters:
    """Spherical normals: a weight, a mean profile and one variance for each cluster."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def beyond(self, earlier: Self, share: float) -> Self:
        """Go on by a `share` of the way from `earlier`."""
        weights = onward(self.weights, earlier.weights, share)
        means = self.means + share * (self.means - earlier.means)
        return replace(self, weights=weights / weights.sum(), means=means)


def rounding(values: np.ndarray) -> float:
    """The share of a sum that its rounding could hide. A count found by subtraction is kept above it."""
    return 100 * float(np.finfo(values.dtype).eps)


def onward(now: np.ndarray, before: np.ndarray, share: float) -> np.ndarray:
    """Carry positive numbers on by a `share` of their last ratio, but by no more than twofold."""
    return now * np.clip(now / before, 0.5, 2) ** share


Parameters = TypeVar("Parameters", bound=Clusters)


class Expectation(NamedTuple):
    """An E-step: the objective that EM raises, clusters x genes probabilities, and a row of sums a cluster.

    The sums are all that the M-step needs, so deleting a row removes a cluster, and adding two joins them.
    The first is the cluster's size.
    """

    objective: float
    membership: np.ndarray
    statistics: np.ndarray
    margins: np.ndarray
    """The log odds of each gene's best cluster against its second, which memberships would round off."""


class Mixture(ABC, Generic[Parameters]):
    """A model bound to genes x experiments values, in which NaN is missing."""

    on_sphere = False
    """Whether the profiles were standardised, which the choice of k must allow for."""

    def __init__(self, values: np.ndarray) -> None:
        self.n_genes, self.n_experiments = values.shape
        # Sums of squares are taken about the column means, or a large offset would swamp them.
        self.offset = np.nanmean(values, axis=0)
        self.deviations = np.ascontiguousarray(values - self.offset)
        self.variance = float(np.nanmean(self.deviations**2)) or 1.0
        self.min_variance = VARIANCE_FLOOR * self.variance
        self.arrange()

    def in_single_precision(self) -> Self:
        """A twin whose passes take a third of the time, unless the values' squares would not fit."""
        if not 1e-12 < self.variance < 1e12:
            return self
        twin = copy(self)
        twin.deviations = self.deviations.astype(np.float32)
        twin.arrange()
        return twin

    @abstractmethod
    def arrange(self) -> None:
        """Lay out the deviations for the E-step, in their own precision."""

    @abstractmethod
    def start(self, membership: np.ndarray) -> Parameters:
        """Parameters to begin from, given a first guess at the clusters."""

    @abstractmethod
    def expect(self, parameters: Parameters) -> Expectation: ...

    @abstractmethod
    def maximise(self, statistics: np.ndarray) -> Parameters: ...

    @abstractmethod
    def tightness(self, statistics: np.ndarray) -> np.ndarray:
        """Each row's expected log-likelihood at its best, less terms that joining rows leaves unchanged."""

    @abstractmethod
    def n_parameters(self, k: int) -> int:
        """How many parameters BIC charges for."""


@dataclass(frozen=True)
class Fit(Generic[Parameters]):
    parameters: Parameters
    expectation: Expectation
    converged: bool

    @property
    def k(self) -> int:
        return len(self.parameters.weights)


def run_em(
    model: Mixture[Parameters],
    parameters: Parameters,
    tolerance: float,
    on_pass: Callable[[], None] = lambda: None,
) -> Fit[Parameters]:
    """Alternate the two steps until a pass gains less than `tolerance` for each gene.

    EM creeps where clusters overlap, so its steps gather momentum (Nesterov's), until one overshoots.
    """
    expectation, stepped, run = model.expect(parameters), parameters, 0
    for _ in range(MAX_PASSES):
        earlier, stepped = stepped, model.maximise(expectation.statistics)
        proposal = stepped.beyond(earlier, run / (run + 3)) if run else stepped
        outcome = model.expect(proposal)
        gain, run = outcome.objective - expectation.objective, run + 1
        on_pass()
        if gain < 0 and run > 1:
            run = 0
            continue
        parameters, expectation = proposal, outcome
        if gain < tolerance * model.n_genes:
            return Fit(parameters, expectation, converged=True)
    return Fit(parameters, expectation, converged=False)


def normalise(log_joint: np.ndarray) -> tuple[float, np.ndarray]:
    """Turn clusters x genes log densities into memberships, in place. Returns the log-likelihood and margins.

    A floor keeps memberships clear of subnormal numbers, which are slow.
    """
    highest, second = np.full((2, log_joint.shape[1]), -np.inf, log_joint.dtype)
    for cluster in log_joint:
        np.maximum(second, np.minimum(highest, cluster), out=second)
        np.maximum(highest, cluster, out=highest)
    log_joint -= highest
    log_joint.clip(-60 if log_joint.itemsize == 4 else -200, 0, out=log_joint)
    totals = np.exp(log_joint, out=log_joint).sum(axis=0)
    log_joint /= totals
    return float(np.sum(highest + np.log(totals), dtype=float)), highest - second
