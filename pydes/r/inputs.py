"""R's gene sets and result tables in the forms that pydes takes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from pydes.errors import InputError
from pydes.limits import require_within
from pydes.r.columns import to_column
from pydes.r.tables import dimension_names, is_frame, to_frame, to_index, to_matrix
from pydes.r.values import Value, text


def gene_sets(value: Value) -> dict[str, list[str]] | pd.DataFrame:
    if is_frame(value):
        return table(value)
    sets: dict[str, list[str]] = {}
    for position, (name, members) in enumerate(_named_members(value)):
        if not name:
            raise InputError(f"Gene set {position + 1} of the R list has no name. Name every set.")
        genes = _identifiers(name, members)
        if name in sets and set(sets[name]) != set(genes):
            raise InputError(f"Two different gene sets are named {name!r}. Rename one.")
        sets[name] = genes
    return sets


def table(value: Value) -> pd.DataFrame:
    if value.description == "MArrayLM":
        return _limma_table(value)
    if is_frame(value):
        return to_frame(value, [], "")
    if is_frame(value.element("table")):  # edgeR's TopTags, DGELRT and DGEExact
        return table(value.element("table"))
    if (matrix := to_matrix(value)) is None:
        raise InputError(
            f"An R {value.description} is not a table. "
            "Give a data frame, a matrix of numbers, or a result of DESeq2, limma or edgeR."
        )
    require_within("values", matrix.shape[0] * matrix.shape[1], "The table")
    rows, columns = (to_index(names) if len(names) else None for names in dimension_names(value))
    if columns is None:  # as R would name them
        columns = pd.Index([f"V{position + 1}" for position in range(matrix.shape[0])])
    return pd.DataFrame((matrix.toarray() if sparse.issparse(matrix) else matrix).T, rows, columns)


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


def _identifiers(name: str, members: Value) -> list[str]:
    if members.type == "character" or members.type == "NULL":
        return list(filter(None, members.data))
    if members.type == "logical" or (column := to_column(members)) is None:
        raise InputError(f"The gene set {name!r} is an R {members.description}, not a vector of identifiers.")
    return [str(gene).removesuffix(".0") for gene in pd.Series(column).dropna()]


def _limma_table(fit: Value) -> pd.DataFrame:
    if not len(fit.element("p.value")):
        raise InputError("The limma fit has no p-values. Run eBayes() on it first.")
    effects = table(fit.element("coefficients"))
    tested = np.flatnonzero(~effects.columns.isin(["(Intercept)", "Intercept"]))
    if len(tested) != 1:
        raise InputError(
            f"The limma fit has {len(tested)} coefficients, so its contrast is unclear. "
            "Choose one, as in topTable(fit, coef = 2, number = Inf)."
        )
    names = {"logFC": "coefficients", "t": "t", "P.Value": "p.value"}
    result = pd.DataFrame(
        {column: table(fit.element(part)).iloc[:, tested[0]].to_numpy() for column, part in names.items()},
        index=effects.index,
    )
    return result.assign(AveExpr=fit.element("Amean").data) if len(fit.element("Amean")) else result
