"""Sample sheets, matched to the data by name and never by position."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from pydes.errors import InputError, listing
from pydes.io.samples.names import Names, lanes_left_out
from pydes.io.text.columns import is_row_numbers
from pydes.io.text.numbers import MISSING, parse_cells
from pydes.notes import Notes
from pydes.spelling import clean_labels, column_key

UNMATCHED = (
    "Rows of the sample sheet are not in the data.",
    "Samples that the sample sheet does not name were left out.",
)
_GAPS = MISSING - {"None", "-"}  # both are common names for "untreated"
_SAMPLE_NAME = re.compile(r"samples?(id|name)?")
_ABOUT_AS_MANY = 0.8  # a column of mates lacks a few names; one of replicate numbers lacks most


class _Column(NamedTuple):
    entries: Names
    codes: np.ndarray
    """Each row's place among the distinct `entries`."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table with a row a sample, or a row a lane. Any of its columns may be the one that names them.

    A CLS file has no names, and is the one `positional` kind. A sheet is `assigned` if the user gave it
    for the data set at hand, and `as_written` if its cells are still a file's text.
    """

    table: pd.DataFrame
    source: str
    as_written: bool = False
    positional: bool = False
    assigned: bool = False

    @cached_property
    def columns(self) -> list[_Column]:
        factorized = (clean_labels(column).factorize() for _, column in self.table.items())
        return [_Column(Names(list(map(str, entries))), codes) for codes, entries in factorized]

    def only(self, study: str) -> Self:
        """The rows of one data set, where a column names it: two labs may both have a sample S1."""
        for entries, codes in self.columns:
            if study and study in entries.written:
                return replace(self, table=self.table[codes == entries.written.index(study)])
        return self


class Match(NamedTuple):
    """How a sheet names some samples: by which `column`, and on which first row (or -1) for each.

    `rivals` are other columns that name about as many of them, but on different rows.
    """

    sheet: Sheet
    names: Names
    column: int
    rows: np.ndarray
    rivals: list[int]

    @property
    def listed(self) -> np.ndarray:
        return self.rows >= 0

    @property
    def n_listed(self) -> int:
        return int(self.listed.sum())

    @property
    def keeps_order(self) -> bool:
        return bool(np.all(np.diff(self.rows[self.listed]) > 0))

    @property
    def is_outright(self) -> bool:
        """Whether the sheet has several of the names whole, and not as a part of longer ones."""
        return self.sheet.positional or len({*Names(self.entries.tolist()).loose} & {*self.names.loose}) > 1

    @property
    def entries(self) -> pd.Index:
        """What the sheet calls each sample that it lists."""
        entries, codes = self.sheet.columns[self.column]
        return pd.Index(entries.written, dtype=str)[codes[self.rows[self.listed]]]


class Matcher(NamedTuple):
    """The sheets that one data set may use, and the columns of theirs that the design has `used`."""

    sheets: list[Sheet]
    used: Collection[str] | None
    source: str
    study: str
    notes: Notes

    def best(self, names: Names) -> Match:
        """With the assigned sheet, unless it is plainly another data set's. Else the one that lists them."""
        first = _match(self.sheets[0], names)
        if len(self.sheets) == 1 or (first.sheet.assigned and first.is_outright):
            return first
        matches = [first, *(_match(sheet, names) for sheet in self.sheets[1:])]
        matches = [match for match in matches if match.is_outright] or matches
        if matches[0].sheet.assigned and matches[0].n_listed > 1:
            return first
        most = max(match.n_listed for match in matches)
        fitting = [match for match in matches if 2 * match.n_listed > most]
        if len(fitting) > 1:
            raise InputError(
                f"Several sample sheets name the samples {listing(fitting[0].entries, 3)} or others of that "
                "data set. Give one sheet for each data set, in the same order."
            )
        return fitting[0] if fitting else first

    def describe(self, match: Match) -> tuple[pd.DataFrame, Match]:
        """A row for each name, blank where the sheet has none; and the match that it finally rests on."""
        names = pd.Index(match.names.written, dtype=str)
        if match.sheet.positional:
            return self._by_position(match.sheet, names), match._replace(rows=np.arange(len(names)))
        if _disagreements(match):
            match = _match(match.sheet.only(self.study), match.names)
        self._require_one_column(match)
        self._require_whole_samples(match)
        sheet, by_lane = match.sheet, self._lane_columns(match)
        self._report(match, names)
        kept = [at for at, name in enumerate(sheet.table.columns) if name != "" and at not in by_lane]
        table = sheet.table.iloc[match.rows[match.listed], kept].set_axis(np.flatnonzero(match.listed))
        if table.columns.has_duplicates:
            table = _without_copies(table, sheet.source)
        if sheet.as_written:
            table = pd.DataFrame({name: _typed(column) for name, column in table.items()}, table.index)
        return table.reindex(range(len(names))).set_axis(names), match

    def no_match(self, sheet: Sheet, names: Collection[str]) -> InputError:
        return InputError(
            f"No column of {sheet.source} names the samples of {self.source}, which are {listing(names, 3)}. "
            f"Its first, {sheet.table.columns[0]!r}, has {listing(sheet.table.iloc[:, 0], 3)}. "
            "Add a column with the same names."
        )

    def _require_one_column(self, match: Match) -> None:
        if not match.n_listed:
            raise self.no_match(match.sheet, match.names.written)
        if match.rivals:
            columns = listing(match.sheet.table.columns[[match.column, *match.rivals]])
            raise InputError(
                f"In {match.sheet.source}, the columns {columns} each hold the sample names of "
                f"{self.source}, but on different rows. Call the right one, and only it, 'sample'."
            )

    def _require_whole_samples(self, match: Match) -> None:
        if lanes := lanes_left_out(match.names, match.listed, match.sheet.columns[match.column].entries):
            raise InputError(
                f"In {self.source}, some samples have a file for each lane, such as {listing(lanes, 3)}. Add "
                "up each sample's counts, or name in the sample sheet the one file to use."
            )

    def _lane_columns(self, match: Match) -> list[int]:
        """The columns in which a sample's several rows differ. The design must not use them."""
        differing, columns = _disagreements(match), match.sheet.table.columns
        for at, samples in differing.items():
            if self.used is None or column_key(columns[at]) in map(column_key, self.used):
                raise InputError(
                    f"{match.sheet.source} has rows that disagree on {columns[at]!r} for the samples "
                    f"{listing(samples)}, going by {columns[match.column] or 'its row names'}. "
                    "Correct them, or give each data set its own sheet."
                )
        message = "Samples have several rows of the sheet, as for lanes. The columns that vary were not used."
        self.notes.add_if_any("merged", message, columns[list(differing)], study=self.study)
        return list(differing)

    def _by_position(self, sheet: Sheet, names: pd.Index) -> pd.DataFrame:
        if len(sheet.table) != len(names):
            raise InputError(
                f"{sheet.source} labels {len(sheet.table)} samples, but {self.source} has {len(names)}. "
                "A CLS file goes by position, so the two must agree."
            )
        return sheet.table.set_axis(names)

    def _report(self, match: Match, names: pd.Index) -> None:
        notes, study, entries, listed = self.notes, self.study, match.entries, names[match.listed]
        spare = pd.Index(match.sheet.columns[match.column].entries.written).difference([*entries, ""], False)
        message = "Sample names were matched apart from punctuation, case, or words around them."
        notes.add_if_any("merged", message, listed[listed != entries], study=study)
        notes.add_if_any("dropped", UNMATCHED[0], spare, study=study)
        # With names left over on both sides, a typing error is likelier than a choice.
        notes.add_if_any(
            "warning" if len(spare) else "dropped", UNMATCHED[1], names[~match.listed], study=study
        )


def overlaid(own: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """The data's own sample columns with a sheet's, which replace those of the same name in any case."""
    replaced = own.columns.map(column_key).isin(added.columns.map(column_key))
    return own.loc[:, ~replaced].assign(**{str(name): column.array for name, column in added.items()})


def _match(sheet: Sheet, names: Names) -> Match:
    """By the column that names the most samples. Among rivals, "sample" or else the row names stand alone."""
    if sheet.positional:
        return Match(sheet, names, 0, np.full(len(names), -1), [])
    rows = [_first_rows(column, names) for column in sheet.columns]
    keys = [column_key(name) for name in sheet.table.columns]
    merits = np.array([np.count_nonzero(found >= 0) for found in rows], dtype=int)
    named = np.flatnonzero(merits > _ABOUT_AS_MANY * merits.max()).tolist() or [0]
    if named[-1] and sheet.as_written and keys[0] == "" and is_row_numbers(sheet.table.iloc[:, 0]):
        named = [at for at in named if at]  # R's row numbers would match numbered samples by position
    if len(named) > 1:  # a column of donors may hold a part of each name
        named = [at for at in named if Match(sheet, names, at, rows[at], []).is_outright] or named
    best, *close = sorted(named, key=lambda at: (-merits[at], not keys[at].startswith("sample")))
    codes = sheet.columns[best].codes

    def disagrees(other: int) -> bool:
        both = (rows[best] >= 0) & (rows[other] >= 0)
        return bool(np.any(codes[rows[best][both]] != codes[rows[other][both]]))

    rivals = [best, *filter(disagrees, close)]
    called_so = [at for at in rivals if _SAMPLE_NAME.fullmatch(keys[at])]
    column, *others = called_so or [at for at in rivals if not keys[at]] or rivals
    return Match(sheet, names, column, rows[column], others)


def _first_rows(column: _Column, names: Names) -> np.ndarray:
    _, first = np.unique(column.codes, return_index=True)
    return np.append(first, -1)[names.positions_in(column.entries)]


def _disagreements(match: Match) -> dict[int, list[str]]:
    """For each named column, the samples of the data whose several rows differ in it."""
    entries, samples = match.sheet.columns[match.column]
    _, first = np.unique(samples, return_index=True)
    in_data = np.isin(first[samples], match.rows)
    found = {}
    for at, (name, (_, codes)) in enumerate(zip(match.sheet.table, match.sheet.columns, strict=True)):
        differing = np.unique(samples[in_data & (codes != codes[first[samples]])])
        if name != "" and len(differing):
            found[at] = [entries.written[sample] for sample in differing]
    return found


def _without_copies(table: pd.DataFrame, source: str) -> pd.DataFrame:
    for name in table.columns[table.columns.duplicated()]:
        if len({tuple(clean_labels(column)) for _, column in table[[name]].items()}) > 1:
            raise InputError(f"{source} has several columns named {name!r}. Give each its own name.")
    return table.loc[:, ~table.columns.duplicated()]


def _typed(column: pd.Series) -> pd.Series:
    """Numbers where every cell is one, unless that would respell 007, or merge 1.1 and 1.10."""
    text = pd.Series(clean_labels(column), column.index)
    text = text.mask(text.isin(_GAPS))
    numbers = parse_cells(text, "," if text.str.contains(",", na=False).any() else ".")
    if numbers.dtype.kind != "f" or numbers.count() != text.count() or numbers.nunique() != text.nunique():
        return text
    if text.str.match(r"0\d", na=False).any():
        return text
    return numbers.astype("int64") if text.str.fullmatch(r"-?\d{1,15}", na=False).all() else numbers
