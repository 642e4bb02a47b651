"""Accepts scores, a folder that holds them, or a bare table of z-scores, for the mixture."""

from typing import Any

import numpy as np
import pandas as pd

from pydes.api.inputs import as_table
from pydes.api.load import load
from pydes.api.scores import Scores
from pydes.errors import InputError, listing
from pydes.io.files import is_path
from pydes.io.folder import is_result_folder
from pydes.io.identifiers import as_text
from pydes.limits import require_within
from pydes.notes import Notes

_LARGEST_Z = 1e4


def as_scores(source: Any) -> Scores:
    scores = source if isinstance(source, Scores) else written_scores(source) or _bare_scores(source)
    _require_z(scores.z)
    return scores


def as_z(source: Any) -> pd.DataFrame:
    """The z-scores alone. A table of floats needs no work on its gene names, which costs more than a fit."""
    is_plain = isinstance(source, pd.DataFrame) and source.dtypes.eq("float64").all()
    if not (is_plain and source.index.is_unique and source.columns.is_unique):
        return as_scores(source).z
    z = source.set_axis(as_text(source.columns), axis="columns")
    _require_z(z)
    return z


def _require_z(z: pd.DataFrame) -> None:
    require_within("studies", z.shape[1], "The table of z-scores")
    if z.shape[1] < 2:
        raise InputError(f"At least two studies are needed, one a column, but there is only {listing(z)}.")
    if len(empty := z.columns[z.isna().all()]):
        raise InputError(f"No gene has a z-score in {listing(empty)}. Leave that study out.")
    if len(huge := z.index[(z.abs() > _LARGEST_Z).any(axis=1)]):
        raise InputError(
            f"The values of {listing(huge)} are infinite or too large to be z-scores. "
            "For tables with p-values, use read_results."
        )


def written_scores(source: Any) -> Scores | None:
    """The scores in a folder that pydes wrote, or None if `source` is anything else."""
    if not (is_path(source) and is_result_folder(source)):
        return None
    result = load(source)
    scores = getattr(result, "scores", result)
    if not isinstance(scores, Scores):
        raise InputError(f"The result in {source} holds no scores. Give the folder of a run.")
    return scores


def _bare_scores(table: Any) -> Scores:
    notes = Notes()
    z = as_table(table, notes).rename_axis(index="gene", columns=None)
    design = z.count().rename_axis("study").to_frame("n_genes")
    return Scores(z, pd.DataFrame(np.nan, z.index, z.columns), design, notes.table())
