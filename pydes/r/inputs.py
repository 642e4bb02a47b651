"""R's gene sets and result tables in the forms that pydes takes."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd

from pydes.errors import InputError, listing
from pydes.r.columns import to_column
from pydes.r.experiment import is_tximport
from pydes.r.limma import fit_table, with_gene_names
from pydes.r.tables import is_frame, matrix_frame, to_frame, to_index
from pydes.r.values import Value, text

RGeneSets: TypeAlias = "dict[str, list[str] | pd.Series] | pd.DataFrame | str | list[RGeneSets]"


def gene_sets(value: Value) -> RGeneSets:
    if is_frame(value):
        return table(value)
    if value.type == "character" and None not in value.data:  # the names of collections, or paths
        return value.data[0] if len(value) == 1 else list(value.data)
    if _lists_collections(value):
        return [gene_sets(collection) for collection in value.data]
    sets: dict[str, list[str] | pd.Series] = {}
    for position, (name, members) in enumerate(_named_members(value)):
        if not name:
            raise InputError(f"Gene set {position + 1} of the R list has no name. Name every set.")
        genes = _identifiers(name, members)
        if name in sets and _contents(sets[name]) != _contents(genes):
            raise InputError(f"Two different gene sets are named {name!r}. Rename one.")
        sets[name] = genes
    return sets


def table(value: Value) -> pd.DataFrame:
    """What Bioconductor says of the columns, as DESeq2 does, is kept in ``attrs["descriptions"]``."""
    if value.description == "MArrayLM":
        return fit_table(value)
    if is_frame(value):
        frame = to_frame(value, [], "")
        if descriptions := value["elementMetadata"].element("description").data:
            described = zip(value.items(), descriptions, strict=True)
            frame.attrs["descriptions"] = {name: words for (name, _), words in described if words}
        return frame
    if is_frame(value.element("table")):  # edgeR's TopTags, DGELRT and DGEExact
        frame = with_gene_names(table(value.element("table")), value)
        if value.element("comparison").type == "character" and len(value.element("comparison")) == 2:
            reference, test = value.element("comparison").data
            frame.attrs["descriptions"] = {"logFC": f"log2 fold change: {test} vs {reference}"}
        return frame
    if value.has("names") and (column := to_column(value)) is not None:
        return pd.DataFrame({"value": column}, to_index(value["names"]))
    return matrix_frame(value)


def is_plain_list(value: Value) -> bool:
    """Whether this is a list of several objects, and not one object that is built as a list."""
    return value.type == "list" and not value.classes and not is_tximport(value)


def distinct_names(value: Value) -> list[str]:
    names = [name or "" for name in value["names"].data]
    if "" in names or len(set(names)) < len(names):
        raise InputError(f"Give each element of the list a name of its own. They are {listing(names, 10)}.")
    return names


def _lists_collections(value: Value) -> bool:
    """As in list("hallmark", mine). A list of sets has names, and vectors of genes."""
    if not is_plain_list(value) or value.has("names") or not len(value):
        return False
    return all(not it.has("geneIds") and (it.type in ("list", "S4") or len(it) == 1) for it in value.data)


def _named_members(value: Value) -> Iterator[tuple[str, Value]]:
    if value.has("unlistData", "partitioning"):  # CharacterList
        ends, genes = value["partitioning"]["end"].data, value["unlistData"].data
        names = value["partitioning"]["NAMES"].data or [""] * len(ends)
        for name, start, end in zip(names, np.append(0, ends), ends, strict=False):
            yield name, text(genes[start:end])
    elif value.has("geneIds") or value.type == "list" or value.has("listData"):
        for name, element in [("", value)] if value.has("geneIds") else value.items():
            is_set = element.has("geneIds")
            yield (element["setName"].data[0], element["geneIds"]) if is_set else (name, element)
    else:
        raise InputError(
            f"An R {value.description} is not a collection of gene sets. "
            "Give a named list of character vectors, or a GeneSetCollection."
        )


def _contents(genes: list[str] | pd.Series) -> set[object]:
    return set(genes.items() if isinstance(genes, pd.Series) else genes)


def _identifiers(name: str, members: Value) -> list[str] | pd.Series:
    """Named numbers stay so, since they may be the genes' weights."""
    if members.type in ("double", "integer") and members.has("names") and not members.classes:
        return pd.Series(to_column(members), members["names"].data)
    if members.type == "character" or members.type == "NULL":
        return list(filter(None, members.data))
    if members.type == "logical" or (column := to_column(members)) is None:
        raise InputError(f"The gene set {name!r} is an R {members.description}, not a vector of identifiers.")
    return [str(gene).removesuffix(".0") for gene in pd.Series(column).dropna()]
