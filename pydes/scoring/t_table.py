"""Student's t as z for a whole study at once, from a short table of exact values."""

import numpy as np

from pydes import tails

_NODES_PER_UNIT = 64
# From four values at -1, 0, 1 and 2 to the coefficients of the cubic through them.
_TO_CUBIC = np.linalg.inv(np.vander([-1.0, 0, 1, 2]))


def tabulated_z(t: np.ndarray, df: np.ndarray) -> np.ndarray:
    """`tails.t_to_z` to 1e-9, at a small part of the cost where most genes share their finite `df`.

    Wallace's (1959) u = sqrt(df log(1 + t²/df)) is so close to z that their ratio is easy to interpolate.
    """
    most, finite = float(np.fmax.reduce(df)), np.isfinite(t)
    u = np.sqrt(most * np.log1p(np.where(finite, t, 0) ** 2 / most))
    # The ratio is even, and 0 / 0 at 0, so the nodes lie half a step to either side of that.
    nodes = np.abs(np.arange(int(u.max() * _NODES_PER_UNIT) + 6) - 1.5) / _NODES_PER_UNIT
    ratios = tails.t_to_z(np.sqrt(most * np.expm1(nodes**2 / most)), most) / nodes
    z = np.where(finite, np.copysign(u * _interpolated(ratios, u * _NODES_PER_UNIT + 0.5), t), t)
    if len(gappy := np.flatnonzero(df < most)):
        z[gappy] = tails.t_to_z(t[gappy], df[gappy])
    return z


def _interpolated(table: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The cubic through the four nearest values, where ``table[1]`` stands at place 0."""
    cubics = _TO_CUBIC @ np.lib.stride_tricks.sliding_window_view(table, 4).T
    steps = places.astype(int)
    x, (a, b, c, d) = places - steps, cubics.take(steps, axis=1)
    return ((a * x + b) * x + c) * x + d
