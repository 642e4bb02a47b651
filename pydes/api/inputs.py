"""Turns whatever the user passes into the few plain forms that the verbs work on."""

import gzip
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import pydes
from pydes.io.expression import Expression
from pydes.io.gene_sets import match_sets
from pydes.io.identifiers import as_text, best_rows, harmonise, tidy
from pydes.notes import Notes


def _is_r(value: Any) -> bool:
    return type(value).__module__.startswith("rpy2") or (
        isinstance(value, str | PathLike) and str(value).endswith(".rds")
    )


def _frame(value: Any) -> pd.DataFrame:
    if isinstance(value, pd.DataFrame):
        return value
    return pd.read_csv(value, sep="," if ".csv" in str(value) else "\t", index_col=0)


def as_table(table: Any, notes: Notes) -> pd.DataFrame:
    frame = _frame(table).astype(float)
    genes = tidy(frame.index, notes)
    rows = best_rows(genes, np.zeros(len(genes)), notes)
    return frame.set_axis(genes.rename("gene")).set_axis(as_text(frame.columns), axis=1).iloc[rows]


def as_gene_sets(gene_sets: Any, genes: pd.Index, notes: Notes) -> dict[str, np.ndarray]:
    if _is_r(gene_sets):
        gene_sets = pydes.r.to_gene_sets(gene_sets)
    if isinstance(gene_sets, str | PathLike):
        with (gzip.open if str(gene_sets).endswith(".gz") else open)(gene_sets, "rt") as file:
            gene_sets = {row[0]: row[2:] for row in (line.rstrip().split("\t") for line in file)}
    elif isinstance(gene_sets, pd.DataFrame):
        gene_sets = gene_sets.groupby("source")["target"].agg(list).to_dict()
    return match_sets({str(name): list(members) for name, members in gene_sets.items()}, genes, notes)


def as_expressions(
    data: Any,
    *,
    samples: Any = None,
    layer: str | None = None,
    gene_id: str | None = None,
    id_map: Any = None,
    notes: Notes,
) -> dict[str, Expression]:
    import anndata

    found = {}
    for name, item in (data if isinstance(data, Mapping) else {"data": data}).items():
        if _is_r(item):
            item = pydes.r.to_anndata(item)
        elif isinstance(item, str | PathLike) and Path(item).suffix == ".h5ad":
            item = anndata.read_h5ad(item, backed="r")
        if isinstance(item, anndata.AnnData):
            genes = item.var[gene_id] if gene_id else item.var_names
            values = item.layers[layer] if layer else item.X
            found[name] = Expression(values, tidy(genes, notes), item.obs, name, dict(item.layers))
        else:
            frame = _frame(item)
            sheet = pd.DataFrame(index=frame.columns)
            if samples is not None:
                sheet = _frame(samples[name] if isinstance(samples, Mapping) else samples).loc[frame.columns]
            found[name] = Expression(frame.to_numpy(float).T, tidy(frame.index, notes), sheet, name)
    genes = harmonise({name: it.genes for name, it in found.items()}, notes)
    return {
        name: Expression(it.values, genes[name], it.samples, it.source, it.layers)
        for name, it in found.items()
    }
