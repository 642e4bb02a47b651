"""Cuts a paired cohort into studies by one gene's log-ratio."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pydes import hints
from pydes.errors import InputError, require_count


@dataclass(frozen=True)
class Split:
    """A number of near-equal subsets, or the cut points between them."""

    n_subsets: int
    cuts: tuple[float, ...] | None = None

    @classmethod
    def parse(cls, splits: int | None, cuts: Sequence[float] | float | None) -> Self:
        if (splits is None) == (cuts is None):
            raise InputError(
                f"A split needs either {hints.argument('splits')} (a number of subsets) or "
                f"{hints.argument('cuts')} (log-ratios). Give one."
            )
        if splits is not None:
            require_count("splits", splits, minimum=2)
            return cls(int(splits))
        try:
            points = np.sort(np.asarray(cuts, float).ravel())
        except (TypeError, ValueError):
            points = np.empty(0)
        if not len(points) or not np.isfinite(points).all() or not np.diff(points).all():
            raise InputError(
                f"{hints.parameter('cuts')} must be one or more different numbers, not {hints.literal(cuts)}."
            )
        return cls(len(points) + 1, tuple(points.tolist()))

    def options(self) -> dict[str, Any]:
        """As a result records them."""
        return {
            "splits": None if self.cuts else self.n_subsets,
            "cuts": list(self.cuts) if self.cuts else None,
        }

    def subsets(self, ratios: np.ndarray) -> np.ndarray:
        """Each pair's subset, from 0 for the lowest ratios; -1 where its ratio is missing.

        A ratio that equals a cut point goes above it.
        """
        known = np.flatnonzero(~np.isnan(ratios))
        subsets = np.full(len(ratios), -1)
        if self.cuts is not None:
            subsets[known] = np.searchsorted(self.cuts, ratios[known], side="right")
        else:
            # Placing each pair by its midpoint spreads the larger subsets evenly from both ends.
            midpoints = 2 * np.arange(len(known)) + 1
            subsets[known[np.argsort(ratios[known], kind="stable")]] = (
                midpoints * self.n_subsets // (2 * max(len(known), 1))
            )
        return subsets

    def can_split(self, ratios: np.ndarray) -> np.ndarray:
        """For each column of pairs x genes: whether it varies, and gives every subset at least 2 pairs."""
        varies = np.fmax.reduce(ratios) - np.fmin.reduce(ratios) > 1e-9
        if self.cuts is None:
            return varies & (np.sum(~np.isnan(ratios), axis=0) >= 2 * self.n_subsets)
        below = [np.sum(ratios < cut, axis=0) for cut in (-np.inf, *self.cuts, np.inf)]
        return varies & (np.diff(below, axis=0).min(axis=0) >= 2)

    def require_marker(self, ratios: np.ndarray, marker: str) -> None:
        if self.can_split(ratios):
            return
        known = ratios[~np.isnan(ratios)]
        if not len(known) or np.ptp(known) <= 1e-9:
            raise InputError(
                f"{marker} cannot order the pairs: it is constant, missing or has too few counts."
            )
        self.require_room(len(known))
        sizes = np.bincount(self.subsets(known), minlength=self.n_subsets)
        raise InputError(
            f"The cuts give subsets of {sizes.tolist()} pairs, and each needs at least 2. "
            f"The log-ratios of {marker} run from {known.min():.3g} to {known.max():.3g}."
        )

    def require_room(self, n_pairs: int) -> None:
        if n_pairs < 2 * self.n_subsets:
            raise InputError(
                f"{n_pairs} pairs cannot fill {self.n_subsets} subsets, which need at least 2 pairs each. "
                "Ask for fewer."
            )


def separation(ratios: np.ndarray, subsets: np.ndarray) -> float:
    """The share of the marker's variance that lies between its subsets: 1 where each is one tight cluster."""
    used = subsets >= 0
    centred = ratios[used] - ratios[used].mean()
    between = np.bincount(subsets[used], centred) ** 2 / np.bincount(subsets[used])
    return float(between.sum() / np.sum(centred**2))


def partition_name(subsets: np.ndarray) -> str:
    """A short text that is equal for two splits if they group the pairs alike, in whatever order."""
    _, first_pair, subset_of = np.unique(subsets, return_index=True, return_inverse=True)
    grouping = np.where(subsets < 0, -1, first_pair[subset_of]).astype("<i8")
    return hashlib.blake2b(grouping.tobytes(), digest_size=8).hexdigest()
