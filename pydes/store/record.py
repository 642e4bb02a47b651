"""The one plain form in which any result leaves Python: for a folder, an AnnData or R."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

FORMAT_VERSION = 3


@dataclass(frozen=True)
class Record:
    """A result taken apart into tables, arrays and JSON.

    Attributes
    ----------
    kind
        Which result class it came from, such as ``"enrichment"``.
    tables
        What users read. Each has a named index of text, and columns of text, numbers or booleans.
    arrays
        Numeric arrays that only pydes reads, such as residuals.
    details
        Everything else (options, model, notes), as strict JSON: no NaN and no infinity.
    """

    kind: str
    tables: dict[str, pd.DataFrame]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
