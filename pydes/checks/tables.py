"""Result tables that would mislead: cut, one-sided, inflated, repeated or reversed."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from pydes import hints, tails
from pydes.checks.studies import CUT_JOINTLY, TOO_NARROW, has_one_sign
from pydes.errors import InputError, listing
from pydes.notes import Notes
from pydes.spelling import column_key
from pydes.stats import near_null
from pydes.stats.constants import FEWEST_GENES

MANY = 0.05
"""The share of a table's rows past which something is the table's way, and no accident."""

_HANDFUL = 10
_IDENTICAL = 0.9999
_SMALL_Z, _CLEAR_Z, _HUGE_Z = 0.25, 1.6, 5.0
_INFLATED = 1.5  # the null width of sound tests with a third of all genes changed stays below it
_LOOSELY_RELATED = 0.3
_FALLS_SHORT = 0.8  # z over t is 0.87 even at two degrees of freedom


@dataclass(frozen=True)
class Provenance:
    """What a result table's names say of its numbers. A column that it lacks is named "".

    `test`, `estimator` and `comparison` are what only the objects of some tools record.
    """

    source: str
    tool: str
    pvalues: str
    statistic: str
    effect: str
    error: str
    test: str
    estimator: str
    comparison: str
    is_named_as_adjusted: bool
    is_adjusted_by_tool: bool
    may_be_one_sided: bool
    is_rank_test: bool
    cells_as_replicates: bool


@dataclass(frozen=True)
class Referee:
    """Refuses a table on suspicion, unless the user trusts it. Then the suspicion is a warning."""

    trusted: Collection[str]
    notes: Notes

    def suspect(self, message: str, *studies: str) -> None:
        if not set(studies) & set(self.trusted):
            raise InputError(
                f"{message} To read it all the same, pass {hints.argument('trust', studies[0])}."
            )
        self.notes.add("warning", message, study=studies[0] if len(studies) == 1 else "")


def checked_z(rows: pd.DataFrame, table: Provenance, referee: Referee, study: str) -> np.ndarray:
    """The z-scores of `rows` that stand, once the table as a whole has."""
    measured = rows[rows["z"].notna()]
    if measured.empty:
        raise InputError(f"{table.source} has no gene with a test result. Check its columns.")
    narrow = table.is_adjusted_by_tool or _is_too_narrow(measured, table)
    for message in (
        *_named_as_adjusted(table),
        *_stacked(rows.index, table),
        *_wrong_test(measured, table, narrow),
        *_cut(measured, table),
    ):
        referee.suspect(message, study)
    if table.cells_as_replicates:
        _check_replicates(measured, table, referee, study)
    if narrow:
        referee.notes.add("warning", TOO_NARROW, study=study)
    return np.where(_contradicted(rows, table, referee, study), np.nan, rows["z"])


def check_together(
    z: pd.DataFrame, tables: Mapping[str, Provenance], flipped: Collection[str], referee: Referee
) -> None:
    _check_directions(tables, flipped, referee)
    _check_distinct(z, referee)
    if z.shape[1] > 1 and len(z) >= FEWEST_GENES and near_null.lacks_unchanged(z.to_numpy()):
        referee.suspect(CUT_JOINTLY, *z.columns)


def is_shrunken(rows: pd.DataFrame, table: Provenance) -> bool:
    """Whether the effects were pulled towards zero after the test, as by DESeq2's lfcShrink.

    A test's own effect is at least z errors from zero. DESeq2's normal prior shrinks the error almost as
    much as the effect, and shows only in a `stat` that misses their ratio by more than rounding does.
    """
    said = table.estimator or table.effect
    if re.search(r"(?<!un)(?<!no)(?<!non)(?<!not)shr[ui]nk|apeglm|ashr|change(map|mmse)$", column_key(said)):
        return True
    clear = rows[(rows["size"] > 1) & (rows["error"] > 0) & rows["effect"].notna()]
    if len(clear) < 10 or not table.error:
        return False
    t = (clear["effect"] / clear["error"]).abs()
    if np.mean(t < 0.9 * clear["size"]) > 0.25:
        return True
    misses = (t / clear["statistic"].abs() - 1).abs().fillna(1)
    written = clear[["effect", "error", "statistic"]].iloc[:: 1 + len(clear) // 50]
    digits = written.map(lambda number: len(f"{number:.7g}".replace(".", "").lstrip("-0"))).median().min()
    is_wald = column_key(table.error).startswith("lfcse") and misses.median() < MANY
    return bool(is_wald and misses.quantile(0.9) > 30 * 10**-digits)


def is_signed(statistic: np.ndarray) -> bool:
    """Judged on the larger half, since a likelihood ratio often comes out a little below zero."""
    known = statistic[np.abs(statistic) > 0]
    larger = known[np.argsort(-np.abs(known))[: max(10, len(known) // 2)]]
    return bool(np.sum(larger < 0) > 0.01 * len(larger))


def _named_as_adjusted(table: Provenance) -> Iterator[str]:
    if table.is_named_as_adjusted:
        yield (
            f"{table.pvalues!r} in {table.source} is named as an adjusted p-value, from which no z-score "
            "follows. Name the column of raw p-values."
        )


def _stacked(genes: pd.Index, table: Provenance) -> Iterator[str]:
    """Probes of one gene lie anywhere in a table. Tables pasted end to end repeat no gene at first."""
    repeats, n_genes = genes.duplicated(), genes.nunique()
    if (
        n_genes >= FEWEST_GENES
        and genes[repeats].nunique() > n_genes / 2
        and repeats[: n_genes // 2].mean() < 0.01
    ):
        yield (
            f"{table.source} lists its genes over again, as do several tables pasted end to end. "
            "Give each its own file, or add a column 'study' that tells them apart."
        )


def _wrong_test(rows: pd.DataFrame, table: Provenance, narrow: bool) -> Iterator[str]:
    """The p-values must be those of a two-sided test of the effect that stands beside them."""
    if not table.pvalues:
        return
    size, statistic = rows["size"].to_numpy(), rows["statistic"].to_numpy()
    signed, in_errors = is_signed(statistic), (rows["effect"] / rows["error"]).to_numpy()
    one_way = not ((statistic < 0).any() and (statistic > 0).any())
    zeroed = table.may_be_one_sided and one_way and np.mean((statistic == 0) & (size > 0)) > MANY
    if not (zeroed or signed) and _tests_more(size, statistic, in_errors, table):
        yield (
            f"The test in {table.source} has no one direction: its p-values are not those of its effects, "
            "as in a likelihood-ratio test (LRT) or F test of three or more groups, or a test for small "
            "changes. Export the test of one two-group contrast."
        )
    elif zeroed or _unrelated(size, statistic if signed else in_errors, narrow):
        yield (
            f"In {table.source}, {table.pvalues} does not follow the size of the "
            "change. The test may be one-sided, or one column was sorted alone: export two-sided p-values "
            "of a test against no change."
        )


def _unrelated(size: np.ndarray, statistic: np.ndarray, narrow: bool) -> bool:
    """A two-sided p-value falls as its statistic leaves zero. One against a threshold need not."""
    known = (size > 0) & (np.abs(statistic) > 0)
    if known.sum() < FEWEST_GENES:
        return False
    ranks = pd.DataFrame({"p": size, "size": np.abs(statistic), "signed": statistic})[known].rank()
    _, with_size, with_sign = ranks.corr()["p"]
    return bool(with_size < _LOOSELY_RELATED and (abs(with_sign) > _LOOSELY_RELATED or not narrow))


def _tests_more(size: np.ndarray, statistic: np.ndarray, in_errors: np.ndarray, table: Provenance) -> bool:
    if not table.statistic and table.test.startswith("LRT"):
        return True
    is_squared = not np.allclose(size, statistic, MANY)  # the size of a t has no root to take
    if is_squared and _falls_short(size, tails.chi_square_to_z(statistic)):
        return True
    unmoved = np.sum((size > _HUGE_Z) & (np.abs(in_errors) < 1))
    return bool(unmoved >= max(_HANDFUL, MANY * np.sum(size > _HUGE_Z)))


def _falls_short(size: np.ndarray, t: np.ndarray) -> bool:
    """Near zero, z equals a t, and the root of an F or chi-square on one degree of freedom."""
    near = (t > _SMALL_Z) & (t < 1)
    return bool(near.sum() >= _HANDFUL and np.median(size[near] / t[near]) < _FALLS_SHORT)


def _is_too_narrow(rows: pd.DataFrame, table: Provenance) -> bool:
    """Beside what chance gives, or beside what the table's own statistic does."""
    size, statistic = rows["size"].to_numpy(), rows["statistic"].to_numpy()
    if table.pvalues and is_signed(statistic) and _falls_short(size, np.abs(statistic)):
        return True
    within_threshold = np.mean((statistic == 0) & (size > _SMALL_Z)) > MANY
    return bool(within_threshold or near_null.is_too_narrow(size, rows["mean"].to_numpy()))


def _cut(rows: pd.DataFrame, table: Provenance) -> Iterator[str]:
    """The model learns what "unchanged" looks like from the unchanged genes, so they must be there."""
    z, size, effect = rows["z"].to_numpy(), rows[["size"]].to_numpy(), rows[["effect"]].to_numpy()
    from_cells, hole = table.cells_as_replicates, near_null.lacks_unchanged(size)
    # Genes with a single read share one small z, which leaves a hole too narrow to matter.
    by_p = (len(z) >= _HANDFUL and size.min() > _CLEAR_Z) or (hole and np.quantile(size, MANY) > _SMALL_Z)
    # A gap in the effects does no harm if the p-values near 1 are all there. Rank tests of cells give such
    # p-values to some genes past Seurat's default threshold, and so prove nothing.
    has_nulls = not (from_cells or hole) and np.mean((size > 0) & (size < _SMALL_Z)) > 2 * MANY
    by_effect = not has_nulls and rows["effect"].abs().nunique() > 1 and near_null.lacks_unchanged(effect)
    if np.count_nonzero(z) >= 3 * _HANDFUL and has_one_sign(z):
        fault = (
            "was cut to significant genes of one direction, or has no log scale: nearly all of its "
            f"{len(z):,} genes go {'up' if z.mean() > 0 else 'down'}"
        )
    elif by_p or by_effect:
        lacks = "a p-value near 1" if by_p else "an effect near 0"
        fault = f"was cut to its significant genes or large effects: hardly any of its {len(z):,} has {lacks}"
    else:
        return
    advice = f" Better still for single cells, {_pseudobulk()}." if from_cells else ""
    yield (
        f"{table.source} {fault}. pydes needs the unchanged genes too: export every tested gene, "
        f"with no threshold on p or fold change.{advice}"
    )


def _check_replicates(rows: pd.DataFrame, table: Provenance, referee: Referee, study: str) -> None:
    """Cells of one donor are not independent, so a test across cells calls nearly every expressed gene."""
    (width,) = near_null.null_width(rows[["z"]].to_numpy())
    if study in referee.trusted:
        referee.notes.add("assumed", "The replicates were samples, and not cells.", study=study)
    elif width > _INFLATED:
        message = (
            f"The p-values of {table.source} look inflated: its z-scores spread {width:.1f} times as wide "
            f"as noise, as when {table.tool} takes cells as replicates. If it did, "
            f"{_pseudobulk()}."
        )
        referee.suspect(message, study)
    else:
        message = (
            f"If cells were the replicates, these p-values are too small. It is safer to {_pseudobulk()}."
        )
        referee.notes.add("warning", message, study=study)


def _pseudobulk() -> str:
    how = f"{hints.name('pydes.score')} and {hints.argument('replicate')}"
    return f"score the counts with {how}, which compares donors"


def _contradicted(rows: pd.DataFrame, table: Provenance, referee: Referee, study: str) -> np.ndarray:
    """The clear genes whose statistic and effect disagree. Only ranks and means may do so often."""
    measured, statistic = rows["z"].notna().to_numpy(), rows["statistic"].to_numpy()
    has_sign = is_signed(statistic) or not table.pvalues
    opposed = measured & has_sign & (np.sign(statistic) * np.sign(rows["effect"].to_numpy()) < 0)
    clear = measured & (rows["size"].to_numpy() > 2)
    often = (opposed & clear).sum() > MANY * clear.sum() and not table.is_rank_test
    if often or opposed.sum() > 0.4 * measured.sum():
        message = (
            f"In {table.source}, {table.statistic} and "
            f"{table.effect} have opposite signs for {opposed.sum():,} genes "
            f"({listing(rows.index[opposed], 3)}). One column may have been reversed or sorted alone: "
            "export the table again."
        )
        referee.suspect(message, study)
        return np.zeros(len(rows), bool)
    message = "Genes whose statistic and effect disagree in sign are not measured."
    referee.notes.add_if_any("warning", message, rows.index[opposed & clear], study=study)
    return opposed & clear


def _check_distinct(z: pd.DataFrame, referee: Referee) -> None:
    """A table may come twice, even rounded, reordered, shortened or reversed."""
    measured, values = z.notna().to_numpy(dtype=float), np.clip(z.fillna(0).to_numpy(), -30, 30)
    lengths = np.sqrt((values**2).T @ measured)
    with np.errstate(invalid="ignore", divide="ignore"):
        cosines = values.T @ values / (lengths * lengths.T)
    same = np.triu((np.abs(cosines) > _IDENTICAL) & (measured.T @ measured >= min(_HANDFUL, len(z))), k=1)
    for first, second in np.argwhere(same):
        reversal = ", with the direction reversed" if cosines[first, second] < 0 else ""
        pair = z.columns[first], z.columns[second]
        referee.suspect(
            f"{pair[0]} and {pair[1]} are the same table{reversal}. Leave one of them out.", *pair
        )


def _check_directions(tables: Mapping[str, Provenance], flipped: Collection[str], referee: Referee) -> None:
    """Tables that state their contrast may state it opposite ways round."""
    stated = {study: table.comparison for study, table in tables.items() if " vs " in table.comparison}
    for first, second in combinations(stated, 2):
        (test, reference), (other_test, other_reference) = (
            f" {stated[it]}".casefold().split(" vs", 1) for it in (first, second)
        )
        # DESeq2 puts the factor's name before the test level.
        mirrored = test.endswith(other_reference) and other_test.endswith(reference)
        if mirrored and (first in flipped) == (second in flipped):
            message = (
                f"{first} is {stated[first]!r}, but {second} is {stated[second]!r}, so genes that agree "
                f"would seem to reverse. Turn one round with {hints.argument('flip', second)}."
            )
            referee.suspect(message, second, first)
