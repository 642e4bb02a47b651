"""Each gene's estimates in each study, as the tests see them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pydes.caching import cached_property
from pydes.stats.estimates import Estimates
from pydes.stats.noise import Noise

_TOO_NEAR_ZERO = 0.05  # the rounding of a table can swamp effect / z


@dataclass(frozen=True)
class Genes:
    """`levels` is genes x studies of mean log expression, or NaN. `has_effects` and `floors` are by study.

    A study without effects has its z-scores in their place, with errors of 1. A floor is what was added to
    counts per million before their logarithm, or NaN.
    """

    estimates: Estimates
    noise: Noise
    levels: np.ndarray
    has_effects: np.ndarray
    floors: np.ndarray
    center: bool = False

    def centred(self) -> Self:
        """With a shift for each study: the median effect of its brighter genes."""
        shifts = known_median(np.where(self.bright, self.estimates.effect, np.nan))
        return replace(
            self, estimates=replace(self.estimates, shift=shifts + 0 * self.estimates.effect), center=True
        )

    @cached_property
    def bright(self) -> np.ndarray:
        return brighter_half(self.estimates, self.levels)

    @cached_property
    def net_noise(self) -> Noise:
        return self.noise.beyond_shift(self.estimates.error) if self.center else self.noise

    @cached_property
    def random_effects(self) -> np.ndarray:
        """What a random gene has in each one's place: the mean effect of its half, faint or bright."""
        effect = self.estimates.effect
        bright, faint = (
            known_mean(np.where(half, effect, np.nan), 0) for half in (self.bright, ~self.bright)
        )
        return np.where(self.bright, bright, faint) * self.center + 0 * effect

    def of_studies(self, kept: np.ndarray) -> Self:
        parts = self.levels[:, kept], self.has_effects[kept], self.floors[kept], self.center
        return type(self)(self.estimates[:, kept], self.noise.of_studies(kept), *parts)

    @property
    def sized(self) -> np.ndarray:
        """The studies whose effects can be set side by side: those with fold changes, or else all."""
        return self.has_effects == self.has_effects.any()

    @property
    def shifts(self) -> np.ndarray:
        """The typical effect of each study's genes."""
        return known_mean(self.estimates.shift, 0)[0]

    @cached_property
    def like_for_like(self) -> Self:
        """The effects of genes that several studies measured, at the depth of the shallowest of them.

        The count that is added before the logarithm damps a change more in a shallow library.
        """
        shared = self.estimates.measured & self.sized
        shared &= shared.sum(axis=1, keepdims=True) > 1
        effect = np.where(shared, self.estimates.effect, np.nan)
        if not np.isnan(self.floors).all():
            floors = np.where(shared, self.floors, np.nan)
            added = np.fmax.reduce(floors, axis=1, keepdims=True) - floors
            test, reference = (np.exp2(self.levels + side * effect / 2) + added for side in (1, -1))
            effect = np.where(np.isnan(test), effect, np.log2(test / reference))
        return replace(self, estimates=replace(self.estimates, effect=effect))


def gene_estimates(z: np.ndarray, effects: np.ndarray, errors: np.ndarray, df: np.ndarray) -> Estimates:
    """Where a z-score comes from no t-test, the error is effect / z, so that the two cannot disagree."""
    effects = np.where(np.isnan(effects + z).all(axis=0), z, effects + 0 * z)
    errors = np.where(errors > 0, errors, np.nan)
    implied = ~np.isnan(effects) & (np.isinf(df) | np.isnan(errors))
    for study in np.flatnonzero(implied.any(axis=0)):
        usable = (np.abs(z[:, study]) > _TOO_NEAR_ZERO) & (effects[:, study] * z[:, study] > 0)
        ratios = effects[usable, study] / z[usable, study]
        fallback = np.nan_to_num(errors[:, study], nan=np.median(ratios) if usable.any() else 1.0)
        fallback[usable] = ratios
        errors[implied[:, study], study] = fallback[implied[:, study]]
    missing = 0 * effects
    errors += missing
    return Estimates(effects, errors, np.where(implied, np.inf, df) + missing, missing, errors)


def brighter_half(genes: Estimates, levels: np.ndarray) -> np.ndarray:
    """A logarithm's offset spares faint genes part of a shift, so the others must measure it.

    Where a study's levels are not known, its errors tell which genes are faint.
    """
    brightness = np.where(
        np.any(np.isnan(levels) & genes.measured, axis=0), -genes.error, levels + 0 * genes.effect
    )
    return brightness >= known_median(brightness)


def known_median(values: np.ndarray) -> np.ndarray:
    """Of each column, without NaN. Sorting is faster than NumPy's own way."""
    ordered, counts = np.sort(values.T), np.sum(~np.isnan(values), axis=0)
    return np.take_along_axis(ordered, np.column_stack([(counts - 1) // 2, counts // 2]), axis=1).mean(axis=1)


def common_level(levels: np.ndarray) -> np.ndarray | None:
    """Each gene's mean log expression, with each study moved to the others' level. None if none is known."""
    levels = levels[:, ~np.isnan(levels).all(axis=0)]
    if not levels.size:
        return None
    return known_mean(levels - known_mean(levels - known_mean(levels, 1), 0), 1)[:, 0]


def known_mean(values: np.ndarray, axis: int) -> np.ndarray:
    """The mean without NaN, which keeps its axis. It is NaN, with no warning, where all are."""
    known = ~np.isnan(values)
    counts = known.sum(axis, keepdims=True)
    return np.where(known, values, 0).sum(axis, keepdims=True) / np.where(counts > 0, counts, np.nan)
