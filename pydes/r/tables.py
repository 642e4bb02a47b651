"""R's matrices and data frames as arrays and DataFrames, and back."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pydes.errors import InputError
from pydes.limits import require_within
from pydes.r.columns import from_column, from_numbers, to_column, to_floats
from pydes.r.values import NA_INTEGER, NULL, NUMBER_TYPES, Value, named_list, numbers, text


def is_frame(value: Value) -> bool:
    return "data.frame" in value.classes or value.has("listData", "nrows")


def to_frame(value: Value, lost: list[str], label: str, with_matrices: bool = False) -> pd.DataFrame:
    """A data.frame or DataFrame. Columns that are not plain vectors are named in `lost`.

    `with_matrices` keeps a column that is a matrix, as ``name[1]``, ``name[2]`` and so on.
    """
    names, columns = [], []
    for name, element in value.items():
        if with_matrices and element.has("dim") and (matrix := to_matrix(element)) is not None:
            names += [f"{name}[{number + 1}]" for number in range(len(matrix))]
            columns += list(matrix)
        elif (column := to_column(element)) is None:
            lost.append(f"{label}${name} ({element.description})")
        else:
            names.append(name)
            columns.append(column)
    frame = pd.DataFrame(dict(enumerate(columns)), index=_row_names(value))
    return frame.set_axis(pd.Index(names), axis="columns") if names else frame


def from_frame(frame: pd.DataFrame, lost: list[str], label: str) -> Value:
    """A named list of columns. Those that R cannot hold are named in `lost`."""
    columns = [(str(name), from_column(column)) for name, column in frame.items()]
    lost.extend(f"{label}[{name!r}]" for name, column in columns if column is None)
    return named_list((name, column) for name, column in columns if column is not None)


def to_index(names: Value) -> pd.Index:
    return pd.Index([name or "" for name in names.data], dtype=str)


def to_matrix(value: Value) -> Any | None:
    """The *transpose* of a numeric matrix, which has R's layout in memory. None for anything else."""
    require_within("lines", max([0, *value["dim"].data, *value["Dim"].data]), "The matrix")
    if value.description == "DelayedMatrix":  # its seed is a matrix only if no operation is delayed
        return to_matrix(value["seed"])
    if value.type in NUMBER_TYPES and len(value["dim"]) == 2:
        return _entries(value).reshape(value["dim"].data[::-1])
    if is_frame(value) and all(column.type in NUMBER_TYPES for _, column in value.items()):
        plain = [to_floats(column) for _, column in value.items() if not column.classes]
        return np.stack(plain) if 0 < len(plain) == len(value.items()) else None
    if value.description[1:3] in ("gC", "gR", "gT", "ge") and value.has("x", "Dim"):
        return _from_matrix_package(value)
    return None


def matrix_frame(value: Value) -> pd.DataFrame:
    if (matrix := to_matrix(value)) is None:
        raise InputError(
            f"An R {value.description} is not a table. "
            "Give a data frame, a matrix of numbers, or a result of DESeq2, limma or edgeR."
        )
    require_within("values", matrix.shape[0] * matrix.shape[1], "The table")
    rows, columns = (to_index(names) if len(names) else None for names in dimension_names(value))
    if columns is None:  # as R would name them
        columns = pd.Index([f"V{position + 1}" for position in range(matrix.shape[0])])
    return pd.DataFrame((matrix.toarray() if sparse.issparse(matrix) else matrix).T, rows, columns)


def from_matrix(transposed: Any, type: str = "double") -> Value:
    """Undo :func:`to_matrix`. Whole numbers stored as floats become the R `type` again, if one is given."""
    shape = numbers("integer", transposed.shape[::-1])
    if sparse.issparse(transposed):
        rows = sparse.csr_matrix(transposed, copy=True)
        rows.sum_duplicates()
        slots = {"i": numbers("integer", rows.indices), "p": numbers("integer", rows.indptr)}
        return named_list((slots | {"x": numbers("double", rows.data), "Dim": shape}).items())
    entries = np.asarray(transposed).ravel()
    type = "logical" if entries.dtype == bool else "integer" if entries.dtype.kind in "iu" else type
    return from_numbers(entries, type).having({"dim": shape})


def dimension_names(value: Value) -> tuple[Value, Value]:
    """The row and column names of a matrix of any class; NULL where there are none."""
    if is_frame(value):
        index = _row_names(value)
        return NULL if isinstance(index, pd.RangeIndex) else text(index), text(n for n, _ in value.items())
    rows, columns = value["dimnames"].data or value["Dimnames"].data or (NULL, NULL)
    return rows, columns


def _row_names(frame: Value) -> pd.Index:
    names = frame["rownames"] if frame.has("nrows") else frame["row.names"]
    if names.type == "character":
        return to_index(names)
    if frame.has("nrows"):
        return pd.RangeIndex(int(frame["nrows"].data[0]))
    if len(names) == 2 and names.data[0] == NA_INTEGER:  # R's short form for 1:n
        return pd.RangeIndex(abs(int(names.data[1])))
    if np.array_equal(np.sort(names.data), np.arange(1, len(names) + 1)):
        return pd.RangeIndex(len(names))
    return pd.Index([str(name) for name in names.data])


def _entries(value: Value) -> np.ndarray:
    if value.type == "double" or np.any(value.data == NA_INTEGER):
        return to_floats(value)
    return value.data != 0 if value.type == "logical" else value.data


def _from_matrix_package(value: Value) -> Any:
    entries, shape, layout = _entries(value["x"]), tuple(value["Dim"].data[::-1]), value.description[2]
    if layout == "e":
        return entries.reshape(shape)
    if layout == "T":
        return sparse.csr_matrix((entries, (value["j"].data, value["i"].data)), shape)
    build, positions = (sparse.csr_matrix, value["i"]) if layout == "C" else (sparse.csc_matrix, value["j"])
    matrix = build((entries, positions.data, value["p"].data), shape)
    matrix.check_format(full_check=True)  # SciPy's kernels trust the indices
    return matrix
