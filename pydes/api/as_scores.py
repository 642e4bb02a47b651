"""Accepts scores, a folder that holds them, or a bare table of z-scores."""

from os import PathLike

import numpy as np
import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing
from pydes.io.samples.data_sets import as_table
from pydes.io.text.files import is_path
from pydes.limits import require_within
from pydes.notes import Notes
from pydes.results.scores import Scores
from pydes.store.folder import read_folder, scores_folder

ScoresLike = Scores | pd.DataFrame | np.ndarray | str | PathLike[str]

_LARGEST_Z = 1e4


def as_scores(source: ScoresLike) -> Scores:
    scores = source if isinstance(source, Scores) else written_scores(source) or _bare_scores(source)
    _require_z(scores.z)
    return scores


def _require_z(z: pd.DataFrame) -> None:
    require_within("studies", z.shape[1], "The table of z-scores")
    if len(empty := z.columns[z.isna().all()]):
        raise InputError(f"No gene has a z-score in {listing(empty)}. Leave that study out.")
    if len(huge := z.index[(z.abs() > _LARGEST_Z).any(axis=1)]):
        raise InputError(
            f"The values of {listing(huge)} are infinite or too large to be z-scores. "
            f"For tables with p-values, use {hints.name('pydes.read_results')}."
        )


def written_scores(source: ScoresLike) -> Scores | None:
    """The scores in a folder that pydes wrote, or in its scores.tsv. None if `source` is anything else."""
    if not is_path(source) or (folder := scores_folder(source)) is None:
        return None
    record = read_folder(folder)
    if "scores" not in record.tables:
        raise InputError(f"The result in {source} holds no scores. Give the folder of a run.")
    return Scores.from_record(record)


def _bare_scores(table: pd.DataFrame | np.ndarray | str | PathLike[str]) -> Scores:
    notes = Notes()
    z = as_table(table, notes).rename_axis(index="gene", columns=None)
    design = z.count().rename_axis("study").to_frame("n_genes")
    return Scores(z, pd.DataFrame(np.nan, z.index, z.columns), design, notes.table())
