"""Keeps a plot's text apart in whatever room it is given, such as one panel of a figure."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from matplotlib import rc_context, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.gridspec import GridSpec
from matplotlib.text import Text
from matplotlib.transforms import Bbox

SMALLEST_FONT = 5.0
_SMALLEST_BASE_FONT = 6.0
_WIDTH_IN_FONT_SIZES = 28  # of axes that leave room for names and keys, before any layout
_WORD_GAP = 0.3  # in font sizes


def room(ax: Axes) -> tuple[float, float]:
    """The width and height, in points, that the axes have before any layout engine moves them."""
    width, height = ax.get_position(original=True).transformed(ax.figure.transSubfigure).size
    return width * 72 / ax.figure.dpi, height * 72 / ax.figure.dpi


def fitted(draw: Callable[[Axes | None], Axes], given: Axes | None) -> Axes:
    """Give small axes a smaller font, keep the plot within its panel, and let no tick labels touch."""
    size = rcParams["font.size"]
    if given is not None:
        size = min(size, max(room(given)[0] / _WIDTH_IN_FONT_SIZES, _SMALLEST_BASE_FONT))
        if size < rcParams["font.size"]:
            for axis in (given.xaxis, given.yaxis):
                axis.label.set_fontsize(size)
                axis.set_tick_params(labelsize=size)
    with rc_context({"font.size": size}):
        ax = draw(given)
    for part in (ax, *ax.child_axes):
        Spacing.of(cast(Axes, part))
    if ax.figure.figure.get_layout_engine() is None:
        _keep_within_panel(ax)
    return ax


def _keep_within_panel(ax: Axes) -> None:
    """What a layout engine would do, for these axes alone. A panel reaches halfway to its neighbours."""
    place = ax.get_subplotspec()
    if place is None or not isinstance(grid := place.get_gridspec(), GridSpec):
        return
    bottoms, tops, lefts, rights = grid.get_grid_positions(ax.figure.figure)
    x, y = np.r_[0, (rights[:-1] + lefts[1:]) / 2, 1], np.r_[1, (bottoms[:-1] + tops[1:]) / 2, 0]
    panel = Bbox(
        [[x[place.colspan.start], y[place.rowspan.stop]], [x[place.colspan.stop], y[place.rowspan.start]]]
    )
    for _ in range(2):  # titles and tick labels move with the axes
        if (whole := ax.get_tightbbox()) is not None:
            whole = whole.padded(4).transformed(ax.figure.transSubfigure.inverted())
            own = ax.get_position()
            low = own.p0 + np.maximum(panel.p0 - whole.p0, 0)
            high = own.p1 - np.maximum(whole.p1 - panel.p1, 0)
            ax.set_position(Bbox([low, np.maximum(high, low + np.divide(panel.size, 10))]))
    ax.set_in_layout(True)


class Spacing(Artist):
    """Shrinks crowded tick labels, and then thins them, when the figure is drawn.

    Only then is the size of the axes known, since a layout engine also makes room for other axes' labels.

    Attributes
    ----------
    columns
        Texts beside the row names, which shrink and thin with them.
    cells
        Texts in the cells of a heat map, which are left out if the cells are too small.
    """

    zorder = -1  # before anything that it changes

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self.set_in_layout(False)
        self.ax = ax
        self.columns: list[list[Text]] = []
        self.cells: list[Text] = []
        self._full_sizes: dict[Text, float] = {}

    @classmethod
    def of(cls, ax: Axes) -> "Spacing":
        spacing = next((artist for artist in ax.artists if isinstance(artist, cls)), None)
        if spacing is None:
            ax.add_artist(spacing := cls(ax))
        return spacing

    def draw(self, renderer: RendererBase) -> None:
        for text, size in self._full_sizes.items():
            text.set(fontsize=size, visible=True)
        self._full_sizes.clear()
        self._space_out(self.ax.get_xticklabels(), [], 0, renderer)
        self._space_out(self.ax.get_yticklabels(), self.columns, 1, renderer)
        if self.cells:
            room = np.ptp(self.ax.transData.transform([(0, 0), (1, 1)]), axis=0)
            crowding = max((1.1 / room * text.get_window_extent(renderer).size).max() for text in self.cells)
            for text in self.cells if crowding > 1 else []:
                size = float(text.get_fontsize()) / crowding
                self._change(text, size, size >= SMALLEST_FONT)

    def _space_out(
        self, names: Sequence[Text], beside: list[list[Text]], along: int, renderer: RendererBase
    ) -> None:
        if len(names) < 2:
            return
        size = float(names[0].get_fontsize())
        boxes = np.array([name.get_window_extent(renderer).get_points()[:, along] for name in names])
        is_in_line = (names[0].get_rotation() == 0) == (along == 0)
        lengths = np.ptp(boxes, axis=1) + is_in_line * _WORD_GAP * size * self.ax.figure.dpi / 72
        crowding = (
            (lengths[1:] + lengths[:-1]) / 2 / np.maximum(np.abs(np.diff(boxes.mean(axis=1))), 1e-3)
        ).max()
        if crowding > 1:
            step = int(np.ceil(crowding * min(SMALLEST_FONT / size, 1)))
            for texts in (names, *beside):
                for position, text in enumerate(texts):
                    self._change(text, size * min(step / crowding, 1), position % step == 0)

    def _change(self, text: Text, size: float, is_shown: bool) -> None:
        self._full_sizes[text] = float(text.get_fontsize())
        text.set(fontsize=size, visible=is_shown)
