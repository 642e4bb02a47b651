"""The forest plot of one gene set or one gene."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtr

from pydes.errors import require_share
from pydes.io.genes.identifiers import translated_positions
from pydes.pl import canvas, data, labels, palette
from pydes.pl.fitting import fitted, room
from pydes.results.enrichment import EnrichmentTables
from pydes.stats.constants import LEVEL


class _Forest(NamedTuple):
    studies: pd.DataFrame  # effect, low, high, evidence
    pooled: pd.Series | None  # a row of `overall`
    scale: str
    evidence: str
    caption: str


@fitted
def forest(result: EnrichmentTables, name: str, *, max_q: float = LEVEL, ax: Axes | None = None) -> Axes:
    """A set's or a gene's effect in each study with its 95% interval, and a diamond for the pooled effect.

    A set's point is filled if its q-value in that study is at most `max_q`, and a gene's if its p-value is.
    Scores that came without fold changes are drawn as z-scores. A gene can be named by its symbol
    whatever the studies call it. If a set and a gene share `name`, it is the set.
    """
    canvas.require_kind(result, EnrichmentTables)
    require_share("max_q", max_q, above_zero=True)
    name = str(name)
    rows, pooled, scale, evidence, caption = (_of_set if name in result.sets.index else _of_gene)(
        result, name
    )
    n_studies = len(rows)
    names, texts = list(rows.index), [_evidence(value) for value in rows["evidence"]]
    found = rows["evidence"].to_numpy() <= max_q

    ax = canvas.axes(ax, 6.5, 1.5 + 0.28 * (n_studies + 1))
    ax.axvline(0, color=palette.MUTED, linewidth=0.8, linestyle="--")
    colours = np.where(found, np.where(rows["effect"] > 0, palette.UP, palette.DOWN), palette.MUTED)
    ax.hlines(range(n_studies), rows["low"], rows["high"], list(colours))
    faces = np.where(found, colours, "white")
    width = min(5.5, 0.7 * room(ax)[1] / n_studies)
    ax.scatter(
        rows["effect"], range(n_studies), width**2, marker="s", fc=list(faces), ec=list(colours), zorder=3
    )
    if pooled is not None and np.isfinite(pooled["effect"]):
        corners = pooled[["low", "effect", "high", "effect"]].to_numpy(float)
        ax.fill(corners, n_studies + np.array([0, 0.3, 0, -0.3]), color=palette.INK, linewidth=0.5)
        names, found = [*names, "Pooled"], np.append(found, True)
        texts.append(("q = " if evidence == "p-value" else "") + _evidence(pooled["pooled_qvalue"]))
    ax.set(ylim=(len(names) - 0.5, -0.5), xlabel=scale[0].upper() + scale[1:])
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    ax.spines["left"].set_visible(False)
    canvas.title(ax, name, *filter(None, [caption]), pad=2.2 * canvas.small_font())
    canvas.name_cells(ax, names, None)
    canvas.text_column(ax, 1 + 0.6 * max(map(len, [evidence, *texts])), evidence, texts, found)
    return ax


def _evidence(value: float) -> str:
    return "not measured" if np.isnan(value) else labels.probability(value)


def _of_set(result: EnrichmentTables, name: str) -> _Forest:
    data.require_by_study(result)
    values, low, high, qvalue, _, scale = data.set_effects(result)
    columns = {"effect": values, "low": low, "high": high, "evidence": qvalue}
    studies = pd.DataFrame({column: table.loc[name] for column, table in columns.items()})
    pooled = None if result.overall is None or studies["low"].isna().all() else result.overall.T[name]
    verdict = result.sets["verdict"][name]
    return _Forest(studies, pooled, scale, "q-value", verdict and f"verdict: {verdict}")


def _of_gene(result: EnrichmentTables, asked: str) -> _Forest:
    scores, genes = result.scores, result.scores.z.index
    (position,) = translated_positions(genes, [asked])
    if position < 0:
        raise data.unknown(asked, result.sets.index.append(genes), "tested set or gene")
    name = genes[position]
    caption = "" if name == asked else name
    z = scores.z.loc[name]
    studies = pd.DataFrame({"effect": z, "low": np.nan, "high": np.nan, "evidence": 2 * ndtr(-z.abs())})
    if not data.has_fold_changes(result):
        return _Forest(studies, None, "z-score", "p-value", caption)
    effect, reach = scores.effects.loc[name], data.gene_margins(result).loc[name]
    studies = studies.assign(effect=effect, low=effect - reach, high=effect + reach)
    pooled = data.pooled_genes(result)
    return _Forest(
        studies, None if pooled is None else pooled.T[name], "log2 fold change", "p-value", caption
    )
