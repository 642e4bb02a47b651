"""An experiment's parts as an AnnData, and an AnnData as the parts from which R builds a container."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pydes.designs.formula import Formula
from pydes.errors import InputError
from pydes.notes import Notes
from pydes.r.columns import from_column, to_column, to_floats
from pydes.r.experiment import Experiment, take_apart
from pydes.r.tables import (
    dimension_names,
    from_frame,
    from_matrix,
    is_frame,
    matrix_frame,
    to_frame,
    to_index,
    to_matrix,
)
from pydes.r.values import NULL, Value, named_list, text

_OWN_KEYS = ("X_name", "X_scale", "r")
_RANGES = "rowRanges"


def build_anndata(experiment: Experiment, lost: list[str]) -> AnnData:
    lost.extend(experiment.lost)
    assays, types = _read_assays(experiment, lost)
    first, values = next(iter(assays.items()))
    if experiment.assays[0][1] is NULL:
        first = experiment.assays[0][0]
    obs = _annotation(experiment.samples, experiment.sample_names, values.shape[0], "sample", lost)
    var = _annotation(experiment.genes, experiment.gene_names, values.shape[1], "gene", lost)
    obs, design = _read_design(experiment.design, obs)
    design |= _read_block(experiment.block, obs)
    if experiment.cell_counts.items():
        obs = obs.join(_cell_counts(experiment.cell_counts, obs.index))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*names are not unique")  # probes repeat; pydes merges them
        adata = AnnData(assays.pop(first, None), obs, var, layers=assays)
    adata.uns = _read_metadata(experiment.metadata, lost, "metadata")
    adata.uns |= design | {"X_name": first, "r": {"class": experiment.kind, **types}}
    for name, embedding in experiment.embeddings:
        if (matrix := to_matrix(embedding)) is None:
            lost.append(f"reducedDims${name} ({embedding.description})")
        elif len(columns := dimension_names(embedding)[1]):
            adata.obsm[name] = pd.DataFrame(matrix.T, adata.obs_names, to_index(columns))
        else:
            adata.obsm[name] = matrix.T
    if experiment.ranges is not NULL:
        adata.varm[_RANGES] = _read_ranges(experiment.ranges, adata.var_names, lost)
    return adata


def data_set(value: Value) -> AnnData:
    """For a verb. Nobody changes X on the way there, so the scale that its class states still holds."""
    experiment = take_apart(value)
    adata = build_anndata(experiment, [])
    if experiment.scale is not None:
        adata.uns["X_scale"] = experiment.scale
    return adata


def container_parts(adata: AnnData, kind: str, lost: list[str]) -> Value:
    """The argument of ``build`` in containers.R."""
    assays = {} if adata.X is None else {str(adata.uns.get("X_name", "X")): adata.X}
    if set(assays) & set(adata.layers):
        assays = {"X": adata.X}
    assays |= {name: layer for name, layer in adata.layers.items() if name is not None}  # None is X again
    stored = adata.uns.get("r", {})
    types = {name: type for type in ("integer", "logical") for name in stored.get(type, ())}
    metadata = {key: value for key, value in adata.uns.items() if key not in _OWN_KEYS}
    if kind == "ExpressionSet":
        lost.extend(f"uns[{key!r}]" for key in metadata if key != "annotation")
        metadata = {key: value for key, value in metadata.items() if key == "annotation"}
    ranges = adata.varm.get(_RANGES) if kind != "ExpressionSet" else None
    embeddings = dict(adata.obsm) if kind == "SingleCellExperiment" else {}
    lost.extend(f"varm[{key!r}]" for key in adata.varm if key != _RANGES or ranges is None)
    lost.extend(f"obsm[{key!r}]" for key in adata.obsm if key not in embeddings)
    lost.extend(f"{slot}[{key!r}]" for slot in ("obsp", "varp") for key in getattr(adata, slot))
    lost.extend(["raw"] * (adata.raw is not None))
    parts = {
        "kind": text([kind]),
        "assays": named_list(
            (n, from_matrix(_in_memory(m), types.get(n, "double"))) for n, m in assays.items()
        ),
        "geneNames": _written_names(adata.var_names, "gene"),
        "sampleNames": _written_names(adata.obs_names, "sample"),
        "genes": from_frame(adata.var, lost, "var"),
        "samples": from_frame(adata.obs, lost, "obs"),
        "ranges": NULL if ranges is None else from_frame(ranges, lost, _RANGES),
        "embeddings": named_list((name, _written_embedding(value)) for name, value in embeddings.items()),
        "metadata": _written_metadata(metadata, lost, "uns"),
    }
    return named_list(parts.items())


def _read_assays(experiment: Experiment, lost: list[str]) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """The matrices by name, and by R type the names of those that an NA turned into floats."""
    assays: dict[str, Any] = {}
    types: dict[str, list[str]] = {}
    for position, (name, assay) in enumerate(experiment.assays):
        if assay is NULL:  # the R package sends only the assays that a call needs
            continue
        name = name if name and name not in assays else f"assay_{position + 1}"
        if (matrix := to_matrix(assay)) is not None:
            assays[name] = matrix
            if assay.type in ("integer", "logical") and matrix.dtype == np.float64:
                types.setdefault(assay.type, []).append(name)
        elif position > 0:
            lost.append(f"assay {name} ({assay.description})")
        else:  # to go on with the next assay would analyse other values than the user expects
            raise InputError(
                f"The R object's first assay ({assay.description}) is not a matrix of numbers in memory. "
                "In R, convert it with as.matrix() or as(x, 'dgCMatrix'); gene names belong in the row names."
            )
    if not assays:
        raise InputError("The R object holds no assay.")
    return assays, types


def _read_design(design: Value, samples: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """The entry for ``uns``, a formula, and the samples with the columns of a design matrix that it names."""
    if "formula" in design.classes:
        return samples, {"design": design.data[0]}
    if not design.has("dim") or not len(design):
        return samples, {}
    formula = Formula.of_matrix(matrix_frame(design))
    # edgeR and DESeq2 keep a matrix as it is when samples are dropped. Scoring then refuses it.
    with suppress(InputError):
        samples = formula.joined(samples, "", Notes())
    terms = ["0"] * (() not in formula.terms) + [f"`{column}`" for column in formula.columns]
    return samples, {"design": "~" + (" + ".join(terms) or "1")}


def _read_block(block: Value, samples: pd.DataFrame) -> dict[str, str]:
    """The entry for ``uns``: the column of `samples` that the object's block becomes."""
    if block is NULL:
        return {}
    if len(block) != len(samples) or (column := to_column(block)) is None:
        raise InputError(
            f"The object's block has {len(block)} values for {len(samples)} samples. Correct or remove it."
        )
    samples["block"] = column
    return {"block": "block"}


def _cell_counts(counts: Value, samples: pd.Index) -> pd.DataFrame:
    """muscat keeps a vector for each sample, with its number of cells of each type."""
    by_sample = {
        sample: pd.Series(to_floats(own), [f"n_cells[{name}]" for name in own["names"].data])
        for sample, own in counts.items()
        if own.has("names")
    }
    return pd.DataFrame(by_sample).T.reindex(samples)


def _placeholders(noun: str, count: int) -> pd.Index:
    """Not bare numbers, which would pass for Entrez identifiers."""
    return pd.Index([f"unnamed_{noun}_{position + 1}" for position in range(count)])


def _annotation(table: Value, names: Value, count: int, noun: str, lost: list[str]) -> pd.DataFrame:
    index = to_index(names) if names.type == "character" else _placeholders(noun, count)
    if not table.items():
        return pd.DataFrame(index=index)
    frame = to_frame(table, lost, f"{noun} data", with_matrices=noun == "sample").set_axis(index)
    if frame.columns.has_duplicates:  # scuttle repeats the columns that it summed cells by
        frame = frame.loc[:, ~frame.astype(str).T.reset_index(allow_duplicates=True).duplicated().to_numpy()]
    return frame


def _written_names(names: pd.Index, noun: str) -> Value:
    return NULL if names.equals(_placeholders(noun, len(names))) else text(map(str, names))


def _read_ranges(ranges: Value, genes: pd.Index, lost: list[str]) -> pd.DataFrame:
    start, width = ranges["ranges"]["start"].data, ranges["ranges"]["width"].data
    if any(ranges["seqinfo"]["genome"].data) or np.any(ranges["seqinfo"]["seqlengths"].data > 0):
        lost.append("seqinfo (the genome and its chromosomes' lengths)")
    columns = {"seqnames": to_column(ranges["seqnames"]), "start": start, "end": start + width - 1}
    return pd.DataFrame(columns | {"strand": to_column(ranges["strand"])}, index=genes)


def _in_memory(matrix: Any) -> Any:
    for method in ("to_memory", "compute"):  # backed and Dask arrays
        if hasattr(matrix, method):
            return getattr(matrix, method)()
    return matrix


def _written_embedding(embedding: Any) -> Value:
    if not isinstance(embedding, pd.DataFrame):
        return from_matrix(_in_memory(embedding).T)
    names = Value("list", [NULL, text(map(str, embedding.columns))])
    return from_matrix(embedding.to_numpy().T).having({"dimnames": names})


def _read_metadata(items: list[tuple[str, Value]], lost: list[str], label: str) -> dict[str, Any]:
    """Plain vectors, and named lists of them."""
    kept: dict[str, Any] = {}
    for name, value in items:
        column = None if value.attributes else to_column(value)
        if not name or "/" in name or name in kept or name in _OWN_KEYS:
            lost.append(f"{label}${name}")
        elif value.type == "list" and not is_frame(value):
            kept[name] = _read_metadata(value.items(), lost, f"{label}${name}")
        elif isinstance(column, np.ndarray):
            kept[name] = column[0] if len(column) == 1 else column
        else:
            lost.append(f"{label}${name} ({value.description})")
    return kept


def _written_metadata(metadata: Mapping[str, Any], lost: list[str], label: str) -> Value:
    kept = []
    for key, value in metadata.items():
        written = None
        if isinstance(value, Mapping):
            written = _written_metadata(value, lost, f"{label}[{key!r}]")
        elif np.isscalar(value) or isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1:
            written = from_column(pd.Series(value))
        if written is None:
            lost.append(f"{label}[{key!r}]")
        else:
            kept.append((str(key), written))
    return named_list(kept) if kept else Value("list")
