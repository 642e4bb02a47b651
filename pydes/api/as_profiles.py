"""What `cluster` and `decompose` take: a table of profiles, and a number of groups to look for."""

from collections.abc import Iterable
from typing import TypeAlias, cast

import numpy as np
import pandas as pd

from pydes import hints
from pydes.errors import InputError, require_count
from pydes.io.samples.accepted import DataSet, NumberTable
from pydes.io.samples.data_sets import as_expressions, as_table, is_container
from pydes.limits import require_within
from pydes.notes import Notes
from pydes.profiles.preparation import barely_detected, constant, mostly_missing, standardized
from pydes.results.scores import Scores
from pydes.scoring.blocks import read_rows
from pydes.scoring.scales import to_log

Profiles: TypeAlias = "NumberTable | DataSet | Scores"


def as_profiles(source: Profiles, layer: str | None, scale: str | None) -> tuple[pd.DataFrame, Notes]:
    """Genes x experiments, with NaN for missing values, and the notes so far."""
    if isinstance(source, Scores):
        if source.effects.isna().all().any():
            raise InputError(
                "Some of these studies have no effects to use as profiles. "
                f"Pass {hints.name('scores.z')} instead."
            )
        notes = Notes(source.notes)
        source, scale = source.effects, scale or "log"
    else:
        notes = (
            Notes.from_rows(source.attrs.get("notes", [])) if isinstance(source, pd.DataFrame) else Notes()
        )
    if layer is not None or is_container(source):
        source, stated = _from_container(source, layer, notes)
        scale = scale or stated
    table = as_table(cast("NumberTable", source), notes).rename_axis(index="gene", columns="experiment")
    infinite = table.abs() == np.inf
    notes.add_if_any("transformed", "Infinite values count as missing.", table.index[infinite.any(axis=1)])
    return _logged(table.mask(infinite), scale, notes), notes


def _logged(table: pd.DataFrame, scale: str | None, notes: Notes) -> pd.DataFrame:
    """As they stand, counts and intensities would be grouped by library size and their largest values."""
    values = table.to_numpy().T
    if np.isnan(values).all():
        return table
    smallest_group = np.arange(len(values)) < 2  # a gene that only two samples express has a profile
    logs = to_log(values, smallest_group, scale, "the profiles")
    if logs.values is values:
        return table
    notes.add("transformed", logs.method)
    filtered = np.isnan(logs.values).all(axis=0) & ~np.isnan(values).all(axis=0)
    if np.isnan(logs.values).all():
        raise InputError(
            "The profiles were read as counts, and no gene has enough of them. If they are not counts, state "
            f"{hints.argument('scale', 'log')}."
        )
    notes.add_if_any("dropped", "Genes with too few counts are taken as missing.", table.index[filtered])
    return pd.DataFrame(logs.values.T, table.index, table.columns)


def usable_profiles(table: pd.DataFrame, fewest_values: int, notes: Notes) -> tuple[pd.DataFrame, np.ndarray]:
    """The table without its empty columns, and which of its rows have enough values that differ."""
    rows, columns = (f"{name}s" for name in (table.index.name, table.columns.name))
    filled = table.dropna(axis="columns", how="all")
    if filled.shape[1] < fewest_values:
        raise InputError(
            f"Profiles need values in at least {fewest_values} {columns}, but there are {filled.shape[1]}."
            + (
                f" With 2, only {hints.name('pydes.cluster')} applies, with a mixture and "
                f"{hints.argument('standardize', False)}."
                if filled.shape[1] == 2
                else ""
            )
        )
    scarce = mostly_missing(filled.to_numpy())
    flat = constant(filled.to_numpy()) & ~scarce
    faint = barely_detected(filled.to_numpy()) & ~scarce & ~flat
    usable = ~scarce & ~flat & ~faint
    if usable.sum() < 2:
        raise InputError(
            f"At least 2 {rows} must have a profile, but of {len(table):,}, {np.sum(flat | faint):,} are "
            f"constant or nearly so, and {scarce.sum():,} lack over half of their values."
        )
    kept = table.notna()[usable].any()
    notes.add_if_any(
        "dropped", f"{columns.capitalize()} with no usable values were left out.", kept.index[~kept]
    )
    message = f"{rows.capitalize()} that lack over half of their values stay unassigned."
    notes.add_if_any("dropped", message, table.index[scarce])
    notes.add_if_any("dropped", f"Constant {rows} stay unassigned.", table.index[flat])
    message = f"{rows.capitalize()} that are zero but for one or two values stay unassigned."
    notes.add_if_any("dropped", message, table.index[faint])
    return table.loc[:, kept], usable


def scaled(values: np.ndarray, standardize: bool, notes: Notes) -> np.ndarray:
    if not standardize:
        return values
    notes.add("transformed", "Each profile was given mean 0 and variance 1.")
    return standardized(values)


def as_candidates(k: int | Iterable[int] | None, most: int, why: str) -> list[int] | None:
    """The values of k to try, in order, or None to find one."""
    if k is None:
        return None
    candidates = set()
    for count in k if isinstance(k, Iterable) and not isinstance(k, str) else [k]:
        require_count("k", count)
        if count > most:
            raise InputError(f"{hints.parameter('k')} can be at most {most:,} here, {why}, not {count:,}.")
        candidates.add(int(count))
    if not candidates:
        raise InputError(f"{hints.parameter('k')} is empty. Give a whole number, or several to choose among.")
    return sorted(candidates)


def recorded_k(candidates: list[int] | None) -> int | list[int] | None:
    """The `k` that repeats the call, for a result's options."""
    return candidates[0] if candidates and len(candidates) == 1 else candidates


def _from_container(source: DataSet, layer: str | None, notes: Notes) -> tuple[pd.DataFrame, str | None]:
    """The table, and the scale that its format states, if any."""
    with as_expressions([source], layer=layer, notes=notes) as data_sets:
        if len(data_sets) > 1:
            raise InputError(f"Profiles come from one data set, not from {len(data_sets)}. Choose one.")
        (expression,) = data_sets.values()
        require_within("samples", len(expression.samples), expression.source)
        require_within("values", len(expression.samples) * len(expression.genes), expression.source)
        values = read_rows(expression.values, np.arange(len(expression.samples)))
    return pd.DataFrame(values.T, expression.genes.rename("gene"), expression.samples.index), expression.scale
