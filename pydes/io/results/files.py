"""The result tables in a folder or a file."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing
from pydes.io.text.columns import lacks_header
from pydes.io.text.files import R_FILES, reading, stem, suffix
from pydes.io.text.numbers import MISSING, is_decimal, is_number
from pydes.io.text.pages import Page, read_pages
from pydes.io.text.tables import with_header_as_row
from pydes.notes import Notes

_TEXT = (".csv", ".tsv", ".tab", ".tabular", ".txt", ".diff", ".rnk")
_TABLES = (*_TEXT, ".xlsx", ".xlsm", ".xls", ".ods", *R_FILES)
_HIDDEN = (".", "~$")  # "~$" marks a workbook that is open in Excel
_PROSE = ("readme", "license", "licence")


def files_in(folder: Path, written_by_pydes: Collection[str], notes: Notes) -> list[Path]:
    with reading(folder):
        entries = sorted(it for it in folder.iterdir() if not it.name.startswith(_HIDDEN))
    entries = [it for it in entries if it.name not in written_by_pydes]
    tables = [
        it for it in entries if it.is_file() and suffix(it) in _TABLES and stem(it).lower() not in _PROSE
    ]
    if not tables:
        raise InputError(
            f"{folder} holds no tables ({', '.join(sorted(_TABLES))}). Name the files, or their folder."
        )
    skipped = [path.name for path in entries if path not in tables]
    notes.add_if_any("dropped", "Entries of the folder that are not tables were left out.", skipped)
    return tables


def tables_in(path: Path, sheets: Collection[str], notes: Notes) -> dict[str, pd.DataFrame]:
    """A workbook's tables by sheet, or a file's only table under the name ""."""
    pages = read_pages(path)
    if chosen := [name for name in sheets if name in pages]:
        return {name: _table(pages[name]) for name in chosen}
    if len(pages) == 1:
        return {"": _table(pages.popitem()[1])}
    if sheets:
        raise InputError(
            f"{path} has the sheets {listing(pages, 12)}, and {hints.argument('sheets')} names none of them."
        )
    tables = {name: _table(page) for name, page in pages.items() if _has_values(page)}
    if not tables:
        raise InputError(f"No sheet of {path} holds a table of numbers.")
    skipped = [name for name in pages if name not in tables]
    notes.add_if_any("dropped", "Sheets of words or whole numbers, such as counts, were left out.", skipped)
    return tables if len(tables) > 1 else {"": tables.popitem()[1]}


def _has_values(page: Page) -> bool:
    """A legend has words, and a summary has counts; results have decimals."""
    return sum(any(map(is_decimal, row.cells)) for row in page.head) > 2


def _table(page: Page) -> pd.DataFrame:
    """A ranked list often has no header. In a wider table, nothing would tell the columns apart."""
    table = page.table()
    if (
        table.shape[1] == 2
        and all(table.columns)
        and (is_number(last := table.columns[1]) or last in MISSING)
    ):
        return with_header_as_row(table)
    if lacks_header(table):
        raise InputError(
            f"{page.source} has no header line: it starts with {listing(table.columns, 4)}. "
            "Add a first line that names the columns, as the tool that made it does."
        )
    return table
