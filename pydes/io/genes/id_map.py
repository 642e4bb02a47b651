"""Translating gene identifiers with the user's own table."""

import re
from collections.abc import Mapping
from itertools import chain
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing
from pydes.io.genes.identifiers import are_gaps, exemplified, identifier_type, positions, undecorated
from pydes.io.genes.translation import recognise
from pydes.io.sources import as_frame, is_r
from pydes.io.text.files import existing, is_path
from pydes.io.text.pages import read_page
from pydes.io.text.tables import with_header_as_row
from pydes.notes import Notes
from pydes.spelling import UNUSABLE, clean_labels, column_key

IdMap = str | PathLike[str] | pd.DataFrame | pd.Series | Mapping[Any, Any]

# Of a table of several columns, the genes are named by the first that has such a header.
_TARGETS = (
    r".*symbols?|.*genename|gene(?:short)?name",
    r".*(?:entrez|ncbi).*",
    r".*gene(?:stable)?id|ensembl",
)


def as_id_table(id_map: IdMap) -> pd.DataFrame:
    """The map's columns of bare identifiers, with ``UNUSABLE`` in their gaps."""
    source = str(id_map) if is_path(id_map) else hints.parameter("id_map")
    if is_path(id_map) and not is_r(id_map):
        table = read_page(existing(id_map)).table(as_written=True)
        # A header, taken as one more pair, matches nothing; a first pair, taken as a header, would be lost.
        table = with_header_as_row(table).set_axis(table.columns, axis="columns")
    elif isinstance(id_map, Mapping | pd.Series):
        table = pd.DataFrame(list(id_map.items()), columns=["from", "to"], dtype=object)
    else:
        table = as_frame(id_map, source)
    if table.shape[1] > 2 and _numbers_rows(table):
        table = table.iloc[:, 1:]
    if table.shape[1] < 2 or (table.shape[1] > 2 and not _targets(table)):
        raise InputError(
            f"{source} has the columns {listing(table.columns)}. A map has two: the identifiers that the "
            "data have, and then those that they should get. Among more, one must be named like 'symbol'."
        )
    columns = [_identifiers(table.iloc[:, at]) for at in range(table.shape[1])]
    return pd.DataFrame(dict(enumerate(columns))).set_axis(table.columns, axis="columns")


def n_translated(genes: pd.Index, table: pd.DataFrame) -> int:
    """How many of `genes` the map can translate."""
    sources = table.iloc[:, :1] if table.shape[1] == 2 else table
    return max(_n_listed(genes, column) for _, column in sources.items())


def translate(genes: Mapping[str, pd.Index], table: pd.DataFrame, notes: Notes) -> dict[str, pd.Index]:
    """Translate each study, but for one that already has the identifiers that the map leads to."""
    listed = {
        study: np.array([_n_listed(names, column) for _, column in table.items()])
        for study, names in genes.items()
    }
    if not any(counts.any() for counts in listed.values()):
        study, names = next(iter(genes.items()))
        kinds = ", ".join(exemplified(pd.Index(column)) for _, column in table.iloc[:, :4].items())
        raise InputError(
            f"The map of identifiers has none of the genes of {study}, which has {exemplified(names)}. "
            f"Its columns have {kinds}. Use a table for this platform and species."
        )
    target, sources = (_by_position if table.shape[1] == 2 else _by_header)(table, listed, notes)
    return {
        study: _mapped(names, table.iloc[:, [sources[study], target]], notes, study)
        if study in sources
        else names
        for study, names in genes.items()
    }


def _by_position(
    table: pd.DataFrame, listed: dict[str, np.ndarray], notes: Notes
) -> tuple[int, dict[str, int]]:
    """Of two columns: the one to translate to, and for each study that needs it the one to translate from."""
    renames = _renames(table)
    due = [study for study, (old, new) in listed.items() if old > (0 if renames else new)]
    if due:
        return 1, dict.fromkeys(due, 0)
    notes.add(
        "assumed", "The map of identifiers was read from its second column to its first, which the data lack."
    )
    return 0, {study: 1 for study, (old, new) in listed.items() if new > old}


def _by_header(
    table: pd.DataFrame, listed: dict[str, np.ndarray], notes: Notes
) -> tuple[int, dict[str, int]]:
    """Likewise of several columns. A second column of symbols is another species' or another release's."""
    own = {study: int(counts.argmax()) for study, counts in listed.items() if counts.any()}
    targets = _targets(table)
    target = next((at for at in targets if set(own.values()) != {at}), targets[0])
    notes.add(
        "assumed", f"The genes are named by the column {table.columns[target]!r} of the map of identifiers."
    )
    return target, {study: at for study, at in own.items() if listed[study][at] > listed[study][target]}


def _targets(table: pd.DataFrame) -> list[int]:
    """The columns of symbols, or else of other gene identifiers. An OrgDb's GENENAME is a description."""
    names = [
        at
        for at, (header, column) in enumerate(table.items())
        if not re.search("alias|synonym|prev", column_key(header))
        and identifier_type(clean_labels(column)) != "other"
    ]
    # In a table of orthologues, only the species that gene sets are written for is of use.
    human = [at for at in names if re.search("human|hsapiens", column_key(table.columns[at]))]
    known = ([at for at in some if recognise(_identifiers(table.iloc[:, at]))] for some in (human, names))
    found = (
        [at for at in some if re.fullmatch(form, column_key(table.columns[at]))]
        for some in chain(known, [names])
        for form in _TARGETS
    )
    return next(filter(None, found), []) or [at for at in names if _holds_genes(table.iloc[:, at])]


def _holds_genes(column: pd.Series) -> bool:
    """For a table with no header, such as kallisto's t2g.txt."""
    genes = undecorated(clean_labels(column))
    return identifier_type(genes) == "Ensembl gene" or recognise(genes) is not None


def _mapped(genes: pd.Index, pairs: pd.DataFrame, notes: Notes, study: str) -> pd.Index:
    pairs = pairs[(pairs != UNUSABLE).all(axis="columns")].set_axis(["old", "new"], axis=1).drop_duplicates()
    rows = positions(pairs["old"], genes)
    found = rows >= 0
    ambiguous = np.append(pairs["old"].duplicated(keep=False), False)[rows]
    unlisted = genes if _renames(pairs) else UNUSABLE
    mapped = np.where(ambiguous, UNUSABLE, np.where(found, np.append(pairs["new"], UNUSABLE)[rows], unlisted))
    lost = ~found & (mapped == UNUSABLE) & (genes != UNUSABLE)
    message = "Identifiers were translated with the given map."
    notes.add("transformed", message, genes[found & ~ambiguous], study=study)
    notes.add_if_any("dropped", "Identifiers that the map lacks were left out.", genes[lost], study=study)
    message = "Identifiers that the map gives to several genes were left out."
    notes.add_if_any("dropped", message, genes[ambiguous], study=study)
    return pd.Index(mapped, dtype=str)


def _renames(pairs: pd.DataFrame) -> bool:
    """A map within one type, such as from outdated symbols, says nothing against the genes that it omits."""
    return len({identifier_type(pd.Index(column)) for _, column in pairs.items()}) == 1


def _n_listed(genes: pd.Index, column: pd.Series) -> int:
    return int((positions(column.unique(), genes) >= 0).sum())


def _identifiers(column: pd.Series) -> pd.Index:
    names = undecorated(clean_labels(column))
    return names.where(~are_gaps(names), UNUSABLE)


def _numbers_rows(table: pd.DataFrame) -> bool:
    """As R and pandas write a table's row numbers, under no header or one of their own."""
    unnamed = column_key(table.columns[0]) in ("", "x", "index", "unnamed0")
    return unnamed and identifier_type(clean_labels(table.iloc[:, 0])) == "Entrez"
