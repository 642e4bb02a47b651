"""Figures of whole studies, by which to check them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pydes.pl import data, labels, palette
from pydes.pl.figures import wording
from pydes.pl.figures.arguments import named, require_kind
from pydes.pl.figures.kinds import Chart, Grid, Scale, curves, named_rows
from pydes.results.enrichment import EnrichmentTables
from pydes.results.scores import Scores

_MOST_WITH_NUMBERS = 16  # studies


def agreement(result: EnrichmentTables) -> Grid:
    """The correlation of z-scores between each two studies, with like studies side by side."""
    require_kind(result, EnrichmentTables)
    data.require_several_studies(result)
    table = data.correlations(result).rename_axis(index="study", columns="other")
    names = list(wording.study_names(result)[table.index])
    texts = table.mask(np.eye(len(table), dtype=bool)).map(labels.number, na_action="ignore", style=".2f")
    return Grid(
        notes=[wording.doubt_note(result)],
        values=table,
        scale=Scale("Correlation of z-scores", palette.CORRELATION, -1, 1, ("−1", "0", "1")),
        rows=named_rows(table.index, names),
        columns=names,
        texts=texts.astype(object).where(texts.notna(), "") if len(table) <= _MOST_WITH_NUMBERS else None,
    )


def z_histograms(result: EnrichmentTables | Scores, studies: Sequence[str] | None = None) -> Chart:
    """A panel for each study, or for the named ones: its z-scores, and an enrichment's fitted components."""
    require_kind(result, EnrichmentTables, Scores)
    known = (result if isinstance(result, Scores) else result.scores).z.columns
    shown = data.histograms(result, list(known) if studies is None else named(studies, known, "study"))
    bars, lines = [], []
    for study, (edges, density, grid, states) in shown.items():
        bars.append(pd.DataFrame({"panel": study, "left": edges[:-1], "right": edges[1:], "y": density}))
        for state, curve in (states and states | {"sum": np.sum(list(states.values()), axis=0)}).items():
            lines.append(pd.DataFrame({"panel": study, "group": state, "x": grid, "y": curve}))
    return Chart(
        x_label="z-score",
        y_label="Density",
        bars=pd.concat(bars),
        lines=curves(pd.concat(lines)) if lines else None,
        colours=palette.STATES | {"sum": palette.INK},
        key="" if lines else None,
        panels={study: labels.one_line(study) for study in shown},
        x_limits=(edges[0], edges[-1]),
    )
