"""Plots of an enrichment's gene sets."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pydes.errors import require_count, require_share
from pydes.pl import canvas, data, findings, labels, palette
from pydes.pl.fitting import fitted, room
from pydes.results.enrichment import EnrichmentTables
from pydes.stats.constants import LEVEL

_ROW = 0.32  # inches, for a name on two lines


@fitted
def effects(
    result: EnrichmentTables,
    sets: int | Iterable[str] = 15,
    *,
    max_q: float = LEVEL,
    ax: Axes | None = None,
) -> Axes:
    """Sets x studies: each set's effect in each study, with a dot where its q-value is at most `max_q`.

    `sets` is their names, or a number of sets, which are shared out among the verdicts.
    """
    canvas.require_kind(result, EnrichmentTables)
    data.require_by_study(result)
    require_share("max_q", max_q, above_zero=True)
    if isinstance(sets, int | np.integer):
        require_count("sets", sets)
        sets = findings.overview(result, findings.of(result), sets)
    shown, every = data.chosen_sets(result, sets), data.set_effects(result)
    table, verdicts = every.values.loc[shown.index], list(shown["verdict"])
    ax = canvas.axes(ax, 5.8 + _columns_width(table), 0.9 + _names_height(table) + _ROW * len(table))
    limit = data.colour_limit(table.to_numpy())
    image = canvas.heat_map(ax, table.to_numpy(), palette.DIRECTION, limit)
    label = f"{every.scale[0].upper()}{every.scale[1:]}"
    canvas.colour_bar(ax, image, label, gap=7.5 * canvas.small_font() / 72)
    ax.set_title(f"• q ≤ {max_q:g}", fontsize="medium", loc="right")
    canvas.name_cells(ax, table.index, table.columns)
    canvas.text_column(ax, 6.5, "verdict", verdicts, np.array(verdicts) != "")

    rows, columns = np.nonzero(every.qvalue.loc[shown.index].to_numpy() <= max_q)
    is_dark = np.abs(table.to_numpy()[rows, columns]) > palette.DARK * limit
    width = min(4, 0.4 * np.divide(canvas.final_room(ax), table.shape[::-1]).min())
    ax.scatter(columns, rows, width**2, list(np.where(is_dark, "white", palette.INK)), linewidths=0)
    return ax


@fitted
def top_sets(
    result: EnrichmentTables,
    sets: int | Iterable[str] = 15,
    *,
    max_q: float = LEVEL,
    ax: Axes | None = None,
) -> Axes:
    """Each set's fold enrichment, as a dot whose area is its size, filled if its q-value is at most `max_q`.

    `sets` is their names, or a number of the best sets, of which each group that shares drivers gives one.
    """
    canvas.require_kind(result, EnrichmentTables)
    shown = data.chosen_sets(result, sets)
    found = data.is_significant(shown, max_q)
    ax = canvas.axes(ax, 7.5, 1.3 + _ROW * len(shown))
    rows = np.arange(len(shown))
    spacing = room(ax)[1] / len(shown)
    areas = shown["n_genes"] * min(4, min(spacing, 20) ** 2 / shown["n_genes"].max())

    ax.axvline(1, color=palette.MUTED, linewidth=0.8, linestyle="--")
    ax.hlines(rows, 1, shown["fold"], color=palette.FAINT, zorder=1)
    faces = np.where(found, palette.EVIDENCE, "white")
    edges = np.where(found, palette.EVIDENCE, palette.MUTED)
    ax.scatter(shown["fold"], rows, areas, facecolors=faces, edgecolors=list(edges), zorder=3)
    low, high = min(shown["fold"].min(), 1), max(shown["fold"].max(), 1.2)
    ax.set(xlim=(low - 0.1 * (high - low), high + 0.1 * (high - low)), ylim=(len(shown) - 0.5, -0.5))
    ax.set_xlabel(f"Fold enrichment in {findings.event_name(result.options)} genes")
    ax.spines["left"].set_visible(False)
    _count_found(ax, result, max_q)
    canvas.name_cells(ax, shown.index, None)
    canvas.text_column(ax, 4, "genes", [str(size) for size in shown["n_genes"]], found)
    canvas.text_column(ax, 9.5, "q-value", [labels.probability(q) for q in shown["qvalue"]], found)
    return ax


@fitted
def directions(
    result: EnrichmentTables,
    sets: int | Iterable[str] = 15,
    *,
    max_q: float = LEVEL,
    ax: Axes | None = None,
) -> Axes:
    """Sets x studies: which way each set's genes go, from all down to all up.

    `sets` is as in :func:`top_sets`. Those with a q-value above `max_q` are named in grey.
    """
    canvas.require_kind(result, EnrichmentTables)
    shown = data.chosen_sets(result, sets)
    table, found = result.directions.loc[shown.index], data.is_significant(shown, max_q)
    ax = canvas.axes(ax, 5.6 + _columns_width(table), 0.9 + _names_height(table) + _ROW * len(table))
    image = canvas.heat_map(ax, table.to_numpy(), palette.DIRECTION, 1)
    key = canvas.colour_bar(ax, image, "Direction of the genes", gap=6.5 * canvas.small_font() / 72)
    key.set_yticks([-1, 0, 1], ["down", "0", "up"])
    _count_found(ax, result, max_q)
    canvas.name_cells(ax, table.index, table.columns)
    canvas.text_column(ax, 5, "q-value", [labels.probability(q) for q in shown["qvalue"]], found)
    return ax


@fitted
def set_heatmap(
    result: EnrichmentTables,
    name: str | None = None,
    *,
    max_genes: int | None = 40,
    values: str = "z",
    ax: Axes | None = None,
) -> Axes:
    """One set's genes x studies, with its drivers on top and each gene's probability of the event beside it.

    By default this is the best set. Of a large one, the `max_genes` most probable genes are shown, or all
    if that is None. `values` is "z" or "effects".
    """
    canvas.require_kind(result, EnrichmentTables)
    if max_genes is not None:
        require_count("max_genes", max_genes)
    row = data.chosen_sets(result, 1 if name is None else [name]).iloc[0]
    genes = data.set_genes(result, str(row.name), max_genes, values)
    table, is_driver = genes.values, np.arange(len(genes.values)) < genes.n_drivers
    ax = canvas.axes(ax, 4 + _columns_width(table), 1 + _names_height(table) + 0.15 * max(len(table), 8))
    image = canvas.heat_map(ax, table.to_numpy(), palette.DIRECTION, genes.limit)
    if 0 < genes.n_drivers < len(table):
        ax.axhline(genes.n_drivers - 0.5, color=palette.INK, linewidth=0.8)

    bars = canvas.side_panel(ax, "right", 0.12, 0.065 * canvas.small_font())
    bars.barh(
        range(len(table)), genes.probability, color=np.where(is_driver, palette.EVIDENCE, palette.MISSING)
    )
    bars.set(xlim=(0, 1), xticks=[0, 1], ylim=ax.get_ylim(), yticks=[])
    bars.set_xlabel(f"P({result.options['event']})", fontsize=canvas.small_font())
    canvas.colour_bar(
        ax, image, "z-score" if values == "z" else "log2 fold change", gap=0.3 + 0.065 * canvas.small_font()
    )
    verdict = "" if row["qvalue"] <= LEVEL else ", not significant"
    evidence = f"fold {row['fold']:.1f}, q = {labels.probability(row['qvalue'])}{verdict}"
    canvas.title(ax, str(row.name), evidence, genes.caption)
    canvas.name_cells(ax, table.index, table.columns)
    canvas.grey_names(ax, is_driver)
    return ax


@fitted
def qq(result: EnrichmentTables, *, max_q: float = LEVEL, ax: Axes | None = None) -> Axes:
    """The sets' p-values against uniform ones. With nothing to find, they lie near the line or below it."""
    canvas.require_kind(result, EnrichmentTables)
    points = data.quantiles(result)
    found = data.is_significant(points, max_q)
    ax = canvas.axes(ax, 4, 4)
    ax.axline((0, 0), slope=1, color=palette.MUTED, linewidth=0.8, linestyle="--")
    for chosen, colour, relation in ((found, palette.EVIDENCE, "≤"), (~found, palette.MISSING, ">")):
        label = f"q {relation} {max_q:g}: {labels.count(chosen.sum(), 'set')}"
        ax.scatter(
            points["expected"][chosen], points["observed"][chosen], 14, colour, linewidths=0, label=label
        )
    reach = points["expected"].max()
    ax.set(xlim=(0, 1.05 * reach), ylim=(0, 1.05 * max(reach, points["observed"].max())))
    ax.set(xlabel="Expected −log10 p", ylabel="Observed −log10 p")
    ax.legend(loc="upper left", frameon=False, fontsize=canvas.small_font(), handletextpad=0)
    return ax


def _columns_width(table: pd.DataFrame) -> float:
    return max(0.17 * table.shape[1], min(0.36 * table.shape[1], 3), 1.4)


def _names_height(table: pd.DataFrame) -> float:
    return 0.3 + 0.07 * min(max(map(len, table.columns)), 36)


def _count_found(ax: Axes, result: EnrichmentTables, max_q: float) -> None:
    n_found = int(data.is_significant(result.sets, max_q).sum())
    how_many = f"{n_found:,} of {labels.count(len(result.sets), 'set')}" if n_found else "No set"
    ax.set_title(f"{how_many} at q ≤ {max_q:g}", fontsize="medium", loc="right")
