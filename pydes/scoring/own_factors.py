"""The normalisation and the weights that a DESeq2, edgeR or limma object brings along."""

import numpy as np
import pandas as pd

from pydes.errors import InputError
from pydes.scoring.blocks import read_rows
from pydes.scoring.counts import tmm_library_sizes
from pydes.scoring.expression import Expression

_MAIN_MATRICES = ("X", "counts")  # any other was derived from these, and may be normalised already
_FILTERED_READS = 0.1  # a filter on expression costs a library less than this share of its reads


def own_sizes(expression: Expression, rows: np.ndarray, counts: np.ndarray) -> np.ndarray | None:
    """Some rows' relative library sizes, rows x 1 or rows x genes. None if the object has nothing to add."""
    if expression.matrix not in _MAIN_MATRICES:
        return None
    sizes: np.ndarray | None
    if (factors := _layer(expression, "normalizationFactors", rows)) is not None:
        sizes = factors
    elif (offsets := _layer(expression, "offset", rows)) is not None and offsets.any():
        # edgeR's offsets are log sizes. EDASeq's are added to log counts, and start as zeros.
        sizes = np.exp(-offsets if "normalizedCounts" in expression.layers else offsets)
    elif (lengths := _layer(expression, "avgTxLength", rows)) is not None:
        sizes = _length_scaled_sizes(counts, lengths)
    else:
        sizes = _sample_sizes(expression.samples, rows, counts)
    if sizes is not None and not np.all(np.isfinite(sizes) & (sizes > 0)):
        raise InputError(
            f"{expression.source}: some size or normalisation factors are missing or not positive. "
            "Estimate them again, or remove them from the object."
        )
    return sizes


def own_weights(expression: Expression, rows: np.ndarray) -> np.ndarray | None:
    """Some rows' observation weights, rows x genes. A value with no weight counts for nothing."""
    weights = _layer(expression, "weights", rows) if expression.matrix in _MAIN_MATRICES else None
    if weights is not None and np.any((weights < 0) | np.isinf(weights)):
        raise InputError(
            f"{expression.source}: some weights are negative or infinite. Correct or remove them."
        )
    return None if weights is None else np.nan_to_num(weights)


def _layer(expression: Expression, name: str, rows: np.ndarray) -> np.ndarray | None:
    return read_rows(expression.layers[name], rows) if name in expression.layers else None


def _length_scaled_sizes(counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A gene whose transcripts are longer in one sample gets more reads there (Soneson et al. 2015)."""
    logs = np.log(np.where((lengths > 0).all(axis=0), lengths, 1))
    relative = np.exp(logs - logs.mean(axis=0))
    return relative * tmm_library_sizes(counts / relative)


def _sample_sizes(sheet: pd.DataFrame, rows: np.ndarray, counts: np.ndarray) -> np.ndarray | None:
    def column(name: str) -> np.ndarray:
        return pd.to_numeric(sheet[name], errors="coerce").to_numpy(float, na_value=np.nan)

    if "sizeFactor" in sheet:
        # scuttle's sums keep a size factor only where all their cells happen to have the same.
        known = ~np.isnan(column("sizeFactor"))
        if known.all() if "ncells" in sheet else known.any():
            return column("sizeFactor")[rows, None]
    if "lib.size" not in sheet or "norm.factors" not in sheet:
        return None
    sizes = (column("lib.size") * column("norm.factors"))[rows]
    with np.errstate(divide="ignore", invalid="ignore"):
        uncounted = 1 - np.nansum(counts, axis=1) / sizes
    is_set = np.any(column("norm.factors") != 1) or np.any(
        (uncounted < -1e-6) | (uncounted > _FILTERED_READS)
    )
    return sizes[:, None] if is_set else None
