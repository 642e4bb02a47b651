"""Figures of genes: those of one set, and all those of one or two studies."""

import numpy as np
import pandas as pd
from scipy.special import log_ndtr

from pydes import hints
from pydes.errors import InputError, require_choice, require_count
from pydes.pl import data, labels, palette, words
from pydes.pl.figures import wording
from pydes.pl.figures.arguments import one_named, require_kind
from pydes.pl.figures.kinds import Chart, Grid, Limits, Scale, colour_limit, marks, named_rows
from pydes.pl.figures.sets import N_SETS
from pydes.results.enrichment import EnrichmentTables
from pydes.stats.constants import LEVEL
from pydes.stats.multiplicity import qvalues

_MOST_LABELS = 12
_LABEL_ROOM = (0.17, 0.055)  # the shares of the axes' width and height that a gene's name takes
_Z_LIMITS = (3, 8)  # so that noise stays pale, and one clear gene does not bleach the others


def set_heatmap(
    result: EnrichmentTables, name: str | None = None, *, max_genes: int | None = 40, values: str = "z"
) -> Grid:
    """One set's genes x studies, with its drivers on top. A weighted set has its weights beside them.

    By default this is the first finding. Of a large set, `max_genes` are shown: the drivers, and then the
    genes that change most clearly. None shows all. `values` is "z" or "effects".
    """
    require_kind(result, EnrichmentTables)
    require_choice("values", values, ("z", "effects"))
    if max_genes is not None:
        require_count("max_genes", max_genes)
    name = data.first_set(result) if name is None else one_named(name, result.sets.index, "tested set")
    scores, weights, drivers = result.scores, data.members(result, name), data.drivers(result, name)
    clarity = scores.z.loc[weights.index.difference(drivers, sort=False)].abs().sum(axis="columns")
    others = clarity.sort_values(ascending=False, kind="stable").index
    shown = drivers[:max_genes]
    genes = shown[_along_main_contrast(scores.z.loc[shown].to_numpy())].append(others)[:max_genes]
    table = (scores.z if values == "z" else scores.effects).loc[genes].rename_axis(index="gene")
    if table.isna().all(axis=None):
        raise InputError(f"These scores came without effect sizes. Use {hints.argument('values', 'z')}.")

    counts = f"{labels.count(len(drivers), 'driver')} among {labels.count(len(weights), 'gene')}"
    if len(genes) < len(weights):
        counts += f" (top {len(genes)} shown)"
    limit = float(np.clip(colour_limit(table.to_numpy()), *_Z_LIMITS)) if values == "z" else None
    is_driver = genes.isin(drivers)
    beside = {"weight": [f"weight {weight:+.2g}".replace("-", "−") for weight in weights[genes]]}
    return Grid(
        title=labels.readable(name),
        subtitle=". ".join(filter(None, [wording.verdict(result, name), counts])),
        notes=[wording.doubt_note(result)],
        values=table,
        scale=Scale.of_change(
            "z-score" if values == "z" else wording.effect_name(scores), table.to_numpy(), limit
        ),
        rows=named_rows(
            table.index,
            list(wording.gene_names(scores)[genes]),
            muted=~is_driver,
            block=np.where(is_driver, "drivers", "others"),
        ),
        columns=list(wording.study_names(result)),
        beside=pd.DataFrame(beside if (weights != 1).any() else {}, genes),
    )


def _along_main_contrast(z: np.ndarray) -> np.ndarray:
    """Order genes on the first principal axis of their signs, so that opposite patterns fall apart."""
    if len(z) < 2:
        return np.arange(len(z))
    signs = np.tanh(np.nan_to_num(z) / 3)
    position = signs @ np.linalg.svd(signs, full_matrices=False)[2][0]
    return np.argsort(-(position * np.sign(position[0])).round(9), kind="stable")


def volcano(result: EnrichmentTables, study: str | None = None, *, highlight: str | None = None) -> Chart:
    """One study's genes, by effect and p-value, with the findings' leading genes marked.

    By default this is the first study. `highlight` names a set whose members to mark instead. The dashed
    line is a false discovery rate of 5% among this study's genes.
    """
    require_kind(result, EnrichmentTables)
    scores, known = result.scores, result.scores.z.columns
    study = known[0] if study is None else one_named(study, known, "study")
    height = -(np.log(2) + log_ndtr(-scores.z[study].abs())) / np.log(10)
    genes = pd.DataFrame({"x": scores.effects[study], "y": height}).dropna().rename_axis("gene")
    if genes.empty:
        raise InputError(f"{study!r} came without effect sizes, which a volcano plot needs.")
    if highlight is None:
        leading = words.overview(result, N_SETS)["genes"].str.split(", ").explode()
        title, marked = "", genes.index[wording.gene_names(scores)[genes.index].isin(leading)]
        colours = {"leading, up": palette.UP, "leading, down": palette.DOWN}
        groups = pd.Series(np.where(genes["x"][marked] > 0, *colours), marked)
    else:
        name = one_named(highlight, result.sets.index, "tested set")
        title, weights = labels.readable(name), data.members(result, name)
        groups = _by_weight(weights[weights.index.isin(genes.index)])
        colours = palette.MEMBERS
    to_name = genes["y"][groups.index].sort_values(ascending=False, kind="stable").index[: 3 * _MOST_LABELS]
    is_marked = genes.index.isin(groups.index)
    genes = genes.assign(
        group=groups.reindex(genes.index, fill_value="other genes"), size=2.5 + 2 * is_marked
    )
    reach, top = 1.12 * genes["x"].abs().max(), 1.08 * genes["y"].max()
    limits = (-reach, reach), (0, top)
    called = genes["y"][qvalues(10 ** -genes["y"].to_numpy()) <= LEVEL]
    at_level = f"{labels.count(len(called), 'gene')} at a false discovery rate of {LEVEL:.0%}"
    return Chart(
        title=title or study,
        subtitle=f"{study}: " * bool(title) + labels.count(len(genes), "gene"),
        x_label=wording.effect_name(scores[study]),
        y_label="−log10 p",
        notes=[f"Above the line: {at_level}." if len(called) else f"There are {at_level}."],
        points=marks(_labelled(genes, to_name, result, limits).iloc[np.argsort(is_marked, kind="stable")]),
        colours={group: colour for group, colour in colours.items() if group in set(groups)}
        | {"other genes": palette.PROBABILITY[0]},
        key="" if len(groups) else None,
        x_limits=limits[0],
        y_limits=limits[1],
        horizontal=[called.min()] if len(called) else [],
        vertical=[0],
    )


def _by_weight(weights: pd.Series) -> pd.Series:
    member, positive, negative = palette.MEMBERS
    return pd.Series(
        np.where(weights > 0, positive if (weights < 0).any() else member, negative), weights.index
    )


def study_pair(
    result: EnrichmentTables, x: str | None = None, y: str | None = None, *, highlight: str | None = None
) -> Chart:
    """Each gene's z-score in two studies, coloured by its probability of the event across all studies.

    A study that is not named is the one that agrees least. `highlight` names a set whose genes are ringed.
    """
    require_kind(result, EnrichmentTables)
    x, y = _two_studies(result, x, y)
    genes = pd.DataFrame({"x": result.scores.z[x], "y": result.scores.z[y]}).rename_axis("gene")
    genes = genes.assign(shade=result.genes["probability"]).dropna().sort_values("shade", kind="stable")
    if genes.empty:
        raise InputError(f"No tested gene was measured in both {x!r} and {y!r}.")
    genes["size"] = 2.5 if len(genes) > 1000 else 3.5
    reach = genes[["x", "y"]].abs().max() * 1.12 + 0.1
    limits = (-reach["x"], reach["x"]), (-reach["y"], reach["y"])
    title, note = (
        f"{labels.count(len(genes), 'gene')}, r = {labels.number(result.agreement[x][y], '.2f')}",
        "",
    )
    subtitle = ""
    if highlight is not None:
        name = one_named(highlight, result.sets.index, "tested set")
        weights = data.members(result, name).reindex(genes.index)
        is_member = weights.notna()
        genes = genes.assign(
            style=np.where(is_member, "ringed", "filled"),
            shape=np.where(weights < 0, "square", "circle"),
            size=genes["size"].mask(is_member, 5),
            opacity=np.where(is_member, 1, 0.3),
        ).iloc[np.argsort(is_member.to_numpy(), kind="stable")]
        off_the_axes = (genes[["x", "y"]] / reach).abs().min(axis="columns").sort_values(ascending=False)
        to_name = off_the_axes.index[off_the_axes.index.isin(data.drivers(result, name))]
        genes = _labelled(genes, to_name, result, limits)
        title, subtitle = labels.readable(name), f"{is_member.sum():,} ringed among {title}"
        note = "Square: a member with a negative weight." if (weights < 0).any() else ""
    return Chart(
        title=title,
        subtitle=subtitle,
        x_label=f"z-score in {x}",
        y_label=f"z-score in {y}",
        notes=[note],
        points=marks(genes),
        scale=Scale.of_probability(f"P({result.options['event']})"),
        x_limits=limits[0],
        y_limits=limits[1],
        horizontal=[0],
        vertical=[0],
    )


def _two_studies(result: EnrichmentTables, x: str | None, y: str | None) -> tuple[str, str]:
    """The named studies. In place of each None comes whichever study makes the least agreement."""
    data.require_several_studies(result)
    known = result.scores.z.columns
    rows, columns = (list(known) if name is None else [one_named(name, known, "study")] for name in (x, y))
    # Studies with no gene in common come last, and a study against itself after those.
    between = (result.agreement.fillna(2) + 4 * np.eye(len(known))).loc[rows, columns].round(12)
    row, column = np.unravel_index(between.to_numpy().argmin(), between.shape)
    return rows[row], columns[column]


def _labelled(
    genes: pd.DataFrame, to_name: pd.Index, result: EnrichmentTables, limits: tuple[Limits, Limits]
) -> pd.DataFrame:
    """Name the first genes of `to_name`, passing over any whose name would touch another."""
    places = genes.loc[to_name, ["x", "y"]] / np.ptp(limits, axis=1)
    taken: dict[str, np.ndarray] = {}
    for gene, place in zip(places.index, places.to_numpy(), strict=True):
        if len(taken) < _MOST_LABELS and all(
            (np.abs(place - other) > _LABEL_ROOM).any() for other in taken.values()
        ):
            taken[gene] = place
    symbols = wording.gene_names(result.scores)[list(taken)].map(lambda name: labels.shorten(name, 18))
    return genes.assign(label=symbols.reindex(genes.index, fill_value=""))
