"""The numbers behind the pictures of modules."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list

from pydes import hints
from pydes.designs.factors import as_factor
from pydes.errors import InputError, listing
from pydes.io.genes.collections import GeneSets
from pydes.io.text.columns import require_column
from pydes.notes import Notes
from pydes.results.modules import Modules
from pydes.spelling import clean_labels
from pydes.stats.constants import LEVEL


def ordered_profiles(modules: Modules) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The profiles in the order of the tree's leaves, or else by module, and each module's start and size."""
    profiles = modules.profiles
    labels = modules.labels[profiles.index]
    if modules.linkage is not None:
        order = leaves_list(modules.linkage)
    else:
        certainty = modules.membership.loc[profiles.index].max(axis=1)
        order = np.lexsort((-certainty.to_numpy(), labels.cat.codes.to_numpy()))
    rows = pd.Series(np.arange(len(order))).groupby(labels.to_numpy()[order], sort=False)
    return profiles.iloc[order], pd.DataFrame({"start": rows.min(), "size": rows.size()})


def dendrogram(linkage: np.ndarray) -> np.ndarray:
    """Each merge of the tree, as the four (height, row) corners of its bracket.

    SciPy's own drawing recurses, and so fails on the deep trees of many genes.
    """
    n_leaves = len(linkage) + 1
    children = linkage[:, :2].astype(int)
    heights, rows = np.r_[np.zeros(n_leaves), linkage[:, 2]], np.empty(2 * n_leaves - 1)
    rows[leaves_list(linkage)] = np.arange(n_leaves)
    for node, (first, second) in enumerate(children.tolist(), n_leaves):
        rows[node] = (rows[first] + rows[second]) / 2
    first, second = children.T
    corners = [heights[first], linkage[:, 2], linkage[:, 2], heights[second]]
    return np.dstack([np.transpose(corners), rows[children[:, [0, 0, 1, 1]]]])


def layout(
    experiments: pd.Index, samples: pd.DataFrame | None, x: str | None, by: str | None
) -> pd.DataFrame:
    """Each experiment's `line` and its `place` along it: a number, or else a level."""
    if x is None and by is None:
        return pd.DataFrame({"line": "", "place": pd.Categorical(experiments, experiments)}, experiments)
    if x is None or not isinstance(samples, pd.DataFrame):
        raise InputError(
            f"Give {hints.parameter('samples')}, a table with a row for each experiment, and name its column "
            f"for the horizontal axis as {hints.parameter('x')}."
        )
    rows = _rows_of(experiments, samples)
    place = _column(rows, x)
    if not pd.api.types.is_numeric_dtype(place):
        place = pd.Series(as_factor(place, Notes()), experiments)
    line = "" if by is None else as_factor(_column(rows, by), Notes())
    table = pd.DataFrame({"line": line, "place": place}, experiments).dropna()
    if table.empty:
        raise InputError(f"No experiment has a value for {listing(filter(None, [x, by]))}.")
    return table


def _rows_of(experiments: pd.Index, samples: pd.DataFrame) -> pd.DataFrame:
    """The names may be the table's index or any of its columns."""
    candidates = [clean_labels(samples.index), *(clean_labels(column) for _, column in samples.items())]
    names = max(candidates, key=lambda it: experiments.isin(it).sum())
    if len(missing := experiments.difference(names[~names.duplicated(keep=False)], sort=False)):
        raise InputError(
            f"{hints.parameter('samples')} needs exactly one row for each of {listing(missing)}."
        )
    return samples.set_axis(names).loc[experiments]


def _column(samples: pd.DataFrame, name: str) -> pd.Series:
    return samples.iloc[:, require_column(samples, name, "The table of samples")]


def percentiles(modules: Modules, name: str, places: pd.DataFrame) -> pd.DataFrame:
    """By line and place, the 10th, 50th and 90th percentiles of the members' means over replicates."""
    profiles = modules.profiles
    members = profiles.loc[modules.labels[profiles.index] == name, places.index]
    means = members.T.groupby([places["line"], places["place"]], observed=True).mean()
    return means.quantile([0.1, 0.5, 0.9], axis="columns").T


def best_sets(modules: Modules, gene_sets: GeneSets) -> pd.Series:
    """By module, the gene set that is most over-represented in it, where any is significantly so."""
    overlap = modules.overlap(gene_sets).drop_duplicates("module")
    return overlap[overlap["qvalue"] <= LEVEL].set_index("module")["set"]
