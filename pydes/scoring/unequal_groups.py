"""What a contrast's errors are worth when a few samples carry most of it.

limma pools the residuals of all samples, so the large group sets the error of a contrast whose noise is the
small group's. Two things then go wrong: the small group may be noisier, and the mean of a few samples keeps
the heavy tails of real data.
"""

import numpy as np

from pydes.designs.contrasts import Groups
from pydes.designs.design import Design
from pydes.scoring.linear_model import LinearFit

_UNEQUAL_SIZES = (1.5, 2)  # the larger group over the smaller: where the correction starts, and is whole
_UNEQUAL_SPREADS = (1.2, 1.4)  # likewise for the variances, which differ by less in most cohorts of one kind
_CHANCE_ERRORS = 3  # a few genes cannot show that a group is noisier


def group_sizes(design: Design) -> tuple[float, float]:
    """How many observations carry each side of the contrast. A balanced design has the same on both."""
    weights, observations = design.basis[:, -1], design.observations
    carries = np.abs(weights) > 1e-9
    if observations.paired:
        return 1, 1
    if isinstance(design.model.contrast, Groups):
        slots = (
            np.unique(observations.slots[design.samples[side].to_numpy()]) for side in ("test", "reference")
        )
        test, reference = (max(carries[side].sum(), 1) for side in slots)
        return test, reference
    replicates = np.unique(design.columns, axis=0, return_counts=True)[1]
    sides = weights[carries & (weights > 0)], weights[carries & (weights < 0)]
    if replicates.min() == replicates.max() > 1 or not all(map(len, sides)):
        return 1, 1
    above, below = (side.sum() ** 2 / (side @ side) for side in sides)
    return above, below


def imbalance(sizes: tuple[float, float]) -> float:
    """From 0, for groups of about one size, to 1."""
    return float(np.interp(max(sizes) / min(sizes), _UNEQUAL_SIZES, (0, 1)))


def welch_share(sizes: tuple[float, float]) -> float:
    """Welch's degrees of freedom for two groups of equal variance, as a share of n - 2."""
    n = np.array(sizes, float)
    free = np.maximum(n - 1, 1)
    return float(np.sum(1 / n) ** 2 / np.sum(1 / (n**2 * free)) / free.sum())


def variance_ratio(fit: LinearFit, moderated: np.ndarray) -> float:
    """The contrast's sandwich variance over its pooled one, across genes. 1 unless it is clearly larger."""
    tested = fit.variances > 0
    tested &= ~np.isnan(fit.effects)
    if tested.sum() < 2:
        return 1.0
    sandwich = (np.einsum("ij,ij->j", fit.influence, fit.influence) / moderated)[tested]
    pooled = (fit.variances / moderated)[tested]
    ratio = sandwich.sum() / pooled.sum()
    error = np.linalg.norm(sandwich - ratio * pooled) / pooled.sum()
    return float(1 + (ratio - 1) * np.interp(ratio - _CHANCE_ERRORS * error, _UNEQUAL_SPREADS, (0, 1)))


def sandwich_df(basis: np.ndarray, units: np.ndarray) -> float:
    """The degrees of freedom of the units' summed squared influence (Bell and McCaffrey 2002).

    `basis` is the model's, with the contrast's direction last.
    """
    left = 1 - np.sum(basis**2, axis=1)
    scaled = basis[:, -1] / np.sqrt(np.where(left > 1e-7, left, np.inf))
    # The units' influences have the covariance diag(own) - shared @ shared.T.
    unit_of = np.unique(units, return_inverse=True)[1]
    own, shared = np.bincount(unit_of, scaled**2), np.zeros((unit_of.max() + 1, basis.shape[1]))
    np.add.at(shared, unit_of, scaled[:, None] * basis)
    fitted = np.sum(shared**2, axis=1)
    squares = own @ own - 2 * own @ fitted + np.sum((shared.T @ shared) ** 2)
    return max(1.0, round(float(np.sum(own - fitted) ** 2 / max(squares, 1e-300)), 9))
