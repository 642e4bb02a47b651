"""The numbers behind each picture of an enrichment, which the plots and the report both draw."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing, require_choice, require_count, require_share
from pydes.pl import labels
from pydes.results.enrichment import EnrichmentTables
from pydes.stats.constants import LEVEL
from pydes.stats.estimates import critical_t

_BINS = 61


def named(names: str | Iterable[str], known: pd.Index, what: str) -> list[str]:
    """One name or several, as a list. An unknown name is refused."""
    wanted = [str(name) for name in (names if pd.api.types.is_list_like(names) else [names])]
    if not wanted:
        raise InputError(f"Name at least one {what}.")
    for name in wanted:
        if name not in known:
            raise unknown(name, known, what)
    return list(dict.fromkeys(wanted))


def unknown(name: str, known: pd.Index, what: str) -> InputError:
    """A refusal, with the nearest known names."""
    near = [it for it in known if name.casefold() in it.casefold()] or get_close_matches(name, list(known))
    advice = f"Did you mean {listing(near, 3)}?" if near else f"It has {listing(known)}."
    return InputError(f"The result has no {what} named {name!r}. {advice}")


def chosen_sets(result: EnrichmentTables, sets: int | str | Iterable[str]) -> pd.DataFrame:
    """The rows of `result.sets` for a number of the best sets, one of each group, or for the named ones."""
    if isinstance(sets, int | np.integer):
        require_count("sets", sets)
        return result.sets.drop_duplicates("group").head(sets)
    return result.sets.loc[named(sets, result.sets.index, "tested set")]


def is_significant(sets: pd.DataFrame, max_q: float) -> np.ndarray:
    require_share("max_q", max_q, above_zero=True)
    return sets["qvalue"].to_numpy() <= max_q


class SetEffects(NamedTuple):
    """Sets x studies, in the order of `result.sets`. What a result does not hold is NaN."""

    values: pd.DataFrame
    low: pd.DataFrame
    high: pd.DataFrame
    qvalue: pd.DataFrame
    calls: np.ndarray  # 1 where a set is significantly up in a study, −1 where it is down, and else 0
    scale: str  # what the values are


def set_effects(result: EnrichmentTables) -> SetEffects:
    """Fold changes if all studies have them, else z-scores. A result of format 1 has only directions."""
    sets, studies, long = result.sets.index, result.scores.z.columns, result.by_study
    blank = pd.DataFrame(np.nan, sets, studies)
    if long is None:
        return SetEffects(result.directions, blank, blank, blank, np.zeros(blank.shape, int), "direction")
    cells = sets.get_indexer(pd.Index(long["set"])), studies.get_indexer(pd.Index(long["study"]))

    def wide(column: str) -> pd.DataFrame:
        values = np.full(blank.shape, np.nan)
        values[cells] = long[column]
        return pd.DataFrame(values, sets, studies)

    effect, z, qvalue = wide("effect"), wide("z"), wide("qvalue")
    calls = np.where(qvalue <= LEVEL, np.sign(z), 0).astype(int)
    if (effect.isna().all() & z.notna().any()).any():
        return SetEffects(z, blank, blank, qvalue, calls, "z-score")
    return SetEffects(effect, wide("low"), wide("high"), qvalue, calls, "mean log2 fold change")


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
    scores = result.scores
    return None if result.by_study is None else scores.meta_analysis().reindex(scores.z.index)


class SetGenes(NamedTuple):
    """The genes that are shown of one set: its drivers, with like profiles together, then the rest."""

    values: pd.DataFrame
    probability: np.ndarray
    n_drivers: int
    limit: float  # of the colour scale
    caption: str


def set_genes(result: EnrichmentTables, name: str, max_genes: int | None, values: str = "z") -> SetGenes:
    require_choice("values", values, ("z", "effects"))
    members = result.members[name]
    z, probability = result.scores.z.loc[members], result.genes["probability"].loc[members].to_numpy()
    is_driver = members.isin(result.drivers.loc[result.drivers["set"] == name, "gene"])
    # Many probabilities round to 1 or 0, and among those the strongest genes are the ones to show.
    order = np.lexsort((-np.nansum(np.abs(z.to_numpy()), axis=1), -probability.round(3), ~is_driver))
    order, n_drivers = order[:max_genes], int(is_driver.sum())
    order[:n_drivers] = order[:n_drivers][_along_main_contrast(z.to_numpy()[order[:n_drivers]])]

    table = z.iloc[order] if values == "z" else result.scores.effects.loc[members[order]]
    if table.isna().all(axis=None):
        raise InputError(f"These scores came without effect sizes. Use {hints.argument('values', 'z')}.")
    limit = colour_limit(table.to_numpy())
    caption = f"{labels.count(n_drivers, 'driver')} among {labels.count(len(members), 'gene')}"
    if len(order) < len(members):
        caption += f" (top {len(order)} shown)"
    limit = min(max(limit, 3), 8) if values == "z" else limit
    return SetGenes(table, probability[order], min(n_drivers, len(order)), limit, caption)


def _along_main_contrast(z: np.ndarray) -> np.ndarray:
    """Order genes on the first principal axis of their signs, so that opposite patterns fall apart."""
    if len(z) < 2:
        return np.arange(len(z))
    signs = np.tanh(np.nan_to_num(z) / 3)
    position = signs @ np.linalg.svd(signs, full_matrices=False)[2][0]
    return np.argsort(-(position * np.sign(position[0])).round(9), kind="stable")


def colour_limit(values: np.ndarray) -> float:
    """A round number that covers all but the most extreme values."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(f"{np.quantile(sizes, 0.95):.2g}") if len(sizes) else 1.0


def correlations(result: EnrichmentTables) -> pd.DataFrame:
    """The agreement between studies, with like studies side by side where there are too many to scan."""
    table = result.agreement
    if len(table) <= 8:
        return table
    from scipy.cluster.hierarchy import leaves_list, linkage

    distances = 1 - table.fillna(0).to_numpy()[np.triu_indices(len(table), 1)]
    order = leaves_list(linkage(distances, "average"))
    return table.iloc[order, order]


def two_studies(result: EnrichmentTables, x: str | None, y: str | None) -> tuple[str, str]:
    """The named studies. In place of each None comes whichever study makes the least agreement."""
    known = result.scores.z.columns
    rows, columns = (list(known) if name is None else named([name], known, "study") for name in (x, y))
    # Studies with no gene in common come last, and a study against itself after those.
    between = (result.agreement.fillna(2) + 4 * np.eye(len(known))).loc[rows, columns].round(12)
    row, column = np.unravel_index(between.to_numpy().argmin(), between.shape)
    return rows[row], columns[column]


class Histogram(NamedTuple):
    """One study's z-scores as a density, and the fitted density of each state on a finer grid."""

    edges: np.ndarray
    density: np.ndarray
    grid: np.ndarray
    states: dict[str, np.ndarray]

    @property
    def total(self) -> np.ndarray:
        return np.sum(list(self.states.values()), axis=0)

    @property
    def peak(self) -> float:
        return float(max(self.density.max(), self.total.max()))


def histograms(result: EnrichmentTables, studies: Sequence[str]) -> dict[str, Histogram]:
    """All on one range of z, which leaves out at most 1% of any study's genes."""
    z = result.scores.z[list(studies)]
    reach = max(4.0, float(np.ceil(z.abs().quantile(0.99).max())))
    edges, grid = np.linspace(-reach, reach, _BINS + 1), np.linspace(-reach, reach, 2 * _BINS + 1)
    found = {}
    for study in studies:
        values, fit = z[study].dropna(), result.model.parameters.loc[study].to_dict()
        density = np.histogram(values, edges)[0] / len(values) / np.diff(edges)
        states = {"null": fit["null_share"] * _normal(grid, 0, 1)}
        for state in ("up", "down"):
            states[state] = fit[f"{state}_share"] * _normal(grid, fit[f"{state}_mean"], fit[f"{state}_sd"])
        found[study] = Histogram(edges, density, grid, states)
    return found


def _normal(x: np.ndarray, mean: float, sd: float) -> np.ndarray:
    return np.exp(-0.5 * ((x - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))


def quantiles(result: EnrichmentTables) -> pd.DataFrame:
    """Each set's −log10 p-value, what its rank would have among uniform p-values, and its q-value."""
    sets = result.sets.sort_values("pvalue", kind="stable")
    uniform = np.arange(1, len(sets) + 1) / (len(sets) + 1)
    observed = -np.log10(sets["pvalue"].clip(lower=1e-300))
    return pd.DataFrame({"expected": -np.log10(uniform), "observed": observed, "qvalue": sets["qvalue"]})
