"""Whatever the user passes as expression data, as data sets that are matched to their sample sheets."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing
from pydes.io.genes.across_studies import harmonise, renamed
from pydes.io.genes.id_map import IdMap, as_id_table, translate
from pydes.io.genes.identifiers import known_instead, tidy, undecorated
from pydes.io.genes.translation import recognise
from pydes.io.samples import count_files
from pydes.io.samples.accepted import DataSets, NumberTable, SampleSheet, SampleSheets
from pydes.io.samples.containers import Container, expression_from_container, from_anndata
from pydes.io.samples.count_files import CountFiles
from pydes.io.samples.files import read_matrix, read_sheet
from pydes.io.samples.matrices import (
    expression_from_matrix,
    expression_from_table,
    is_matrix,
    numeric_matrix,
    numeric_table,
)
from pydes.io.samples.names import Names
from pydes.io.samples.sheets import UNMATCHED, Matcher, Sheet, overlaid
from pydes.io.samples.stored import open_container
from pydes.io.sources import as_frame, as_list, by_name, is_r
from pydes.io.text.columns import AbsentColumnError
from pydes.io.text.files import existing, is_path, suffix
from pydes.limits import require_within
from pydes.notes import Notes
from pydes.r.convert import to_data_sets, to_table
from pydes.scoring.expression import Expression
from pydes.spelling import clean_labels


class Expressions(dict[str, Expression]):
    """Data sets by name. Leaving a ``with`` block closes the files that their matrices are read from."""

    def __init__(self, expressions: Mapping[str, Expression], open_files: ExitStack, notes: Notes) -> None:
        super().__init__(expressions)
        self._open_files, self._notes = open_files, notes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        """A group that is absent or too small is most often so because its samples' names did not match."""
        self._open_files.close()
        if isinstance(error, InputError):
            lost = (note for note in self._notes.table().itertuples() if note.message in UNMATCHED)
            causes = (f"{note.study} {str(note.message)[:-1]}: {note.examples}.".strip() for note in lost)
            error.args = (" ".join([str(error), *causes]),)


def as_expressions(
    data: DataSets,
    *,
    samples: "SampleSheets | None" = None,
    layer: str | None = None,
    gene_id: str | None = None,
    id_map: "IdMap | None" = None,
    used: Collection[str] | None = None,
    notes: Notes,
) -> Expressions:
    """Each data set by name, matched to its sample sheet, with one spelling for a gene throughout.

    `used` names the sheet's columns that the design needs. A sample's rows may differ in any other.
    """
    with ExitStack() as open_files:
        opened = dict(_opened(data, open_files))
        require_within("studies", len(opened))
        sheets = _sheets_by_name(samples, list(opened))
        studies = {name: name if len(opened) > 1 else "" for name in opened}
        matchers = {
            name: Matcher(sheets[name], used, source or studies[name] or "the data", studies[name], notes)
            for name, (source, _) in opened.items()
        }
        items = {name: item for name, (_, item) in opened.items()}
        _require_layers(items, layer, matchers, notes)
        found = _read_each(items, layer, gene_id, matchers, notes)
        of_transcripts = [name for name, item in items.items() if count_files.are_transcripts(item)]
        for name in of_transcripts:
            found[name] = count_files.with_plain_names(found[name], as_genes=id_map is None)
        if id_map is None and gene_id is None:
            found = _named_for_the_sets(found, notes)
        given = {name: tidy(it.genes, notes, study=studies[name]) for name, it in found.items()}
        genes = harmonise(given if id_map is None else translate(given, as_id_table(id_map), notes), notes)
        new_names = None if id_map is None else renamed(given, genes)
        found = {name: replace(it, genes=genes[name], renamed=new_names) for name, it in found.items()}
        for name in of_transcripts:
            found[name] = count_files.summed_by_gene(found[name], notes, studies[name])
        return Expressions(found, open_files.pop_all(), notes)


def as_table(table: NumberTable, notes: Notes) -> pd.DataFrame:
    """Genes x columns of floats, with unique text for both."""
    if is_r(table):
        table = to_table(table)
    if isinstance(table, np.ndarray) and table.ndim == 2:
        table = pd.DataFrame(table)
    if is_path(table):
        return numeric_table(read_matrix(existing(table))[0], str(table), notes)
    if is_matrix(table):
        return numeric_matrix(table, "the table", notes)
    return numeric_table(as_frame(table, "the table"), "the table", notes)


def is_container(item: object) -> bool:
    """Whether `item` is more than a table: an AnnData, an R object, or a folder of count files."""
    if is_r(item) or hasattr(item, "obs_names"):
        return True
    return is_path(item) and (suffix(Path(item)) == ".h5ad" or existing(item).is_dir())


def _opened(data: Any, open_files: ExitStack) -> Iterator[tuple[str, tuple[str, Any]]]:
    """Each data set's name, with its path if it has one, and a Container, CountFiles or table."""
    data = list(data) if isinstance(data, Iterator) else data
    if files := count_files.among(data):
        yield files.folder.name or "data", (str(files.folder), files)
        return
    sources = by_name(data, "data")
    for name, item in sources.items():
        source = str(item) if is_path(item) else ""
        if is_r(item):
            for element, adata in to_data_sets(item).items():  # one, or an R list of them
                whole_name = f"{name} {element}".strip() if len(sources) > 1 else element or name
                yield whole_name, (f"{source} {element}".strip(), from_anndata(adata))
        elif not is_container(item):
            yield name, (source, count_files.among(item) or item)
        elif not source:
            yield name, (source, from_anndata(item))
        elif suffix(Path(item)) in (".h5ad", ".zarr"):
            yield name, (source, open_container(existing(item), open_files))
        else:
            yield name, (source, count_files.in_folder(existing(item)))


def _require_layers(
    items: dict[str, Any], layer: str | None, matchers: dict[str, Matcher], notes: Notes
) -> None:
    if layer is None:
        return
    tables = [name for name, item in items.items() if not isinstance(item, Container)]
    word = hints.name("layer")
    if len(tables) == len(items):
        raise InputError(
            f"{matchers[tables[0]].source} is a plain table, which has no {word} {layer!r}. "
            f"Leave {hints.argument('layer')} out."
        )
    notes.add_if_any("assumed", f"Plain tables have no {word}s, and are used as they are.", tables)


def _read_each(
    items: dict[str, Any], layer: str | None, gene_id: str | None, matchers: dict[str, Matcher], notes: Notes
) -> dict[str, Expression]:
    """`gene_id` is for the data sets that name their genes unlike the others, so some may lack it."""
    found, lacking = {}, []
    for name, item in items.items():
        try:
            found[name] = _read(item, layer, gene_id, matchers[name])
        except AbsentColumnError:
            lacking.append(name)
            if len(lacking) == len(items):
                raise
            found[name] = _read(item, layer, None, matchers[name])
    notes.add_if_any("assumed", f"Data sets with no column {gene_id!r} keep their own identifiers.", lacking)
    return found


def _named_for_the_sets(found: dict[str, Expression], notes: Notes) -> dict[str, Expression]:
    """By a column that pydes knows in place of one that it does not, if all data sets can still meet."""
    columns = {name: known_instead(own.genes, own.other_names) for name, own in found.items()}
    if not any(columns.values()):
        return found
    moved = {name: found[name].other_names[column] for name, column in columns.items() if column}
    genes = {name: clean_labels(moved.get(name, own.genes)) for name, own in found.items()}
    if not all(recognise(undecorated(names)) for names in genes.values()):
        return found
    notes.add("assumed", "The genes are named by the column that sets can match.", {*map(columns.get, moved)})
    return {name: replace(own, genes=genes[name]) for name, own in found.items()}


def _read(item: Any, layer: str | None, gene_id: str | None, matcher: Matcher) -> Expression:
    if isinstance(item, Container):
        return expression_from_container(item, layer, gene_id, matcher)
    if isinstance(item, CountFiles):
        return count_files.expression_from_count_files(item, gene_id, matcher)
    if is_matrix(item) and gene_id in (None, item.index.name or "gene") and gene_id not in item.columns:
        return expression_from_matrix(item, matcher)
    if not is_path(item):
        return expression_from_table(as_frame(item, matcher.source), gene_id, matcher)
    table, own_sheet = read_matrix(existing(item), gene_id)
    expression = expression_from_table(table, gene_id, matcher)
    if own_sheet is None:
        return expression
    quiet = matcher._replace(sheets=[own_sheet], notes=Notes())
    own, _ = quiet.describe(quiet.best(Names(expression.samples.index.tolist())))
    return replace(expression, samples=overlaid(own, expression.samples))


def _sheets_by_name(samples: "SampleSheets | None", names: list[str]) -> dict[str, list[Sheet]]:
    """The sheets that each data set may use, the likeliest first."""
    if samples is None:
        return {name: [] for name in names}
    if isinstance(samples, Mapping):
        given: dict[str, Any] = by_name(samples, "samples")
        if strangers := [name for name in given if name not in names]:
            raise InputError(
                f"{hints.parameter('samples')} names {listing(strangers)}, "
                f"but the data sets are {listing(names)}."
            )
        return {name: [_as_sheet(given[name])] if given.get(name) is not None else [] for name in names}
    sheets = [_as_sheet(sheet) for sheet in as_list(samples)]
    if len(sheets) != len(names):
        return dict.fromkeys(names, sheets)
    return {
        name: [replace(sheets[at], assigned=True), *sheets[:at], *sheets[at + 1 :]]
        for at, name in enumerate(names)
    }


def _as_sheet(sheet: SampleSheet) -> Sheet:
    if is_path(sheet) and not is_r(sheet):
        return read_sheet(existing(sheet))
    if isinstance(sheet, pd.Series):
        sheet = sheet.to_frame()
    return Sheet(as_frame(sheet, "the sample sheet"), "the sample sheet")
