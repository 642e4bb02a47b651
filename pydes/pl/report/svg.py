"""The little that the report's figures need of SVG. ElementTree does the escaping."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from unicodedata import east_asian_width
from xml.etree import ElementTree

import numpy as np
from markupsafe import Markup

from pydes.pl import palette
from pydes.pl.labels import number

_SHADES = 33


class Scale(NamedTuple):
    """Maps the values from `low` to `high` onto the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self.start + (values - self.low) / (self.high - self.low) * (self.end - self.start)

    def at(self, value: float) -> float:
        return float(self(np.array(value)))

    def ticks(self) -> list[float]:
        """At most seven round values."""
        least = (self.high - self.low) / 6
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(least))
        step = steps[steps >= least][0]
        return [float(n * step) for n in range(int(np.ceil(self.low / step)), int(self.high / step) + 1)]


class Drawing:
    def __init__(self, width: float, height: float, description: str) -> None:
        size = {
            "width": f"{width:.0f}",
            "height": f"{height:.0f}",
            "viewBox": f"0 0 {width:.0f} {height:.0f}",
        }
        self._root = ElementTree.Element("svg", size | {"role": "img", "aria-label": description})
        # On a narrow screen it shrinks while it stays legible, and then scrolls.
        self._root.set("style", f"min-width: {0.6 * width:.0f}px")

    def add(self, tag: str, **attributes: str | float) -> ElementTree.Element:
        written = {
            name.replace("_", "-"): value if isinstance(value, str) else f"{round(value, 1):g}"
            for name, value in attributes.items()
        }
        return ElementTree.SubElement(self._root, tag, written)

    def text(self, x: float, y: float, text: str, style: str = "", turn: int = 0) -> None:
        """`style` names classes of the page's style sheet."""
        element = self.add("text", x=round(x), y=round(y))
        element.text = text
        if turn:
            element.set("transform", f"rotate({turn} {round(x)} {round(y)})")
        if style:
            element.set("class", style)

    def line(self, x: Iterable[float], y: Iterable[float], colour: str, **attributes: str | float) -> None:
        points = " ".join(f"{round(a, 1):g},{round(b, 1):g}" for a, b in zip(x, y, strict=True))
        self.add("polyline", points=points, stroke=colour, **{"fill": "none"} | attributes)

    def x_axis(self, scale: Scale, y: float, title: str) -> None:
        self.line([scale.start, scale.end], [y, y], palette.MUTED)
        for tick in scale.ticks():
            self.line([scale.at(tick)] * 2, [y, y + 4], palette.MUTED)
            self.text(scale.at(tick), y + 13, number(tick), "middle")
        if title:
            self.text((scale.start + scale.end) / 2, y + 31, title, "middle")

    def y_axis(self, scale: Scale, x: float, title: str) -> None:
        self.line([x, x], [scale.start, scale.end], palette.MUTED)
        for tick in scale.ticks():
            self.line([x - 4, x], [scale.at(tick)] * 2, palette.MUTED)
            self.text(x - 7, scale.at(tick), number(tick), "end")
        self.text(x - 38, (scale.start + scale.end) / 2, title, "middle", turn=-90)

    def cells(
        self, values: np.ndarray, colours: Sequence[str], box: tuple[float, float, float, float]
    ) -> None:
        """Fill a box (left, top, width, height) with values from −1 to 1. One path a shade keeps it small."""
        left, top, width, height = box
        n_rows, n_columns = values.shape
        grid = self.add("svg", x=left, y=top, width=width, height=height, preserveAspectRatio="none")
        grid.attrib |= {"viewBox": f"0 -.5 {n_columns} {n_rows}", "shape-rendering": "crispEdges"}
        shades = [*_blend(colours), palette.MISSING]
        levels = np.nan_to_num(np.rint((values.clip(-1, 1) + 1) / 2 * (_SHADES - 1)), nan=_SHADES).astype(int)
        for level in np.unique(levels):
            strokes = "".join(f"M{column} {row}h1" for row, column in np.argwhere(levels == level).tolist())
            ElementTree.SubElement(grid, "path", stroke=shades[level], d=strokes)

    def markup(self) -> Markup:
        return Markup(ElementTree.tostring(self._root, encoding="unicode"))


def _blend(colours: Sequence[str]) -> list[str]:
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]).T
    steps = np.linspace(0, len(colours) - 1, _SHADES)
    blended = np.rint([np.interp(steps, range(len(colours)), channel) for channel in channels])
    return [f"#{bytes(shade).hex()}" for shade in blended.T.astype(int).tolist()]


def text_width(texts: Iterable[str]) -> float:
    """Enough pixels for the longest text, in whichever sans-serif font the reader has."""
    return max(sum(map(_letter_width, text)) for text in texts)


def _letter_width(letter: str) -> float:
    if letter in "MWmw@%" or east_asian_width(letter) in "WF":
        return 11
    return 8 if letter.isupper() else 4.2 if letter in "fijlrt -.,:/()" else 7
