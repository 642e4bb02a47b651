"""Scores one study: from its log values and design to z-scores, effects and noise."""

from typing import NamedTuple, get_args

import numpy as np

from pydes import defaults, hints
from pydes.designs.design import Design
from pydes.designs.matrix import orthonormal
from pydes.errors import InputError, listing
from pydes.noise import unit_rows
from pydes.notes import Notes
from pydes.scoring.linear_model import Blocks, fit_genes
from pydes.scoring.moderation import moderated_variances
from pydes.scoring.permutation import permutation_z
from pydes.scoring.repeated_samples import estimate_blocks
from pydes.scoring.scales import LogValues
from pydes.scoring.t_table import tabulated_z
from pydes.scoring.unequal_groups import group_sizes, imbalance, sandwich_df, variance_ratio, welch_share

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
    if test == "permutation" and design.columns.shape[1] > (1 if design.observations.paired else 2):
        raise InputError(
            f"The permutation test cannot adjust for {listing(design.words['covariates'].split(', '))}. "
            f"Use {hints.argument('test', 'moderated')}."
        )
    means = column_means(logs.values)
    seen = ~np.isnan(means)
    if not seen.all():
        logs = logs.compress(seen, axis=1)
    observations, columns = design.observations, design.columns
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
    sizes = group_sizes(design)
    if unequal := imbalance(sizes):
        df = df - unequal * (1 - welch_share(sizes)) * fit.df
        ratio = variance_ratio(fit, variances)
        if weights is not None:  # a spread that the weights themselves bring about is not the group's
            plain = fit_genes(values, columns, None, blocks)
            ratio = min(ratio, variance_ratio(plain, moderated_variances(plain.variances, plain.df)[0]))
        variances = variances * (widening := 1 + unequal * (ratio - 1))
        message = "The groups differ in size, so the degrees of freedom follow the smaller one."
        noisier = f" It is also noisier, so errors are {np.sqrt(widening):.2f} times limma's."
        notes.add("assumed", message + noisier * (ratio > 1), study=study)
    errors = fit.unscaled_sd * np.sqrt(variances)
    if test == "permutation":
        z = np.full(len(errors), np.nan)
        z[tested] = permutation_z(values[:, tested], columns[:, -1], observations.paired, seed)
        df = np.full(len(errors), np.inf)  # these z-scores come from no t distribution
    else:
        z = tabulated_z(fit.effects / errors, df)

    fit.influence[:, ~tested] = 0
    donors, by_donor = _by_donor(fit.influence, observations.donors)
    by_gene = (z, fit.effects, errors, *(np.where(tested, it, np.nan) for it in (df, means[seen])))
    rows = np.flatnonzero(seen)
    z, effects, errors, df, means = (spread_rows(it, rows, len(seen), np.nan) for it in by_gene)
    residuals = spread_rows(unit_rows(by_donor.T), rows, len(seen), 0)
    noise_df = sandwich_df(_basis(design, blocks), observations.donors)
    correlation = np.nan if blocks is None else blocks.correlation
    return StudyScores(z, effects, errors, df, means, residuals, donors, noise_df, correlation)


def _basis(design: Design, blocks: Blocks | None) -> np.ndarray:
    if blocks is None:
        return design.basis
    return orthonormal(blocks.decorrelated(design.columns.T[None], np.ones((1, 1, len(design.columns)))))[0].T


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
