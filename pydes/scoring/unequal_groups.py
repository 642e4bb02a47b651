"""What a contrast's errors are worth when a few samples carry most of it.

limma pools the residuals of all samples, so the large group sets the error of a contrast whose noise is the
small group's. Two things then go wrong: the small group may be noisier, and the mean of a few samples keeps
the heavy tails of real data.
"""

import numpy as np

from pydes.designs.contrasts import Groups
from pydes.designs.design import Design
from pydes.notes import Notes
from pydes.scoring.linear_model import LinearFit
from pydes.scoring.moderation import moderated_variances

_UNEQUAL_SIZES = (1.5, 2)  # the larger group over the smaller: where the correction starts, and is whole
_UNEQUAL_SPREADS = (1.2, 1.4)  # likewise for the variances, which differ by less in most cohorts of one kind
_CARRIES = 0.2  # of the heaviest group's weight. Covariates give other groups a little, too
_CHANCE_ERRORS = 3  # a few genes cannot show that a group is noisier


def group_sizes(design: Design) -> np.ndarray:
    """How many observations are in each of the groups that carry the contrast.

    A slope, or a bare matrix, has no groups. It then has two sides, whose sizes are Kish's effective ones.
    """
    weights = design.basis[:, -1]
    if design.observations.paired:
        return np.ones(2)
    cells = design.cells[np.unique(design.observations.slots, return_index=True)[1]]
    if np.ptp(cells):
        carried = np.bincount(cells, np.abs(weights))
        is_compared = carried > _CARRIES * carried.max()
        if isinstance(design.model.contrast, Groups):
            is_compared = np.arange(3) > 0
        return np.maximum(np.bincount(cells, np.abs(weights) > 1e-9)[is_compared], 1)
    replicates = np.unique(design.columns, axis=0, return_counts=True)[1]
    is_balanced = replicates.min() == replicates.max() > 1 and not design.words["per"]
    sides = weights[weights > 1e-9], weights[weights < -1e-9]
    if is_balanced or not all(map(len, sides)):
        return np.ones(2)
    return np.array([side.sum() ** 2 / (side @ side) for side in sides])


def imbalance(sizes: np.ndarray) -> float:
    """From 0, for groups of about one size, to 1."""
    return float(np.interp(sizes.max() / sizes.min(), _UNEQUAL_SIZES, (0, 1)))


def for_unequal_groups(
    fits: list[LinearFit], variances: np.ndarray, df: np.ndarray, sizes: np.ndarray, study: str, notes: Notes
) -> tuple[np.ndarray, np.ndarray]:
    """The first fit's variances, widened as far as all `fits` ask, and its lowered degrees of freedom."""
    widening = 1 + imbalance(sizes) * (min(map(_variance_ratio, fits)) - 1)
    message = "A few samples carry much of the contrast, so the degrees of freedom follow them."
    if widening > 1:
        message += f" They are also noisier, so errors are {np.sqrt(widening):.2f} times limma's."
    notes.add("assumed", message, study=study)
    return variances * widening, df - imbalance(sizes) * (1 - _welch_share(sizes)) * fits[0].df


def _welch_share(sizes: np.ndarray) -> float:
    """Welch's degrees of freedom for groups of equal variance, as a share of the pooled ones."""
    free = np.maximum(sizes - 1, 1)
    return float(np.sum(1 / sizes) ** 2 / np.sum(1 / (sizes**2 * free)) / free.sum())


def _variance_ratio(fit: LinearFit) -> float:
    """The contrast's sandwich variance over its pooled one, across genes. 1 unless it is clearly larger."""
    tested = fit.variances > 0
    tested &= ~np.isnan(fit.effects)
    if tested.sum() < 2:
        return 1.0
    moderated = moderated_variances(fit.variances, fit.df)[0]
    sandwich = (np.einsum("ij,ij->j", fit.influence, fit.influence) / moderated)[tested]
    pooled = (fit.variances / moderated)[tested]
    ratio = sandwich.sum() / pooled.sum()
    error = np.linalg.norm(sandwich - ratio * pooled) / pooled.sum()
    return float(1 + (ratio - 1) * np.interp(ratio - _CHANCE_ERRORS * error, _UNEQUAL_SPREADS, (0, 1)))


def sandwich_moments(basis: np.ndarray, units: np.ndarray) -> tuple[float, float]:
    """The mean at unit variance, and the degrees of freedom, of the sum of the units' squared influences.

    `basis` is the model's, with the contrast's direction last. The degrees of freedom are those of
    Bell and McCaffrey (2002).
    """
    left = 1 - np.sum(basis**2, axis=1)
    scaled = basis[:, -1] / np.sqrt(np.where(left > 1e-7, left, np.inf))
    # The units' influences have the covariance diag(own) - shared @ shared.T.
    unit_of = np.unique(units, return_inverse=True)[1]
    own, shared = np.bincount(unit_of, scaled**2), np.zeros((unit_of.max() + 1, basis.shape[1]))
    np.add.at(shared, unit_of, scaled[:, None] * basis)
    fitted = np.sum(shared**2, axis=1)
    squares = own @ own - 2 * own @ fitted + np.sum((shared.T @ shared) ** 2)
    mean = float(np.sum(own - fitted))
    return mean, max(1.0, round(mean**2 / max(float(squares), 1e-300), 9))
