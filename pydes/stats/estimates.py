"""An effect, its error and its degrees of freedom. Every z-score, p-value and interval comes from them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import special

from pydes import tails
from pydes.caching import cached_property
from pydes.stats.constants import LEVEL


@dataclass(frozen=True)
class Estimates:
    """Arrays of one shape, usually rows x studies, where a row is a gene or a set. NaN is "not measured".

    `shift` is the effect that a row would have by merely moving with all genes of its study. That may be
    a fault of normalisation or real, so nothing is subtracted: the truth may lie anywhere from `effect` to
    `effect - shift`, and only a change that holds at both ends counts. It must also pass `min_effect`.
    `net_error` is the error of `effect - shift`.
    """

    effect: np.ndarray
    error: np.ndarray
    df: np.ndarray
    shift: np.ndarray
    net_error: np.ndarray
    min_effect: float = 0.0

    def __getitem__(self, index: Any) -> Self:
        parts = {name: getattr(self, name)[index] for name in ("effect", "error", "df", "shift", "net_error")}
        return replace(self, **parts)

    @cached_property
    def measured(self) -> np.ndarray:
        return ~np.isnan(self.effect)

    @property
    def net(self) -> np.ndarray:
        return self.effect - self.shift

    @cached_property
    def t_each_way(self) -> tuple[np.ndarray, np.ndarray]:
        """The t statistics of "it goes up" and of "it goes down". At most one is positive."""
        up, down = (
            np.minimum(
                (sign * self.effect - self.min_effect) / self.error,
                (sign * self.net - self.min_effect) / self.net_error,
            )
            for sign in (1, -1)
        )
        return up, down

    @cached_property
    def z_each_way(self) -> tuple[np.ndarray, np.ndarray]:
        """The same as z-scores, for tests that combine many of them."""
        up, down = self.t_each_way
        return tails.approximate_z(up, self.df), tails.approximate_z(down, self.df)

    @cached_property
    def z(self) -> np.ndarray:
        return tails.t_to_z(signed(*self.t_each_way), self.df)

    @cached_property
    def pvalue(self) -> np.ndarray:
        return 2 * special.ndtr(-np.abs(self.z))

    @property
    def low(self) -> np.ndarray:
        t = critical_t(self.df)
        return np.minimum(self.effect - t * self.error, self.net - t * self.net_error)

    @property
    def high(self) -> np.ndarray:
        t = critical_t(self.df)
        return np.maximum(self.effect + t * self.error, self.net + t * self.net_error)


def signed(up: np.ndarray, down: np.ndarray) -> np.ndarray:
    """One statistic from those of the two directions: 0 where neither has anything for it."""
    return np.maximum(up, 0) - np.maximum(down, 0)


_INVERSE_DF = np.linspace(0, 1, 4097)
with np.errstate(divide="ignore"):
    _CRITICAL_T = special.stdtrit(1 / _INVERSE_DF, 1 - LEVEL / 2)


def critical_t(df: np.ndarray) -> np.ndarray:
    """Half the width of an interval, in errors. A table gives it to 1e-7, many times as fast as SciPy."""
    return np.interp(1 / df, _INVERSE_DF, _CRITICAL_T)


def widened_df(df: np.ndarray, estimated: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The degrees of freedom of a `variance` of which only a part is `estimated` (Satterthwaite 1946)."""
    return df * (variance / np.maximum(estimated, 1e-30)) ** 2
