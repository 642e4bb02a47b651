"""The numbers behind each picture of an enrichment, which the plots and the report both draw."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pydes import hints
from pydes.errors import InputError, require_share
from pydes.pl.figures.wording import effect_name
from pydes.results.enrichment import EnrichmentTables
from pydes.results.scores import Scores
from pydes.stats.estimates import critical_t

_BINS = 61


class SetEffects(NamedTuple):
    """Sets x studies, in the order of `result.sets`. What a result does not hold is NaN."""

    values: pd.DataFrame
    low: pd.DataFrame
    high: pd.DataFrame
    qvalue: pd.DataFrame
    calls: np.ndarray  # its directions: +1, −1 or 0
    scale: str  # what the values are
    n_genes: pd.DataFrame
    thin: pd.DataFrame
    shared: pd.DataFrame  # the values, put on the same genes in every study


def set_effects(result: EnrichmentTables) -> SetEffects:
    """Fold changes if all studies have them, else z-scores. A result of format 1 has only directions."""
    sets, studies, long = result.sets.index, result.scores.z.columns, result.by_study
    blank = pd.DataFrame(np.nan, sets, studies)
    if long is None:
        calls = np.zeros(blank.shape, int)
        return SetEffects(result.directions, blank, blank, blank, calls, "direction", blank, blank > 0, blank)
    cells = sets.get_indexer(pd.Index(long["set"])), studies.get_indexer(pd.Index(long["study"]))

    def wide(column: str) -> pd.DataFrame:
        values = np.full(blank.shape, np.nan)
        values[cells] = long[column]
        return pd.DataFrame(values, sets, studies)

    effect, z, qvalue = wide("effect"), wide("z"), wide("qvalue")
    calls = wide("direction").to_numpy(int)
    coverage = wide("n_genes"), (wide("thin") > 0) & z.notna()
    if (effect.isna().all() & z.notna().any()).any():
        return SetEffects(z, blank, blank, qvalue, calls, "z-score", *coverage, blank)
    scale = f"mean {effect_name(result.scores)}"
    return SetEffects(
        effect, wide("low"), wide("high"), qvalue, calls, scale, *coverage, wide("shared_effect")
    )


def directions(effects: SetEffects, max_q: float | None) -> pd.DataFrame:
    """Sets x studies: the result's directions, or those of them whose q-value is at most `max_q`."""
    table = pd.DataFrame(effects.calls, effects.values.index, effects.values.columns)
    if max_q is None:
        return table
    require_share("max_q", max_q, above_zero=True)
    return table.where(effects.qvalue <= max_q, 0)


def telling_shared(effects: SetEffects) -> pd.DataFrame:
    """The effects on shared genes, for the sets whose own effects could mislead. The others have NaN."""
    misleads = effects.thin | (effects.shared < effects.low) | (effects.shared > effects.high)
    return effects.shared.where(misleads.any(axis="columns"), axis="index")


def gene_directions(z: pd.DataFrame | pd.Series, max_p: float) -> np.ndarray:
    """+1, −1 or 0, by each gene's own p-value in each study."""
    return np.where(2 * ndtr(-z.abs()) <= max_p, np.sign(z), 0)


def require_by_study(result: EnrichmentTables) -> None:
    if result.by_study is None:
        raise InputError(
            "This result was stored before pydes gave each set's effect in each study. "
            f"Give its scores to {hints.name('pydes.enrich')} again."
        )


def has_fold_changes(result: EnrichmentTables) -> bool:
    """Whether every study has them, so that genes can be drawn on that one scale."""
    return bool(result.scores.effects.notna().any().all())


def gene_margins(result: EnrichmentTables) -> pd.DataFrame:
    """Genes x studies: half of each 95% interval, from the t-distribution that gave that study's z-scores."""
    scores = result.scores
    errors = scores.errors.where(scores.errors > 0)
    return errors * critical_t(scores.df.to_numpy())


def pooled_genes(result: EnrichmentTables) -> pd.DataFrame | None:
    """Each gene's meta-analysis. A result of format 1 lacks the standard errors for one."""
    if result.by_study is None:
        return None
    options = {name: result.options[name] for name in ("center", "independent") if name in result.options}
    return result.scores.meta_analysis(**options).reindex(result.scores.z.index)


def correlations(result: EnrichmentTables) -> pd.DataFrame:
    """The agreement between studies, with like studies side by side."""
    table = result.agreement
    if len(table) <= 2:
        return table
    from scipy.cluster.hierarchy import leaves_list, linkage

    distances = 1 - table.fillna(0).to_numpy()[np.triu_indices(len(table), 1)]
    order = leaves_list(linkage(distances.clip(0), "average", optimal_ordering=True))
    return table.iloc[order, order]


class Histogram(NamedTuple):
    """One study's z-scores as a density, and the fitted density of each state on a finer grid."""

    edges: np.ndarray
    density: np.ndarray
    grid: np.ndarray
    states: dict[str, np.ndarray]


def histograms(result: EnrichmentTables | Scores, studies: Sequence[str]) -> dict[str, Histogram]:
    """All on one range of z, which leaves out at most 1% of any study's genes."""
    z = (result if isinstance(result, Scores) else result.scores).z[list(studies)]
    reach = max(4.0, float(np.ceil(z.abs().quantile(0.99).max())))
    edges, grid = np.linspace(-reach, reach, _BINS + 1), np.linspace(-reach, reach, 2 * _BINS + 1)
    found = {}
    for study in studies:
        values = z[study].dropna()
        density = np.histogram(values, edges)[0] / len(values) / np.diff(edges)
        states = {} if isinstance(result, Scores) else _states(result.model.parameters.T[study], grid)
        found[study] = Histogram(edges, density, grid, states)
    return found


def _states(fit: pd.Series, grid: np.ndarray) -> dict[str, np.ndarray]:
    return {"null": fit["null_share"] * _normal(grid, 0, 1)} | {
        state: fit[f"{state}_share"] * _normal(grid, fit[f"{state}_mean"], fit[f"{state}_sd"])
        for state in ("up", "down")
    }


def _normal(x: np.ndarray, mean: float, sd: float) -> np.ndarray:
    return np.exp(-0.5 * ((x - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))


def first_set(result: EnrichmentTables) -> str:
    """The first finding, or with none, the set that came nearest."""
    return str((result.findings if len(result.findings) else result.sets).index[0])


def members(result: EnrichmentTables, name: str) -> pd.Series:
    """The weight of each gene of a set that any study measured."""
    row = result.measured_membership[[result.sets.index.get_loc(name)]]
    return pd.Series(row.data, result.scores.z.dropna(how="all").index[row.indices], float)


def drivers(result: EnrichmentTables, name: str) -> pd.Index:
    return pd.Index(result.drivers.loc[result.drivers["set"] == name, "gene"])


def require_several_studies(result: EnrichmentTables) -> None:
    if result.scores.z.shape[1] < 2:
        raise InputError("This plot compares studies, and the result has only one.")
