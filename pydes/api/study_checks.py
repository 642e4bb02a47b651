"""Looks at whole studies before their genes: do they agree, and is their noise what the model assumes?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pydes.enrichment.near_null import OPPOSED, null_correlation, null_width, remove_opposition
from pydes.errors import InputError, listing
from pydes.notes import Notes

_MIN_GENES = 200  # fewer say little about a whole study
_RAREST_SIGN = 0.02
_CLEAR_AGREEMENT = 0.2
_NO_AGREEMENT = 0.1
_NARROW_NULL, _WIDE_NULL = 0.6, 2.0
_CANCELLED = 0.15  # of the variance that a sum of independent studies has


def agreement(z: pd.DataFrame) -> pd.DataFrame:
    """The correlation of z between each two studies, over the genes that both measured."""
    values, measured = z.fillna(0).to_numpy(), z.notna().to_numpy(float)
    with np.errstate(divide="ignore", invalid="ignore"):
        n_shared = measured.T @ measured
        means = values.T @ measured / n_shared
        variances = (values**2).T @ measured / n_shared - means**2
        correlation = (values.T @ values / n_shared - means * means.T) / np.sqrt(variances * variances.T)
    defined = (n_shared > 2) & np.isfinite(correlation)
    return pd.DataFrame(
        np.where(defined, correlation.clip(-1, 1), np.nan), z.columns.rename("study"), z.columns
    )


def check_studies(z: pd.DataFrame, has_samples: bool, notes: Notes) -> pd.DataFrame:
    """One row a study. Each doubt is also a warning."""
    if not has_samples:
        _require_both_signs(z.loc[:, z.count() >= _MIN_GENES])
    between = agreement(z).mask(np.eye(z.shape[1], dtype=bool))
    studies = pd.DataFrame(
        {
            "n_genes": z.count(),
            "null_width": null_width(z.to_numpy()),
            "agreement": between.mean(),
            "doubt": "",
        }
    ).rename_axis("study")
    for study in studies.index[studies["n_genes"] >= _MIN_GENES]:
        if len(twins := between.index[between[study] > 1 - 1e-9]):
            raise InputError(f"{listing([study, *twins])} hold the same z-scores. Give each study once.")
        doubts = [
            *_agreement_doubts(between, study),
            *_width_doubts(studies["null_width"][study], has_samples),
        ]
        studies.loc[study, "doubt"] = " ".join(doubts)
        for doubt in doubts:
            notes.add("warning", doubt, study=study)
    return studies


def _require_both_signs(z: pd.DataFrame) -> None:
    rarer_sign = np.minimum((z > 0).sum(), (z < 0).sum()) / z.count()
    if len(unsigned := z.columns[rarer_sign < _RAREST_SIGN]):
        raise InputError(
            f"Nearly all values of {listing(unsigned)} have one sign, so they are not signed z-scores of all "
            "genes. Score expression values with a contrast=, and read result tables as results."
        )


def _agreement_doubts(between: pd.DataFrame, study: str) -> Iterator[str]:
    own = between[study].dropna()
    among_others = between.drop(index=study, columns=study).mean().mean()
    others_agree = among_others > (_CLEAR_AGREEMENT if own.mean() > -_NO_AGREEMENT else 0)
    # Of two studies that oppose each other neither is the odd one, so the second carries the doubt.
    second_of_two = len(between) == 2 and study == between.index[1]
    if own.max() < 0 and own.mean() < -_NO_AGREEMENT and (others_agree or second_of_two):
        yield (
            f"It is anti-correlated with every other study (mean r = {own.mean():.2f}). A reversed contrast "
            "looks like a discovery: check its labels. For result tables, flip= reverses it."
        )
    elif others_agree and own.mean() < min(_NO_AGREEMENT, among_others / 4):
        yield (
            f"It does not agree with the other studies (mean r = {own.mean():.2f}), which agree with each "
            f"other ({among_others:.2f}). Check its labels and its tissue."
        )


def _width_doubts(width: float, has_samples: bool) -> Iterator[str]:
    if width < _NARROW_NULL:
        yield (
            f"Its z-scores crowd near zero (null width {width:.2f}, where 1 is expected), so it says little. "
            "Pairs that were not declared, adjusted p-values, or zeros in place of gaps can do that."
        )
    elif width > _WIDE_NULL and not has_samples:
        yield (
            f"Few of its genes look unchanged (null width {width:.1f}, where 1 is expected). That is usual in "
            "a large study, but if its p-values are inflated, so is the discordance."
        )


def without_built_in_opposition(z: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """Correct z-scores that come without samples for noise that is negatively correlated between studies."""
    correlation = null_correlation(z.to_numpy())
    if correlation.sum() < _CANCELLED * len(correlation):
        raise InputError(
            f"The z-scores of {listing(z)} cancel each other, even among unchanged genes, as when each group "
            "is compared with the rest or one table is another reversed. They are discordant by construction. "
            "Compare each group with a reference of its own or, if the studies share no samples, "
            "pass independent=True."
        )
    first, second = np.nonzero(np.triu(correlation < OPPOSED))
    if not len(first):
        return z
    pairs = [
        f"{z.columns[a]} and {z.columns[b]} (r = {correlation[a, b]:.2f})"
        for a, b in zip(first, second, strict=True)
    ]
    notes.add(
        "warning",
        f"Unchanged genes are anti-correlated between {listing(pairs, 3)}, as when contrasts share a group on "
        "opposite sides. The discordance that this builds in was removed before fitting. "
        "If the studies share no samples, pass independent=True.",
        pairs,
    )
    return pd.DataFrame(remove_opposition(z.to_numpy(), correlation), z.index, z.columns)
