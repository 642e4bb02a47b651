"""Figures of one set's or one gene's effect in each study."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pydes import hints
from pydes.errors import InputError, require_share
from pydes.io.genes.identifiers import translated_positions
from pydes.pl import data, labels, palette
from pydes.pl.figures import wording
from pydes.pl.figures.arguments import aligned, identifier, line_colours, named, require_kind, unknown
from pydes.pl.figures.kinds import Chart, Intervals, curves, marks, named_rows
from pydes.results.enrichment import EnrichmentTables
from pydes.stats.constants import LEVEL

_SIDES = {1: "up", -1: "down", 0: "neither"}


class _Estimates(NamedTuple):
    title: str
    subtitle: str
    scale: str
    studies: pd.DataFrame  # x, low, high, direction, thin, shared and evidence; for a set also n_genes
    letter: str  # whether the evidence is a p-value or a q-value
    filled: str  # what a direction means
    pooled: pd.Series | None  # a row of `overall`


def forest(result: EnrichmentTables, name: str | None = None, *, max_q: float | None = None) -> Intervals:
    """A set's or a gene's effect in each study with its 95% interval, and a diamond for the pooled effect.

    By default this is the first finding. A set's point is filled where it has a direction, and a gene's
    where its p-value is at most 0.05. `max_q` sets a limit of your own on those q-values or p-values.
    Where studies measure different genes of a set, a cross shows each one's effect on the same genes.

    Scores that came without fold changes are drawn as z-scores. A gene can be named by its symbol whatever
    the studies call it. If a set and a gene share `name`, it is the set.
    """
    found = _estimates(result, name, max_q)
    studies = found.studies.assign(row=range(len(found.studies)))
    is_called = studies["direction"] != 0
    rows = named_rows(studies.index, list(wording.study_names(result)), muted=~is_called)
    beside = pd.DataFrame({"evidence": studies["evidence"].apply(wording.evidence, letter=found.letter)})
    if "n_genes" in studies:
        beside.insert(0, "genes", studies["n_genes"].map(wording.genes))
    points = [
        studies[["row", "x", "low", "high"]].assign(
            group=studies["direction"].map(_SIDES),
            shape="square",
            style=np.where(is_called, "filled", "hollow"),
            size=np.where(studies["thin"], 3, 5.5),
        )
    ]
    notes = [found.filled, f"Small square: {wording.THIN}." if studies["thin"].any() else ""]
    if (shared := studies["shared"]).notna().any():
        points.append(studies[["row"]].assign(x=shared, group="on the same genes", shape="cross", size=5))
        notes.append("Cross: the effect on the same genes in every study.")
    if len(studies) > 1 and found.pooled is not None and np.isfinite(found.pooled["effect"]):
        pooled = found.pooled.rename({"effect": "x"})[["x", "low", "high"]].astype(float).to_frame().T
        points.append(pooled.assign(row=len(rows), group="pooled", shape="diamond", size=7))
        rows = pd.concat([rows, named_rows(pd.Index(["Pooled"], name="study"), ["Pooled"])])
        pooled_evidence = {"evidence": wording.evidence(found.pooled["pooled_qvalue"])}
        beside = pd.concat([beside, pd.DataFrame(pooled_evidence, ["Pooled"])]).fillna("")
    return Intervals(
        title=found.title,
        subtitle=found.subtitle,
        x_label=wording.capitalised(found.scale),
        notes=[*notes, wording.doubt_note(result)],
        rows=rows,
        beside=beside,
        points=pd.concat(map(marks, points), ignore_index=True).dropna(subset="x"),
        colours={"up": palette.UP, "down": palette.DOWN, "neither": palette.MUTED}
        | dict.fromkeys(["pooled", "on the same genes"], palette.INK),
    )


def trend(
    result: EnrichmentTables,
    name: str,
    x: Mapping[str, float] | Sequence[float] | pd.Series,
    *,
    by: Mapping[str, str] | Sequence[str] | pd.Series | None = None,
    x_label: str = "",
) -> Chart:
    """A set's or a gene's effect and 95% interval against time or dose, with a line for each condition.

    Parameters
    ----------
    x
        Each study's time or dose, as in ``{"day 2": 2, "day 4": 4}``. Studies that it omits are left out.
    by
        Each study's condition. Without it, studies that share an `x` are put on different lines by their
        names: "treated: day 2" joins "treated: day 4".
    x_label
        What `x` is, such as "Day".
    """
    found = _estimates(result, name, None)
    studies = found.studies.rename(columns={"x": "y"}).assign(x=_places(x, found.studies.index))
    studies = studies.dropna(subset="x")
    lines = _lines_by_name(studies["x"]) if by is None else aligned(by, found.studies.index, "by", "study")
    studies = studies.assign(group=lines.dropna().map(str)).dropna(subset=["group", "y"])
    if studies.empty:
        raise InputError(f"None of these studies measured {found.title}.")
    if len(twins := studies.index[studies.duplicated(["group", "x"], keep=False)]):
        raise InputError(
            f"{twins[0]!r} has the same {hints.parameter('x')} as another study on its line. "
            f"Give each study's condition as {hints.parameter('by')}, or pool replicate studies."
        )
    colours = line_colours(studies["group"].unique(), "by")
    studies = studies.sort_values("x", kind="stable").reset_index()
    thin, columns = studies["thin"], ["study", "group", "x", "y", "low", "high"]
    points = studies[columns].assign(
        shape=np.where(thin, "cross", "circle"),
        style=np.where(studies["direction"] != 0, "filled", "hollow"),
        size=5,
    )
    return Chart(
        title=found.title,
        x_label=x_label,
        y_label=wording.capitalised(found.scale),
        notes=[found.filled, f"Cross: {wording.THIN}." if thin.any() else ""],
        lines=curves(studies.loc[~thin, columns[:4]]),
        points=marks(points),
        colours=colours,
        key="" if len(colours) > 1 else None,
        horizontal=[0],
    )


def _places(x: object, studies: pd.Index) -> pd.Series:
    if isinstance(x, Mapping) or (isinstance(x, pd.Series) and not isinstance(x.index, pd.RangeIndex)):
        named(list(x.keys()), studies, "study")
    given = aligned(x, studies, "x", "study")
    places = pd.to_numeric(given.astype(object), errors="coerce").astype(float)
    if not np.isfinite(places[given.notna()]).all():
        raise InputError(
            f"{hints.parameter('x')} must give a number to each study, such as its time or dose."
        )
    return places


def _lines_by_name(places: pd.Series) -> pd.Series:
    """One line, unless studies share places. Then each name, less its place and the words that all share."""
    if places.is_unique:
        return pd.Series("", places.index)
    words = {
        study: re.findall(
            r"[^\s:_,]+", re.sub(rf"(?<![\d.])0*{re.escape(f'{x:g}')}(?![\d.])", " ", str(study))
        )
        for study, x in places.items()
    }
    common = set.intersection(*map(set, words.values()))
    return pd.Series(
        {study: " ".join(word for word in own if word not in common) for study, own in words.items()}
    )


def _estimates(result: EnrichmentTables, name: str | None, max_q: float | None) -> _Estimates:
    require_kind(result, EnrichmentTables)
    if pd.api.types.is_list_like(name):
        raise InputError("This plot shows one set or gene, not several.")
    asked = data.first_set(result) if name is None else str(name)
    own = identifier(asked, result.sets.index)
    return (
        _of_gene(result, asked, LEVEL if max_q is None else max_q)
        if own is None
        else _of_set(result, own, max_q)
    )


def _of_set(result: EnrichmentTables, name: str, max_q: float | None) -> _Estimates:
    data.require_by_study(result)
    every = data.set_effects(result)
    tables = {
        "x": every.values,
        "low": every.low,
        "high": every.high,
        "direction": data.directions(every, max_q),
        "thin": every.thin,
        "shared": data.telling_shared(every),
        "evidence": every.qvalue,
        "n_genes": every.n_genes,
    }
    studies = pd.DataFrame({column: table.loc[name] for column, table in tables.items()})
    pooled = None if result.overall is None or studies["low"].isna().all() else result.overall.T[name]
    filled = f"Filled: up or down in that study{wording.at_most(max_q)}."
    subtitle = wording.verdict(result, name)
    studies = studies.rename_axis("study")
    return _Estimates(labels.readable(name), subtitle, every.scale, studies, "q", filled, pooled)


def _of_gene(result: EnrichmentTables, asked: str, max_p: float) -> _Estimates:
    require_share("max_q", max_p, above_zero=True)
    scores, genes = result.scores, result.scores.z.index
    (position,) = translated_positions(genes, [asked])
    if position < 0:
        raise unknown(asked, result.sets.index.append(genes), "tested set or gene")
    gene = genes[position]
    symbol, z = wording.gene_names(scores)[gene], scores.z.loc[gene].rename_axis("study")
    pvalues = 2 * ndtr(-z.abs())
    studies = pd.DataFrame({"x": z, "low": np.nan, "high": np.nan, "thin": False, "shared": np.nan})
    studies = studies.assign(evidence=pvalues, direction=data.gene_directions(z, max_p))
    scale, pooled = "z-score", None
    if data.has_fold_changes(result):
        effect, reach = scores.effects.loc[gene], data.gene_margins(result).loc[gene]
        studies = studies.assign(x=effect, low=effect - reach, high=effect + reach)
        scale, every = wording.effect_name(scores), data.pooled_genes(result)
        pooled = None if every is None else every.loc[gene]
    filled = f"Filled: p ≤ {max_p:g}, not adjusted."
    return _Estimates(symbol, "" if symbol == gene else gene, scale, studies, "p", filled, pooled)
