"""Draws `Intervals`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pydes.pl import palette
from pydes.pl.drawing import canvas
from pydes.pl.drawing.fitting import room
from pydes.pl.figures.kinds import Intervals


def draw_intervals(figure: Intervals, ax: Axes | None) -> Axes:
    rows, longest = figure.rows, max(map(len, figure.rows["label"]))
    ax = canvas.axes(ax, 5.8 + 0.06 * min(longest, 42), 1.7 + (0.32 if longest > 20 else 0.26) * len(rows))
    ax.axvline(figure.reference, color=palette.MUTED, linewidth=0.8, linestyle="--")
    is_diamond = figure.points["shape"] == "diamond"
    points = figure.points[~is_diamond].rename(columns={"row": "y"})
    points["size"] *= min(1, 0.8 * room(ax)[1] / len(rows) / points["size"].max())
    colours = canvas.group_colours(points, figure.colours)
    ax.hlines(points["y"], points["low"], points["high"], list(colours), linewidth=1.2)
    canvas.draw_marks(ax, points, colours)
    for diamond in figure.points[is_diamond].to_dict("records"):
        corners = [diamond[corner] for corner in ("low", "x", "high", "x")]
        heights = diamond["row"] + np.array([0, 0.3, 0, -0.3])
        ax.fill(corners, heights, color=figure.colours[diamond["group"]], linewidth=0.5)
    ax.set(xlim=figure.x_limits, ylim=(len(rows) - 0.5, -0.5))
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    ax.spines["left"].set_visible(False)
    canvas.write_words(ax, figure)
    canvas.name_cells(ax, list(rows["label"]))
    canvas.grey_names(ax, muted := rows["muted"].to_numpy())
    canvas.write_beside(ax, figure.beside, muted)
    return ax
