"""Figures of many gene sets."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from pydes.errors import require_count, require_share
from pydes.pl import data, labels, palette, words
from pydes.pl.figures import wording
from pydes.pl.figures.arguments import named, require_kind
from pydes.pl.figures.kinds import Chart, Grid, Intervals, Scale, colour_limit, marks, named_rows
from pydes.results.enrichment import EnrichmentTables
from pydes.stats.constants import LEVEL

N_SETS = 15
_LONGEST_LIST = 21  # letters, of the studies that a finding rests on
_PALING = 2.5

Sets = int | str | Iterable[str]


def effects(result: EnrichmentTables, sets: Sets = N_SETS, *, max_q: float | None = None) -> Grid:
    """Findings x studies: the effect of each finding's leading set, with a dot where it has a direction.

    `sets` is a number of findings, or the names of any sets. Findings keep the order of ``result.findings``,
    and the best of each verdict is always among them. With no finding, the sets that came nearest are shown
    in grey. `max_q` keeps only the dots whose q-value in that study is at most this.
    """
    require_kind(result, EnrichmentTables)
    data.require_by_study(result)
    if isinstance(sets, int | np.integer):
        require_count("sets", sets)
        title, beside = _findings(result, sets)
    else:
        title, beside = "", result.sets.loc[named(sets, result.sets.index, "tested set"), ["verdict"]]
    names, verdicts, every = beside.index, beside["verdict"], data.set_effects(result)
    values, thin = every.values.loc[names], every.thin.loc[names]
    dots = data.directions(every, max_q).loc[names]
    limit = effects_limit(values.mask(thin), dots, verdicts)
    return Grid(
        title=title,
        notes=[
            f"Dot: up or down in that study{wording.at_most(max_q)}.",
            _thin_note(thin),
            wording.doubt_note(result),
        ],
        values=values,
        scale=Scale.of_change(wording.capitalised(every.scale), values.to_numpy(), limit),
        rows=set_rows(
            names, muted=verdicts == "", block=verdicts, verdict=pd.Categorical(verdicts, verdicts.unique())
        ),
        columns=list(wording.study_names(result)),
        beside=beside,
        dots=dots,
        thin=thin,
    )


def effects_limit(comparable: pd.DataFrame, dots: pd.DataFrame, verdicts: pd.Series) -> float:
    """How far the colours of some sets x studies reach."""
    limit = colour_limit(comparable.to_numpy())
    # A few real changes among many quiet cells are no outliers.
    if (called := comparable.where(dots != 0)).notna().any(axis=None):
        limit = max(limit, colour_limit(called.to_numpy()))
    if (verdicts == "").all():  # or mere noise would take the strongest colours
        limit = colour_limit(np.array([_PALING * limit]))
    return limit


def _findings(result: EnrichmentTables, n: int) -> tuple[str, pd.DataFrame]:
    """A title, and the texts beside each finding that is shown."""
    shown, n_findings = words.overview(result, n), len(result.findings)
    if shown.empty:
        return "No finding: these sets came nearest", result.sets[["verdict"]].head(n)
    sizes = shown["n_sets"].map(lambda n_sets: labels.count(n_sets, "set") if n_sets > 1 else "")
    beside = pd.DataFrame(
        {
            "verdict": shown["verdict"],
            "sets": sizes,
            "rests_on": shown.apply(partial(_reliance, result), axis=1),
        }
    )
    return f"{len(shown)} of " * (len(shown) < n_findings) + labels.count(n_findings, "finding"), beside


def _reliance(result: EnrichmentTables, finding: pd.Series) -> str:
    names = wording.study_names(result)
    needed = [name for study, name in names.items() if f", {study}, " in f", {finding['rests_on']}, "]
    if len(needed) in (0, len(names)):
        return words.reliance(result, pd.Series({"rests_on": finding["rests_on"], "doubtful": False}))
    if len(needed) == 1 or len(", ".join(needed)) <= _LONGEST_LIST:
        return f"rests on {labels.shorten(', '.join(needed), 2 * _LONGEST_LIST)}"
    return f"rests on {len(needed)} studies" + " *" * bool(finding["doubtful"])


def _thin_note(thin: pd.DataFrame) -> str:
    return f"Small tile: {wording.THIN}." if thin.any(axis=None) else ""


def top_sets(result: EnrichmentTables, sets: Sets = N_SETS, *, max_q: float = LEVEL) -> Intervals:
    """Each set's fold enrichment, as a dot whose area is its size, filled if its q-value is at most `max_q`.

    `sets` is their names, or a number of the sets that the gene-by-gene test ranks first, one of each group.
    """
    shown = _richest(result, sets, max_q)
    fold, is_called = shown["fold"].to_numpy(), shown["qvalue"].to_numpy() <= max_q
    points = {
        "row": range(len(shown)),
        "x": fold,
        "low": np.minimum(fold, 1),
        "high": np.maximum(fold, 1),
        "group": np.where(is_called, "significant", "not significant"),
        "style": np.where(is_called, "filled", "hollow"),
        "size": 13 * np.sqrt(shown["n_genes"].to_numpy() / max(shown["n_genes"].max(), 100)),
    }
    return Intervals(
        title=_count_called(result, max_q),
        x_label=f"Fold enrichment in {result.beyond_noise.adjective} genes",
        rows=set_rows(shown.index, muted=~is_called),
        beside=pd.DataFrame(
            {"genes": shown["n_genes"].map(wording.genes), "q": shown["qvalue"].map(wording.evidence)}
        ),
        points=marks(pd.DataFrame(points)),
        colours={"significant": palette.EVIDENCE, "not significant": palette.MUTED},
        reference=1,
    )


def directions(result: EnrichmentTables, sets: Sets = N_SETS, *, max_q: float = LEVEL) -> Grid:
    """Sets x studies: which way each set's genes go, from all down to all up.

    `sets` is as in :func:`top_sets`. Those with a q-value above `max_q` are named in grey.
    """
    shown = _richest(result, sets, max_q)
    thin = data.set_effects(result).thin.loc[shown.index]
    return Grid(
        title=_count_called(result, max_q),
        notes=[_thin_note(thin), wording.doubt_note(result)],
        values=result.directions.loc[shown.index],
        scale=Scale("Genes' direction", palette.DIRECTION, -1, 1, ("down", "0", "up")),
        rows=set_rows(shown.index, muted=shown["qvalue"] > max_q),
        columns=list(wording.study_names(result)),
        beside=pd.DataFrame({"q": shown["qvalue"].map(wording.evidence), "verdict": shown["verdict"]}),
        thin=thin,
    )


def qq(result: EnrichmentTables, *, max_q: float = LEVEL) -> Chart:
    """The sets' p-values against uniform ones. With nothing to find, they lie near the line or below it."""
    sets = _ranked(result, max_q)
    is_called = sets["qvalue"] <= max_q
    called, others = (
        f"q {relation} {max_q:g}: {labels.count(chosen.sum(), 'set')}"
        for relation, chosen in (("≤", is_called), (">", ~is_called))
    )
    expected = -np.log10(np.arange(1, len(sets) + 1) / (len(sets) + 1))
    observed = -np.log10(sets["pvalue"].clip(lower=1e-300))
    points = pd.DataFrame({"x": expected, "y": observed, "group": np.where(is_called, called, others)})
    return Chart(
        x_label="Expected −log10 p",
        y_label="Observed −log10 p",
        points=marks(points),
        colours={called: palette.EVIDENCE, others: palette.MISSING},
        key="",
        x_limits=(0, 1.05 * expected.max()),
        y_limits=(0, 1.05 * max(expected.max(), observed.max())),
        diagonal=True,
    )


def set_rows(names: pd.Index, **columns: object) -> pd.DataFrame:
    return named_rows(names, labels.readable_names(names), **columns)


def _ranked(result: EnrichmentTables, max_q: float) -> pd.DataFrame:
    """The sets in the order of the gene-by-gene test."""
    require_kind(result, EnrichmentTables)
    require_share("max_q", max_q, above_zero=True)
    return result.sets.sort_values(["pvalue", "fold"], ascending=[True, False], kind="stable")


def _richest(result: EnrichmentTables, sets: Sets, max_q: float) -> pd.DataFrame:
    ranked = _ranked(result, max_q)
    if isinstance(sets, int | np.integer):
        require_count("sets", sets)
        return ranked.drop_duplicates("group").head(sets)
    return ranked.loc[named(sets, ranked.index, "tested set")]


def _count_called(result: EnrichmentTables, max_q: float) -> str:
    n_called = int((result.sets["qvalue"] <= max_q).sum())
    how_many = f"{n_called:,} of {labels.count(len(result.sets), 'set')}" if n_called else "No set"
    return f"{how_many} at q ≤ {max_q:g}"
