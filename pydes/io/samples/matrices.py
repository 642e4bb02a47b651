"""Matrices of genes x samples: which way round they are and, in a file's table, which columns are values."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import TypeGuard

import numpy as np
import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing
from pydes.io.genes.identifiers import tidy
from pydes.io.samples.names import Names
from pydes.io.samples.sheets import Match, Matcher
from pydes.io.text.columns import gene_columns, genes_listed_again, is_gene_name, is_row_name, require_column
from pydes.io.text.numbers import as_floats, holds_numbers, is_decimal, is_number, rows_of_words
from pydes.limits import require_within
from pydes.notes import Notes
from pydes.scoring.expression import Expression
from pydes.spelling import UNUSABLE, clean_labels, column_key

ANNOTATION = re.compile(r"chr(omosome)?|start|end|strand|(gene)?length|description|gweight")
"""The keys of columns that describe genes, as featureCounts, BioMart and Cluster 3.0 write them."""

_FEWEST_ROWS_NAMED = 0.1  # a sheet's column of numbers matches a few Entrez ids by chance


def is_matrix(frame: object) -> TypeGuard[pd.DataFrame]:
    """Whether a frame is data as it stands: all numbers, with the genes in its index.

    They are not there where the rows are unnamed and numbered, beside a column of Entrez ids.
    """
    if not isinstance(frame, pd.DataFrame) or frame.empty or frame.index.nlevels + frame.columns.nlevels > 2:
        return False
    if any(dtype.kind not in "fiu" for dtype in frame.dtypes):
        return False
    numbered = frame.index.name is None and frame.index.dtype.kind in "iu"
    return not (numbered and any(_is_identifiers(frame, at) for at in range(frame.shape[1])))


def expression_from_matrix(matrix: pd.DataFrame, matcher: Matcher) -> Expression:
    """With a sample sheet, the samples are the columns, or else the rows, that it names."""
    matrix = _labelled(matrix)
    if not matcher.sheets:
        return _expression(matrix, None, matcher)
    match, in_rows = _orient(matrix.columns, matrix.index, matcher)
    return _expression(matrix.T if in_rows else matrix, match, matcher)


def expression_from_table(table: pd.DataFrame, gene_id: str | None, matcher: Matcher) -> Expression:
    """Likewise for a file's table, whose genes are in a column and which may hold annotation."""
    source = matcher.source
    if not matcher.sheets:
        return _expression(_every_value(table, gene_id, source, matcher.notes, matcher.study), None, matcher)
    names = int(np.argmin(_numeric(table))) if is_decimal(str(table.iloc[-1, 0])) else 0  # of the rows
    first = clean_labels(table.iloc[:, names])
    match, in_rows = _orient(table.columns, first, matcher)
    if in_rows:
        columns = np.setdiff1d(np.flatnonzero(_numeric(table)), names)
        return _expression(table.iloc[:, columns].set_axis(first).T, match, matcher)
    samples = np.flatnonzero(match.listed & _numeric(table)).tolist()
    genes, *others = _gene_columns(table, gene_id, source, samples)
    matrix = _by_gene(table, genes, _are_values(table, genes) | match.listed, source)
    found = _expression(matrix, matcher.best(Names(matrix.columns.tolist())), matcher)
    return replace(
        found, other_names={table.columns[at]: table.iloc[-len(found.genes) :, at] for at in others}
    )


def numeric_matrix(matrix: pd.DataFrame, source: str, notes: Notes) -> pd.DataFrame:
    """Genes x columns of floats, with one row a gene."""
    values = _floats(_labelled(matrix), source, notes)
    return median_by_gene(values.set_axis(tidy(values.index, notes)).copy(), notes)


def numeric_table(table: pd.DataFrame, source: str, notes: Notes) -> pd.DataFrame:
    """Likewise from a file's table."""
    return numeric_matrix(_every_value(table, None, source, notes, ""), source, notes)


def median_by_gene(values: pd.DataFrame, notes: Notes, study: str = "") -> pd.DataFrame:
    """Drop the rows with no usable name, and merge a gene's rows by a rule that favours no direction."""
    values = (values[values.index != UNUSABLE] if UNUSABLE in values.index else values).rename_axis("gene")
    if values.index.is_unique:
        return values
    repeated = values.index[values.index.duplicated()].unique()
    notes.add("merged", "A gene's several rows were replaced by their median.", repeated, study=study)
    return values.groupby(level=0, sort=False).median()


def _labelled(matrix: pd.DataFrame) -> pd.DataFrame:
    labelled = matrix.copy(deep=False)
    labelled.index, labelled.columns = map(clean_labels, matrix.axes)
    return labelled


def _expression(matrix: pd.DataFrame, match: Match | None, matcher: Matcher) -> Expression:
    samples = pd.DataFrame(index=matrix.columns)
    if match is not None:
        samples, match = matcher.describe(match)
        if not match.listed.all():
            matrix, samples = matrix.loc[:, match.listed], samples[match.listed]
    matrix = _floats(matrix, matcher.source, matcher.notes, matcher.study)
    in_order = match is None or match.keeps_order
    return Expression(matrix.to_numpy().T, matrix.index, samples, matcher.source, in_sheet_order=in_order)


def _floats(matrix: pd.DataFrame, source: str, notes: Notes, study: str = "") -> pd.DataFrame:
    require_within("genes", len(matrix), source)
    require_within("samples", matrix.shape[1], source)
    if matrix.columns.has_duplicates:
        repeated = matrix.columns[matrix.columns.duplicated()].unique()
        raise InputError(f"{source} has several columns named {listing(repeated)}. Give each its own name.")
    if (words := rows_of_words(matrix)).any():
        notes.add("dropped", "Rows of annotation were left out.", matrix.index[words], study=study)
        matrix = matrix[~words]
    return pd.DataFrame(as_floats(matrix, matrix.index, source), matrix.index, matrix.columns, copy=False)


def _orient(columns: pd.Index, rows: pd.Index, matcher: Matcher) -> tuple[Match, bool]:
    """The sheet's match, and whether it names a greater share of the rows than of the columns."""
    by_column = matcher.best(Names(columns.tolist()))
    if by_column.sheet.positional:
        return by_column, False
    to_beat = len(rows) * max(by_column.n_listed / len(columns), _FEWEST_ROWS_NAMED)
    if max(len(sheet.table) for sheet in matcher.sheets) > to_beat:
        by_row = matcher.best(Names(rows.tolist()))
        if by_row.n_listed > to_beat:
            message = "The samples are the table's rows, since the sample sheet names them."
            matcher.notes.add("assumed", message, study=matcher.study)
            return by_row, True
    if not by_column.n_listed:
        named = [name for name in columns if name and not is_gene_name(name)]
        raise matcher.no_match(by_column.sheet, named)
    return by_column, False


def _every_value(
    table: pd.DataFrame, gene_id: str | None, source: str, notes: Notes, study: str
) -> pd.DataFrame:
    """With no sheet to name the samples, every column of values is one."""
    genes, *_ = _gene_columns(table, gene_id, source)
    _require_header(table, genes, source)
    are_values = _are_values(table, genes)
    if not are_values.any():
        raise InputError(f"{source} has no columns of numbers. Its columns are {listing(table.columns)}.")
    others = table.columns.delete([genes, *np.flatnonzero(are_values)])
    notes.add_if_any("dropped", "Columns of annotation were left out.", others, study=study)
    return _by_gene(table, genes, are_values, source)


def _by_gene(table: pd.DataFrame, genes: int, are_values: np.ndarray, source: str) -> pd.DataFrame:
    values = np.setdiff1d(np.flatnonzero(are_values), genes).tolist()
    # Counts, as of a sample "gene_KO", could pass for another order of Entrez identifiers.
    again = [at for at in genes_listed_again(table, [genes], values) if at not in values]
    if again and again[0] < values[-1]:
        raise InputError(
            f"{source} lists its genes again under {table.columns[again[0]]!r}, in another order, as do "
            "tables pasted side by side. Join them by gene, or remove that column."
        )
    matrix = table.iloc[:, values]
    matrix.index = clean_labels(table.iloc[:, genes])
    return matrix


def _gene_columns(
    table: pd.DataFrame, gene_id: str | None, source: str, samples: Collection[int] = ()
) -> list[int]:
    if gene_id is not None:
        return [require_column(table, gene_id, source)]
    if found := [at for at in gene_columns(table) if at not in samples]:
        return found
    raise InputError(
        f"{source} has no column of gene identifiers: its first, {table.columns[0]!r}, holds "
        f"{listing(table.iloc[:, 0], 3)}. Put the genes in the first column, or name theirs with "
        f"{hints.argument('gene_id')}."
    )


def _are_values(table: pd.DataFrame, genes: int) -> np.ndarray:
    """The columns of numbers, but for those whose name and content both say that they describe the genes."""
    are_values = _numeric(table)
    are_values[genes] = False
    are_values[0] &= not is_row_name(table.columns[0])
    for at in np.flatnonzero(are_values).tolist():
        are_values[at] = not (_is_identifiers(table, at) or _is_annotation(table, at))
    return are_values


def _numeric(table: pd.DataFrame) -> np.ndarray:
    kinds = (dtype.kind for dtype in table.dtypes)
    return np.array([kind in "fiu" or holds_numbers(table.iloc[:, at]) for at, kind in enumerate(kinds)])


def _is_identifiers(table: pd.DataFrame, at: int) -> bool:
    return is_gene_name(table.columns[at]) and _are_whole(_numbers(table, at))


def _is_annotation(table: pd.DataFrame, at: int) -> bool:
    """Time points and studies go by these names too, but no gene ends before it starts."""
    key = column_key(table.columns[at])
    if not ANNOTATION.fullmatch(key):
        return table.columns[at] == ""
    numbers = _numbers(table, at)
    if key in ("start", "end"):
        keys = [column_key(name) for name in table.columns]
        start, end = (_numbers(table, keys.index(it)) if it in keys else numbers for it in ("start", "end"))
        return _are_whole(numbers) and not np.any(start > end)
    return _are_whole(numbers) or not np.any(numbers <= 0)  # a mean length need not be whole


def _numbers(table: pd.DataFrame, at: int) -> np.ndarray:
    return pd.to_numeric(table.iloc[:, at], errors="coerce").to_numpy(dtype=float, na_value=np.nan)


def _are_whole(numbers: np.ndarray) -> bool:
    return np.array_equal(numbers, np.round(numbers), equal_nan=True)


def _require_header(table: pd.DataFrame, genes: int, source: str) -> None:
    """Columns may be named by numbers, such as hours; but not under a corner that reads like a gene."""
    corner, names = table.columns[genes], table.columns.delete(genes)
    if all(map(is_number, names)) and not (is_gene_name(corner) or is_row_name(corner)):
        raise InputError(
            f"{source} seems to have no header: its first row is {listing(table.columns, 4)}. "
            "Add a row that names the columns, starting with 'gene'."
        )
