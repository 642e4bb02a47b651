"""Brings one data set into memory: a row a sample, with cells summed, and a column a gene."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pydes.designs.observations import donor_names, has_mate
from pydes.designs.request import Model
from pydes.errors import InputError, listing
from pydes.limits import require_within
from pydes.notes import Notes
from pydes.scoring import cells
from pydes.scoring.blocks import read_rows
from pydes.scoring.expression import Expression, best_rows
from pydes.scoring.fingerprints import Fingerprints, take_fingerprints
from pydes.scoring.own_factors import own_sizes, own_weights
from pydes.scoring.pseudobulk import sum_cells
from pydes.scoring.study import column_means


class Cohort(NamedTuple):
    """One data set in memory.

    Attributes
    ----------
    values, weights, sizes
        Samples x genes: the raw values, and the object's own weights and library sizes (or samples x 1).
    roles
        For each contrast, its samples. Their column `row` points into `values`.
    summed
        Whether samples are sums of several cells.
    """

    values: np.ndarray
    weights: np.ndarray | None
    sizes: np.ndarray | None
    genes: pd.Index
    roles: list[pd.DataFrame]
    summed: bool
    fingerprints: Fingerprints


def load_cohort(
    expression: Expression,
    roles: list[pd.DataFrame],
    models: list[Model],
    scale: str | None,
    n_jobs: int | None,
    label: str,
    notes: Notes,
) -> Cohort:
    """`roles` has a table for each contrast, as `read_roles` gives it."""
    groupings = [
        cells.samples_of_cells(rows, model, expression.source)
        for rows, model in zip(roles, models, strict=True)
        if "replicate" in rows
    ]
    if summed := any(len(samples) < len(sample_of) for sample_of, samples in groupings):
        values, roles = _sums(expression, roles, groupings, scale, n_jobs, label, notes)
        weights = sizes = None  # those of cells say nothing about their sums
    else:
        if groupings:
            roles = [samples for _, samples in groupings]
        else:
            _require_samples(expression, roles)
        rows = np.unique(np.concatenate([it["row"].to_numpy() for it in roles]))
        _require_size(len(rows), expression, expression.source)
        values = read_rows(expression.values, rows)
        roles = [it.assign(row=rows.searchsorted(it["row"])) for it in roles]
        weights, sizes = own_weights(expression, rows), own_sizes(expression, rows, values)

    values, means = _finite(values, expression.genes, label, notes)
    roles = [
        it.assign(mated=has_mate(it)) for it in _not_empty(values, roles, expression.source, label, notes)
    ]
    kept = best_rows(expression.genes, means, notes, study=label)
    genes = expression.genes
    if len(kept) < len(genes):
        values, means, genes = values.take(kept, axis=1), means[kept], genes[kept]
        weights = None if weights is None else weights[:, kept]
        sizes = sizes if sizes is None or sizes.shape[1] == 1 else sizes[:, kept]
    donors = np.full(len(values), "", object)
    for samples in roles:
        donors[samples["row"].to_numpy()] = donor_names(samples)
    return Cohort(
        values, weights, sizes, genes, roles, summed, take_fingerprints(values, means, genes, donors)
    )


def _require_samples(expression: Expression, roles: list[pd.DataFrame]) -> None:
    for samples in roles:
        cells.require_not_cells(expression.values, samples, expression.source)
        if samples.index.has_duplicates:
            repeats = listing(samples.index[samples.index.duplicated()].unique())
            raise InputError(f"{expression.source}: several samples are named {repeats}. Rename them.")


def _require_size(n_samples: int, expression: Expression, source: str) -> None:
    require_within("samples", n_samples, source)
    require_within("values", n_samples * len(expression.genes), source)


def _sums(
    expression: Expression,
    roles: list[pd.DataFrame],
    groupings: list[tuple[np.ndarray, pd.DataFrame]],
    scale: str | None,
    n_jobs: int | None,
    label: str,
    notes: Notes,
) -> tuple[np.ndarray, list[pd.DataFrame]]:
    """Each contrast's sums, one below the other."""
    source = expression.source
    cells.require_counts(expression.values, expression.layers, scale, source, notes)
    _require_size(
        sum(len(samples) for _, samples in groupings), expression, f"{source}, summed by replicate,"
    )
    totals: list[np.ndarray] = []
    summed = []
    for members, (own, samples) in zip(roles, groupings, strict=True):
        sample_of = np.full(len(expression.samples), -1)
        sample_of[members["row"].to_numpy()] = own
        summed.append(samples.assign(row=sum(map(len, totals)) + np.arange(len(samples))))
        totals.append(sum_cells(expression.values, sample_of, len(samples), n_jobs))
        if scale is None:
            cells.require_alike(totals[-1], samples.index, source)
        message = f"{len(members):,} cells were summed into one sample a replicate, study and group."
        notes.add("merged", message, samples.index, study=label)
    return totals[0] if len(totals) == 1 else np.vstack(totals), summed


def _finite(values: np.ndarray, genes: pd.Index, label: str, notes: Notes) -> tuple[np.ndarray, np.ndarray]:
    """The values with gaps for infinities, and each gene's mean."""
    means = column_means(values)
    if np.isfinite(means).all() or not (infinite := np.isinf(values)).any():
        return values, means
    message = "Some genes have infinite values, which were treated as missing."
    notes.add("dropped", message, genes[infinite.any(axis=0)], study=label)
    values = np.where(infinite, np.nan, values)
    return values, column_means(values)


def _not_empty(
    values: np.ndarray, roles: list[pd.DataFrame], source: str, label: str, notes: Notes
) -> list[pd.DataFrame]:
    filled = np.array([abs(row[0]) > 0 or np.any(np.abs(row) > 0) for row in values])
    if filled.all():
        return roles
    kept = [filled[it["row"].to_numpy()] for it in roles]
    if not all(it.any() for it in kept):
        raise InputError(f"{source}: every value is zero or missing.")
    empty = {name: None for it, keep in zip(roles, kept, strict=True) for name in it.index[~keep]}
    notes.add("warning", "Samples with only zeros or gaps were left out.", empty, study=label)
    return [it[keep] for it, keep in zip(roles, kept, strict=True)]
