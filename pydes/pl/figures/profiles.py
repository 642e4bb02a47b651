"""Figures of modules and latent processes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list

from pydes import hints
from pydes.designs.factors import as_factor
from pydes.errors import InputError, listing
from pydes.io.genes.collections import GeneSets
from pydes.io.genes.translation import gene_symbols
from pydes.io.text.columns import require_column
from pydes.notes import Notes
from pydes.pl import labels, palette
from pydes.pl.figures import wording
from pydes.pl.figures.arguments import line_colours, named, require_kind
from pydes.pl.figures.kinds import Chart, Grid, Scale, curves, marks, named_rows
from pydes.results.modules import Modules
from pydes.results.processes import Processes
from pydes.spelling import clean_labels
from pydes.stats.constants import LEVEL

_MOST_NAMED_ROWS, _MOST_NAMED_COLUMNS = 100, 200
_MOST_BANDS = 1000
_MOST_PANELS = 12


def module_heatmap(modules: Modules) -> Grid:
    """The clustered profiles, module by module, beside their dendrogram if the method was hierarchical."""
    require_kind(modules, Modules)
    table, scale = _ordered_profiles(modules), _scale_name(modules)
    if np.nanmin(table) >= 0:  # levels rather than changes, which would all be red
        table, scale = table - np.nanmedian(table), f"{scale} − overall median"
    (row_noun, column_noun), n_rows = _nouns(modules), len(table)
    blocks = modules.labels[table.index].astype(str)
    title = f"{labels.count(n_rows, row_noun)} in {labels.count(blocks.nunique(), 'module')}"
    tree = None if modules.linkage is None else dendrogram(modules.linkage)
    if n_rows > _MOST_BANDS:  # a mean is truer than whichever row a pixel lands on
        bands = np.arange(n_rows) * _MOST_BANDS // n_rows
        table, blocks = table.groupby(bands).mean(), blocks.groupby(bands).first()
        if tree is not None:
            tree[..., 1] = (tree[..., 1] + 0.5) * _MOST_BANDS / n_rows - 0.5
    places = pd.Series(np.arange(len(table))).groupby(blocks.to_numpy(), sort=False)
    are_columns_named = table.shape[1] <= _MOST_NAMED_COLUMNS
    return Grid(
        title=title,
        x_label="" if are_columns_named else labels.count(table.shape[1], column_noun),
        notes=["Neighbouring rows are averaged." if n_rows > _MOST_BANDS else ""],
        values=table.rename_axis(index=row_noun, columns=column_noun),
        scale=Scale.of_change(scale, table.to_numpy()),
        rows=named_rows(
            table.index,
            _names(table.index) if n_rows <= _MOST_NAMED_ROWS else [""] * len(table),
            block=blocks,
        ),
        columns=_names(table.columns) if are_columns_named else [],
        block_names=places.mean()[places.size().sort_values(ascending=False, kind="stable").index],
        tree=tree,
    )


def module_profiles(
    modules: Modules,
    names: Sequence[str] | None = None,
    *,
    samples: pd.DataFrame | None = None,
    x: str | None = None,
    by: str | None = None,
    gene_sets: GeneSets | None = None,
) -> Chart:
    """A panel for each of the 12 largest modules, or the named ones: its members' median and middle 80%.

    For the partial model, dots show each experiment's relevance: the larger and darker, the more it defines
    the module.

    Parameters
    ----------
    samples, x, by
        A table with a row for each experiment, such as ``adata.obs``; its column to draw against, such as
        time; and a column whose levels each get a line. Replicates are averaged, and blanks left out.
    gene_sets
        Label each module with the set that is most over-represented in it, if its q-value is at most 0.05.
    """
    require_kind(modules, Modules)
    sizes = modules.summary["size"]
    shown = list(sizes.index[:_MOST_PANELS]) if names is None else named(names, sizes.index, "module")
    places = _layout(modules.profiles.columns, samples, x, by)
    lines = pd.concat([_percentiles(modules, name, places).assign(panel=name) for name in shown])
    lines["group"] = lines["group"].astype(str)
    ticks = list(places["place"].cat.categories) if places["place"].dtype == "category" else []
    if ticks:
        lines["x"] = lines["x"].cat.codes
    best_sets = pd.Series() if gene_sets is None else _best_sets(modules, gene_sets)
    counts = {name: f"{name}: {labels.count(sizes[name], _nouns(modules)[0])}" for name in shown}
    points = None
    if x is None and modules.relevance is not None:
        relevance = modules.relevance.loc[shown].to_numpy().ravel()
        points = marks(lines[["panel", "x", "y"]].assign(shade=relevance, size=np.sqrt(3 + 18 * relevance)))
    return Chart(
        title=f"{len(shown)} of {len(sizes)} modules" if len(shown) < len(sizes) else "",
        x_label="" if ticks else str(x),
        y_label=_scale_name(modules),
        lines=curves(lines),
        points=points,
        scale=None if points is None else Scale.of_probability("Relevance"),
        colours=line_colours(lines["group"].unique(), "by"),
        key=by,
        panels={name: f"{counts[name]}\n{best_sets.get(name, '')}".strip() for name in shown},
        ticks=ticks,
        horizontal=[0],
    )


def bic(result: Modules | Processes) -> Chart:
    """The BIC of each number of modules or processes that was tried. Lower is better."""
    require_kind(result, Modules, Processes)
    if result.bic is None:
        method = result.options["method"]
        raise InputError(f"The {method} method has no BIC. Use {hints.argument('method', 'mixture')}.")
    curve = result.bic["bic"].sort_index().rename_axis("x").reset_index(name="y")
    is_chosen = curve["x"] == result.k
    return Chart(
        title=f"Chosen: {result.k}",
        x_label=f"Number of {type(result).__name__.lower()}",
        y_label="BIC (lower is better)",
        lines=curves(curve.assign(group="tried")),
        points=marks(curve.assign(group=np.where(is_chosen, "chosen", "tried"), size=4 + 5 * is_chosen)),
        colours={"tried": palette.MUTED, "chosen": palette.EVIDENCE},
    )


def activities(processes: Processes) -> Grid:
    """Processes x experiments: each process's activity, with its size and share of the variance."""
    require_kind(processes, Processes)
    table, summary = processes.activities, processes.summary
    return Grid(
        title="No process stands out from the noise." if table.empty else "",
        values=table.rename_axis(index="process", columns="experiment"),
        scale=Scale.of_change("Activity (SD)", table.to_numpy(float)),
        rows=named_rows(table.index, list(table.index)),
        columns=list(table.columns),
        beside=pd.DataFrame(
            {
                "genes": summary["n_genes"].map(wording.genes),
                "variance": summary["variance_share"].map("{:.1%} of variance".format),
            },
            table.index,
        ),
    )


def _names(index: pd.Index) -> list[str]:
    symbols = gene_symbols(index)
    return list(map(str, index if symbols is None else symbols))


def _nouns(modules: Modules) -> tuple[str, str]:
    """What the rows of the profiles are, and what the columns are."""
    return ("gene", "experiment") if modules.options["axis"] == "genes" else ("experiment", "gene")


def _scale_name(modules: Modules) -> str:
    if modules.options["method"] == "patterns":
        return "z-score"
    return "Standardised value" if modules.options["standardize"] else "Value"


def _ordered_profiles(modules: Modules) -> pd.DataFrame:
    """The profiles in the order of the tree's leaves, or else by module."""
    profiles = modules.profiles
    if modules.linkage is not None:
        return profiles.iloc[leaves_list(modules.linkage)]
    certainty = modules.membership.loc[profiles.index].max(axis=1)
    return profiles.iloc[np.lexsort((-certainty, modules.labels[profiles.index].cat.codes))]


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


def _layout(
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
    names = max(candidates, key=lambda own: experiments.isin(own).sum())
    if len(missing := experiments.difference(names[~names.duplicated(keep=False)], sort=False)):
        raise InputError(
            f"{hints.parameter('samples')} needs exactly one row for each of {listing(missing)}."
        )
    return samples.set_axis(names).loc[experiments]


def _column(samples: pd.DataFrame, name: str) -> pd.Series:
    return samples.iloc[:, require_column(samples, name, "The table of samples")]


def _percentiles(modules: Modules, name: str, places: pd.DataFrame) -> pd.DataFrame:
    """By line and place, the 10th, 50th and 90th percentiles of the members' means over replicates."""
    profiles = modules.profiles
    members = profiles.loc[modules.labels[profiles.index] == name, places.index]
    means = members.T.groupby([places["line"], places["place"]], observed=True).mean()
    table = means.quantile([0.1, 0.5, 0.9], axis="columns").T.set_axis(["low", "y", "high"], axis="columns")
    return table.rename_axis(index=["group", "x"]).reset_index()


def _best_sets(modules: Modules, gene_sets: GeneSets) -> pd.Series:
    """By module, the gene set that is most over-represented in it, where any is significantly so."""
    overlap = modules.overlap(gene_sets).drop_duplicates("module")
    return overlap[overlap["qvalue"] <= LEVEL].set_index("module")["set"].map(labels.readable)
