"""AnnData, in memory, backed or lazy: which matrix, which genes, and its own description of the samples."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from pydes import hints
from pydes.designs.formula import is_formula
from pydes.errors import InputError, listing
from pydes.io.samples.cell_types import with_cell_types
from pydes.io.samples.names import Names
from pydes.io.samples.sheets import Matcher, overlaid
from pydes.io.text.columns import is_gene_name, is_row_numbers, require_column
from pydes.limits import require_within
from pydes.scoring.expression import Expression, Matrix
from pydes.spelling import clean_labels

if TYPE_CHECKING:
    from anndata import AnnData

DESCRIBED_IN_UNS = ("X_name", "X_scale", "design", "block", "countsFromAbundance", "agg_pars")


class Container(NamedTuple):
    """The parts of an AnnData that scoring needs.

    `matrices` has X, the layers, and "raw" if there is one. `gaps` has their blocks that have no file.
    """

    matrices: Mapping[str, Matrix]
    obs: pd.DataFrame
    var: pd.DataFrame
    raw_var: pd.DataFrame | None
    uns: Mapping[str, Any]
    gaps: Mapping[str, list[str]]


def from_anndata(adata: "AnnData") -> Container:
    raw = adata.raw if "raw" not in adata.layers else None
    has_x = not adata.isbacked or "X" in adata.file
    layers = {name: adata.layers[name] for name in adata.layers if name is not None}  # None is X again
    matrices = {"X": adata.X if has_x else None, "raw": None if raw is None else raw.X, **layers}
    present = {name: matrix for name, matrix in matrices.items() if matrix is not None}
    raw_var = None if raw is None else _in_memory(raw.var)
    return Container(present, _in_memory(adata.obs), _in_memory(adata.var), raw_var, adata.uns, {})


def expression_from_container(
    container: Container, layer: str | None, gene_id: str | None, matcher: Matcher
) -> Expression:
    """A sample sheet adds to the container's own columns, and replaces those of the same name."""
    source, name = matcher.source, _matrix_name(container, layer, matcher.source)
    values = container.matrices[name]
    var = container.raw_var if name == "raw" and container.raw_var is not None else container.var
    require_within("genes", len(var), source)
    if tuple(values.shape) != (len(container.obs), len(var)) or 0 in values.shape:
        raise InputError(f"{source} is empty or damaged: its matrix is {values.shape}. Write it again.")
    if gaps := container.gaps.get(name):
        message = (
            f"{source} has no file for whole blocks of its matrix ({listing(gaps, 3)}). As zarr specifies, "
            "they were read as its fill value, usually zeros. If they held data, copy the folder again."
        )
        matcher.notes.add("warning", message, gaps, study=matcher.study)
    samples, match = container.obs, None
    if matcher.sheets:
        added, match = matcher.describe(matcher.best(Names(clean_labels(samples.index).tolist())))
        samples = overlaid(samples, added)
    design, block = container.uns.get("design"), container.uns.get("block")
    layers = {other: matrix for other, matrix in container.matrices.items() if other != name}
    # tximeta keeps tximport's three matrices under their own names.
    if (
        "length" in layers
        and container.uns.get("countsFromAbundance", "abundance" in layers and "no") == "no"
    ):
        layers.setdefault("avgTxLength", layers["length"])
    expression = Expression(
        values,
        clean_labels(_genes(var, gene_id, matcher)),
        samples,
        source,
        layers=layers,
        matrix=name,
        design=design if is_formula(design) else None,
        scale=container.uns.get("X_scale") if name == "X" else None,
        other_names={str(column): var[column] for column in var if is_gene_name(column)},
        roles={"block": block} if isinstance(block, str) and block in samples else {},
        in_sheet_order=match is None or match.keeps_order,
    )
    return with_cell_types(expression, container.uns, is_chosen=layer is not None)


def _in_memory(table: Any) -> pd.DataFrame:
    """anndata's read_lazy leaves the tables on disk too."""
    return table if isinstance(table, pd.DataFrame) else table.to_memory()


def _matrix_name(container: Container, layer: str | None, source: str) -> str:
    """X also goes by the name that it had in R."""
    matrices = container.matrices
    name = "X" if layer is None or (layer == container.uns.get("X_name") and layer not in matrices) else layer
    if name not in matrices:
        raise InputError(
            f"{source} has no matrix {name!r}. Choose with {hints.argument('layer')} among "
            f"{listing(matrices, 12) or 'none'}."
        )
    return name


def _genes(var: pd.DataFrame, gene_id: str | None, matcher: Matcher) -> Iterable[object]:
    if gene_id is not None and gene_id != var.index.name:
        return var.iloc[:, require_column(var, gene_id, f"The gene table of {matcher.source}")]
    if (named := [it for it in var if is_gene_name(it)]) and is_row_numbers(var.index.to_series(name="")):
        message = f"The rows are only numbered, so {named[0]!r} names the genes."
        matcher.notes.add("assumed", message, study=matcher.study)
        return var[named].iloc[:, 0]
    return var.index
