"""Single cells: which sample each belongs to, which cell types have enough of them, and how to spot them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pydes import hints
from pydes.designs.observations import donor_names, has_mate, thin_study
from pydes.designs.request import Model
from pydes.designs.sheet import COVARIATE, covariate_columns
from pydes.errors import InputError, listing
from pydes.notes import Notes
from pydes.scoring.blocks import Matrix, peek
from pydes.scoring.scales import LARGEST_LOG, all_whole, are_counts
from pydes.spelling import clean_label

_SPARSE_SHARE = 0.3  # of dropouts, or of single reads. Bulk RNA-seq stays near or below 0.2 on both


def samples_of_cells(cells: pd.DataFrame, model: Model, source: str) -> tuple[np.ndarray, pd.DataFrame]:
    """Each cell's sample, and the roles of those samples: one a replicate, study and group.

    Beyond two groups, a group is a combination of the model's columns.
    """
    groups = ["test"] if model.two_groups else ["level", *covariate_columns(cells)]
    sample_of = np.zeros(len(cells), np.int64)
    for role in [role for role in ("study", "replicate") if role in cells] + groups:
        codes, levels = pd.factorize(cells[role], sort=True, use_na_sentinel=False)
        sample_of = pd.factorize(sample_of * len(levels) + codes, sort=True)[0]
    for role in cells.columns[cells.columns.str.startswith((COVARIATE, "pair", "block"))].difference(groups):
        mixed = cells[role].groupby(sample_of).nunique(dropna=False).to_numpy() > 1
        if mixed.any():
            examples = listing(cells["replicate"][mixed[sample_of]].unique())
            raise InputError(
                f"{source}: the {role} differs between the cells of one replicate, as in {examples}. "
                "It must describe whole replicates."
            )
    # A sample takes its roles from a cell at its lowest level, which no order of the cells can change.
    first = pd.Series(cells["level"].cat.codes.to_numpy()).groupby(sample_of).idxmin().to_numpy()
    samples = cells.iloc[first].assign(n_cells=np.bincount(sample_of, cells.get("n_cells")).astype(int))
    naming = [role for role in ("replicate", "study", "level") if role in samples]
    if samples.duplicated(naming).any():
        naming += groups[1:]
    names = [", ".join(filter(None, map(clean_label, row))) for row in samples[naming].to_numpy(object)]
    return sample_of, samples.set_axis(names)


def fewest_cells(samples: pd.DataFrame, min_cells: int, label: str, notes: Notes) -> int:
    """`min_cells`, unless the rows were sums to begin with: one each, for donors that recur.

    Replicates that do not recur could be the barcodes of cells.
    """
    summed = {"n_cells", "replicate"} <= set(samples) and samples["n_cells"].max() == 1
    if not summed or min_cells == 1 or 2 * samples["replicate"].nunique() > len(samples):
        return min_cells
    message = (
        "Each replicate has one row a study and group, so rows are samples and "
        f"{hints.parameter('min_cells')} does not apply."
    )
    notes.add("assumed", message, study=label)
    return 1


def with_enough_cells(
    samples: pd.DataFrame, paired: bool, min_cells: int, study: str, notes: Notes
) -> pd.DataFrame:
    """One study's samples that have enough cells. They must be enough to stand for the study."""
    enough = samples[samples["n_cells"] >= min_cells]
    usable = enough[has_mate(enough)] if paired else enough
    # Controls that all studies share say nothing about how well this one is covered.
    seen, kept = (
        len(set(donor_names(table[table["study"].notna()] if "study" in table else table)))
        for table in (samples, usable)
    )
    fewest = min(usable["test"].sum(), usable["reference"].sum()) if samples["test"].any() else len(usable)
    if 2 * kept < seen or fewest < 2:
        where = " in both groups" if paired else ""
        raise thin_study(
            study,
            f"has {min_cells} or more cells{where} in {kept} of its {seen} donors, and needs half of them "
            "and 2 replicates a group.",
            f"Check that {hints.argument('replicate')} names the donors or samples, or lower "
            f"{hints.parameter('min_cells')}: to 1, if each row is already a whole sample.",
        )
    thin = samples.index[samples["n_cells"] < min_cells]
    notes.add_if_any(
        "warning", f"Samples with fewer than {min_cells} cells were left out.", thin, study=study
    )
    return enough


def require_counts(
    matrix: Matrix, layers: Mapping[str, Matrix], scale: str | None, source: str, notes: Notes
) -> None:
    """Only counts can be summed. Corrected counts are decimals, and pass on the user's word."""
    values = peek(matrix)
    stated = scale == "counts" and not np.any(values < 0)
    if (scale in (None, "counts") and are_counts(values)) or (stated and np.nanmax(values) > LARGEST_LOG):
        return
    found = [name for name, layer in layers.items() if are_counts(peek(layer))]
    if stated and not found:
        notes.add(
            "warning", f"{source}: the values were summed as counts, as stated, but are as small as logs."
        )
        return
    advice = (
        f"Give the raw counts, or state {hints.argument('scale', 'counts')} if these are corrected counts."
    )
    if found:
        advice = f"There are counts in {listing(found)}: pass {hints.argument('layer', found[0])}."
    why = (
        "these values look normalised or log-transformed"
        if scale in (None, "counts")
        else f"scale is {scale!r}"
    )
    raise InputError(f"{source}: {hints.argument('replicate')} sums raw counts, but {why}. {advice}")


def require_alike(totals: np.ndarray, samples: pd.Index, source: str) -> None:
    """A look at the matrix can miss a batch that was normalised before merging, but its sums give it away."""
    decimal = np.array([not are_counts(row) for row in totals])
    if decimal.any() and not decimal.all() and all_whole(totals[~decimal]):
        raise InputError(
            f"{source}: some cells hold raw counts, but those of {listing(samples[decimal], 3)} look "
            f"normalised. Give raw counts for all, or state {hints.argument('scale', 'counts')} if these are "
            "corrected counts."
        )


def require_not_cells(matrix: Matrix, roles: pd.DataFrame, source: str) -> None:
    """Refuse rows that are many to a donor or group, and too thinly measured to be tissue samples."""
    if "n_cells" in roles:
        return
    by = [role for role in ("study", "pair", "block", "test") if role in roles]
    codes = [pd.factorize(roles[role], use_na_sentinel=False)[0] for role in by]
    sizes = np.unique(np.ravel_multi_index(codes, [it.max() + 1 for it in codes]), return_counts=True)[1]
    typical_size = (sizes**2).sum() / sizes.sum()
    if typical_size < (5 if {"pair", "block"} & set(by) else 25):
        return
    if _thinly_measured(peek(matrix)):
        raise InputError(
            f"{source}: the {len(roles):,} samples look like single cells, since most genes have few or no "
            "reads in each. Cells of one donor are not replicates. Name the column of donors or samples as "
            f"{hints.argument('replicate')} to sum them. If each row really is a replicate, name a column "
            f"that differs for each row, with {hints.argument('min_cells', 1)}."
        )


def _thinly_measured(values: np.ndarray) -> bool:
    """Whether a gene that one row detects is often absent from another, or has only a read or two."""
    # Scaled cells have no zeros, but still sit at each gene's lowest value.
    lowest = np.fmin.reduce(values, axis=0)
    detected, absent = np.sum(values > lowest, axis=0), np.sum(values == lowest, axis=0)
    dropouts = np.sum(detected * (absent - 1.0)) / max(np.sum(detected * (detected + absent - 1.0)), 1)
    if dropouts > _SPARSE_SHARE or not np.any(values == 0) or np.any(values < 0):
        return bool(dropouts > _SPARSE_SHARE)
    # However a cell was normalised, its smallest positive value stands for one read.
    positive = np.where(values > 0, values, np.nan)
    n_positive = np.sum(values > 0)
    single_reads = np.sum(positive == np.fmin.reduce(positive, axis=1)[:, None]) - len(values)
    return bool(
        single_reads > _SPARSE_SHARE * n_positive
        or (are_counts(values) and np.nansum(values) < 10 * n_positive)
    )
