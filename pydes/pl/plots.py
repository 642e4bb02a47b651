"""The public plots. Each describes its figure with a function of `figures`, and draws it."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, Protocol, cast, overload

from matplotlib.axes import Axes

from pydes.pl import figures
from pydes.pl.drawing import draw
from pydes.pl.figures.kinds import Chart, Grid, Intervals

Arguments = ParamSpec("Arguments")


class Plot(Protocol[Arguments]):
    @overload
    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Axes: ...
    @overload
    def __call__(self, *args: Any, ax: Axes | None, **kwargs: Any) -> Axes: ...


def _drawn(describe: Callable[Arguments, Grid | Intervals | Chart]) -> Plot[Arguments]:
    """A function with the arguments and the help of `describe`, and `ax`."""

    @wraps(describe, assigned=("__name__", "__qualname__", "__doc__"))
    def plot(*args: Any, ax: Axes | None = None, **kwargs: Any) -> Axes:
        return draw(describe(*args, **kwargs), ax)

    own = inspect.signature(plot, follow_wrapped=False)
    parameters = [*inspect.signature(describe).parameters.values(), own.parameters["ax"]]
    vars(plot)["__signature__"] = own.replace(parameters=parameters)
    return cast("Plot[Arguments]", plot)


activities = _drawn(figures.activities)
agreement = _drawn(figures.agreement)
bic = _drawn(figures.bic)
directions = _drawn(figures.directions)
effects = _drawn(figures.effects)
forest = _drawn(figures.forest)
module_heatmap = _drawn(figures.module_heatmap)
module_profiles = _drawn(figures.module_profiles)
qq = _drawn(figures.qq)
samples = _drawn(figures.samples)
set_heatmap = _drawn(figures.set_heatmap)
signature_reversal = _drawn(figures.signature_reversal)
study_pair = _drawn(figures.study_pair)
top_sets = _drawn(figures.top_sets)
trend = _drawn(figures.trend)
volcano = _drawn(figures.volcano)
z_histograms = _drawn(figures.z_histograms)
