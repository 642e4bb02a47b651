"""What R shows of a result beyond its record's tables, worked out now so that it opens without Python."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from pydes import notes
from pydes.bridge.plots import for_ggplot
from pydes.errors import InputError
from pydes.pl import figures
from pydes.r.values import text
from pydes.results.enrichment import EnrichmentTables
from pydes.results.modules import Modules
from pydes.results.processes import Processes
from pydes.results.scores import Scores

AnyResult = Scores | EnrichmentTables | Modules | Processes


def views(result: AnyResult) -> dict[str, Any]:
    remarks = text(
        f"{remark.action}: {remark.text}" for remark in notes.summary(result.notes, warnings=False)
    )
    common = {"summary": repr(result), "remarks": remarks, "notes": result.notes, "options": result.options}
    match result:
        case EnrichmentTables():
            return common | _enrichment(result)
        case Modules():
            return common | _modules(result)
        case Processes():
            return common | {"sets": result.gene_sets()}
    return common


def _enrichment(result: EnrichmentTables) -> dict[str, Any]:
    model = vars(result.model) | {"concordant_states": result.model.concordant_states.to_dict()}
    noise = result.beyond_noise
    return {
        "model": model | {"beyond_noise": {"found": noise.found, "pvalue": noise.pvalue}},
        "directions": result.directions,
        "figures": dict(_main_figures(result)),
        "members": {"rows": result.membership.indices + 1, "sizes": np.diff(result.membership.indptr)},
    }


def _main_figures(result: EnrichmentTables) -> Iterator[tuple[str, dict[str, Any]]]:
    """So that whoever is sent a result can look at it."""
    for name in ("effects", "forest", "set_heatmap", "top_sets", "directions"):
        with suppress(InputError):  # format 1 has no effects of sets
            yield name, for_ggplot(getattr(figures, name)(result))


def _modules(result: Modules) -> dict[str, Any]:
    found: dict[str, Any] = {"sets": result.gene_sets()} if result.options["axis"] == "genes" else {}
    if result.linkage is not None:
        found["tree"] = _hclust(result.linkage, result.profiles.index)
    return found


def _hclust(linkage: np.ndarray, leaves: pd.Index) -> dict[str, Any]:
    """R numbers leaves from −1 down and merges from 1 up. SciPy numbers both in one run from 0."""
    from scipy.cluster.hierarchy import leaves_list

    children = linkage[:, :2].astype(np.int64)
    merge = np.where(children < len(leaves), -(children + 1), children - len(leaves) + 1)
    return {
        "merge": merge.ravel("F"),
        "height": linkage[:, 2],
        "order": leaves_list(linkage) + 1,
        "labels": leaves,
    }
