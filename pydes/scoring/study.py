"""Scores one study: from its log values and design to z-scores, effects and noise."""

from typing import NamedTuple, get_args

import numpy as np

from pydes import defaults, hints
from pydes.designs.design import Design
from pydes.errors import InputError, listing
from pydes.noise import unit_rows
from pydes.notes import Notes
from pydes.scoring.linear_model import ROUNDING, fit_genes
from pydes.scoring.moderation import moderated_variances
from pydes.scoring.permutation import permutation_z
from pydes.scoring.repeated_samples import estimate_blocks, supported_df
from pydes.scoring.scales import LogValues
from pydes.scoring.t_table import tabulated_z
from pydes.scoring.unequal_groups import for_unequal_groups, group_sizes, imbalance, sandwich_moments

TESTS = get_args(defaults.Test)


class StudyScores(NamedTuple):
    """By gene, with NaN for not measured. `residuals` is genes x `donors`, as `StudyNoise` holds it."""

    z: np.ndarray
    effects: np.ndarray
    errors: np.ndarray
    df: np.ndarray
    means: np.ndarray
    residuals: np.ndarray
    donors: np.ndarray
    noise_df: float
    correlation: float


def score_study(
    logs: LogValues, design: Design, test: str, seed: int, study: str, notes: Notes
) -> StudyScores:
    """`logs` has a row for each of the design's samples."""
    observations, columns = design.observations, design.columns
    if test == "permutation" and columns.shape[1] > (1 if observations.paired else 2):
        raise InputError(
            f"The permutation test cannot adjust for {listing(design.words['covariates'].split(', '))}. "
            f"Use {hints.argument('test', 'moderated')}."
        )
    means = column_means(logs.values)
    seen = ~np.isnan(means)
    if not seen.all():
        logs = logs.compress(seen, axis=1)
    values = observations.of(logs.values)
    weights = None if logs.weights is None else observations.weights(logs.weights)
    blocks = estimate_blocks(values, columns, weights, observations.donors) if design.block else None
    fit = fit_genes(values, columns, weights, blocks)
    tested = ~np.isnan(fit.effects)
    if not tested.any():
        raise InputError(
            f"Study {study!r} has no gene that can be tested: all have constant or missing values. "
            f"Check the data and {hints.argument('scale')}."
        )

    variances, df = moderated_variances(fit.variances, fit.df, means[seen] if logs.has_trend else None)
    if imbalance(sizes := group_sizes(design)):
        # A spread that the weights themselves bring about is not the group's.
        fits = [fit] if weights is None else [fit, fit_genes(values, columns, None, blocks)]
        variances, df = for_unequal_groups(fits, variances, df, sizes, study, notes)
    fit.influence[:, ~tested] = 0
    donors, by_donor = _by_donor(fit.influence, observations.donors)
    basis = design.basis if blocks is None else blocks.basis(columns)
    expected, noise_df = sandwich_moments(basis, observations.donors)
    if blocks is not None and expected > ROUNDING:
        sandwich = np.where(tested, np.sum(by_donor**2, axis=0) / expected, np.nan)
        df = supported_df(sandwich, noise_df, variances, df, blocks.share_between(basis[:, -1]))

    errors = fit.unscaled_sd * np.sqrt(variances)
    if test == "permutation":
        z = np.full(len(errors), np.nan)
        z[tested] = permutation_z(values[:, tested], columns[:, -1], observations.paired, seed)
        df = np.full(len(errors), np.inf)  # these z-scores come from no t distribution
    else:
        z = tabulated_z(fit.effects / errors, df)
    by_gene = (z, fit.effects, errors, *(np.where(tested, part, np.nan) for part in (df, means[seen])))
    rows = np.flatnonzero(seen)
    z, effects, errors, df, means = (spread_rows(part, rows, len(seen), np.nan) for part in by_gene)
    residuals = spread_rows(unit_rows(by_donor.T), rows, len(seen), 0)
    correlation = np.nan if blocks is None else blocks.correlation
    return StudyScores(z, effects, errors, df, means, residuals, donors, noise_df, correlation)


def spread_rows(values: np.ndarray, rows: np.ndarray, n_rows: int, fill: float) -> np.ndarray:
    """A longer array, with `values` at `rows` and `fill` elsewhere."""
    if len(rows) == n_rows and np.all(rows[1:] > rows[:-1]):
        return values
    spread = np.full((n_rows, *values.shape[1:]), fill, values.dtype)
    spread[rows] = values
    return spread


def column_means(values: np.ndarray) -> np.ndarray:
    """The mean of each column's known values, and NaN where it has none."""
    with np.errstate(invalid="ignore"):
        means = values.mean(axis=0)
        gappy = np.flatnonzero(np.isnan(means))
        some = values[:, gappy]
        means[gappy] = np.nansum(some, axis=0) / np.sum(~np.isnan(some), axis=0)
    return means


def _by_donor(influence: np.ndarray, donors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sum the observations of each donor."""
    names, donor_of = np.unique(donors, return_inverse=True)
    if np.array_equal(names, donors):
        return names, influence
    summed = np.zeros((len(names), influence.shape[1]))
    for donor, row in zip(donor_of, influence, strict=True):
        summed[donor] += row
    return names, summed
