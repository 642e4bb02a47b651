"""Looks at whole studies before their genes: do they agree, and is their noise what the model assumes?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pydes import hints, tails
from pydes.errors import InputError, listing
from pydes.notes import Notes
from pydes.stats import near_null
from pydes.stats.constants import FEWEST_GENES
from pydes.stats.genes import Genes, common_level

_RAREST_SIGN, _RARE_SIGN = 0.02, 0.1
_NO_AGREEMENT, _CLEAR_AGREEMENT = 0.1, 0.2
_WIDE_NULL = 2.0
# Random groups of a real cohort correlate with other studies by chance, but seldom have such signal.
_STRONG_Z, _CLEAR_SIGNAL = 3.0, 0.03

TOO_NARROW = (
    "Its null is too narrow: far more p-values lie near 1 than chance gives, so it shows too little. "
    "Adjusted p-values do that, as do a test against a fold-change threshold, pairs that were not declared, "
    "and zeros in place of gaps. Use the raw p-values of a test against no change."
)
CUT_JOINTLY = (
    "No gene is unchanged in all studies, as when the genes were cut to those significant in any of them. "
    "That changes which sets are called: give every tested gene."
)


def agreement(z: pd.DataFrame) -> pd.DataFrame:
    """The correlation of z between each two studies, over the genes that both measured."""
    gaps = np.isnan(z.to_numpy(float))
    values, measured = np.where(gaps, 0.0, z.to_numpy(float)), 1.0 - gaps
    with np.errstate(divide="ignore", invalid="ignore"):
        n_shared = measured.T @ measured
        means = values.T @ measured / n_shared
        variances = (values**2).T @ measured / n_shared - means**2
        correlation = (values.T @ values / n_shared - means * means.T) / np.sqrt(variances * variances.T)
    defined = (n_shared > 2) & np.isfinite(correlation)
    return pd.DataFrame(
        np.where(defined, correlation.clip(-1, 1), np.nan), z.columns.rename("study"), z.columns
    )


def mostly_agree(z: pd.DataFrame) -> bool:
    """Whether most pairs of studies do."""
    return bool(np.triu(np.sign(agreement(z).fillna(0) - _NO_AGREEMENT), 1).sum() > 0)


def has_one_sign(z: np.ndarray) -> bool:
    """Whether one study's z-scores go the same way so nearly all that they cannot be those of all genes."""
    return bool(min(np.sum(z > 0), np.sum(z < 0)) < _RAREST_SIGN * np.sum(np.abs(z) > 0))


def with_clear_signal(z: np.ndarray) -> np.ndarray:
    return np.sum(np.abs(z) > _STRONG_Z, axis=0) > _CLEAR_SIGNAL * np.sum(~np.isnan(z), axis=0)


def check_studies(z: pd.DataFrame, genes: Genes, notes: Notes) -> pd.DataFrame:
    """One row a study. Each doubt is also a warning."""
    has_samples = bool(genes.noise.df.all())
    # Scoring has already left out the genes that samples hardly express.
    levels = None if has_samples else common_level(genes.levels)
    values = np.asfortranarray(z.to_numpy(float))  # each study is looked at by itself
    estimates = genes.estimates
    centred = tails.approximate_z((estimates.effect - estimates.shift) / estimates.error, estimates.df)
    n_genes, widths = np.sum(~np.isnan(values), axis=0), near_null.null_width(values)
    between = np.where(np.eye(z.shape[1], dtype=bool), np.nan, agreement(z))
    has_signal = with_clear_signal(centred)
    judged = n_genes >= FEWEST_GENES
    if not has_samples:
        _require_both_signs(z if judged.all() else z.loc[:, judged])
    if len(twins := z.columns[judged & (between > 1 - 1e-9).any(axis=0)]):
        raise InputError(f"{listing(twins)} hold the same z-scores. Give each study once.")

    # Contrasts that hold one group on opposite sides are meant to oppose.
    meant = np.isnan(between) | (genes.noise.correlation < -_CLEAR_AGREEMENT)
    telling = np.where(meant, np.nan, agreement(pd.DataFrame(centred)))
    doubts, among_others = [""] * z.shape[1], _means_without_each(telling)
    for at in np.flatnonzero(judged).tolist():
        beside_others = _doubts_beside_others(telling, at, among_others[at], has_signal)
        found = [*beside_others, *_doubts_alone(values[:, at], levels)]
        doubts[at] = " ".join(found)
        for doubt in found:
            _warn_once(doubt, z.columns[at], notes)
    if judged.all() and near_null.lacks_unchanged(centred) and near_null.lacks_unchanged(values):
        _warn_once(CUT_JOINTLY, "", notes)
    if not has_samples and (wide := judged & (widths > _WIDE_NULL)).any():
        message = (
            f"Few genes look unchanged in {listing(z.columns[wide])} (null width up to "
            f"{widths[wide].max():.1f}, where 1 is expected). That is usual in large studies, but inflated "
            "p-values inflate discordance."
        )
        notes.add("warning", message, z.columns[wide])
    columns = {
        "n_genes": n_genes,
        "null_width": widths,
        "agreement": list(map(_mean, between)),
        "doubt": doubts,
        "share_up": np.sum(values > 0, axis=0) / np.maximum(np.sum(np.abs(values) > 0, axis=0), 1),
        "shift": genes.shifts,
    }
    return pd.DataFrame(columns, z.columns.rename("study"))


def _warn_once(message: str, study: str, notes: Notes) -> None:
    """Result tables were looked at when they were read."""
    earlier = notes.table()
    if not ((earlier["message"] == message) & (earlier["study"] == study)).any():
        notes.add("warning", message, study=study)


def _require_both_signs(z: pd.DataFrame) -> None:
    if unsigned := [study for study, column in z.items() if has_one_sign(column.to_numpy())]:
        raise InputError(
            f"Nearly all values of {listing(unsigned)} have one sign, so they are not signed z-scores of all "
            f"genes. Score expression values with {hints.argument('contrast')}, and read result tables with "
            f"{hints.name('pydes.read_results')}."
        )


def _doubts_beside_others(
    between: np.ndarray, study: int, among_others: float, has_signal: np.ndarray
) -> Iterator[str]:
    own, others = _mean(between[study]), np.arange(len(between)) != study
    # Of two studies that oppose each other neither is the odd one, so the second carries the doubt.
    is_odd_one = among_others > 0 or (len(between) == 2 and study == 1)
    opposes_all = own < -_NO_AGREEMENT and not (between[study] >= 0).any()
    if is_odd_one and opposes_all and has_signal[study] and has_signal[others].any():
        yield (
            f"It is anti-correlated with every other study (mean r = {own:.2f}). A real reversal looks the "
            "same as a contrast that is the wrong way round, so check which group is the test. For result "
            f"tables, {hints.argument('flip')} reverses it."
        )
    elif (
        has_signal[others].any()
        and among_others > _CLEAR_AGREEMENT
        and own < min(_NO_AGREEMENT, among_others / 4)
    ):
        yield (
            f"It does not agree with the other studies (mean r = {own:.2f}), which agree with each other "
            f"({among_others:.2f}). Unless you expect that, check its labels and its tissue."
        )


def _doubts_alone(z: np.ndarray, expression: np.ndarray | None) -> Iterator[str]:
    if near_null.is_too_narrow(z, expression):
        yield TOO_NARROW
    up, down = np.array([np.count_nonzero(z > 0), np.count_nonzero(z < 0)]) / np.count_nonzero(~np.isnan(z))
    if max(up, down) > 1 - _RARE_SIGN:
        yield (
            f"{max(up, down):.0%} of its genes go {'up' if up > down else 'down'}, as when the two groups "
            "were not normalised together."
        )


def _means_without_each(between: np.ndarray) -> np.ndarray:
    """For each study, the mean of a symmetric table with no diagonal, over the pairs of the others."""
    sums, counts = (own.sum() - 2 * own.sum(axis=0) for own in (np.nan_to_num(between), ~np.isnan(between)))
    return sums / np.where(counts > 0, counts, np.nan)


def _mean(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan
