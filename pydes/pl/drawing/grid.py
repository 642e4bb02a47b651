"""Draws a `Grid`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.transforms import blended_transform_factory

from pydes.pl import labels, palette
from pydes.pl.drawing import canvas
from pydes.pl.drawing.fitting import Spacing, room
from pydes.pl.figures.kinds import Grid

_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


def draw_grid(grid: Grid, ax: Axes | None) -> Axes:
    ax = canvas.axes(ax, *_inches(grid))
    if grid.values.empty:
        canvas.write_words(ax, grid)
        ax.set_axis_off()
        return ax
    values, shades = grid.values.to_numpy(float), canvas.shades(grid.scale)
    ax.imshow(
        values,
        shades.cmap,
        vmin=grid.scale.low,
        vmax=grid.scale.high,
        aspect="auto",
        origin="upper",
        interpolation="none",
    )
    ax.set(xticks=[], yticks=[], autoscale_on=False)
    ax.spines[:].set_visible(False)
    if grid.thin is not None and len(cells := np.argwhere(grid.thin)):
        centres = cells[:, None, ::-1]
        ax.add_collection(PolyCollection(list(centres + _CORNERS), fc="white", lw=0))
        colours = shades.to_rgba(values[grid.thin])
        ax.add_collection(PolyCollection(list(centres + _CORNERS / 2), fc=colours, ec=palette.MUTED, lw=0.5))
    blocks = grid.rows["block"].to_numpy()
    for row in np.flatnonzero(blocks[1:] != blocks[:-1]):
        ax.axhline(row + 0.5, color=palette.INK, linewidth=0.7)

    names, gap = list(grid.rows["label"]), canvas.column_starts(grid.beside)[-1]
    if grid.block_names is not None:  # these take the left side, and the rows' names move to the right
        names = [labels.shorten(name, 20) for name in names]
        gap += 0.009 * canvas.small_font() * max(map(len, names))
        ax.yaxis.tick_right()
    canvas.colour_bar(ax, grid.scale, gap + 0.03)
    canvas.write_words(ax, grid)
    if grid.tree is not None:
        _draw_tree(ax, grid.tree)
    canvas.name_cells(ax, names, grid.columns)
    canvas.grey_names(ax, muted := grid.rows["muted"].to_numpy())
    if not grid.beside.empty:
        canvas.write_beside(ax, grid.beside, muted)
    if grid.block_names is not None:
        _name_blocks(ax, grid.block_names, canvas.final_room(ax)[1] / len(values))
    _mark_cells(ax, grid)
    return ax


def _inches(grid: Grid) -> tuple[float, float]:
    (n_rows, n_columns), longest = grid.values.shape, max(map(len, grid.rows["label"]), default=0)
    cells = float(np.clip(0.11 * n_columns, np.clip(0.42 * n_columns, 1.2, 4), 9))
    row = 0.32 if longest > 20 else min(max(0.15, 4 / max(n_rows, 1)), 0.42)
    width = 1.3 + 0.075 * min(longest, 42) + cells + canvas.column_starts(grid.beside)[-1]
    names = 0.07 * min(max(map(len, grid.columns), default=0), 36)
    height = 1 + names + (row * n_rows if longest else 6) + 0.15 * len(grid.caption) / 70
    return max(width + (grid.tree is not None), 4.2), max(height, 2.4)


def _mark_cells(ax: Axes, grid: Grid) -> None:
    inks = np.where(grid.values.abs() > palette.DARK * grid.scale.high, "white", palette.INK)
    if grid.dots is not None:
        rows, columns = np.nonzero(grid.dots.to_numpy())
        width = min(4, 0.4 * np.divide(canvas.final_room(ax), inks.shape[::-1]).min())
        ax.scatter(columns, rows, width**2, list(inks[rows, columns]), linewidths=0, zorder=3)
    if grid.texts is not None:
        for (row, column), text in np.ndenumerate(grid.texts.to_numpy()):
            written = ax.text(column, row, text, ha="center", va="center", c=inks[row, column])
            written.set(fontsize=canvas.small_font(), in_layout=False)
            Spacing.of(ax).cells.append(written)


def _draw_tree(ax: Axes, links: np.ndarray) -> None:
    tree = canvas.side_panel(ax, "left", 0.042 * canvas.small_font(), min(room(ax)[0] / 72 / 5, 1.1))
    thickness = np.clip(60 / np.arange(len(links), 0, -1), 0.15, 0.7)  # twigs would blot out the branches
    tree.add_collection(LineCollection(list(links), colors=palette.INK, linewidths=list(thickness)))
    tree.set(xlim=(1.02 * links[..., 0].max() + 1e-9, 0), ylim=ax.get_ylim())
    tree.set_axis_off()


def _name_blocks(ax: Axes, places: pd.Series, row_height: float) -> None:
    """Name each block at its left, in turn, wherever the name would not touch another."""
    size, taken = canvas.small_font(), list[float]()
    beside = blended_transform_factory(canvas.inches_from(ax, 0, 0), ax.transData)
    for name, place in places.items():
        if all(abs(place - other) * row_height >= size for other in taken):
            taken.append(place)
            ax.text(-0.04, place, str(name), transform=beside, ha="right", va="center", size=size)
