"""Keeps the tables that describe scores true when studies are chosen, pooled or put side by side."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

_COUNTS = ("n_samples", "n_test", "n_reference", "n_pairs")


def coverage(z: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each study's number of genes, and the share of them that another study measured too."""
    measured = z.notna().to_numpy()
    shared = measured.sum(axis=1) >= min(2, z.shape[1])  # a lone study loses nothing to the others
    n_genes = measured.sum(axis=0)
    return {"n_genes": n_genes, "overlap": (measured & shared[:, None]).sum(axis=0) / np.maximum(n_genes, 1)}


def stacked(designs: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """What only some kinds of study have is empty, false or NaN for the others."""
    blanks = {name: _blank(column) for design in designs for name, column in design.items()}
    filled = [
        it.assign(**{str(name): blank for name, blank in blanks.items() if name not in it}) for it in designs
    ]
    return pd.concat(filled).rename_axis("study")


def _blank(column: pd.Series) -> bool | float | str:
    if pd.api.types.is_bool_dtype(column):
        return False
    return np.nan if pd.api.types.is_numeric_dtype(column) else ""


def pooled_row(members: pd.DataFrame, name: str, share_units: bool) -> pd.DataFrame:
    """One row for several studies. Where they share donors, the largest one's counts stand for all."""
    row: dict[object, object] = {}
    for column, values in members.items():
        if column in _COUNTS and share_units:
            row[column] = values.max()
        elif column in (*_COUNTS, "n_cells"):
            row[column] = values.sum(min_count=1)
        elif pd.api.types.is_bool_dtype(values):
            row[column] = values.all()
        elif pd.api.types.is_numeric_dtype(values):
            row[column] = values.iloc[0] if values.nunique(dropna=False) == 1 else np.nan
        else:
            row[column] = ", ".join(filter(None, values.dropna().astype(str).unique()))
    return pd.DataFrame([row | {"pooled": ", ".join(members.index)}], pd.Index([name], name="study"))


def all_renamed(parts: Iterable[pd.Series | None]) -> pd.Series | None:
    """Several sources' translated identifiers as one table."""
    known = [it for it in parts if it is not None and len(it)]
    return pd.concat(known).loc[lambda it: ~it.index.duplicated()] if known else None
