"""The parameters of the two-level mixture."""

from dataclasses import dataclass
from typing import Self

import numpy as np

NULL, UP, DOWN, INDEPENDENT = range(4)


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

    def log_ratios(self) -> np.ndarray:
        """Studies x (null, up, down) x (1, z, z²): each state's log density less the null's."""
        ratios, precisions = np.zeros((len(self.states), 3, 3)), 1 / self.variances
        ratios[:, 1:, 0] = (np.log(precisions) - self.means**2 * precisions) / 2
        ratios[:, 1:, 1] = self.means * precisions
        ratios[:, 1:, 2] = (1 - precisions) / 2
        return ratios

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
