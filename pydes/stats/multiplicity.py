"""Many tests at once: over genes or sets, and over the studies of one gene or set."""

from collections.abc import Sequence

import numpy as np
from scipy import special


def qvalues(pvalues: np.ndarray, axis: int = 0) -> np.ndarray:
    """Benjamini-Hochberg along an axis. A NaN is no test, and stays NaN."""
    table = np.moveaxis(pvalues, axis, -1)
    order = np.argsort(table)
    ranked = np.take_along_axis(table, order, -1)
    rates = ranked * np.sum(~np.isnan(table), axis=-1, keepdims=True) / np.arange(1, table.shape[-1] + 1)
    adjusted = np.empty(table.shape)
    np.put_along_axis(adjusted, order, np.fmin.accumulate(rates[..., ::-1], axis=-1)[..., ::-1], -1)
    return np.moveaxis(adjusted, -1, axis)


def simes(first: np.ndarray, second: np.ndarray, weight: float = 0.5) -> np.ndarray:
    """The p-value of "neither test's null is false", with this `weight` on the second test."""
    return np.minimum(np.minimum(first / (1 - weight), second / weight), np.maximum(first, second))


def screened_replication_pvalues(sides: Sequence[np.ndarray], n_studies: np.ndarray | int) -> np.ndarray:
    """The p-value of "fewer than `n_studies` agree on any side", for many rows of independent studies.

    Only a row with one study fewer can seem to replicate by luck. So each p-value is scaled by the share of
    such rows, and Benjamini-Hochberg on the result is AdaFilter (Wang et al. 2022).
    """
    n_rows, n_columns = sides[0].shape
    needed = np.broadcast_to(np.clip(n_studies, 1, n_columns), n_rows)[:, None]
    tries = np.sum(~np.isnan(sides[0]), axis=1, keepdims=True) - needed + 1
    ordered = (np.column_stack([np.full(n_rows, -np.inf), np.sort(-side, axis=1)]) for side in sides)
    tails = [special.ndtr(np.take_along_axis(side, needed + np.array([-1, 0]), axis=1)) for side in ordered]
    one_short, replicated = np.where(tries > 0, tries * np.array(tails), 1.0).T
    best = np.minimum(replicated.min(axis=1), 1)
    return np.minimum(best * np.searchsorted(np.sort(one_short, axis=None), best, "right") / n_rows, 1)


def opposition_pvalues(up: np.ndarray, down: np.ndarray, n_each: int = 1) -> np.ndarray:
    """For each row, the p-value of "fewer than `n_each` studies go up, or fewer go down".

    `up` and `down` are z-scores for each direction. The bound holds under any dependence between studies.
    """
    weaker = np.minimum(*(-np.sort(-side, axis=1)[:, n_each - 1] for side in (up, down)))
    others = np.sum(~np.isnan(up), axis=1) - n_each
    return np.where(others >= n_each, np.minimum(others * special.ndtr(-weaker), 1.0), 1.0)
