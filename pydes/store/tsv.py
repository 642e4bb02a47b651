"""Result tables as TSV files that are safe in a spreadsheet, and can be read after one has saved them."""

import csv
import re
from functools import lru_cache
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from pydes.io.text.files import read_lines
from pydes.io.text.numbers import parse_cells
from pydes.spreadsheets import guarded, unguarded
from pydes.store.layout import TEXT, TEXT_WITH_GAPS, Layout, is_plain_number, laid_out

SPREADSHEET_ROUNDING = 0.006  # it shows a small number with three digits, and saves what it shows

_NEEDS_QUOTES = re.compile(r'["\t\r\n]')


def tsv_bytes(table: pd.DataFrame) -> bytes:
    """With the index first, and every digit of each number."""
    header = "\t".join(map(_text_cell, [table.index.name, *table.columns]))
    columns = (
        [_text_cells(table.index), *(_cells(column) for _, column in table.items())] if len(table) else []
    )
    return "\n".join([header, *map("\t".join, zip(*columns, strict=True)), ""]).encode()


def read_tsv(path: Path, layout: Layout) -> pd.DataFrame:
    """The table, with its rows in the file's order. Raises ValueError if it no longer has the layout."""
    lines, width = [f"{line}\n" for line in read_lines(path)], 1 + len(layout["columns"])
    for separator in "\t,;":
        rows = (row[:width] for row in csv.reader(lines, delimiter=separator) if any(row))
        if [unguarded(name) for name in next(rows)[1:]] == list(map(str, layout["columns"])):
            break
    else:
        raise ValueError(f"the columns of {path.name} have changed")
    cells = pd.DataFrame(rows, columns=range(width), dtype=object).fillna("")
    if len(cells) != layout["rows"]:
        raise ValueError(f"{path.name} has {len(cells):,} rows, not {layout['rows']:,}")
    return laid_out([_typed(cells[at], kind) for at, kind in enumerate([TEXT, *layout["types"]])], layout)


def _cells(column: pd.Series) -> list[str]:
    if not pd.api.types.is_numeric_dtype(column):
        return _text_cells(column)
    if not is_plain_number(str(column.dtype)) or column.dtype == bool:
        return ["NA" if value is pd.NA else str(value) for value in column.tolist()]
    values = np.ascontiguousarray(column)
    text = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY).decode()  # ten times as fast as repr
    cells = text[1:-1].replace("null", "NA").split(",")
    for row in np.flatnonzero(np.isinf(values)):
        cells[row] = str(values[row])
    return cells


def _text_cells(column: pd.Series | pd.Index) -> list[str]:
    codes, distinct = column.factorize()
    return np.array([*map(_text_cell, distinct.tolist()), ""], dtype=object)[codes].tolist()


@lru_cache(maxsize=2**16, typed=True)  # most tables of a result list the same genes
def _text_cell(value: object) -> str:
    """Quoted here, since before Python 3.13 the csv module lets a carriage return end the row."""
    text = "" if value is None else guarded(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _typed(cells: pd.Series, kind: str) -> pd.Series:
    if kind in (TEXT, TEXT_WITH_GAPS):
        text = cells.map(unguarded).astype(str)
        return text.mask(text == "") if kind == TEXT_WITH_GAPS else text
    if kind.startswith("bool"):
        cells = cells.str.lower().replace({"true": "1", "false": "0"})
    numbers = parse_cells(cells, "," if cells.str.contains(",").any() else ".")
    return numbers.astype(float).astype(pd.api.types.pandas_dtype(kind))
