"""Expression data in the one form that the rest of pydes sees."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pydes.notes import Notes
from pydes.scoring.blocks import Matrix
from pydes.spelling import UNUSABLE


@dataclass(frozen=True)
class Expression:
    """One data set, matched to its sample sheet.

    Attributes
    ----------
    values
        Samples (or cells) x genes. An array with NaN for missing values, or whatever an AnnData holds:
        a sparse, backed or Dask matrix is left as it is, unread. It may be the caller's: never write to it.
    genes
        Identifiers as text, one a column of `values`. They may repeat, and are empty where unusable.
    samples
        The sample sheet, one row a row of `values`, indexed by sample name.
    source
        What to call the data set in a message.
    layers
        The container's other matrices, so that a refusal can name one that holds counts.
    matrix
        The name of `values` in its container: "X" or a layer's. None for a plain table.
    design
        The container's own formula, such as "~ cell + dex".
    roles
        The columns that the container itself names as its "block", "study" or "replicate".
    scale
        The scale that the file's format states, if it does.
    renamed
        The genes' names, indexed by the identifiers that the user's map turned into them.
    other_names
        The genes as each other column of the source names them, by the column's name.
    in_sheet_order
        Whether the sample sheet listed the samples in the order of `values`.
    """

    values: Matrix
    genes: pd.Index
    samples: pd.DataFrame
    source: str
    layers: dict[str, Matrix] = field(default_factory=dict)
    matrix: str | None = None
    design: str | None = None
    scale: str | None = None
    renamed: pd.Series | None = None
    other_names: dict[str, pd.Series] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    in_sheet_order: bool = True


def best_rows(genes: pd.Index, means: np.ndarray, notes: Notes, *, study: str = "") -> np.ndarray:
    """The sorted positions that leave one row a gene: its most expressed, a rule blind to the contrast.

    Rows whose identifier is ``UNUSABLE`` are left out.
    """
    if genes.is_unique and UNUSABLE not in genes:
        return np.arange(len(genes))
    order = np.argsort(-np.nan_to_num(np.asarray(means, dtype=float), nan=-np.inf), kind="stable")
    ranked = genes[order]
    repeats, usable = ranked.duplicated(), ranked != UNUSABLE
    message = "Of a gene's several rows, the one with the highest mean expression was kept."
    notes.add_if_any("merged", message, ranked[repeats & usable].unique(), study=study)
    return np.sort(order[~repeats & usable])
