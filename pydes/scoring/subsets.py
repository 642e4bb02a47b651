"""The moderated test on subsets of one cohort's pairs, cut down to what a scan needs: z-scores, fast."""

from typing import NamedTuple

import numpy as np

from pydes import tails
from pydes.compiled import kernel
from pydes.scoring.linear_model import ROUNDING
from pydes.scoring.moderation import moderated_t

_NODES = 256


class PairedCohort(NamedTuple):
    """Pairs x genes: log-ratios, and mean log values if the variance follows them."""

    ratios: np.ndarray
    levels: np.ndarray | None

    def z_without(self, marker: int, subsets: np.ndarray, n_subsets: int) -> np.ndarray:
        """Genes x subsets z-scores of every gene but the marker."""
        z = np.empty((n_subsets, self.ratios.shape[1] - 1))
        for subset in range(n_subsets):
            pairs = np.flatnonzero(subsets == subset)
            scaled, variances, df = _one_sample(self.ratios, pairs, marker)
            trend = None if self.levels is None else _means(self.levels, pairs, marker)[0]
            z[subset] = _interpolated_z(*moderated_t(scaled, variances, df, trend))
        z[np.isnan(z).all(axis=1)] = 0  # a subset in which nothing can be tested is no evidence
        return z.T


@kernel
def _means(values: np.ndarray, pairs: np.ndarray, marker: int) -> tuple[np.ndarray, np.ndarray]:
    """Each other gene's mean over some pairs, and the number of values in it."""
    totals, counts = np.zeros(values.shape[1]), np.zeros(values.shape[1])
    for pair in pairs:
        for gene in range(len(totals)):
            value = values[pair, gene]
            totals[gene] += value if value == value else 0.0
            counts[gene] += 1.0 if value == value else 0.0
    means, kept = np.empty(len(totals) - 1), np.empty(len(totals) - 1)
    for gene in range(len(means)):
        source = gene + (gene >= marker)
        means[gene], kept[gene] = totals[source] / counts[source], counts[source]
    return means, kept


@kernel
def _one_sample(
    ratios: np.ndarray, pairs: np.ndarray, marker: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each other gene's mean times √n, its variance (NaN if it cannot be tested), and n − 1."""
    means, counts = _means(ratios, pairs, marker)
    squares = np.zeros(len(means))
    for pair in pairs:
        _add_squares(ratios[pair, :marker], means[:marker], squares[:marker])
        _add_squares(ratios[pair, marker + 1 :], means[marker:], squares[marker:])
    for gene in range(len(means)):
        n = counts[gene]
        testable = n > 1 and squares[gene] + n * means[gene] ** 2 > ROUNDING**2 * len(pairs)
        squares[gene] = squares[gene] / (n - 1) if testable else np.nan
        means[gene] *= np.sqrt(n)
        counts[gene] = n - 1
    return means, squares, counts


@kernel
def _add_squares(values: np.ndarray, means: np.ndarray, squares: np.ndarray) -> None:
    for gene in range(len(values)):
        deviation = values[gene] - means[gene]
        squares[gene] += deviation * deviation if deviation == deviation else 0.0


def _interpolated_z(t: np.ndarray, df: np.ndarray) -> np.ndarray:
    """`tails.t_to_z` to about 1e-6, at a tenth of the cost for the genes that have no gaps.

    Wallace's (1959) u = sqrt(df log(1 + t²/df)) is so close to z that a short table holds their ratio.
    """
    most = np.fmax.reduce(df)
    u = np.sqrt(most * np.log1p(t * t / most))
    step = np.fmax(np.fmax.reduce(u), 1) / (_NODES - 1)
    nodes = step * np.maximum(np.arange(_NODES + 1), 1e-3)
    ratios = tails.t_to_z(np.sqrt(most * np.expm1(nodes**2 / most)), most) / nodes
    z = _look_up(t, u, step, ratios)
    if len(gappy := np.flatnonzero(df < most)):
        z[gappy] = tails.t_to_z(t[gappy], df[gappy])
    return z


@kernel
def _look_up(t: np.ndarray, u: np.ndarray, step: float, ratios: np.ndarray) -> np.ndarray:
    z = np.empty(len(t))
    for gene in range(len(t)):
        place = u[gene] / step if u[gene] < np.inf else 0.0
        node = int(place)
        ratio = ratios[node] + (place - node) * (ratios[node + 1] - ratios[node])
        z[gene] = np.copysign(u[gene] * ratio, t[gene])
    return z
