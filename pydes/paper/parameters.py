"""The parameters of the two-level mixture, and the two forms in which kernels read them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pydes.compiled import kernel

NULL, UP, DOWN, INDEPENDENT = range(4)
MEANS, SDS = 3, 5  # where these start in a study's row of a point; up comes before down
_SMALLEST_SHARE = 1e-300  # keeps every logarithm finite


@dataclass(frozen=True)
class Parameters:
    """A gene is null, up or down in all studies at once, or else draws a state in each study separately.

    Attributes
    ----------
    classes
        The shares of genes that are all null, all up, all down and independent: λπ₀, λπ₁, λπ₂ and 1 − λ.
    states
        Studies x (null, up, down): the shares ρ among independent genes.
    means, variances
        Studies x (up, down): the normal distribution of z in that state. Null is N(0, 1).
    """

    classes: np.ndarray
    states: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def point(self) -> np.ndarray:
        """One row a study, with √states, means and standard deviations, and a last row with √classes.

        On square roots, a share can be extrapolated to zero and past it without harm.
        """
        studies = np.hstack([np.sqrt(self.states), self.means, np.sqrt(self.variances)])
        return np.vstack([studies, np.append(np.sqrt(self.classes), np.zeros(3))])

    @classmethod
    def from_point(cls, point: np.ndarray) -> Self:
        states, means, sds = np.hsplit(point[:-1], [MEANS, SDS])
        return cls(point[-1, :4] ** 2, states**2, means.copy(), sds**2)

    def log_terms(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return log_terms(self.point())

    def of_studies(self, studies: np.ndarray) -> Self:
        return type(self)(self.classes, self.states[studies], self.means[studies], self.variances[studies])

    def mirrored(self) -> Self:
        """The parameters that describe −z."""
        return type(self)(
            self.classes[[NULL, DOWN, UP, INDEPENDENT]],
            self.states[:, [NULL, DOWN, UP]],
            -self.means[:, ::-1],
            self.variances[:, ::-1],
        )


@kernel
def log_terms(point: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Log shares of classes and states, and each log-likelihood ratio against null as a quadratic in z."""
    n_studies = len(point) - 1
    log_classes, log_states, quadratics = np.empty(4), np.empty((n_studies, 3)), np.empty((n_studies, 2, 3))
    for kind in range(4):
        log_classes[kind] = np.log(max(point[-1, kind] ** 2, _SMALLEST_SHARE))
    for study in range(n_studies):
        for state in range(3):
            log_states[study, state] = np.log(max(point[study, state] ** 2, _SMALLEST_SHARE))
        for side in range(2):
            mean, precision = point[study, MEANS + side], 1 / point[study, SDS + side] ** 2
            quadratics[study, side, 0] = 0.5 * (np.log(precision) - mean**2 * precision)
            quadratics[study, side, 1] = mean * precision
            quadratics[study, side, 2] = 0.5 * (1 - precision)
    return log_classes, log_states, quadratics
