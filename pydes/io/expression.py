"""Expression data in the one form that the rest of pydes sees."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Expression:
    """One data set, matched to its sample sheet.

    Attributes
    ----------
    values
        Samples (or cells) x genes. An array with NaN for missing values, or whatever an AnnData holds:
        a sparse, backed or Dask matrix is left as it is, unread. It may be the caller's: never write to it.
    genes
        Identifiers as text, one a column of `values`. They may repeat, and are empty where unusable.
    samples
        The sample sheet, one row a row of `values`, indexed by sample name.
    source
        What to call the data set in a message.
    layers
        The container's other matrices, so that a refusal can name one that holds counts.
    """

    values: Any
    genes: pd.Index
    samples: pd.DataFrame
    source: str
    layers: dict[str, Any] = field(default_factory=dict)
