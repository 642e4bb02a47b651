"""Whether profiles have more in common than they would with each one's values in a random order.

Real genes differ in level, in spread and in their outliers, and a likelihood pays for clusters or processes
that only describe that. Shuffling each gene on its own keeps all of it, and removes all co-expression.
This is parallel analysis (Horn 1965; Buja and Eyuboglu 1992).
"""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from pydes.profiles.preparation import centered, ranks, unit_length

_FEWEST_SHUFFLES = 8
_LENIENT, _STRICT = 19, 999  # shuffles
_BEYOND_DOUBT = 12  # standard deviations of the shuffles, past which more of them would change nothing
_ROUNDING = 1e-9


def share_a_shape(values: np.ndarray) -> bool:
    """Values show the genes that peak together, and ranks show a shape that outliers hide."""
    gaps = np.isnan(values)
    shapes = (unit_length(centered(form(values))) for form in (np.asarray, ranks))
    return any(_beats_shuffles(rows, gaps, _strongest_share, _shuffles(values)) for rows in shapes)


def count_shapes(values: np.ndarray, most: int) -> int:
    """How many principal components to take out, up to `most`, before the rest is like shuffled values."""
    gaps, shapes = np.isnan(values), unit_length(centered(values))
    directions = np.linalg.svd(shapes, full_matrices=False)[2]

    def leaves_a_shape(k: int) -> bool:
        def rest(rows: np.ndarray) -> np.ndarray:
            return rows - rows @ directions[:k].T @ directions[:k]

        n_shuffles = _LENIENT if k else _shuffles(values)  # one component too many does little harm
        return _beats_shuffles(
            rest(shapes) * ~gaps, gaps, lambda rows: _strongest_share(rest(rows)), n_shuffles
        )

    if most == 0 or not leaves_a_shape(0):
        return 0
    if most == 1 or leaves_a_shape(most - 1):  # as in most real data
        return most
    return bisect_left(range(most - 1), True, lo=1, key=lambda k: not leaves_a_shape(k))


def _shuffles(values: np.ndarray) -> int:
    """A tiny table could never pass a strict test, and hardly misleads BIC."""
    return int(np.clip(values.size // 2, _LENIENT, _STRICT))


def _strongest_share(rows: np.ndarray) -> float:
    """The share of the sum of squares that lies along one direction."""
    products = rows.T @ rows if len(rows) > rows.shape[1] else rows @ rows.T
    return float(np.linalg.eigvalsh(products)[-1] / (np.trace(products) or 1))


def _beats_shuffles(
    rows: np.ndarray, gaps: np.ndarray, measure: Callable[[np.ndarray], float], n_shuffles: int
) -> bool:
    """A permutation test at the level of 1 in ``n_shuffles + 1``, which stops once its answer is plain."""
    found, rng = measure(rows), np.random.default_rng(0)
    by_chance: list[float] = []
    for _ in range(n_shuffles):
        by_chance.append(measure(shuffled(rows, gaps, rng)))
        if by_chance[-1] >= found - _ROUNDING:
            return False
        is_plain = found > np.mean(by_chance) + _BEYOND_DOUBT * np.std(by_chance)
        if is_plain and len(by_chance) >= _FEWEST_SHUFFLES:
            break
    return True


def shuffled(rows: np.ndarray, gaps: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's measured values in a new order, with the gaps where they were."""
    mixed, gappy = rng.permuted(rows, axis=1), np.flatnonzero(gaps.any(axis=1))
    measured = ~gaps[gappy]
    order = np.argsort(np.where(measured, rng.random(measured.shape), np.inf), axis=1)
    refilled = rows[gappy]
    refilled[measured] = np.take_along_axis(refilled, order, axis=1)[
        np.take_along_axis(measured, order, axis=1)
    ]
    mixed[gappy] = refilled
    return mixed
