"""Numbers as tables spell them: decimal commas, grouped thousands, and the many words for "missing"."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pydes.errors import InputError, listing

_SPREADSHEET_ERRORS = {"#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#NAME?", "#REF!"}
_WORDS_FOR_MISSING = {"NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "null", "NULL", "None", "<NA>"}
MISSING = frozenset({"", "-", "."} | _WORDS_FOR_MISSING | _SPREADSHEET_ERRORS)
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}
"""Makes ``read_csv`` keep every digit, as it does by itself from pandas 3.1."""

_WIDE_POINT = "\uff0e"  # as East Asian keyboards type it
_GROUP_MARKS = "'\u2019 \xa0\u202f"  # apostrophes and spaces


def _number_form(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}{_GROUP_MARKS}]\d{{3}})+(?:[{decimal}]\d*)?"
    plain = rf"(?:\d+(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+−]?\d+)?"
    return re.compile(rf"[-+−]?(?:{plain}|{grouped}|inf(?:inity)?)", re.IGNORECASE)


_FORMS = {".": _number_form("." + _WIDE_POINT, ","), ",": _number_form(",", ".")}
_PLAIN = {
    ".": str.maketrans("−" + _WIDE_POINT, "-.", "," + _GROUP_MARKS),
    ",": str.maketrans("−,", "-.", "." + _GROUP_MARKS),
}


def is_number(cell: str) -> bool:
    return any(form.fullmatch(cell) for form in _FORMS.values())


def is_decimal(cell: str) -> bool:
    return is_number(cell) and not cell.isdigit()


def mostly_numbers(cells: Iterable[str]) -> bool:
    """True also for a column with nothing in it."""
    filled = [is_number(cell) for cell in cells if cell not in MISSING]
    return 2 * sum(filled) >= len(filled)


def decimal_mark(cells: list[str], source: str, *, may_be_comma: bool = True) -> str:
    """The mark that a sample of a table's numbers uses. Refuses where 1,234 could be read either way."""
    numbers = {cell for cell in cells if "," in cell or "." in cell}
    points, commas = ({cell for cell in numbers if form.fullmatch(cell)} for form in _FORMS.values())
    if points != commas:
        return "." if len(points) >= len(commas) else ","
    # Every mark is now followed by just three digits. Decimals rounded so would leave no whole numbers.
    grouped = any("," in cell for cell in points) or any(cell.isdigit() and cell != "0" for cell in cells)
    if points and grouped and may_be_comma:
        raise InputError(
            f"In {source}, numbers such as {listing(sorted(points), 3)} could be thousands or decimals. "
            "Save the file with no thousands separator and with a decimal point."
        )
    return "."


def parse_cells(column: pd.Series, decimal: str = ".") -> pd.Series:
    """A column of floats if every cell is a number or missing; else the other cells stay as they are."""
    form, plain = _FORMS[decimal], _PLAIN[decimal]

    def parse(cell: Any) -> Any:
        if not isinstance(cell, str):
            return np.nan if pd.isna(cell) is True else cell
        text = cell.strip()
        if form.fullmatch(text):
            return float(text.translate(plain))
        return np.nan if text in MISSING else text

    return pd.Series([parse(cell) for cell in column], column.index, object, column.name).infer_objects()


def holds_numbers(column: pd.Series) -> bool:
    """Whether a column is meant as numbers, even if a few of its cells are not."""
    if pd.api.types.is_numeric_dtype(column):
        return not pd.api.types.is_bool_dtype(column)
    return mostly_numbers(str(cell).strip() for cell in column.iloc[:: max(1, len(column) // 200)].dropna())


def rows_of_words(values: pd.DataFrame) -> np.ndarray:
    """The rows under the header that have words in several columns of `values`, and a number in none."""
    head = values.iloc[:20].loc[:, [dtype.kind not in "fiu" for dtype in values.dtypes]].astype(str)
    n_words = (~head.isin(MISSING)).sum(axis="columns").where(~head.map(is_number).any(axis="columns"), 0)
    leading = (n_words > max(1, values.shape[1] / 2)).cummin().to_numpy(bool)
    return np.pad(leading, (0, len(values) - len(leading)))


def as_floats(table: pd.DataFrame, rows: pd.Index, source: str) -> np.ndarray:
    """The table's values, or a refusal that names the cells, by their `rows`, that are not numbers."""
    unparsed = [position for position, dtype in enumerate(table.dtypes) if dtype.kind not in "fiu"]
    if unparsed:
        table = table.copy(deep=False)
        for position in unparsed:
            table.isetitem(position, _column_as_floats(table.iloc[:, position], rows, source))
    return table.to_numpy(dtype=float, na_value=np.nan)


def _column_as_floats(column: pd.Series, rows: pd.Index, source: str) -> np.ndarray:
    cells = parse_cells(column)
    if cells.dtype.kind not in "fiu":
        wrong = np.array(
            [isinstance(cell, bool) or not isinstance(cell, int | float | np.number) for cell in cells]
        )
        if wrong.any():
            raise InputError(
                f"Column {str(column.name)!r} of {source} should hold numbers, but has "
                f"{listing(cells[wrong], 3)} (at {listing(rows[wrong], 3)}). Correct these, or write NA."
            )
    return cells.to_numpy(dtype=float)
