"""What Bioconductor's containers have in common, and where each class keeps it."""

from dataclasses import dataclass, field

import numpy as np

from pydes.errors import InputError
from pydes.r.tables import dimension_names, is_frame, to_matrix
from pydes.r.values import NULL, Value, numbers

_REBUILT = {
    "SummarizedExperiment",
    "RangedSummarizedExperiment",
    "SingleCellExperiment",
    "ExpressionSet",
}


@dataclass
class Experiment:
    """A container in parts, which are still R's values. `lost` names the parts that were left behind."""

    assays: list[tuple[str, Value]]
    gene_names: Value
    sample_names: Value
    genes: Value = NULL
    samples: Value = NULL
    kind: str = "SummarizedExperiment"
    scale: str | None = None
    design: Value = NULL
    block: Value = NULL
    cell_counts: Value = NULL
    ranges: Value = NULL
    embeddings: list[tuple[str, Value]] = field(default_factory=list)
    metadata: list[tuple[str, Value]] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)


def take_apart(value: Value) -> Experiment:
    """Classes are known by their slots, so that subclasses need neither R nor their package."""
    if value.has("assays", "colData"):
        return _summarized(value)
    if value.has("assayData", "phenoData"):
        return _expression_set(value)
    if value.description in ("DGEList", "EList") or "pydesExperiment" in value.classes:
        return _matrix_with_tables(value)
    if is_tximport(value):
        return _tximport(value)
    if value.has("dim") or value.has("Dim") or is_frame(value):
        return Experiment([("X", value)], *dimension_names(value))
    raise InputError(
        f"An R {value.description} is not expression data that pydes knows. "
        "Give a SummarizedExperiment, an ExpressionSet, a DGEList, an EList, a tximport list or a matrix."
    )


def is_tximport(value: Value) -> bool:
    return value.type == "list" and "countsFromAbundance" in value["names"].data


def _tximport(value: Value) -> Experiment:
    """Counts that were made from abundances are already free of the transcripts' lengths."""
    are_raw = value.element("countsFromAbundance").data == ["no"]
    names = {"counts": "counts", "abundance": "abundance", "length": "avgTxLength" if are_raw else "length"}
    assays = [(name, value.element(part)) for part, name in names.items() if len(value.element(part))]
    metadata = [("countsFromAbundance", value.element("countsFromAbundance"))]
    return Experiment(assays, *dimension_names(value.element("counts")), scale="counts", metadata=metadata)


def _summarized(value: Value) -> Experiment:
    holder, ranges = value["assays"], value["rowRanges"]
    fields = dict(holder[".xData"].items())  # a reference class hides a typed field's value under ".->"
    assays = holder["data"] if holder.has("data") else fields.get(".->data", fields.get("data", NULL))
    ranged = value.has("rowRanges")
    experiment = Experiment(
        assays.items(),
        (ranges["ranges"] if ranges.has("ranges") else ranges["partitioning"] if ranged else value)["NAMES"],
        value["colData"]["rownames"],
        (ranges if ranged else value)["elementMetadata"],
        value["colData"],
        design=value["design"],
        metadata=value["metadata"].items(),
        lost=_subclass(value),
    )
    if ranges.has("ranges"):
        experiment.ranges = ranges
    elif len(ranges["unlistData"]["ranges"]["start"]):
        experiment.lost.append("rowRanges (a GRangesList)")
    if value.has("int_colData"):
        _add_single_cell_parts(experiment, value)
    return experiment


def _add_single_cell_parts(experiment: Experiment, value: Value) -> None:
    experiment.kind = "SingleCellExperiment"
    for name, part in value["int_colData"].items() + value["int_elementMetadata"].items():
        if name == "reducedDims":
            experiment.embeddings = part.items()
        elif name == "n_cells":
            experiment.cell_counts = part
        elif is_frame(part):
            experiment.lost.extend(f"{name}${inner}" for inner, _ in part.items())
        else:
            experiment.lost.append(name)


def _expression_set(value: Value) -> Experiment:
    assays = sorted(value["assayData"].items(), key=lambda item: (item[0] != "exprs", item[0]))
    genes, samples = value["featureData"]["data"], value["phenoData"]["data"]
    lost = _subclass(value)
    if any(any(value["experimentData"][slot].data) for slot in ("name", "lab", "title", "abstract")):
        lost.append("experimentData")
    if value["protocolData"]["data"].items():
        lost.append("protocolData")
    for slot in ("phenoData", "featureData"):
        if any(value[slot]["varMetadata"].element("labelDescription").data):
            lost.append(f"the column descriptions of {slot}")
    metadata = [("annotation", value["annotation"])] if len(value["annotation"]) else []
    names = dimension_names(assays[0][1]) if assays else (NULL, NULL)
    return Experiment(assays, *names, genes, samples, "ExpressionSet", metadata=metadata, lost=lost)


def _matrix_with_tables(value: Value) -> Experiment:
    """edgeR's and limma's lists, and the like list in which the R package sends any container."""
    parts = dict(value.items())
    genes, samples = parts.pop("genes", NULL), parts.pop("samples", parts.pop("targets", NULL))
    assays = parts.pop("assays", NULL).items() or [(n, parts.pop(n)) for n in ("counts", "E") if n in parts]
    names = parts.pop("dimnames", NULL).data or dimension_names(assays[0][1] if assays else NULL)
    for name in ("weights", "offset"):
        if assays and len(parts.get(name, NULL)):
            assays.append((name, _for_each_value(parts.pop(name), name, assays[0][1]["dim"])))
    return Experiment(
        assays,
        names[0],
        names[1],
        genes,
        samples,
        scale={"DGEList": "counts", "EList": "log"}.get(value.description),
        design=parts.pop("design", NULL),
        block=parts.pop("block", NULL),
        cell_counts=parts.pop("cellCounts", NULL),
        metadata=parts.pop("metadata", NULL).items(),
        lost=list(parts),
    )


def _for_each_value(given: Value, name: str, shape: Value) -> Value:
    """Weights or offsets as a full matrix. limma and edgeR also take one a sample, or one a gene."""
    n_genes, n_samples = shape.data
    if not given.has("dim"):
        by_gene = len(given) == n_genes != n_samples
        given = given.having({"dim": numbers("integer", [len(given), 1] if by_gene else [1, len(given)])})
    try:
        full = np.broadcast_to(to_matrix(given), (n_samples, n_genes))  # type: ignore[arg-type]
    except ValueError:
        raise InputError(
            f"The object's {name} do not fit its {n_genes:,} genes x {n_samples} samples."
        ) from None
    return numbers("double", full).having({"dim": shape})


def _subclass(value: Value) -> list[str]:
    return [] if value.description in _REBUILT else [f"what the class {value.description} adds"]
