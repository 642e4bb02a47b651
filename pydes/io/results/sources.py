"""The studies in all that the user passed, each under a name of its own."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing, require_choice
from pydes.io.results.columns import ROLES, SCORE_SCALES, name_unused, result_columns
from pydes.io.results.files import tables_in
from pydes.io.results.studies import Columns, ResultTable, studies_in, within
from pydes.io.sources import Table, as_frame, is_r
from pydes.io.text.files import existing, is_path
from pydes.io.text.tables import numbered_columns
from pydes.limits import require_within
from pydes.notes import Notes
from pydes.r.convert import to_tables
from pydes.spelling import find_column

ResultSource = Table | pd.Series


def studies_of(
    sources: Mapping[str, ResultSource],
    columns: Columns | Mapping[str, Columns],
    sheets: Collection[str],
    notes: Notes,
) -> dict[str, ResultTable]:
    """A study is named after its file, sheet and contrast, as far as it takes to tell it from the others."""
    stated = _columns_by_source(columns, list(sources))
    tables = {name: _tables(item, name, sheets, notes) for name, item in sources.items()}
    _require_stated(stated.values(), sheets, tables)
    results: dict[str, ResultTable] = {}
    for name, item in sources.items():
        source = str(item) if is_path(item) else name
        sheets_read = _studies_by_sheet(tables[name], stated[name], source, bool(sheets), notes)
        for sheet, parts in sheets_read.items():
            for part, result in parts.items():
                study = " ".join(filter(None, [name if len(sources) > 1 else "", sheet, part])) or name
                if results.setdefault(study, result) is not result:
                    raise InputError(f"Two studies are named {study!r}. Rename one.")
                require_within("studies", len(results), source)
                require_within("genes", len(result.table), result.source)
    return results


def _tables(item: ResultSource, name: str, sheets: Collection[str], notes: Notes) -> dict[str, pd.DataFrame]:
    """An R list's elements are like a workbook's sheets."""
    if is_r(item):
        frames = to_tables(item)
        chosen = [it for it in sheets if it in frames] or frames
        return {part: as_frame(frames[part], within(name, part)) for part in chosen}
    if is_path(item):
        return tables_in(existing(item), sheets, notes)
    return {"": as_frame(item.to_frame() if isinstance(item, pd.Series) else item, name)}


def _studies_by_sheet(
    tables: dict[str, pd.DataFrame], columns: Columns, source: str, chosen: bool, notes: Notes
) -> dict[str, dict[str, ResultTable]]:
    """A supplement has counts, samples and legends beside its results. With no result column, they go."""
    found, skipped = {}, []
    for sheet, table in tables.items():
        try:
            found[sheet] = parts = studies_in(table, columns, within(source, sheet))
            name_unused(table, [part.contrast for part in parts.values()], within(source, sheet), notes)
        except InputError as error:
            skipped.append(sheet)
            if chosen or result_columns(table) or len(skipped) == len(tables):
                advice = f" To leave it out, name the others with {hints.argument('sheets')}."
                raise InputError(f"{error}{advice if sheet else ''}") from None
    message = f"In {source}, {listing(skipped)} had no effects or p-values, and were left out."
    notes.add_if_any("warning", message, skipped)
    return found


def _columns_by_source(columns: Any, names: list[str]) -> dict[str, Columns]:
    argument = hints.parameter("columns")
    by_source = isinstance(columns, Mapping) and any(
        name in names and (name not in ROLES or isinstance(entry, Mapping)) for name, entry in columns.items()
    )
    for name in columns if by_source else ():
        require_choice(f"A study in {argument}", name, names)
    stated = {name: columns.get(name, {}) if by_source else columns for name in names}
    for entry in stated.values():
        if not isinstance(entry, Mapping):
            require_choice(f"The scale in {argument}", entry, SCORE_SCALES)
        for role in entry if isinstance(entry, Mapping) else ():
            require_choice(f"A key of {argument}", role, ROLES)
    return stated


def _require_stated(
    columns: Collection[Columns], sheets: Collection[str], tables: Mapping[str, dict[str, pd.DataFrame]]
) -> None:
    """A name that no table has is a typing error."""
    if absent := [sheet for sheet in sheets if not any(sheet in parts for parts in tables.values())]:
        raise InputError(f"No workbook has the sheet {listing(absent)}. Check {hints.argument('sheets')}.")
    every = [(within(name, sheet), table) for name, parts in tables.items() for sheet, table in parts.items()]
    if any(table.columns.tolist() == numbered_columns(2) for _, table in every):
        return
    for name in [name for entry in columns if isinstance(entry, Mapping) for name in entry.values()]:
        if all(find_column(table, name, source) is None for source, table in every):
            source, table = every[0]
            raise InputError(
                f"No table has a column {str(name)!r}. {source} has {listing(table.columns, 12)}."
            )
