"""Gene sets from a long table, with a row a member."""

import re
from pathlib import PurePath

import numpy as np
import pandas as pd

from pydes.designs.factors import lookalikes
from pydes.errors import InputError, listing
from pydes.io.genes.identifiers import positions
from pydes.io.genes.set_weights import Sets, weighted_sets
from pydes.io.text.numbers import as_floats, decimal_mark, holds_numbers, parse_cells
from pydes.io.text.tables import with_header_as_row
from pydes.notes import Notes
from pydes.spelling import clean_labels, column_key, find_column

_SET_HEADERS = (  # the likeliest first
    r"source",
    r"gsname|(?:gene)?set(?:name)?|pathway(?:name)?",
    r"term(?:name)?|module|tf|regulator|signature",
    r"(?:gs|geneset|set|pathway|term|go)id",
)
_WEIGHT_HEADERS = ("weight", "weights", "mor")
_GENE_HEADER = re.compile(r"(?!gs|source|geneset)(?:target|orf|.*(?:gene|symbol|entrez|ensembl).*)")


def sets_from_table(table: pd.DataFrame, source: str, genes: pd.Index, notes: Notes) -> Sets:
    """Of several columns of identifiers, as msigdbr has, the one that matches the data's `genes` is used."""
    if table.shape[1] > 2:
        table = table.loc[:, table.columns != ""]
    table, weights = _split_off_weights(table, source, notes)
    if weights is not None and table.shape[1] == 1:  # one signature, named after its file
        name = PurePath(source).name.partition(".")[0] if "." in source else "signature"
        table = pd.DataFrame({"source": name, "target": table.iloc[:, 0]})
    if weights is None and table.shape[1] == 2 and _lacks_header(table, genes):
        table = with_header_as_row(table)
    names, members = (clean_labels(table.iloc[:, at]) for at in _set_and_gene_columns(table, source, genes))
    sets: dict[str, list[str]] = {}
    for name, gene in zip(names.tolist(), members.tolist(), strict=True):
        if gene and not name:
            raise InputError(f"In {source}, the gene {gene!r} has no set. Name the set on every row.")
        if name:
            sets.setdefault(name, []).append(gene)
    # A set's name is typed anew on each row. But the fly's dl and Dl may each name a set of targets.
    message = f"Some sets in {source} have nearly the same name. If they are one set, spell it in one way."
    notes.add_if_any("warning", message, lookalikes(sets))
    return sets if weights is None else weighted_sets(names, members, weights, source, notes)


def _split_off_weights(
    table: pd.DataFrame, source: str, notes: Notes
) -> tuple[pd.DataFrame, pd.Series | None]:
    """Where a table has both, `mor`, the mode of regulation, gives the sign and `weight` the size."""
    found = [at for name in _WEIGHT_HEADERS if (at := find_column(table, name, source)) is not None]
    if not found:
        signed = [name for name, cells in table.items() if holds_numbers(cells) and _has_negatives(cells)]
        message = f"Signed numbers in {source} are not used. If they are weights, name their column 'weight'."
        notes.add_if_any("warning", message, signed)
        return table, None
    others = table.iloc[:, np.delete(np.arange(table.shape[1]), found)]
    written = table.iloc[:, found]
    mark = decimal_mark([cell for cell in written.to_numpy().flat if isinstance(cell, str)], source)
    rows = pd.Index(others.astype(str).to_numpy().tolist()).str.join(" ")
    numbers = as_floats(written.apply(parse_cells, decimal=mark), rows, source)
    return others, pd.Series(np.abs(numbers[:, 0]) * np.sign(numbers[:, -1]))


def _has_negatives(cells: pd.Series) -> bool:
    return any(re.match(r"[-−][\d.,]", str(cell)) for cell in cells.unique())


def _lacks_header(table: pd.DataFrame, genes: pd.Index) -> bool:
    """Whether the first row has a gene of the data, or a name that comes again below."""
    return any(
        header in genes or header in clean_labels(column) for header, column in table.items() if header
    )


def _set_and_gene_columns(table: pd.DataFrame, source: str, genes: pd.Index) -> tuple[int, int]:
    """Of two columns, one known header settles both. With none the set is first, as in TERM2GENE."""
    keys = [column_key(header) for header in table.columns]
    sets = [at for form in _SET_HEADERS for at, key in enumerate(keys) if re.fullmatch(form, key)]
    members = [at for at, key in enumerate(keys) if _GENE_HEADER.fullmatch(key)]
    is_known = bool(sets or members)
    if len(keys) == 2 and not members:
        members = [at for at in (1, 0) if at not in sets[:1]]
    if len(members) > 1:
        members.sort(key=lambda at: -len(set(positions(genes, table.iloc[:, at].unique())) - {-1}))
    if len(keys) == 2 and not sets:
        sets = [1 - members[0]]
    if not sets or not members or not (is_known or table.iloc[:, sets[0]].duplicated().any()):
        raise InputError(
            f"The columns of {source} are {listing(table.columns)}. A table of gene sets has one row a "
            "member, under 'source' (the set), 'target' (the gene) and perhaps 'weight'. "
            "A GMT or GMX file needs its extension."
        )
    return sets[0], members[0]
