"""Each gene's subset of processes: stepwise least squares by the sweep operator."""

import numpy as np

from pydes.compiled import kernel

_COLLINEAR = 1e-8


def choose_subsets(
    values: np.ndarray, activities: np.ndarray, used: np.ndarray, prices: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Regress each gene on a baseline and the processes that are worth their price in squared error.

    From the subsets in `used`, processes are added or dropped one at a time until no such change pays.
    Returns the baselines, the loadings (0 where unused) and each gene's residual sum of squares.
    """
    gaps, known = np.isnan(values), np.nan_to_num(values)
    design = np.vstack([np.ones(values.shape[1]), activities])
    products = np.column_stack([known @ design.T, np.einsum("it,it->i", known, known)])
    chosen = np.column_stack([np.ones(len(values), dtype=bool), used])
    padded = np.pad(design.T, ((0, 0), (0, 1)))
    _stepwise(
        np.ascontiguousarray(gaps),
        np.ascontiguousarray(padded),
        padded.T @ padded,
        np.append(-np.inf, prices),
        np.ascontiguousarray(chosen),
        products,
    )
    return products[:, 0], products[:, 1:-1], np.maximum(products[:, -1], 0)


@kernel
def _stepwise(
    gaps: np.ndarray,
    design: np.ndarray,
    gram: np.ndarray,
    prices: np.ndarray,
    start: np.ndarray,
    products: np.ndarray,
) -> None:
    """Replace each gene's products with the terms, and with itself, by its coefficients and residual."""
    last = len(prices)
    table, row = np.empty((last + 1, last + 1)), np.empty(last + 1)
    inside = np.empty(last, dtype=np.bool_)
    for gene in range(len(products)):
        observed = _cross_products(table, gram, design, gaps[gene], products[gene])
        smallest = _COLLINEAR * observed
        room = observed - (observed < len(design))  # an exact fit across gaps is wild
        for j in range(last):
            inside[j] = start[gene, j] and room > 0 and table[j, j] > smallest
            if inside[j]:
                _sweep(table, j, row)
                room -= 1
        for _ in range(4 * last):  # only rounding could make it cycle
            best, best_gain = -1, 0.0
            for j in range(1, last):
                worth = table[last, j] ** 2 / abs(table[j, j])
                gain = prices[j] - worth if inside[j] else worth - prices[j]
                if gain > best_gain and (inside[j] or (room > 0 and table[j, j] > smallest)):
                    best, best_gain = j, gain
            if best < 0:
                break
            _sweep(table, best, row)
            room += 1 if inside[best] else -1
            inside[best] = not inside[best]
        for j in range(last + 1):
            products[gene, j] = table[last, j] if j == last or inside[j] else 0.0


@kernel
def _cross_products(
    table: np.ndarray, gram: np.ndarray, design: np.ndarray, gaps: np.ndarray, products: np.ndarray
) -> int:
    """Fill `table` with one gene's cross products over its observed experiments, and count those."""
    size, observed = len(table), len(gaps)
    for a in range(size):
        for b in range(size):
            table[a, b] = gram[a, b]
    for t in range(len(gaps)):
        if gaps[t]:
            observed -= 1
            for a in range(size):
                factor = design[t, a]
                for b in range(size):
                    table[a, b] -= factor * design[t, b]
    for a in range(size):
        table[a, size - 1] = table[size - 1, a] = products[a]
    return observed


@kernel
def _sweep(table: np.ndarray, j: int, row: np.ndarray) -> None:
    """Move term j into the regression, or out of it if it is in."""
    size, pivot = len(table), table[j, j]
    for a in range(size):
        row[a] = table[j, a]
    for a in range(size):
        factor = row[a] / pivot
        for b in range(size):
            table[a, b] -= factor * row[b]
    for a in range(size):
        table[a, j] = table[j, a] = row[a] / abs(pivot)
    table[j, j] = -1 / pivot
