"""Draws a `Chart`."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from pydes.pl import labels, palette
from pydes.pl.drawing import canvas
from pydes.pl.drawing.fitting import room
from pydes.pl.figures.kinds import Chart

_GUIDE: dict[str, Any] = {"color": palette.MUTED, "linewidth": 0.7, "linestyle": "--", "zorder": 1.8}
_BOX_WIDTH = 0.6
_GOLDEN = (5**0.5 - 1) / 2  # its multiples scatter evenly, and the same way each time


def draw_chart(chart: Chart, ax: Axes | None) -> Axes:
    key_width = 0 if chart.key is None and chart.scale is None else 1.2
    if chart.panels:
        ax = _draw_panels(chart, ax, key_width)
    else:
        width = np.clip(1.5 + 0.5 * len(chart.ticks), 3.2, 9) if chart.ticks else 4.8
        ax = canvas.axes(ax, width + key_width, 4.4)
        _draw_layers(ax, chart, None)
    canvas.write_words(ax, chart)
    if chart.scale is not None:
        canvas.colour_bar(ax, chart.scale)
    if chart.key is not None:
        _draw_key(ax, chart)
    if not chart.panels:
        canvas.name_cells(ax, [], chart.ticks)
    return ax


def _draw_panels(chart: Chart, ax: Axes | None, key_width: float) -> Axes:
    n_panels, n_ticks = len(chart.panels), len(chart.ticks)
    side_by_side = min(int(np.ceil(np.sqrt(n_panels))), 90 // max(n_ticks, 1), 4 if n_ticks else 8)
    n_columns = max(side_by_side, 1 if n_panels <= 6 else 2)
    n_title_lines = 3 if any("\n" in title for title in chart.panels.values()) else 1
    width = min(1.2 + key_width + n_columns * max(0.13 * n_ticks, 2.1), 16)
    ax = canvas.axes(ax, width, 1.6 + bool(n_ticks) + (1.1 + 0.2 * n_title_lines) * -(-n_panels // n_columns))
    gutter = (4.5 if chart.bars is None else 1) * canvas.small_font()
    panel_width = (room(ax)[0] + gutter) / n_columns - gutter
    panels = canvas.panel_grid(ax, n_panels, n_columns, gutter, n_title_lines)
    for panel, (name, title) in zip(panels, chart.panels.items(), strict=True):
        _draw_layers(panel, chart, name)
        panel.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5]))
        if chart.bars is not None:  # densities, of which only the shape matters
            panel.set_yticks([])
            panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 4, 5], symmetric=True, prune="both"))
            panel.spines["left"].set_visible(False)
        heading, _, caption = title.partition("\n")
        canvas.panel_title(panel, heading, panel_width, caption)
    texts = [labels.shorten(tick, 24) for tick in chart.ticks]
    is_level = 0.7 * canvas.small_font() * n_ticks * max(map(len, texts), default=0) < panel_width
    for panel in panels[-n_columns:] if texts else []:
        canvas.name_ticks(
            panel.xaxis, texts, max(panel_width, gutter) / n_ticks, rotation=0 if is_level else 90
        )
    depth = 1 if is_level else 0.65 * max(map(len, texts))
    ax.xaxis.labelpad, ax.yaxis.labelpad = (1.2 + depth) * canvas.small_font(), gutter
    return ax


def _draw_layers(ax: Axes, chart: Chart, panel: str | None) -> None:
    for table, draw in (
        (chart.bars, _draw_bars),
        (chart.boxes, _draw_boxes),
        (chart.lines, _draw_lines),
        (chart.points, _draw_points),
    ):
        if table is not None:
            draw(ax, table if panel is None else table[table["panel"] == panel], chart)
    for y in chart.horizontal:
        ax.axhline(y, **_GUIDE)
    for x in chart.vertical:
        ax.axvline(x, **_GUIDE)
    if chart.diagonal:
        ax.axline((0, 0), slope=1, **_GUIDE)
    is_whole = chart.lines is not None and (chart.lines["x"] % 1 == 0).all()
    ax.xaxis.set_major_locator(
        MaxNLocator("auto", steps=[1, 2, 5, 10], integer=bool(is_whole), min_n_ticks=1)
    )
    ax.ticklabel_format(style="plain", useOffset=False)
    if chart.ticks:
        ax.set(xlim=(-0.5, len(chart.ticks) - 0.5), xticks=[])
    if chart.x_limits:
        ax.set_xlim(chart.x_limits)
    if chart.y_limits:
        ax.set_ylim(chart.y_limits)


def _draw_bars(ax: Axes, bars: pd.DataFrame, chart: Chart) -> None:
    ax.stairs(bars["y"], [*bars["left"], bars["right"].iloc[-1]], fill=True, color=palette.FAINT)


def _draw_boxes(ax: Axes, boxes: pd.DataFrame, chart: Chart) -> None:
    names = {"low": "whislo", "lower": "q1", "middle": "med", "upper": "q3", "high": "whishi"}
    style: dict[str, Any] = {
        "widths": _BOX_WIDTH,
        "showfliers": False,
        "showcaps": False,
        "manage_ticks": False,
    }
    for _, box in boxes.rename(columns=names).iterrows():
        parts = ax.bxp([dict(box)], [box["x"]], **style)
        for line in (line for lines in parts.values() for line in lines):
            line.set_color(chart.colours[box["group"]])


def _draw_lines(ax: Axes, lines: pd.DataFrame, chart: Chart) -> None:
    for group, line in lines.groupby("group", sort=False):
        colour = chart.colours[str(group)]
        if line["low"].notna().any():
            ax.fill_between(line["x"], line["low"], line["high"], color=colour, alpha=0.15, linewidth=0)
        ax.plot(line["x"], line["y"], color=colour, linewidth=1.2, marker="." * (len(line) == 1), label=group)


def _draw_points(ax: Axes, points: pd.DataFrame, chart: Chart) -> None:
    if chart.scale is None:
        colours = canvas.group_colours(points, chart.colours)
    else:
        colours = canvas.shades(chart.scale).to_rgba(points["shade"].to_numpy())
    if chart.boxes is not None:
        across = (points.groupby("x").cumcount().to_numpy() * _GOLDEN + 0.5) % 1 - 0.5
        points = points.assign(x=points["x"] + 0.7 * _BOX_WIDTH * across)
    if points["low"].notna().any():
        ax.vlines(points["x"], points["low"], points["high"], list(colours), linewidth=0.9)
    canvas.draw_marks(ax, points, colours)
    for point in points[points["label"] != ""].to_dict("records"):
        ax.annotate(
            point["label"],
            (point["x"], point["y"]),
            (0, 4),
            textcoords="offset points",
            ha="center",
            size=0.9 * canvas.small_font(),
            path_effects=[withStroke(linewidth=2, foreground="white")],
            in_layout=False,
            **canvas.PLAIN,
        )


def _draw_key(ax: Axes, chart: Chart) -> None:
    style: dict[str, Any] = {"marker": "o", "markersize": 4, "linestyle": ""} if chart.lines is None else {}
    key = ax.legend(
        [Line2D([], [], color=colour, **style) for colour in chart.colours.values()],
        [labels.shorten(group, 24) for group in chart.colours],
        title=labels.shorten(chart.key, 24),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        handlelength=1,
        fontsize=canvas.small_font(),
        title_fontsize=canvas.small_font(),
    )
    for text in (key.get_title(), *key.get_texts()):
        text.set(**canvas.PLAIN)
