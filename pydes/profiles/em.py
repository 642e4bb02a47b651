"""The EM loop that every mixture shares. A model supplies its two steps."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

MAX_PASSES = 1000
VARIANCE_FLOOR = 1e-6  # as a share of the data's variance
EMPTY = 1e-12  # added to counts, so that a cluster with no genes divides safely
_LOWEST_LOG = -200.0  # keeps memberships clear of subnormal numbers, which are slow


@dataclass(frozen=True)
class Clusters:
    """Spherical normals: a weight, a mean profile and one variance for each cluster."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray


Parameters = TypeVar("Parameters", bound=Clusters)


class Expectation(NamedTuple):
    """An E-step: the objective that EM raises, clusters x genes probabilities, and a row of sums a cluster.

    The sums are all that the M-step needs, so deleting a row removes a cluster, and adding two joins them.
    """

    objective: float
    membership: np.ndarray
    statistics: np.ndarray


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
    """Alternate the two steps until a pass gains less than `tolerance` for each gene."""
    expectation = model.expect(parameters)
    for _ in range(MAX_PASSES):
        before = expectation.objective
        parameters = model.maximise(expectation.statistics)
        expectation = model.expect(parameters)
        on_pass()
        if abs(expectation.objective - before) < tolerance * model.n_genes:
            return Fit(parameters, expectation, converged=True)
    return Fit(parameters, expectation, converged=False)


def normalise(log_joint: np.ndarray) -> tuple[float, np.ndarray]:
    """Turn clusters x genes log densities into memberships, in place. Returns the log-likelihood too."""
    highest = log_joint.max(axis=0)
    log_joint -= highest
    membership = np.exp(np.maximum(log_joint, _LOWEST_LOG, out=log_joint), out=log_joint)
    total = membership.sum(axis=0)
    membership *= 1 / total
    return float(highest.sum() + np.log(total).sum()), membership
