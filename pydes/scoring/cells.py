"""Single cells: which sample each belongs to, which cell types have enough of them, and how to spot them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pydes.errors import InputError, listing
from pydes.notes import Notes
from pydes.scoring.blocks import peek
from pydes.scoring.design import donor_names, has_mate
from pydes.scoring.scales import mostly_whole
from pydes.scoring.sheet import COVARIATE

_LARGEST_LOG_COUNT = 20


def pool_cells(cells: pd.DataFrame, source: str) -> tuple[np.ndarray, pd.DataFrame]:
    """Each cell's sample, and the roles of those samples: one a replicate, study and group."""
    keys = [cells[role].cat.codes.to_numpy() for role in ("study", "replicate") if role in cells]
    key = np.ravel_multi_index(
        [*keys, cells["test"].to_numpy()], [int(it.max()) + 2 for it in keys] + [2], mode="wrap"
    )
    sample_of = pd.factorize(key, sort=True)[0]
    for role in cells.columns[cells.columns.str.startswith((COVARIATE, "pair"))]:
        mixed = cells[role].groupby(sample_of).nunique(dropna=False).to_numpy() > 1
        if mixed.any():
            examples = listing(cells["replicate"][mixed[sample_of]].unique())
            raise InputError(
                f"{source}: the {role} differs between the cells of one replicate, as in {examples}. "
                "It must describe whole replicates."
            )
    # A sample takes its roles from a cell at its lowest level, which no order of the cells can change.
    first = pd.Series(cells["level"].cat.codes.to_numpy()).groupby(sample_of).idxmin().to_numpy()
    samples = cells.iloc[first].assign(row=np.arange(len(first)), n_cells=np.bincount(sample_of))
    parts = samples[[role for role in ("replicate", "study", "level") if role in samples]]
    names = [", ".join(part for part in row if isinstance(part, str)) for row in parts.to_numpy()]
    return sample_of, samples.set_axis(names)


def fewest_cells(samples: pd.DataFrame, min_cells: int, label: str, notes: Notes) -> int:
    """`min_cells`, unless the rows were sums to begin with: one each, for donors that recur.

    Replicates that do not recur could be the barcodes of cells.
    """
    summed = "n_cells" in samples and samples["n_cells"].max() == 1
    if not summed or min_cells == 1 or 2 * samples["replicate"].nunique() > len(samples):
        return min_cells
    message = (
        "Each replicate has one row a study and group, so rows are samples and min_cells does not apply."
    )
    notes.add("assumed", message, study=label)
    return 1


def with_enough_cells(
    samples: pd.DataFrame, paired: bool, min_cells: int, study: str, notes: Notes
) -> pd.DataFrame | None:
    """One study's samples that have enough cells. None if that leaves too few to stand for the study."""
    enough = samples[samples["n_cells"] >= min_cells]
    usable = enough[has_mate(enough)] if paired else enough
    # Controls that all studies share say nothing about how well this one is covered.
    seen, kept = (
        len(set(donor_names(table[table["study"].notna()] if "study" in table else table)))
        for table in (samples, usable)
    )
    if 2 * kept < seen or min(usable["test"].sum(), (~usable["test"]).sum()) < 2:
        where = " in both groups" if paired else ""
        message = f"The study was left out: {kept} of its {seen} donors have {min_cells} or more cells{where}"
        reason = "." if 2 * kept < seen else ", and each group needs 2 replicates."
        notes.add("dropped", message + reason, [study], study=study)
        return None
    thin = samples.index[samples["n_cells"] < min_cells]
    notes.add_if_any(
        "dropped", f"Samples with fewer than {min_cells} cells were left out.", thin, study=study
    )
    return enough


def require_counts(matrix: Any, layers: Mapping[str, Any], scale: str | None, source: str) -> None:
    """Only counts can be summed. Corrected counts are decimals, and pass on the user's word."""
    values = peek(matrix)
    stated = scale == "counts" and np.nanmin(values) >= 0 and np.nanmax(values) > _LARGEST_LOG_COUNT
    if scale in (None, "counts") and (stated or _are_counts(values)):
        return
    found = [name for name, layer in layers.items() if _are_counts(peek(layer))]
    advice = "Give the raw counts, or state scale='counts' if these are corrected counts."
    if found:
        advice = f"The layer {listing(found)} holds counts: pass layer={found[0]!r}."
    why = (
        "these values look normalised or log-transformed"
        if scale in (None, "counts")
        else f"scale is {scale!r}"
    )
    raise InputError(f"{source}: replicate= sums raw counts, but {why}. {advice}")


def require_alike(totals: np.ndarray, samples: pd.Index, source: str) -> None:
    """A look at the matrix can miss a batch that was normalised before merging, but its sums give it away."""
    decimal = np.array([not _are_counts(row) for row in totals])
    if (
        decimal.any()
        and not decimal.all()
        and not any(np.any(row > np.floor(row)) for row in totals[~decimal])
    ):
        raise InputError(
            f"{source}: some cells hold raw counts, but those of {listing(samples[decimal], 3)} look "
            "normalised. Give raw counts for all, or state scale='counts' if these are corrected counts."
        )


def _are_counts(values: np.ndarray) -> bool:
    return not np.any(values < 0) and (mostly_whole(values) or not np.any(values > 0))


def require_not_cells(matrix: Any, roles: pd.DataFrame, source: str) -> None:
    """Refuse rows that are many to a donor or group, and too thinly measured to be tissue samples."""
    by = [role for role in ("study", "pair", "test") if role in roles]
    sizes = roles.groupby(by, observed=True, dropna=False).size()
    typical_size = (sizes**2).sum() / sizes.sum()
    if typical_size < (5 if "pair" in roles else 25):
        return
    if _thinly_measured(peek(matrix)):
        raise InputError(
            f"{source}: the {len(roles):,} samples look like single cells, since most genes have few or no "
            "reads in each. Cells of one donor are not replicates. Name the column of donors or samples as "
            "replicate= (--replicate) to sum them. If each row really is a replicate, name a column that "
            "differs for each row, with min_cells=1."
        )


def _thinly_measured(values: np.ndarray) -> bool:
    """Whether a gene that one row detects is often absent from another, or has only a read or two.

    Bulk RNA-seq stays near or below 0.2 on both shares, even with 60,000 mostly silent genes.
    """
    # Scaled cells have no zeros, but still sit at each gene's lowest value.
    lowest = np.fmin.reduce(values, axis=0)
    detected, absent = np.sum(values > lowest, axis=0), np.sum(values == lowest, axis=0)
    dropouts = np.sum(detected * (absent - 1.0)) / max(np.sum(detected * (detected + absent - 1.0)), 1)
    if dropouts > 0.3 or not np.any(values == 0) or np.any(values < 0):
        return bool(dropouts > 0.3)
    # However a cell was normalised, its smallest positive value stands for one read.
    positive = np.where(values > 0, values, np.nan)
    n_positive = np.sum(values > 0)
    single_reads = np.sum(positive == np.fmin.reduce(positive, axis=1)[:, None]) - len(values)
    return bool(
        single_reads > 0.3 * n_positive or (mostly_whole(values) and np.nansum(values) < 10 * n_positive)
    )
