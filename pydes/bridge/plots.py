"""The figures of ``pydes.pl`` as lists and tables, which R draws with ggplot2."""

from typing import Any

import numpy as np
import pandas as pd

from pydes.pl import palette
from pydes.pl.figures.kinds import Figure, Grid, Intervals


def for_ggplot(figure: Figure) -> dict[str, Any]:
    colours = {name.lower(): getattr(palette, name) for name in ("INK", "MUTED", "FAINT", "MISSING", "DARK")}
    parts = vars(figure) | {"kind": type(figure).__name__, "caption": figure.caption, "palette": colours}
    if parts.get("scale") is not None:
        parts["scale"] = vars(parts["scale"])
    if isinstance(figure, Intervals):
        parts["x_limits"] = figure.x_limits
    if isinstance(figure, Grid):  # R maps the axes by name, and studies read from tables stand under none
        parts["values"] = figure.values.rename_axis(columns=str(figure.values.columns.name or "study"))
    if isinstance(figure, Grid) and figure.block_names is not None:
        parts["block_names"] = figure.block_names.rename_axis("block").to_frame("row")
    if isinstance(figure, Grid) and figure.tree is not None:
        corners = pd.DataFrame(figure.tree.reshape(-1, 2), columns=["height", "row"])
        corners["height"] /= corners["height"].max() or 1
        parts["tree"] = corners.assign(merge=np.arange(len(corners)) // 4)
    return parts
