"""What the kinds of figure share in matplotlib: axes, keys, marks, and words that fit and stay text."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize, to_rgba, to_rgba_array
from matplotlib.transforms import Bbox, ScaledTranslation, Transform, blended_transform_factory

from pydes.pl import labels, palette
from pydes.pl.drawing.fitting import SMALLEST_FONT, Spacing, room
from pydes.pl.figures.kinds import Figure, Scale

PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # a name with $ is not a formula
_LETTER = 0.62  # a letter's width, in font sizes
_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "cross": "x"}
_MOST_VECTOR_POINTS = 2000
_LARGEST_FIGURE = 40  # inches
_DEFAULT_SHARE = 0.8  # of their slot that axes fill before layout

Names = Sequence[str]


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    """The caller's axes, or those of a new figure of this size in inches."""
    if ax is None:
        from matplotlib import pyplot

        size = (min(width, _LARGEST_FIGURE), min(height, _LARGEST_FIGURE))
        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
    return open_frame(ax)


def open_frame(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(False)
    return ax


def small_font() -> float:
    return 0.85 * rcParams["font.size"]


def final_room(ax: Axes) -> tuple[float, float]:
    """About the room that will be left once space has been made for the labels so far."""
    size, whole = np.array(room(ax)), ax.get_tightbbox(for_layout_only=True)
    if whole is not None:
        overhang = np.subtract(whole.size, ax.bbox.size) * 72 / ax.figure.dpi
        size = np.maximum(size / _DEFAULT_SHARE - overhang, size / 5)
    return size[0], size[1]


def write_words(ax: Axes, figure: Figure) -> None:
    """The title, the axes' labels, and beneath all the notes."""
    width = max(int(room(ax)[0] / (_LETTER * rcParams["font.size"])), 20)
    lines = [labels.two_lines(text, width) for text in (figure.title, figure.subtitle) if text]
    ax.set_title("\n".join(lines), fontsize="medium", **PLAIN)
    ax.set_xlabel(labels.two_lines(figure.x_label, width), **PLAIN)
    ax.set_ylabel(labels.two_lines(figure.y_label, width), **PLAIN)
    if figure.caption:

        def left_of_names(renderer: Any) -> Bbox:
            return Bbox.union([ax.bbox, ax.yaxis.get_tightbbox(renderer) or ax.bbox])

        ax.annotate(
            textwrap.fill(labels.one_line(figure.caption), int(1.4 * width)),
            (0, 0),
            (0, -4),
            xycoords=(left_of_names, ax.xaxis.label),
            textcoords="offset points",
            va="top",
            size=max(0.9 * small_font(), SMALLEST_FONT),
            color=palette.MUTED,
            **PLAIN,
        )


def name_cells(ax: Axes, rows: Names, columns: Names = ()) -> None:
    """Name the rows and the columns. Call it last: it fits them to the room that all else leaves."""
    # Names take room from each other, so the second pass corrects the first.
    for _ in range(2):
        if any(rows):
            _name_rows(ax, rows)
        if any(columns):
            _name_columns(ax, columns)


def _name_rows(ax: Axes, names: Names) -> None:
    spacing = final_room(ax)[1] / len(names)
    letters = int(np.clip(0.5 * room(ax)[0] / (_LETTER * small_font()), 14, 50))
    if spacing >= 2.3 * small_font():
        texts = [labels.two_lines(name, letters) for name in names]
    else:
        texts = [labels.shorten(name, letters + 8) for name in names]
    name_ticks(ax.yaxis, texts, spacing, linespacing=1.15)


def _name_columns(ax: Axes, names: Names) -> None:
    spacing = final_room(ax)[0] / len(names)
    letters = int(np.clip(0.45 * room(ax)[1] / (_LETTER * small_font()), 20, 40))
    texts = [labels.shorten(name, letters) for name in names]
    least = spacing / 2 if len(ax.figure.axes) > 1 else spacing  # other panels' labels take room too
    is_level = (max(map(len, texts)) + 0.5) * _LETTER * small_font() <= least
    name_ticks(ax.xaxis, texts, spacing, rotation=0 if is_level else 90)


def name_ticks(axis: Axis, texts: list[str], spacing: float, **style: Any) -> None:
    """Shrink crowded names. Where even the smallest would overlap, name every second, third... one."""
    step = int(np.ceil(SMALLEST_FONT / (0.9 * spacing)))
    size = min(small_font(), 0.9 * spacing * step)
    axis.set_ticks(range(0, len(texts), step), texts[::step], fontsize=size, **style, **PLAIN)
    axis.set_tick_params(length=0 if step == 1 else 2)


def column_starts(beside: pd.DataFrame) -> np.ndarray:
    """Where each column of texts starts, and where the last ends, in inches right of the axes."""
    letters = [
        (longest := max(map(len, texts), default=0)) + 1.5 * bool(longest) for _, texts in beside.items()
    ]
    return 0.1 + np.cumsum([0, *letters]) * 0.9 * _LETTER * small_font() / 72


def write_beside(ax: Axes, beside: pd.DataFrame, muted: np.ndarray) -> None:
    """Write the texts beside each named row."""
    size, corner = ax.get_yticklabels()[0].get_fontsize(), inches_from(ax, 1, 1)
    rows = blended_transform_factory(corner, ax.transData)
    style: dict[str, Any] = {"transform": rows, "va": "center_baseline", "size": size, **PLAIN}
    for x, (_, texts) in zip(column_starts(beside), beside.items(), strict=False):
        Spacing.of(ax).columns.append(
            [
                ax.text(x, row, texts.iloc[row], color=palette.MUTED if muted[row] else palette.INK, **style)
                for row in ax.get_yticks().astype(int)
            ]
        )


def grey_names(ax: Axes, muted: np.ndarray) -> None:
    for row, label in zip(ax.get_yticks().astype(int), ax.get_yticklabels(), strict=True):
        if muted[row]:
            label.set_color(palette.MUTED)


def inches_from(ax: Axes, x: float, y: float) -> Transform:
    """Coordinates in inches from a place on the axes, which follow that place through any layout."""
    return ax.figure.dpi_scale_trans + ScaledTranslation(x, y, ax.transAxes)  # type: ignore[arg-type]


def side_panel(ax: Axes, side: Literal["left", "right"], gap: float, width: float, height: float = 1) -> Axes:
    """Axes that keep their `gap` from `ax` and their `width`, in inches, however it is resized."""
    edge = inches_from(ax, side == "right", 0)
    start = gap if side == "right" else -gap - width
    bounds = (start, (1 - height) / 2, width, height)
    panel = ax.inset_axes(bounds, transform=blended_transform_factory(edge, ax.transAxes))
    panel.tick_params(labelsize=small_font())
    return open_frame(panel)


def panel_grid(ax: Axes, n_panels: int, n_columns: int, gutter: float, n_title_lines: int = 1) -> list[Axes]:
    """Fill `ax` with small panels, row by row, with room for their titles, `gutter` points apart."""
    ax.set(xticks=[], yticks=[], frame_on=False)
    n_rows = -(-n_panels // n_columns)
    gap = min(gutter / room(ax)[0], 0.5 / n_columns)
    width, height = (1 + gap) / n_columns, 1 / n_rows
    heading = min((0.8 + 1.2 * n_title_lines) * small_font() / room(ax)[1], height / 2)
    panels = []
    for row, column in (divmod(position, n_columns) for position in range(n_panels)):
        panel = ax.inset_axes((column * width, 1 - (row + 1) * height, width - gap, height - heading))
        panel.tick_params(labelsize=small_font())
        panels.append(open_frame(panel))
    for panel in panels[:-n_columns]:
        panel.tick_params(labelbottom=False)
    return panels


def panel_title(panel: Axes, name: str, width: float, caption: str = "") -> None:
    """A one-line title that fits in `width` points, above a caption of up to two lines."""
    size = float(
        np.clip(width / (_LETTER * max(len(name), len(caption) / 2, 1)), 0.75 * small_font(), small_font())
    )
    letters = max(round(width / (_LETTER * size)), 8)
    text = f"{labels.shorten(name, letters)}\n{labels.two_lines(caption, letters)}".rstrip()
    panel.set_title(text, fontsize=size, pad=2, y=1, **PLAIN)


def colour_map(colours: Sequence[str]) -> Colormap:
    return LinearSegmentedColormap.from_list("pydes", list(colours)).with_extremes(bad=palette.MISSING)


def shades(scale: Scale) -> ScalarMappable:
    return ScalarMappable(Normalize(scale.low, scale.high), colour_map(scale.colours))


def colour_bar(ax: Axes, scale: Scale, gap: float = 0.12) -> None:
    key = side_panel(ax, "right", gap, 0.11, height=min(100 / room(ax)[1], 1))
    bar = ax.figure.colorbar(shades(scale), cax=key)
    bar.set_ticks(list(np.linspace(scale.low, scale.high, 3)), labels=list(scale.ticks))
    bar.set_label(labels.two_lines(scale.label, 26), size=small_font(), **PLAIN)
    key.spines[:].set_visible(False)


def group_colours(table: pd.DataFrame, colours: Mapping[str, str]) -> np.ndarray:
    return to_rgba_array(list(colours.values()))[pd.Index(colours).get_indexer(pd.Index(table["group"]))]


def draw_marks(ax: Axes, points: pd.DataFrame, colours: np.ndarray) -> None:
    """Points at `x` and `y`, in the order of the table within each shape."""
    style = points["style"].to_numpy()[:, None]
    colours = np.c_[colours[:, :3], points["opacity"]]
    faces = np.where(style == "hollow", to_rgba("white"), colours)
    edges = np.where(style == "ringed", to_rgba("black"), colours)
    for shape in points["shape"].unique():
        chosen = (points["shape"] == shape).to_numpy()
        own = points[chosen]
        drawn = ax.scatter(own["x"], own["y"], own["size"] ** 2, marker=_MARKERS[shape], zorder=3)
        widths = np.where((own["style"] == "filled") & (shape != "cross"), 0, 0.9)
        drawn.set(facecolor=faces[chosen], edgecolor=edges[chosen], linewidth=widths)
        drawn.set_rasterized(len(own) > _MOST_VECTOR_POINTS)
