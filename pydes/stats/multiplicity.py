"""Many tests at once: over genes or sets, and over the studies of one gene or set."""

from collections.abc import Sequence

import numpy as np
from scipy import special

LEVEL = 0.05  # the false discovery rate at which something is called


def qvalues(pvalues: np.ndarray) -> np.ndarray:
    """Benjamini-Hochberg within each column. A NaN is no test, and stays NaN."""
    table = pvalues[:, None] if pvalues.ndim == 1 else pvalues
    adjusted = np.full(table.shape, np.nan)
    for column, values in zip(adjusted.T, table.T, strict=True):
        order = np.argsort(values)[: np.count_nonzero(values == values)]
        rates = values[order] * len(order) / np.arange(1, len(order) + 1)
        column[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return adjusted.reshape(pvalues.shape)


def simes(first: np.ndarray, second: np.ndarray, weight: float = 0.5) -> np.ndarray:
    """The p-value of "neither test's null is false", with this `weight` on the second test."""
    return np.minimum(np.minimum(first / (1 - weight), second / weight), np.maximum(first, second))


def replication_pvalues(z: np.ndarray, n_studies: int) -> np.ndarray:
    """For each row, the p-value of "fewer than `n_studies` go up" (Benjamini and Heller 2008).

    It is Simes's test of what is left without the ``n_studies - 1`` strongest studies. NaN is "not measured".
    """
    rest = np.sort(-z, axis=1)[:, n_studies - 1 :]
    n_left = np.sum(rest == rest, axis=1, keepdims=True)
    return np.fmin.reduce(special.ndtr(rest) * n_left / np.arange(1, rest.shape[1] + 1), axis=1, initial=1.0)


def screened_replication_pvalues(sides: Sequence[np.ndarray], n_studies: np.ndarray | int) -> np.ndarray:
    """Like :func:`replication_pvalues` in any of the `sides`, for thousands of rows of independent studies.

    Only a row with one study fewer can seem to replicate by luck. So each p-value is scaled by the share of
    such rows, and Benjamini-Hochberg on the result is AdaFilter (Wang et al. 2022).
    """
    n_rows, n_columns = sides[0].shape
    needed = np.broadcast_to(np.clip(n_studies, 1, n_columns), n_rows)[:, None]
    tries = np.sum(sides[0] == sides[0], axis=1, keepdims=True) - needed + 1
    ordered = (np.column_stack([np.full(n_rows, -np.inf), np.sort(-side, axis=1)]) for side in sides)
    tails = [special.ndtr(np.take_along_axis(it, needed + np.array([-1, 0]), axis=1)) for it in ordered]
    one_short, replicated = np.where(tries > 0, tries * np.array(tails), 1.0).T
    best = np.minimum(replicated.min(axis=1), 1)
    return np.minimum(best * np.searchsorted(np.sort(one_short, axis=None), best, "right") / n_rows, 1)


def opposition_pvalues(up: np.ndarray, down: np.ndarray, n_each: int = 1) -> np.ndarray:
    """For each row, the p-value of "fewer than `n_each` studies go up, or fewer go down".

    `up` and `down` are z-scores for each direction. The bound holds under any dependence between studies.
    """
    weaker = np.minimum(*(-np.sort(-side, axis=1)[:, n_each - 1] for side in (up, down)))
    others = np.sum(up == up, axis=1) - n_each
    return np.where(others >= n_each, np.minimum(others * special.ndtr(-weaker), 1.0), 1.0)
