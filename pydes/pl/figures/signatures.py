"""The figure of the share of a disease that each study undoes."""

import numpy as np
import pandas as pd

from pydes import hints
from pydes.errors import InputError, require_count
from pydes.pl import palette
from pydes.pl.figures import wording
from pydes.pl.figures.kinds import Intervals, marks, named_rows
from pydes.stats.constants import LEVEL

_COLUMNS = ["undone", "low", "high", "qvalue", "n_genes"]
_COLOURS = {"undoes": palette.DOWN, "adds": palette.UP, "neither": palette.MUTED}


def signature_reversal(table: pd.DataFrame, studies: int = 15, *, disease: str | None = None) -> Intervals:
    """The share of a disease's change that each study undoes, with its 95% interval.

    Parameters
    ----------
    table
        As :func:`pydes.signature_reversal` returns it, or some of its rows.
    studies
        How many of its first rows to show.
    disease
        What to call the disease. By default, its study's name.
    """
    if not isinstance(table, pd.DataFrame) or table.empty or not set(_COLUMNS) <= set(table.columns):
        raise InputError(f"This plot needs the table of {hints.name('pydes.signature_reversal')}.")
    require_count("studies", studies)
    shown = table[_COLUMNS].head(studies).rename_axis("study")
    is_called = shown["qvalue"] <= LEVEL
    points = shown[["low", "high"]].assign(
        row=range(len(shown)),
        x=shown["undone"],
        group=np.select([~is_called, shown["undone"] > 0], ["neither", "undoes"], "adds"),
        style=np.where(is_called, "filled", "hollow"),
        size=5.5,
    )
    return Intervals(
        title=f"What undoes {disease or table.attrs.get('disease', 'the disease')}",
        subtitle=f"The first {len(shown)} of {len(table):,} studies" if len(shown) < len(table) else "",
        x_label="Share undone",
        notes=[f"1 is a full reversal, and below 0 adds to the change. Filled: q ≤ {LEVEL:g}."],
        rows=named_rows(shown.index, list(map(str, shown.index)), muted=~is_called),
        beside=pd.DataFrame(
            {"genes": shown["n_genes"].map(wording.genes), "evidence": shown["qvalue"].map(wording.evidence)}
        ),
        points=marks(points).dropna(subset="x").reset_index(drop=True),
        colours=_COLOURS,
    )
