"""Result tables that would look like a discovery: cut, one-sided, inflated or repeated."""

import numpy as np
import pandas as pd
from scipy import special

from pydes.errors import InputError
from pydes.io.result_columns import ResultTable
from pydes.notes import Notes

_FEWEST_TO_JUDGE = 30
_NULL_MEDIAN = 0.6745
_WIDEST_NULL = 1.25
_SAME = 0.9999
_PSEUDOBULK = "score the counts with pydes.score(..., replicate=), which compares donors"


def require_complete(rows: pd.DataFrame, result: ResultTable) -> None:
    """The model learns what "unchanged" looks like from the unchanged genes, so they must be there."""
    z, effect = (rows[column].dropna().to_numpy() for column in ("z", "effect"))
    if not len(z):
        raise InputError(f"{result.source} has no gene with a test result. Check its columns.")
    if fault := _sign_of_cut(z, np.abs(effect), result.from_cells):
        advice = f" Better still for single cells, {_PSEUDOBULK}." if result.from_cells else ""
        raise InputError(
            f"{result.source} {fault}. pydes needs the unchanged genes too: export every tested gene, "
            f"with no threshold on p or fold change.{advice}"
        )


def require_replicates(rows: pd.DataFrame, result: ResultTable, notes: Notes, study: str) -> None:
    """Cells of one donor are not independent, so a test across cells calls nearly every expressed gene."""
    if not result.from_cells:
        return
    width = rows["z"].abs().median() / _NULL_MEDIAN
    if width > _WIDEST_NULL:
        raise InputError(
            f"The p-values of {result.source} are inflated: its z-scores spread {width:.1f} times as wide "
            f"as noise, as when Seurat or scanpy take cells as replicates. Instead, {_PSEUDOBULK}."
        )
    message = f"If cells were the replicates, these p-values are too small. It is safer to {_PSEUDOBULK}."
    notes.add("warning", message, study=study)


def require_distinct(z: pd.DataFrame) -> None:
    """Refuse a table that comes twice, even if it was rounded, reordered, shortened or reversed."""
    measured, values = z.notna().to_numpy(dtype=float), np.clip(z.fillna(0).to_numpy(), -30, 30)
    lengths = np.sqrt((values**2).T @ measured)
    with np.errstate(invalid="ignore", divide="ignore"):
        cosines = values.T @ values / (lengths * lengths.T)
    same = np.triu((np.abs(cosines) > _SAME) & (measured.T @ measured >= min(10, len(z))), k=1)
    for first, second in np.argwhere(same)[:1]:
        raise InputError(
            f"{z.columns[first]} and {z.columns[second]} are the same table"
            f"{', with the direction reversed' if cosines[first, second] < 0 else ''}. Leave one of them out."
        )


def _sign_of_cut(z: np.ndarray, effects: np.ndarray, from_cells: bool) -> str:
    sizes, nearly_all = np.abs(z), f"nearly all of its {len(z):,} genes"
    if len(z) >= _FEWEST_TO_JUDGE and min((z > 0).mean(), (z < 0).mean()) < 0.01:
        direction = "up" if z.mean() > 0 else "down"
        return (
            f"was cut to significant genes of one direction, or has no log scale: {nearly_all} go {direction}"
        )
    # Genes with a single read share one small z, which leaves a hole too narrow to matter.
    by_p = (len(z) >= 10 and sizes.min() > 1.6) or (_has_hole(sizes) and np.quantile(sizes, 0.05) > 0.2)
    # A gap in the effects does no harm if the p-values near 1 are all there. Seurat's rank tests give such
    # p-values to some genes past its default threshold, and so prove nothing.
    has_nulls = not (from_cells or _has_hole(sizes)) and np.mean((sizes > 0) & (sizes < 0.25)) > 0.1
    by_effect = not has_nulls and len(np.unique(effects)) > 1 and _has_hole(effects)
    bound = 2 * special.ndtr(-np.quantile(sizes, 0.002))
    if by_p and not (by_effect and bound > 0.25):
        return f"was cut to its significant genes: {nearly_all} have p below {bound:.2g}"
    if by_effect:
        least = np.quantile(effects, 0.002)
        return f"was cut to large effects or significant genes: {nearly_all} have |effect| over {least:.2g}"
    return ""


def _has_hole(sizes: np.ndarray) -> bool:
    """In a whole table, however strong its signal, the smallest sizes spread evenly down to zero.

    So about half of the smallest twentieth lie in the lower half of their range. After a cut, none do.
    """
    count = max(_FEWEST_TO_JUDGE, len(sizes) // 20)
    if len(sizes) < count:
        return False
    edge = np.partition(sizes, count - 1)[count - 1]
    return bool((sizes <= edge / 2).sum() < 0.1 * count)
