"""muscat's pseudobulk, which has a matrix for each cell type."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pydes.scoring.blocks import read_rows
from pydes.scoring.expression import Expression


def with_cell_types(expression: Expression, uns: Mapping[str, Any], *, is_chosen: bool) -> Expression:
    """A row for each cell type of each sample, and a study for each type, unless one matrix `is_chosen`."""
    summed_by = uns["agg_pars"].get("by", ()) if isinstance(uns.get("agg_pars"), Mapping) else ()
    if np.shape(summed_by) != (2,):
        return expression
    type_column, sample_column = map(str, np.asarray(summed_by))
    matrices = {expression.matrix: expression.values} | ({} if is_chosen else expression.layers)
    sheet, sheets = expression.samples, []
    for matrix in matrices:
        cell_type = uns.get("X_name", matrix) if matrix == "X" else matrix
        columns: dict[str, Any] = {type_column: cell_type, sample_column: sheet.index}
        if f"n_cells[{cell_type}]" in sheet:
            columns["n_cells"] = sheet[f"n_cells[{cell_type}]"]
        sheets.append(sheet.assign(**columns))
    if is_chosen:
        return replace(expression, samples=sheets[0])
    samples = pd.concat(sheets)
    samples[type_column] = pd.Categorical(samples[type_column], samples[type_column].unique())
    return replace(
        expression,
        values=np.vstack([read_rows(matrix, np.arange(len(sheet))) for matrix in matrices.values()]),
        samples=samples,
        layers={},
        roles={"study": type_column, "replicate": sample_column},
    )
