"""Turns whatever the user passes into the few plain forms that the verbs work on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import pydes
from pydes.errors import InputError, listing
from pydes.io.columns import AbsentColumnError, is_gene_name
from pydes.io.containers import Container, expression_from_container, from_anndata, open_container
from pydes.io.expression import Expression
from pydes.io.files import existing, is_path, stem, suffix
from pydes.io.gene_sets import match_sets
from pydes.io.id_map import id_pairs, translate
from pydes.io.identifiers import as_text, harmonise, tidy
from pydes.io.matrices import expression_from_table, numeric_table
from pydes.io.matrix_files import read_matrix, read_sheet
from pydes.io.set_files import read_gene_sets, sets_from_table
from pydes.io.sheets import Sheet, match_sheet, overlaid
from pydes.io.tables import from_frame, read_table, with_header_as_row
from pydes.limits import require_within
from pydes.notes import Notes


def as_expressions(
    data: Any,
    *,
    samples: Any = None,
    layer: str | None = None,
    gene_id: str | None = None,
    id_map: Any = None,
    notes: Notes,
) -> dict[str, Expression]:
    """Each data set by name, matched to its sample sheet, with one spelling for a gene throughout."""
    sources = by_name(data, "data")
    sheets = _sheets_by_name(samples, list(sources))
    found: dict[str, Expression] = {}
    lacking: list[str] = []
    tables = [name for name, item in sources.items() if not is_container(item)]
    layers = {name: None if name in tables and len(tables) < len(sources) else layer for name in sources}
    if layer is not None:
        notes.add_if_any("assumed", "Plain tables have no layers, and are used as they are.", tables)
    for name, item in sources.items():
        study = name if len(sources) > 1 else ""
        try:
            found[name] = _as_expression(item, sheets[name], layers[name], gene_id, notes, study)
        except AbsentColumnError:  # gene_id= is for the data sets that name their genes unlike the others
            lacking.append(name)
            if len(lacking) == len(sources):
                raise
            found[name] = _as_expression(item, sheets[name], layers[name], None, notes, study)
    notes.add_if_any("assumed", f"Data sets with no column {gene_id!r} keep their own identifiers.", lacking)
    genes = {name: tidy(it.genes, notes, study=name if len(found) > 1 else "") for name, it in found.items()}
    genes = harmonise(genes if id_map is None else translate(genes, as_id_pairs(id_map), notes), notes)
    return {name: replace(expression, genes=genes[name]) for name, expression in found.items()}


def as_table(table: Any, notes: Notes) -> pd.DataFrame:
    """Genes x columns of floats, with unique text for both."""
    if isinstance(table, np.ndarray) and table.ndim == 2:
        table = pd.DataFrame(table)
    if is_path(table) and not is_r(table):
        return numeric_table(read_matrix(existing(table))[0], str(table), notes)
    return numeric_table(_as_matrix(table, "the table"), "the table", notes)


def as_gene_sets(gene_sets: Any, genes: pd.Index, notes: Notes) -> dict[str, np.ndarray]:
    """Each set's sorted positions in `genes`. Every set is kept, even one with no measured gene."""
    sets = _as_members(gene_sets, genes, notes)
    require_within("gene sets", len(sets), "The collection")
    return match_sets(sets, genes, notes)


def as_frame(table: Any, what: str) -> pd.DataFrame:
    """A DataFrame, or R's like of one, with its row names as the first column."""
    if is_r(table):
        table = pydes.r.to_table(table)
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Expected a DataFrame or a path for {what}, not {type(table).__name__}.")
    return from_frame(table, what)


def as_id_pairs(id_map: Any) -> pd.DataFrame:
    if is_path(id_map) and not is_r(id_map):
        table = read_table(existing(id_map), as_written=True)
        # A header, taken as one more pair, matches nothing; a first pair, taken as a header, would be lost.
        return id_pairs(with_header_as_row(table).set_axis(table.columns, axis="columns"), str(id_map))
    if isinstance(id_map, Mapping | pd.Series):
        return id_pairs(pd.DataFrame(list(id_map.items()), columns=["old", "new"]), "id_map")
    return id_pairs(as_frame(id_map, "id_map"), "id_map")


def is_r(value: Any) -> bool:
    """Whether `value` is an R object, or the path of one."""
    return suffix(existing(value)) == ".rds" if is_path(value) else type(value).__module__.startswith("rpy2")


def as_list(one_or_more: Any) -> list[Any]:
    return list(one_or_more) if isinstance(one_or_more, list | tuple | Iterator) else [one_or_more]


def by_name(sources: Any, what: str) -> dict[str, Any]:
    """One source, a list or a mapping, as a mapping. A file is named after itself, or after its folder."""
    if isinstance(sources, Mapping):
        names, items = list(as_text(sources)), list(sources.values())
    else:
        items = as_list(sources)
        numbered = [f"study {number}" for number in range(1, len(items) + 1)] if len(items) > 1 else ["data"]
        names = [stem(Path(it)) if is_path(it) else name for it, name in zip(items, numbered, strict=False)]
        if len(set(names)) < len(names):
            names = [
                Path(it).absolute().parent.name if is_path(it) else name
                for it, name in zip(items, names, strict=True)
            ]
    if not items:
        raise InputError(f"{what} is empty. Pass at least one table or file.")
    require_within("studies", len(items), what)
    if len(set(names)) < len(names) or "" in names:
        shown = [item if is_path(item) else name for name, item in zip(names, items, strict=True)]
        raise InputError(
            f"The studies {listing(shown)} do not each have a name of their own. "
            "Check that none is given twice, and rename the files or pass {name: data}."
        )
    return dict(zip(names, items, strict=True))


def _as_expression(
    item: Any, sheets: list[Sheet], layer: str | None, gene_id: str | None, notes: Notes, study: str
) -> Expression:
    source = str(item) if is_path(item) else study or "the data"
    if is_container(item):
        return expression_from_container(_as_container(item), sheets, layer, gene_id, source, notes, study)
    if layer is not None:
        raise InputError(f"{source} is a plain table, which has no layer {layer!r}. Leave layer= out.")
    table, own_sheet = (
        read_matrix(existing(item), gene_id) if is_path(item) else (_as_matrix(item, source), None)
    )
    expression = expression_from_table(table, sheets, gene_id, source, notes, study)
    if own_sheet is None:
        return expression
    own, _ = match_sheet(own_sheet, expression.samples.index, source, Notes(), study)
    return replace(expression, samples=overlaid(own, expression.samples))


def is_container(item: Any) -> bool:
    stored = is_path(item) and suffix(Path(item)) in (".h5ad", ".zarr")
    return is_r(item) or stored or hasattr(item, "obs_names")


def _as_container(item: Any) -> Container:
    if is_r(item):
        return from_anndata(pydes.r.to_anndata(item, warn=False))
    return open_container(existing(item)) if is_path(item) else from_anndata(item)


def _as_matrix(table: Any, what: str) -> pd.DataFrame:
    """In memory, the index names the genes even where it only numbers them, unless a column does."""
    if (
        isinstance(table, pd.DataFrame)
        and table.index.name is None
        and table.select_dtypes("number").shape == table.shape
    ):
        unnamed = not any(map(is_gene_name, table.columns))
        table = table.rename_axis("gene") if unnamed and table.index.nlevels == 1 else table
    return as_frame(table, what)


def _sheets_by_name(samples: Any, names: list[str]) -> dict[str, list[Sheet]]:
    """The sheets that each data set may use, the likeliest first."""
    if samples is None:
        return {name: [] for name in names}
    if isinstance(samples, Mapping):
        given = by_name(samples, "samples")
        if strangers := [name for name in given if name not in names]:
            raise InputError(f"samples names {listing(strangers)}, but the data sets are {listing(names)}.")
        return {name: [_as_sheet(given[name])] if given.get(name) is not None else [] for name in names}
    sheets = [_as_sheet(sheet) for sheet in as_list(samples)]
    if len(sheets) != len(names):
        return dict.fromkeys(names, sheets)
    return {
        name: [replace(sheets[at], assigned=True), *sheets[:at], *sheets[at + 1 :]]
        for at, name in enumerate(names)
    }


def _as_sheet(sheet: Any) -> Sheet:
    if is_path(sheet) and not is_r(sheet):
        return read_sheet(existing(sheet))
    if isinstance(sheet, pd.Series):
        sheet = sheet.to_frame()
    return Sheet(as_frame(sheet, "the sample sheet"), "the sample sheet")


def _as_members(gene_sets: Any, genes: pd.Index, notes: Notes) -> dict[str, Sequence[Any]]:
    if is_r(gene_sets):
        gene_sets = pydes.r.to_gene_sets(gene_sets)
    elif is_path(gene_sets):
        return dict(read_gene_sets(existing(gene_sets), genes, notes))
    if isinstance(gene_sets, pd.DataFrame):
        return dict(sets_from_table(from_frame(gene_sets, "gene_sets"), "gene_sets"))
    if callable(getattr(gene_sets, "gene_sets", None)):
        gene_sets = gene_sets.gene_sets()
    if not isinstance(gene_sets, Mapping | pd.Series):
        raise InputError(
            f"gene_sets must be a path, {{name: genes}} or a table, not {type(gene_sets).__name__}."
        )
    sets: dict[str, Sequence[Any]] = {}
    for name, members in gene_sets.items():
        if isinstance(members, str) or not isinstance(members, Iterable):
            raise InputError(f"The gene set {str(name)!r} must be a list of genes, not {members!r}.")
        if str(name) in sets:
            raise InputError(f"Two gene sets are named {str(name)!r}. Rename or remove one.")
        sets[str(name)] = members if isinstance(members, list) else list(members)
    return sets
