"""The parameters of the two-level mixture."""

from dataclasses import dataclass
from typing import Self

import numpy as np

NULL, UP, DOWN, INDEPENDENT = range(4)
SMALLEST_SHARE = 1e-300  # keeps every logarithm finite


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

    def log_terms(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What kernels read: log shares, and each log-likelihood ratio against null as a quadratic in z."""
        precision = 1 / self.variances
        quadratics = np.empty((*self.means.shape, 3))
        quadratics[..., 0] = 0.5 * (np.log(precision) - self.means**2 * precision)
        quadratics[..., 1] = self.means * precision
        quadratics[..., 2] = 0.5 * (1 - precision)
        log_classes = np.log(np.maximum(self.classes, SMALLEST_SHARE))
        return log_classes, np.log(np.maximum(self.states, SMALLEST_SHARE)), quadratics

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
