"""The figure of a set's score in each sample."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat

import numpy as np
import pandas as pd

from pydes import hints
from pydes.designs.factors import as_factor
from pydes.errors import InputError
from pydes.notes import Notes
from pydes.pl import labels, palette
from pydes.pl.figures.arguments import aligned, named
from pydes.pl.figures.kinds import Chart, marks
from pydes.spelling import clean_labels

_MOST_LEVELS = 16  # a number that takes more values is drawn as a number
_WHISKER = 1.5  # times the box's height, as Tukey drew them


def samples(
    sample_scores: pd.DataFrame,
    name: str | Iterable[str],
    by: pd.Series | Mapping[str, object] | Sequence[object] | None = None,
) -> Chart:
    """A set's score in each sample, as points over a box for each group.

    Parameters
    ----------
    sample_scores
        Samples x sets, as :func:`pydes.sample_scores` returns.
    name
        The set. Several get a panel each.
    by
        Each sample's group, such as ``sheet["group"]``: by the samples' names, or else in their order.
        A number that takes many values, such as age, becomes the horizontal axis.
    """
    if not isinstance(sample_scores, pd.DataFrame):
        raise InputError(f"{hints.parameter('sample_scores')} must be a table of samples x sets.")
    table = sample_scores.set_axis(clean_labels(sample_scores.index)).rename(columns=str)
    names = named(name, table.columns, "set")
    if not all(map(pd.api.types.is_numeric_dtype, table[names].dtypes)):
        raise InputError(f"{hints.parameter('sample_scores')} must hold a number for each sample and set.")
    given = pd.Series("all", table.index) if by is None else aligned(by, table.index, "by", "sample")
    if pd.api.types.is_numeric_dtype(given) and given.nunique() > _MOST_LEVELS:
        places, ticks = pd.DataFrame({"x": given.to_numpy(float), "group": ""}), []
    else:
        levels = as_factor(given, Notes())
        places = pd.DataFrame({"x": levels.codes, "group": levels.astype(object)})
        ticks = list(levels.categories)
    points = pd.concat(
        [places.assign(sample=table.index, panel=own, y=table[own].to_numpy(float)) for own in names]
    ).dropna()
    if points.empty:
        raise InputError(f"No sample has both a score and a value of {hints.parameter('by')}.")
    n_left_out = len(table) - points.index.nunique()
    titles = dict(zip(names, labels.readable_names(names), strict=True))
    colours = palette.CONDITIONS if 1 < len(ticks) <= len(palette.CONDITIONS) else repeat(palette.INK)
    return Chart(
        title="" if len(names) > 1 else titles[names[0]],
        x_label="" if given.name is None else str(given.name),
        y_label="Score",
        notes=[f"{labels.count(n_left_out, 'sample')} left out, for lack of a value." if n_left_out else ""],
        boxes=_boxes(points) if ticks else None,
        points=marks(points.assign(size=4 if len(table) < 200 else 2.5, opacity=0.8)),
        colours=dict(zip(ticks or [""], colours, strict=False)),
        panels=titles if len(names) > 1 else {},
        ticks=ticks,
    )


def _boxes(points: pd.DataFrame) -> pd.DataFrame:
    def summary(scores: pd.Series) -> pd.Series:
        lower, middle, upper = np.quantile(scores, [0.25, 0.5, 0.75])
        near = scores[scores.between(lower - _WHISKER * (upper - lower), upper + _WHISKER * (upper - lower))]
        low, high = min(near.min(), lower), max(near.max(), upper)
        return pd.Series({"low": low, "lower": lower, "middle": middle, "upper": upper, "high": high})

    return points.groupby(["panel", "group", "x"], sort=False)["y"].apply(summary).unstack().reset_index()
