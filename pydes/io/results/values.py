"""From one study's table to a signed z-score, an effect and its standard error for each row."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from pydes import hints, tails
from pydes.checks.tables import MANY, is_signed
from pydes.errors import InputError, listing
from pydes.io.results.studies import ResultTable
from pydes.io.results.tools import KNOWN_NAMES
from pydes.io.text.columns import words
from pydes.io.text.numbers import as_floats
from pydes.notes import Action, Notes
from pydes.spelling import clean_labels, column_key
from pydes.stats.constants import FEWEST_GENES

_LARGEST_LOG = 50
_ROUNDING = 0.002  # of a number that is written with three digits
_LOG_BASES = {"log2": 2, "log10": 10, "^ln(fc|fold|ratio)": math.e}  # as a column's name states them
_STANDS_FOR_INFINITY = 1e308  # Cuffdiff writes the largest float
_TINY_BOUND = re.compile(r"\s*<\s*(?:0?[.,]00\d+|\d(?:[.,]\d*)?e-0*(?:[3-9]|[1-9]\d+))\s*", re.IGNORECASE)


@dataclass(frozen=True)
class _Study:
    result: ResultTable
    genes: pd.Index
    notes: Notes
    name: str

    def values(self, role: str) -> np.ndarray:
        if not self.result.has(role):
            return np.full(len(self.genes), np.nan)
        return self.floats(self.result.table.iloc[:, self.result.contrast.roles[role]])

    def floats(self, column: pd.Series) -> np.ndarray:
        values = as_floats(column.to_frame(), self.genes, self.result.source)[:, 0]
        return np.where(np.abs(values) >= _STANDS_FOR_INFINITY, np.copysign(np.inf, values), values)

    def note(self, action: Action, message: str, rows: np.ndarray) -> None:
        self.notes.add_if_any(action, message, self.genes[rows], study=self.name)


def scored_rows(result: ResultTable, genes: pd.Index, notes: Notes, name: str) -> pd.DataFrame:
    """Every row's z, NaN if it was not measured, and its effect, error and mean in log2.

    For the checks, also the `size` of z that its p-value gives, and its `statistic`.
    """
    study, tool = _Study(result, genes, notes, name), result.contrast.tool
    (effect, error), mean, skipped = _log_effect(study), _log_mean(study), _skipped(study)
    if result.has("pvalue", "log10p"):
        statistic = np.where(skipped, np.nan, study.values("statistic"))
        if tool.statistic == "unreliably signed":
            statistic = np.copysign(statistic, effect)
        signed = is_signed(statistic)
        t = np.abs(statistic) if signed else tails.chi_square_to_z(statistic)
        size = _made_finite(study, _size_of_pvalues(study), t)
        sign = _direction(study, effect, statistic if signed else None, size)
        error = np.where(np.isnan(error), _error_from_statistic(result, effect, t, signed), error)
    elif not result.has("z", "signed_log10p"):
        statistic, stated = effect / np.where(error > 0, error, np.nan), study.values("df")
        size, sign = tails.t_to_z(np.abs(statistic), np.where(stated > 0, stated, np.inf)), np.sign(effect)
        message = "With no p-values or degrees of freedom, effect / error is z. That flatters a small study."
        study.note("assumed", message, np.isfinite(size) & ~(stated > 0))
    else:
        statistic = study.values("z" if result.has("z") else "signed_log10p")
        size = np.abs(statistic) if result.has("z") else _log10p_to_z(statistic)
        size, sign = _made_finite(study, size, np.full(len(size), np.nan)), np.sign(statistic)
    z = np.where(skipped, np.nan, size * sign)
    study.note("dropped", "Genes with no test result are not measured.", np.isnan(z) & ~skipped)
    z[_blank(study, np.isfinite(z), size, effect, mean)] = np.nan
    error = np.where(error > 0, error, np.nan)
    df = _df_by_row(study, np.abs(effect / error), size)
    columns = {"z": z, "effect": effect, "error": error, "df": df, "mean": mean}
    rows = pd.DataFrame(columns | {"size": size, "statistic": statistic}, genes)
    return rows.where(np.isfinite(rows))


def describe_z(result: ResultTable) -> str:
    if result.has("pvalue", "log10p"):
        direction = result.name_of("effect", "fold_change", "statistic")
        return f"{result.name_of('pvalue', 'log10p')}, signed by {direction}"
    if not result.has("z", "signed_log10p"):
        return f"{result.name_of('effect')}, against {result.name_of('error', 'variance')}"
    return f"{result.name_of('z', 'signed_log10p')}, as {'z' if result.has('z') else 'signed -log10 p'}"


def _log_effect(study: _Study) -> tuple[np.ndarray, np.ndarray]:
    """The effect and the table's own standard error, in log2."""
    result = study.result
    effect = study.values("fold_change" if result.has("fold_change") else "effect")
    if result.has("fold_change") or _is_linear(effect, result.name_of("effect")):
        study.note("transformed", "Fold changes were read as ratios, and put in log2.", np.isfinite(effect))
        with np.errstate(divide="ignore"):
            return np.where(effect < 0, -1, 1) * np.log2(np.abs(effect)), np.full(len(effect), np.nan)
    name = column_key(result.name_of("effect"))
    named = (base for form, base in _LOG_BASES.items() if re.search(form, name))
    base = next(named, result.contrast.tool.log_base)
    if base != 2:
        logs = "natural logs" if base == math.e else f"log{base}"
        study.note("transformed", f"Effects in {logs} were put in log2.", np.isfinite(effect))
    error = study.values("error") if result.has("error") else np.sqrt(np.abs(study.values("variance")))
    return effect * np.log2(base), error * np.log2(base)


def _is_linear(effect: np.ndarray, name: str) -> bool:
    """A plain fold change is a ratio, or a ratio with the sign of its direction: -2 for a half."""
    if re.search("log|lfc|l2fc|^ln", column_key(name)):
        return False
    named = bool({"fold", "foldchange", "fc", "ratio"} & set(words(name)))
    if not (effect < 0).any():
        return named
    # Logs come near zero. Whole numbers, or a handful, may miss that by chance.
    sizes = np.unique(np.abs(effect[np.isfinite(effect) & (effect != 0)]))
    return bool(sizes.min(initial=np.inf) >= 1 and (named or len(sizes) >= FEWEST_GENES))


def _log_mean(study: _Study) -> np.ndarray:
    mean = study.values("mean")
    return np.log2(np.maximum(mean, 0) + 1) if _has_linear_mean(study) else mean


def _has_linear_mean(study: _Study) -> bool:
    is_named_so = "basemean" in column_key(study.result.name_of("mean"))
    return is_named_so or bool((study.values("mean") > _LARGEST_LOG).any())


def _size_of_pvalues(study: _Study) -> np.ndarray:
    result, role = study.result, "pvalue" if study.result.has("pvalue") else "log10p"
    written = result.table.iloc[:, result.contrast.roles[role]]
    p = study.floats(written if written.dtype.kind in "fiu" else _without_bounds(study, written))
    wrong = (p < 0) | (p > 1 + 1e-9)
    if role == "log10p" or (wrong.any() and "log" in column_key(written.name)):
        return _log10p_to_z(p)
    if wrong.any():
        raise InputError(
            f"Column {written.name!r} of {result.source} should hold p-values, but has "
            f"{listing(p[wrong], 3)} (at {listing(study.genes[wrong], 3)}). Name the raw p-values; or if "
            f"these are -log10 p, state {hints.argument('columns', {'log10p': written.name})}."
        )
    return tails.p_to_z(np.minimum(p, 1))


def _log10p_to_z(log10p: np.ndarray) -> np.ndarray:
    return tails.log_p_to_z(-np.abs(log10p) * np.log(10))


def _without_bounds(study: _Study, written: pd.Series) -> pd.Series:
    """A p-value too small to print, as in "<2.2e-16", is like one written as 0."""
    cells = written.astype(object)
    bounded = cells.map(lambda cell: isinstance(cell, str) and _TINY_BOUND.fullmatch(cell) is not None)
    study.note("transformed", "P-values given only as a bound were read as 0.", bounded.to_numpy(bool))
    return cells.mask(bounded, 0.0)


def _direction(
    study: _Study, effect: np.ndarray, statistic: np.ndarray | None, size: np.ndarray
) -> np.ndarray:
    """An effect may be absent, or rounded or shrunk to zero."""
    result = study.result
    if statistic is not None:
        return np.sign(np.where((np.abs(effect) > 0) | np.isnan(statistic), effect, statistic))
    if not result.contrast.has_effects:
        raise InputError(
            f"The test in {result.source} has no one direction: {result.name_of('statistic')} has no sign, "
            "and no single effect goes with it. Export the test of one two-group contrast."
        )
    if np.signbit(effect[effect == 0]).any():  # most programs but R round to "-0.0"
        return np.where(np.isnan(effect), np.nan, np.copysign(1, effect))
    study.note("assumed", "An effect written as 0 has no direction, so z is 0.", (effect == 0) & (size > 0))
    return np.sign(effect)


def _error_from_statistic(result: ResultTable, effect: np.ndarray, t: np.ndarray, signed: bool) -> np.ndarray:
    """A Wald or t statistic is the effect over its error, and an F its square. A z-score is neither."""
    name = result.name_of("statistic")
    is_wald = (
        result.contrast.tool.statistic not in ("likelihood ratio", "rank")
        and KNOWN_NAMES.get(column_key(name)) != "z"
        and (signed or "f" in words(name))
        and np.mean((t == 0) & (np.abs(effect) > 0)) < MANY  # as in a test against a threshold
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.abs(effect) / t if is_wald else np.full(len(t), np.nan)


def _made_finite(study: _Study, size: np.ndarray, t: np.ndarray) -> np.ndarray:
    """Where p was written as 0, take z from the statistic `t`, or else from half the smallest p."""
    if not (zero := np.isinf(size)).any():
        return size
    largest = size[np.isfinite(size)].max(initial=0.0)
    (cap,) = tails.log_p_to_z(tails.t_log_p([largest], np.inf) - np.log(2))
    df = _typical_df(study, t, size)
    recovered = zero & np.isfinite(t) & (df is not None)
    size = np.where(zero, cap, size)
    size[recovered] = tails.t_to_z(t[recovered], df or np.inf)
    study.note("transformed", "Where p is 0, z comes from the test statistic.", recovered)
    message = f"Where p is 0, |z| was capped at {cap:.1f}, just past the table's largest."
    study.note("transformed", message, zero & ~recovered)
    return size


def _typical_df(study: _Study, t: np.ndarray, z: np.ndarray) -> float | None:
    """The degrees of freedom that the strongest rows give away. None if `t` is no t statistic at all."""
    known = np.flatnonzero(np.isfinite(t + z) & (z > 0))
    top = known[np.argsort(z[known])[-20:]]
    excess = np.median(t[top] / z[top]) - 1 if len(top) else np.nan
    if -MANY < excess < (_ROUNDING if study.result.contrast.tool.statistic == "t" else MANY):
        return np.inf
    df = np.median(_df_of(t[top], z[top])) if excess > 0 else np.inf
    return float(df) if np.isfinite(df) else None


def _df_of(t: np.ndarray, z: np.ndarray) -> np.ndarray:
    df = special.stdtridf(special.ndtr(-z), -t)
    return np.where((t > z) & (df >= 1), df, np.inf)


def _df_by_row(study: _Study, t: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Those on which each `t` gives its `z`: as stated, else the table's, else its own. NaN for none."""
    typical = _typical_df(study, t, z) or np.nan
    df = np.where(study.values("df") > 0, study.values("df"), typical)
    misses = ~np.isclose(tails.t_to_z(t, df), z, rtol=10 * _ROUNDING, atol=10 * _ROUNDING)
    df[misses] = _df_of(t[misses], z[misses]) if np.isfinite(typical) else np.nan
    return df


def _skipped(study: _Study) -> np.ndarray:
    """The rows that the tool says it did not test."""
    status = study.result.contrast.tool.status
    if not status or (column := study.result.column(status[0])) is None:
        return np.zeros(len(study.genes), bool)
    skipped = np.asarray(clean_labels(column).str.upper() != status[1])
    study.note("dropped", f"Genes whose {column.name} is not {status[1]} are not measured.", skipped)
    return skipped


def _blank(
    study: _Study, tested: np.ndarray, size: np.ndarray, effect: np.ndarray, mean: np.ndarray
) -> np.ndarray:
    """The rows with no effect and p = 1 that stand for "not expressed", and not for "unchanged"."""
    blank, silent = tested & (size == 0) & ~(np.abs(effect) > 1e-12), _unexpressed(study, mean)
    spike = (blank & ~silent).sum() > MANY * (tested & ~(blank & silent)).sum()
    unexpressed = blank if spike else blank & silent
    message = "Genes with no effect and p = 1 are not measured, as they show no expression or form a spike."
    study.note("dropped", message, unexpressed)
    return unexpressed


def _unexpressed(study: _Study, mean: np.ndarray) -> np.ndarray:
    """On a log scale, genes with no reads share the table's lowest mean."""
    columns = map(study.result.column, study.result.contrast.tool.detected.split())
    if shares := [study.floats(column) for column in columns if column is not None]:
        return np.sum(shares, axis=0) == 0
    return mean <= (0 if _has_linear_mean(study) else np.fmin.reduce(mean))
