"""R's vectors as pandas columns and back, with NA kept in every type."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from pydes.limits import require_within
from pydes.r.values import NA_DOUBLE, NA_INTEGER, VECTOR_TYPES, Value, numbers, text

_EPOCH = pd.Timestamp(0)
_R_TYPES = {"boolean": "logical", "integer": "integer", "floating": "double", "mixed-integer-float": "double"}


def to_column(value: Value) -> Any | None:
    """An array for a DataFrame, or None if the value is not a plain vector."""
    if value.has("values", "lengths"):  # Rle
        require_within("lines", value["lengths"].data.sum(), "A run-length column")
        runs = to_column(value["values"])
        return None if runs is None else runs.repeat(value["lengths"].data)
    if value.type not in VECTOR_TYPES or len(value["dim"]) > 1 or "integer64" in value.classes:
        return None
    if "factor" in value.classes:
        return _to_categorical(value)
    if value.type == "character":
        return pd.array(value.data, "string") if None in value.data else np.array(value.data, object)
    if {"Date", "POSIXct"} & set(value.classes):
        try:
            return _to_times(value)
        except (ArithmeticError, KeyError, ValueError):  # a date or a time zone that pandas cannot hold
            return None
    if value.type == "double":
        return value.data
    missing = value.data == NA_INTEGER
    if value.type == "logical":
        return pd.arrays.BooleanArray(value.data != 0, missing) if missing.any() else value.data != 0
    return pd.arrays.IntegerArray(value.data, missing) if missing.any() else value.data


def to_floats(value: Value) -> np.ndarray:
    return value.data if value.type == "double" else np.where(value.data == NA_INTEGER, NA_DOUBLE, value.data)


def from_numbers(values: np.ndarray, type: str) -> Value:
    """A vector of that R type, or of doubles if the numbers do not fit it."""
    if type != "double":
        missing = np.isnan(values)
        known = values[~missing].astype(np.float64, copy=False)
        if np.all(np.abs(known) < 2**31) and np.all(known == np.round(known)):
            return numbers(type, np.where(missing, NA_INTEGER, values))
    return numbers("double", values)


def from_column(column: pd.Series | pd.Index) -> Value | None:
    """An R vector, or None if R has no plain vector for the column."""
    column = pd.Series(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _from_categorical(column)
    if types.is_datetime64_any_dtype(column):
        return _from_times(column)
    kind = types.infer_dtype(column)
    if kind in _R_TYPES:
        plain = column.dtype == np.float64  # its bits tell R's NA from NaN
        values = column.to_numpy() if plain else column.to_numpy(np.float64, na_value=NA_DOUBLE)
        return from_numbers(values, _R_TYPES[kind])
    if kind in ("string", "empty") or column.isna().all():
        return text(column.to_numpy(object, na_value=None).tolist())  # type: ignore[call-overload]
    return None


def _to_categorical(value: Value) -> pd.Categorical:
    levels = pd.Index(value["levels"].data, dtype=object)
    categories = levels.dropna().unique()  # pandas has no level for NA
    code_of_level = np.append(-1, categories.get_indexer(levels))
    codes = code_of_level[np.maximum(value.data, 0)]
    return pd.Categorical.from_codes(codes, pd.Index(list(categories)), ordered="ordered" in value.classes)


def _from_categorical(column: pd.Series) -> Value:
    codes = column.cat.codes.to_numpy(np.int32)
    classes = ["ordered", "factor"] if column.cat.ordered else ["factor"]
    return numbers("integer", np.where(codes < 0, NA_INTEGER, codes + 1)).having(
        {"levels": text(map(str, column.cat.categories)), "class": text(classes)}
    )


def _to_times(value: Value) -> Any:
    """A Date has no time zone, and a POSIXct has one: that is how they are told apart on the way back."""
    if "Date" in value.classes:
        return pd.to_datetime(to_floats(value), unit="D").array
    zone = next(iter(value["tzone"].data), "") or "UTC"
    return pd.to_datetime(to_floats(value), unit="s", utc=True).tz_convert(zone).array


def _from_times(column: pd.Series) -> Value:
    zone = column.dt.tz
    elapsed = (column if zone is None else column.dt.tz_convert(None)) - _EPOCH
    seconds = elapsed.dt.total_seconds().to_numpy()
    if zone is None and not np.any(seconds % 86400 > 0):
        days = np.where(column.isna(), NA_DOUBLE, seconds / 86400)
        return numbers("double", days).having({"class": text(["Date"])})
    return numbers("double", np.where(column.isna(), NA_DOUBLE, seconds)).having(
        {"class": text(["POSIXct", "POSIXt"]), "tzone": text([str(zone or "UTC")])}
    )
