"""Whether a gene shows the event, from its own z-scores alone. A row may be a gene set just as well."""

import numpy as np
from scipy import special

from pydes.stats.constants import BETA_SHAPE, CLEAR_Z, LEAST_SHARE
from pydes.stats.events import Event
from pydes.stats.multiplicity import opposition_pvalues, simes

_HALVINGS = 24
_ROOTS = np.linspace(0, 6, 200) ** 2  # of the statistic, at which its tail is tabulated


def event_pvalues(up: np.ndarray, down: np.ndarray, event: Event, dependence: float = 1.0) -> np.ndarray:
    """The p-value of "this row does not show the event", given its z-scores for each direction.

    `dependence` is the most studies that can count as one, since they share their noise.
    """
    if event.is_discordant:
        # One clear study on each side will do, and so will several less clear ones.
        strongest = opposition_pvalues(up, down, event.min_each)
        return simes(strongest, _gail_simon(up, down, event.min_each, dependence))
    weakest = np.fmax.reduce([np.fmin.reduce(side, axis=1) for side in event.sides(up, down)])
    return np.where(np.sum(~np.isnan(up), axis=1) >= event.min_studies, special.ndtr(-weakest), 1.0)


def probabilities(pvalues: np.ndarray) -> np.ndarray:
    """Each gene's probability of the event, in a beta-uniform mixture (Pounds and Morris 2003)."""
    ratios = likelihood_ratios(pvalues)
    low, high = LEAST_SHARE, 1.0
    for _ in range(_HALVINGS):  # toward the likeliest share of genes with the event
        share = (low + high) / 2
        rising = np.sum((ratios - 1) / (1 + share * (ratios - 1))) > 0
        low, high = (share, high) if rising else (low, share)
    return share * ratios / (1 + share * (ratios - 1))


def likelihood_ratios(pvalues: np.ndarray) -> np.ndarray:
    return BETA_SHAPE * np.maximum(pvalues, 1e-300) ** (BETA_SHAPE - 1)


def states(z: np.ndarray) -> np.ndarray:
    """P(clearly up) − P(clearly down), which passes ±0.5 at z = ±2."""
    return special.ndtr(z - CLEAR_Z) - special.ndtr(-z - CLEAR_Z)


def _gail_simon(up: np.ndarray, down: np.ndarray, min_each: int, dependence: float) -> np.ndarray:
    """The test of Gail and Simon (1985) on the lesser of Σz₊² and Σz₋², each less its largest few terms."""
    squares = [np.fmax(side, 0) ** 2 for side in (up, down)]
    if min_each > 1:
        squares = [np.sort(side, axis=1)[:, : 1 - min_each] for side in squares]
    roots = np.sqrt(np.minimum(*(side.sum(axis=1) for side in squares)) / dependence)
    free, pvalues = np.sum(~np.isnan(up), axis=1) - min_each, np.ones(len(up))
    # At worst, each of the free studies is null, and falls on the weaker side by a coin toss.
    fallen = np.arange(1, free.max(initial=0) + 1)
    tails = special.chdtrc(fallen[:, None], _ROOTS**2)
    for count in np.unique(free[free >= min_each]):
        table = special.binom(count, fallen[:count]) / 2.0**count @ tails[:count]
        rows = (free == count) & (roots > 0)
        pvalues[rows] = np.exp(np.interp(roots[rows], _ROOTS, np.log(table)))
    return pvalues
