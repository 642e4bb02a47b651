"""Draws each kind of figure with matplotlib."""

from functools import partial

from matplotlib.axes import Axes

from pydes.pl.drawing.chart import draw_chart
from pydes.pl.drawing.fitting import fitted
from pydes.pl.drawing.grid import draw_grid
from pydes.pl.drawing.intervals import draw_intervals
from pydes.pl.figures.kinds import Chart, Grid, Intervals


def draw(figure: Grid | Intervals | Chart, ax: Axes | None = None) -> Axes:
    match figure:
        case Grid():
            return fitted(partial(draw_grid, figure), ax)
        case Intervals():
            return fitted(partial(draw_intervals, figure), ax)
    return fitted(partial(draw_chart, figure), ax)
