"""Each row's covariance between studies, kept as a sum of parts, which is far smaller than a matrix a row."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import Self

import numpy as np
from scipy import sparse

from pydes.caching import cached_property


@dataclass(frozen=True)
class Part:
    """Standard deviations, rows x studies, with one `correlation` for all rows."""

    sd: np.ndarray
    correlation: np.ndarray

    def times(self, weights: np.ndarray) -> np.ndarray:
        return self.sd * ((weights * self.sd) @ self.correlation)

    def scaled(self, factors: np.ndarray) -> Self:
        return replace(self, sd=self.sd * factors)

    def among(self, rows: np.ndarray, kept: np.ndarray) -> Self:
        return replace(self, sd=self.sd[np.ix_(rows, kept)], correlation=self.correlation[np.ix_(kept, kept)])


@dataclass(frozen=True)
class MeasuredPart(Part):
    """Each row's own residuals, with columns of these `studies` and `units`. `correlation` is typical."""

    residuals: np.ndarray
    studies: np.ndarray
    units: np.ndarray

    def times(self, weights: np.ndarray) -> np.ndarray:
        """A study at a time, since hundreds of studies can hold gigabytes of residuals."""
        by_unit = np.zeros((self.units.max(initial=0) + 1, len(weights)))
        for (residuals, units), own in zip(self._by_study, weights.T, strict=True):
            by_unit[units] += residuals * own
        return np.array([np.einsum("ur,ur->r", own, by_unit[units]) for own, units in self._by_study]).T

    @cached_property
    def _by_study(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Its residuals as units x rows, and those units."""
        starts = self.studies.searchsorted(np.arange(1, self.sd.shape[1]))
        residuals = np.ascontiguousarray(self.residuals.T)
        return list(zip(np.split(residuals, starts), np.split(self.units, starts), strict=True))

    def scaled(self, factors: np.ndarray) -> Self:
        return replace(self, sd=self.sd * factors, residuals=self.residuals * factors[:, self.studies])

    def among(self, rows: np.ndarray, kept: np.ndarray) -> Self:
        columns = kept[self.studies]
        own = {"studies": (np.cumsum(kept) - 1)[self.studies[columns]], "units": self.units[columns]}
        return replace(super().among(rows, kept), residuals=self.residuals[np.ix_(rows, columns)], **own)


@dataclass(frozen=True)
class Covariance:
    """C, for each row. The weights that its methods take are rows x studies, and 0 for "not measured".

    Attributes
    ----------
    noise, df, linked
        What the samples add, its degrees of freedom, and which studies rest on the same samples.
    drawing
        What the choice of genes adds to a set.
    suspected
        Noise that tables only seem to share. It could mimic agreement, but never a difference.
    """

    noise: tuple[Part, ...]
    df: np.ndarray
    linked: np.ndarray
    suspected: Part
    drawing: tuple[Part, ...] = ()

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.noise + self.drawing

    @property
    def of_noise(self) -> Self:
        return replace(self, drawing=())

    @property
    def typical(self) -> Self:
        """With the typical correlation between studies, if positive, in the place of each row's own."""
        return replace(
            self, noise=tuple(Part(part.sd, np.maximum(part.correlation, 0)) for part in self.noise)
        )

    @property
    def at_most(self) -> Self:
        """For tests of agreement."""
        return (
            replace(self, noise=(*self.noise, self.suspected)) if self.suspected.correlation.any() else self
        )

    @cached_property
    def diagonal(self) -> np.ndarray:
        return reduce(np.add, (part.sd**2 * part.correlation.diagonal() for part in self.parts))

    def times(self, weights: np.ndarray) -> np.ndarray:
        return reduce(np.add, (part.times(weights) for part in self.parts))

    def scaled(self, factors: np.ndarray) -> Self:
        noise, drawing = (tuple(part.scaled(factors) for part in kind) for kind in (self.noise, self.drawing))
        return replace(self, noise=noise, drawing=drawing, suspected=self.suspected.scaled(factors))

    def among(self, rows: np.ndarray, kept: np.ndarray) -> Self:
        """Of some rows in some studies."""
        noise, drawing = (
            tuple(part.among(rows, kept) for part in kind) for kind in (self.noise, self.drawing)
        )
        df, linked = self.df[np.ix_(rows, kept)], self.linked[np.ix_(kept, kept)]
        return type(self)(noise, df, linked, self.suspected.among(rows, kept), drawing)

    def variance(self, weights: np.ndarray) -> np.ndarray:
        return np.sum(weights * self.times(weights), axis=1)

    def squares(self, weights: np.ndarray) -> np.ndarray:
        """The sum of wᵢ wⱼ Cᵢⱼ² over all pairs of studies."""
        pairs = product(self.parts, repeat=2)
        parts = (Part(one.sd * other.sd, one.correlation * other.correlation) for one, other in pairs)
        return np.sum([np.sum(weights * part.times(weights), axis=1) for part in parts], axis=0)


def summed(values: np.ndarray, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """Add up the columns of each group."""
    columns = np.arange(len(groups))
    return values @ sparse.csc_array((np.ones(len(groups)), (columns, groups)), (len(groups), n_groups))
