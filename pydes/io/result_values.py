"""From one study's table to a signed z-score for each row."""

import numpy as np
import pandas as pd
from scipy import optimize

from pydes import tails
from pydes.errors import InputError, listing
from pydes.io.columns import key
from pydes.io.numbers import as_floats
from pydes.io.result_columns import LINEAR_EFFECTS, ResultTable
from pydes.notes import Notes

_SPIKE = 0.05
_CLEAR_Z = 2.0
_MOST_CONTRADICTIONS = 0.05  # rank tests disagree with a fold change for a few genes


def scored_rows(result: ResultTable, genes: pd.Index, notes: Notes, study: str) -> pd.DataFrame:
    """Columns z, effect and mean (log2), one row a row of the table. NaN is "not measured" or "not given"."""
    values = as_floats(result.table.iloc[:, list(result.roles.values())], genes, result.source)
    columns = pd.DataFrame(values, genes, list(result.roles))
    effect = _log_effect(columns, result, notes, study)
    if "pvalue" in columns:
        z = _from_pvalues(columns, effect, result, notes, study)
    else:
        z = _from_scores(columns, effect, result, notes, study)
    notes.add_if_any(
        "dropped", "Genes with no test result are not measured.", genes[np.isnan(z)], study=study
    )
    mean = _log_mean(columns, result)
    z = np.where(_untested(z, effect, mean, result, genes, notes, study), np.nan, z)
    effect = np.where(np.isfinite(z) & np.isfinite(effect), effect, np.nan)
    return pd.DataFrame({"z": z + 0.0, "effect": effect, "mean": mean}, genes)


def describe_z(result: ResultTable) -> str:
    if "pvalue" in result.roles:
        direction = result.name_of("effect" if "effect" in result.roles else "statistic")
        return f"{result.name_of('pvalue')}, signed by {direction}"
    if "z" in result.roles:
        return f"{result.name_of('z')}, as z"
    return f"{result.name_of('signed_log10p')}, as signed -log10 p"


def _column(columns: pd.DataFrame, role: str) -> np.ndarray:
    return columns[role].to_numpy() if role in columns else np.full(len(columns), np.nan)


def _log_effect(columns: pd.DataFrame, result: ResultTable, notes: Notes, study: str) -> np.ndarray:
    """A plain fold change is a ratio, or a ratio with the sign of its direction: -2 for a half."""
    effect = _column(columns, "effect")
    if "effect" not in columns or key(result.name_of("effect")) not in LINEAR_EFFECTS:
        return effect
    if (effect < 0).any() and ((effect != 0) & (np.abs(effect) < 1)).any():
        return effect
    notes.add(
        "transformed", f"{result.name_of('effect')} was read as a ratio, and its log2 taken.", study=study
    )
    with np.errstate(divide="ignore"):
        return np.where(effect < 0, -1, 1) * np.log2(np.abs(effect))


def _log_mean(columns: pd.DataFrame, result: ResultTable) -> np.ndarray:
    mean = _column(columns, "mean")
    # No log expression reaches 50.
    linear = "mean" in columns and (key(result.name_of("mean")) == "basemean" or (mean > 50).any())
    return np.log2(np.maximum(mean, 0) + 1) if linear else mean


def _from_pvalues(
    columns: pd.DataFrame, effect: np.ndarray, result: ResultTable, notes: Notes, study: str
) -> np.ndarray:
    p, statistic = _column(columns, "pvalue"), _column(columns, "statistic")
    if (wrong := (p < 0) | (p > 1 + 1e-9)).any():
        raise InputError(
            f"Column {result.name_of('pvalue')!r} of {result.source} should hold p-values, but has "
            f"{listing(p[wrong], 3)} (at {listing(columns.index[wrong], 3)}). Name the raw p-values."
        )
    size, signed = tails.p_to_z(np.minimum(p, 1)), bool((statistic < 0).mean() > 0.01)
    if np.isinf(size).any():
        size = _beyond_zero(
            size,
            np.abs(statistic) if signed else tails.chi_square_to_z(statistic),
            columns.index,
            notes,
            study,
        )
    sign = np.sign(effect if "effect" in columns else statistic)
    if signed and "effect" in columns:
        sign = np.where(effect == 0, np.sign(statistic), sign)  # an effect that was rounded or shrunk to 0
        size = _without_contradictions(
            size, statistic * effect < 0, "statistic", columns.index, result, notes, study
        )
    return size * sign


def _from_scores(
    columns: pd.DataFrame, effect: np.ndarray, result: ResultTable, notes: Notes, study: str
) -> np.ndarray:
    role = "z" if "z" in columns else "signed_log10p"
    score = _column(columns, role)
    size = np.abs(score) if role == "z" else tails.log_p_to_z(-np.abs(score) * np.log(10))
    size = _beyond_zero(size, np.full(len(size), np.nan), columns.index, notes, study)
    opposed = np.sign(score) * np.sign(effect) < 0
    return _without_contradictions(size, opposed, role, columns.index, result, notes, study) * np.sign(score)


def _beyond_zero(size: np.ndarray, t: np.ndarray, genes: pd.Index, notes: Notes, study: str) -> np.ndarray:
    """Finite sizes where p was written as 0: from the statistic `t`, else just past the smallest p."""
    zero, finite = np.isinf(size), np.isfinite(size)
    if not zero.any():
        return size
    largest = size[finite].max(initial=0.0)
    cap = tails.log_p_to_z(tails.t_log_p([largest], np.inf) - np.log(2))
    recovered = zero & np.isfinite(t)
    size = np.where(zero, cap, size)
    if recovered.any():
        from_t = tails.t_to_z(t[recovered], _degrees_of_freedom(t[finite], size[finite]))
        size[recovered] = np.maximum(from_t, largest)
    notes.add_if_any(
        "transformed", "Where p is 0, z comes from the test statistic.", genes[recovered], study=study
    )
    message = f"Where p is 0, |z| was capped at {cap[0]:.1f}, just past the table's largest."
    notes.add_if_any("transformed", message, genes[zero & ~recovered], study=study)
    return size


def _degrees_of_freedom(t: np.ndarray, z: np.ndarray) -> float:
    """Tables omit them, but the strongest rows that have both a statistic and a p-value give them away."""
    usable = np.flatnonzero(np.isfinite(t))
    top = usable[np.argsort(z[usable])[-20:]]

    def excess(log_df: float) -> float:
        return float(np.sum(tails.t_to_z(t[top], np.exp(log_df)) - z[top]))

    low, high = np.log(0.5), np.log(1e6)
    if not len(top) or excess(high) <= 0:
        return np.inf
    return float(np.exp(low if excess(low) >= 0 else optimize.brentq(excess, low, high)))


def _without_contradictions(
    size: np.ndarray,
    opposed: np.ndarray,
    role: str,
    genes: pd.Index,
    result: ResultTable,
    notes: Notes,
    study: str,
) -> np.ndarray:
    clear = size > _CLEAR_Z
    doubtful = opposed & clear
    if doubtful.sum() > _MOST_CONTRADICTIONS * clear.sum() or opposed.sum() > 0.4 * np.isfinite(size).sum():
        raise InputError(
            f"In {result.source}, {result.name_of(role)} and {result.name_of('effect')} have opposite "
            f"signs for {opposed.sum():,} genes ({listing(genes[opposed], 3)}), so the direction is unsure. "
            "One column may have been reversed or sorted alone: export the table again."
        )
    message = "Genes whose statistic and effect clearly disagree in sign are not measured."
    notes.add_if_any("warning", message, genes[doubtful], study=study)
    return np.where(doubtful, np.nan, size)


def _untested(
    z: np.ndarray,
    effect: np.ndarray,
    mean: np.ndarray,
    result: ResultTable,
    genes: pd.Index,
    notes: Notes,
    study: str,
) -> np.ndarray:
    """Rows with no effect and p = 1 that stand for "not expressed", and not for "unchanged"."""
    blank = (z == 0) & ~(np.abs(effect) > 1e-12)
    if not blank.any():
        return blank
    shares = [at for at, name in enumerate(result.table.columns) if key(name) in ("pct1", "pct2")]
    silent = mean <= np.fmin.reduce(mean) if "mean" in result.roles else np.zeros(len(z), dtype=bool)
    if "mean" in result.roles and key(result.name_of("mean")) == "basemean":
        silent = mean == 0
    if shares:
        silent = as_floats(result.table.iloc[:, shares], genes, result.source).sum(axis=1) == 0
    untested = blank & silent
    if (blank & ~silent).sum() > _SPIKE * (np.isfinite(z) & ~untested).sum():
        untested = blank
    message = "Genes with no effect and p = 1 are not measured, as they show no expression or form a spike."
    notes.add_if_any("dropped", message, genes[untested], study=study)
    return untested
