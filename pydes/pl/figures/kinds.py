"""The three kinds of figure: a grid of cells, intervals in named rows, and a chart on two axes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from pydes.pl import labels, palette

Limits = tuple[float, float]

_TYPICAL = 0.95  # the share of values that a colour scale must cover
_OUTLYING = 1.5  # times that: a value so large would leave all others pale


@dataclass(frozen=True)
class Scale:
    """Colours spread evenly from `low` to `high`. `ticks` name its start, middle and end."""

    label: str
    colours: Sequence[str]
    low: float
    high: float
    ticks: Sequence[str]
    note: str = ""  # says so if values lie beyond it

    @classmethod
    def of_change(cls, label: str, values: np.ndarray, limit: float | None = None) -> Self:
        """From blue to red, as far as `limit`: by default, as far as the values go, but for outliers."""
        limit = limit or colour_limit(values)
        lowest, highest = np.nanmin(values, initial=0), np.nanmax(values, initial=0)
        ticks = (
            "≤ " * bool(lowest < -limit) + labels.number(-limit),
            "0",
            "≥ " * bool(highest > limit) + labels.number(limit),
        )
        farthest = max(lowest, highest, key=abs)
        note = f"Colours stop at ±{limit:g}; values reach {labels.number(farthest, '.3g')}."
        return cls(label, palette.DIRECTION, -limit, limit, ticks, note if abs(farthest) > limit else "")

    @classmethod
    def of_probability(cls, label: str) -> Self:
        return cls(label, palette.PROBABILITY, 0, 1, ("0", "0.5", "1"))


def colour_limit(values: np.ndarray) -> float:
    """A number of two digits that covers the values, or all but the outliers."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not len(sizes):
        return 1.0
    typical = np.quantile(sizes, _TYPICAL)
    reach = typical if sizes.max() > _OUTLYING * typical else sizes.max()
    digit = 10 ** (np.floor(np.log10(reach)) - 1)
    return float(f"{np.ceil(reach / digit) * digit:.2g}")


@dataclass(frozen=True, kw_only=True, eq=False)
class Figure:
    """The words around any figure. `notes` stand beneath it, and explain its marks."""

    title: str = ""
    subtitle: str = ""
    x_label: str = ""
    y_label: str = ""
    notes: Sequence[str] = ()

    @property
    def caption(self) -> str:
        return " ".join(filter(None, self.notes))


@dataclass(frozen=True, kw_only=True, eq=False)
class Grid(Figure):
    """A heat map, from the top down. The other tables of cells have the shape of `values`.

    Attributes
    ----------
    values
        Rows x columns, by identifier. NaN is "not measured".
    rows
        By row: its `label`, blank if rows are too many to name; whether it is `muted`; and its `block`.
        A line divides blocks. Further columns describe the rows, and are not drawn.
    columns
        The columns' labels, or none if they are too many to name.
    beside
        Columns of texts, such as "58 genes", to the right of the rows.
    dots
        The direction of each cell: a dot is drawn where it is not 0.
    thin
        True for a cell that is drawn small, since it cannot be compared with the others of its row.
    texts
        Written in the cells.
    block_names
        The names to write to the left, by the place among the rows where they stand.
    tree
        A dendrogram of the rows: for each merge, the four (height, row) corners of its bracket.
    """

    values: pd.DataFrame
    scale: Scale
    rows: pd.DataFrame
    columns: Sequence[str]
    beside: pd.DataFrame = field(default_factory=pd.DataFrame)
    dots: pd.DataFrame | None = None
    thin: pd.DataFrame | None = None
    texts: pd.DataFrame | None = None
    block_names: pd.Series | None = None
    tree: np.ndarray | None = None

    @property
    def caption(self) -> str:
        grey = "Grey: not measured." if self.values.isna().any(axis=None) else ""
        return " ".join(filter(None, [*self.notes, grey, self.scale.note]))


@dataclass(frozen=True, kw_only=True, eq=False)
class Intervals(Figure):
    """Points on one axis, in named rows from the top down.

    Attributes
    ----------
    rows, beside
        As in `Grid`.
    points
        As `marks` makes them, with the position of their `row`, their `x`, and a line from `low` to `high`.
    colours
        Of each group of points.
    reference
        The x of no effect.
    """

    rows: pd.DataFrame
    beside: pd.DataFrame
    points: pd.DataFrame
    colours: Mapping[str, str]
    reference: float = 0

    @property
    def x_limits(self) -> Limits:
        return padded(np.append(self.points[["x", "low", "high"]], self.reference))


@dataclass(frozen=True, kw_only=True, eq=False)
class Chart(Figure):
    """Bars, boxes, lines and points on two axes, drawn in that order. Each has a `panel` and a `group`.

    Attributes
    ----------
    bars
        From `left` to `right`, as high as `y`.
    boxes
        At `x`: `low`, `lower`, `middle`, `upper` and `high`. Points are scattered across their box.
    lines
        As `curves` makes them: through `x` and `y`, in a band from `low` to `high`.
    points
        As `marks` makes them: at `x` and `y`, with a line from `low` to `high`.
    colours, key
        The colour of each group, and the heading of their key. With None, there is no key.
    scale
        Colours the points by their `shade` instead.
    panels
        The title of each panel, by its name. Panels share x, and have their own y.
    ticks
        The names of x = 0, 1, 2 and so on, where x is no number.
    x_limits, y_limits
        By default, as far as what is drawn.
    horizontal, vertical, diagonal
        Lines to guide the eye.
    """

    bars: pd.DataFrame | None = None
    boxes: pd.DataFrame | None = None
    lines: pd.DataFrame | None = None
    points: pd.DataFrame | None = None
    colours: Mapping[str, str] = field(default_factory=lambda: {"": palette.INK})
    key: str | None = None
    scale: Scale | None = None
    panels: Mapping[str, str] = field(default_factory=dict)
    ticks: Sequence[str] = ()
    x_limits: Limits | None = None
    y_limits: Limits | None = None
    horizontal: Sequence[float] = ()
    vertical: Sequence[float] = ()
    diagonal: bool = False


def named_rows(index: pd.Index, names: Sequence[str], **columns: object) -> pd.DataFrame:
    return pd.DataFrame({"label": list(names), "muted": False, "block": ""} | columns, index)


def marks(table: pd.DataFrame) -> pd.DataFrame:
    """Points, with a default for each column that `table` lacks.

    A `shape` is "circle", "square", "diamond" or "cross". A `style` is "filled", "hollow", or with a colour
    scale "ringed". `size` is a width in points, and `label` is written above the point.
    """
    usual = {"shape": "circle", "style": "filled", "size": 4.0, "opacity": 1.0, "label": ""}
    return _with_defaults(table, usual)


def curves(table: pd.DataFrame) -> pd.DataFrame:
    return _with_defaults(table, {})


def _with_defaults(table: pd.DataFrame, usual: Mapping[str, object]) -> pd.DataFrame:
    defaults = {"panel": "", "group": "", "low": np.nan, "high": np.nan, **usual}
    return table.assign(**{name: value for name, value in defaults.items() if name not in table})  # type: ignore[arg-type]


def padded(values: np.ndarray | pd.Series) -> Limits:
    low, high = np.nanmin(values), np.nanmax(values)
    margin = 0.06 * (high - low) or 1
    return float(low - margin), float(high + margin)
