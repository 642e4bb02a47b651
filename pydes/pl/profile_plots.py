"""Plots of modules and latent processes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import blended_transform_factory

from pydes.errors import InputError
from pydes.pl import canvas, data, labels, palette, profile_data

if TYPE_CHECKING:
    from pydes.api.modules import Modules
    from pydes.api.processes import Processes

_MOST_NAMED_ROWS = 100
_MOST_PANELS = 12


def module_heatmap(modules: "Modules", *, ax: Axes | None = None) -> Axes:
    """The clustered profiles, module by module, beside their dendrogram if the method was hierarchical."""
    canvas.require_kind(modules, "Modules")
    table, blocks = profile_data.ordered_profiles(modules)
    is_named = len(table) <= _MOST_NAMED_ROWS
    ax = canvas.axes(ax, 4 + _width(table), 2 + (0.14 * len(table) if is_named else 6))
    image = canvas.heat_map(ax, table.to_numpy(), palette.DIRECTION, data.colour_limit(table.to_numpy()))
    ax.set_yticks([])
    ax.hlines(blocks["start"][1:] - 0.5, *ax.get_xlim(), color=palette.INK, linewidth=0.5)

    rows, columns = _nouns(modules)
    canvas.title(ax, f"{labels.count(len(table), rows)} in {labels.count(len(blocks), 'module')}")
    names = [labels.shorten(name, 24) for name in table.index] if is_named else []
    gap = 0.15 + 0.009 * canvas.small_font() * max(map(len, names), default=0)
    canvas.colour_bar(ax, image, _scale_name(modules), gap)
    if modules.linkage is not None:
        _draw_tree(ax, profile_data.dendrogram(modules.linkage))
    if table.shape[1] <= 2 * _MOST_NAMED_ROWS:
        canvas.name_cells(ax, None, table.columns)
    else:
        ax.set(xticks=[], xlabel=labels.count(table.shape[1], columns))
    row_height = canvas.final_room(ax)[1] / len(table)
    _name_blocks(ax, blocks, row_height)
    if is_named:
        ax.yaxis.tick_right()
        canvas.name_ticks(ax.yaxis, names, row_height)
    return ax


def _draw_tree(ax: Axes, links: np.ndarray) -> None:
    tree = canvas.side_panel(ax, "left", 0.042 * canvas.small_font(), min(canvas.room(ax)[0] / 72 / 5, 1.1))
    tree.add_collection(LineCollection(list(links), colors=palette.INK, linewidths=0.5))
    tree.set(xlim=(1.02 * links[..., 0].max() + 1e-9, 0), ylim=ax.get_ylim())
    tree.set_axis_off()


def _name_blocks(ax: Axes, blocks: pd.DataFrame, row_height: float) -> None:
    """Name each module at its left, largest first, wherever the name would not touch another."""
    size, taken = canvas.small_font(), list[float]()
    beside = blended_transform_factory(canvas.inches_from(ax, 0, 0), ax.transData)
    middles = blocks["start"] + (blocks["size"] - 1) / 2
    for name in blocks.sort_values("size", ascending=False, kind="stable").index:
        if all(abs(middles[name] - other) * row_height >= size for other in taken):
            taken.append(middles[name])
            ax.text(-0.04, middles[name], name, transform=beside, ha="right", va="center", size=size)


def module_profiles(
    modules: "Modules", names: Sequence[str] | None = None, *, ax: Axes | None = None
) -> Axes:
    """A panel for each of the 12 largest modules, or the named ones: its center and its members' middle 80%.

    For the partial model, dots show each experiment's relevance: the larger and darker, the more it defines
    the module.
    """
    canvas.require_kind(modules, "Modules")
    centers, (member, _) = modules.centers, _nouns(modules)
    shown = (
        list(centers.index[:_MOST_PANELS]) if names is None else data.named(names, centers.index, "module")
    )
    n_columns = max(min(int(np.ceil(np.sqrt(len(shown)))), 90 // centers.shape[1], 4), 1)
    size = (1.8 + n_columns * max(0.13 * centers.shape[1], 2), 1.8 + 1.1 * -(-len(shown) // n_columns))
    ax = canvas.axes(ax, min(size[0], 14), size[1])
    bands = {name: profile_data.band(modules, name) for name in shown}
    reach = 1.05 * np.nanmax(np.abs([[*bands[name], centers.loc[name]] for name in shown])) or 1
    x, width = np.arange(centers.shape[1]), canvas.room(ax)[0] / n_columns

    panels = canvas.panel_grid(ax, len(shown), n_columns)
    for panel, name in zip(panels, shown, strict=True):
        panel.axhline(0, color=palette.MUTED, linewidth=0.5)
        panel.fill_between(x, *bands[name], color=palette.FAINT, linewidth=0)
        panel.plot(x, centers.loc[name], color=palette.INK, linewidth=1)
        panel.set(xlim=(-0.5, len(x) - 0.5), ylim=(-reach, reach), xticks=[])
        panel.yaxis.set_major_locator(MaxNLocator(3, symmetric=True))
        canvas.panel_title(panel, f"{name}: {labels.count(modules.summary['size'][name], member)}", width)
        if modules.relevance is not None:
            relevance, colours = modules.relevance.loc[name], canvas.colour_map(palette.PROBABILITY)
            areas = 3 + 22 * relevance
            dots = panel.scatter(
                x, centers.loc[name], areas, relevance, cmap=colours, vmin=0, vmax=1, zorder=3
            )
    for panel in panels[-n_columns:]:
        _name_experiments(panel, centers.columns, width)
    ax.set_ylabel(_scale_name(modules), labelpad=3 * canvas.small_font())
    if modules.relevance is not None:
        canvas.colour_bar(ax, dots, "Relevance", gap=0)
    if len(shown) < len(centers):
        canvas.title(ax, f"{len(shown)} of {len(centers)} modules")
    return ax


def _name_experiments(panel: Axes, names: pd.Index, width: float) -> None:
    canvas.name_ticks(
        panel.xaxis, [labels.shorten(name, 24) for name in names], width / len(names), rotation=90
    )


def bic(result: "Modules | Processes", *, ax: Axes | None = None) -> Axes:
    """The BIC of each number of modules or processes that was tried. Lower is better."""
    canvas.require_kind(result, "Modules", "Processes")
    if result.bic is None:
        method = result.options["method"]
        raise InputError(f"The {method} method has no BIC. Cluster with method='mixture' or 'partial'.")
    curve = result.bic["bic"].sort_index()
    ax = canvas.axes(ax, 4.5, 3.3)
    ax.plot(curve.index, curve, "o-", color=palette.MUTED, markersize=4, linewidth=1)
    chosen = curve[curve.index == result.k]
    ax.plot(chosen.index, chosen, "o", color=palette.EVIDENCE, markersize=9, label=f"chosen: {result.k}")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(lambda value, _: labels.number(value, ",.0f"))
    ax.set(xlabel=f"Number of {type(result).__name__.lower()}", ylabel="BIC (lower is better)")
    ax.legend(frameon=False, fontsize=canvas.small_font())
    return ax


def activities(processes: "Processes", *, ax: Axes | None = None) -> Axes:
    """Processes x experiments: each process's activity, with its size and share of the variance."""
    canvas.require_kind(processes, "Processes")
    table, summary = processes.activities, processes.summary
    ax = canvas.axes(ax, 3.4 + _width(table), 2 + 0.25 * len(table))
    if table.empty:
        ax.text(0.5, 0.5, "No process stands out from the noise.", ha="center", transform=ax.transAxes)
        ax.set_axis_off()
        return ax
    image = canvas.heat_map(ax, table.to_numpy(), palette.DIRECTION, data.colour_limit(table.to_numpy()))
    names = [
        f"{name} ({labels.count(summary['n_genes'][name], 'gene')}, {summary['variance_share'][name]:.1%})"
        for name in table.index
    ]
    ax.set_ylabel("Process (size, share of variance)", fontsize=canvas.small_font())
    canvas.colour_bar(ax, image, "Activity (SD)")
    canvas.name_cells(ax, names, table.columns)
    return ax


def _width(table: pd.DataFrame) -> float:
    return float(np.clip(0.11 * table.shape[1], 2.5, 9))


def _nouns(modules: "Modules") -> tuple[str, str]:
    """What the rows of the profiles are, and what the columns are."""
    return ("gene", "experiment") if modules.options["axis"] == "genes" else ("experiment", "gene")


def _scale_name(modules: "Modules") -> str:
    return "Standardised value" if modules.options["standardize"] else "Value"
