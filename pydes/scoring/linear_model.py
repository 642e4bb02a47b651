"""Least squares for every gene at once, each on the observations that it has."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pydes.designs.matrix import orthonormal

ROUNDING = 1e-11  # log values that differ by less are equal
_SPENT = 1e-7  # an observation with a leverage this close to 1 leaves no residual
_STACK_VALUES = 500_000


class LinearFit(NamedTuple):
    """Arrays with genes on the last axis.

    Attributes
    ----------
    effects, unscaled_sd
        The contrast's coefficient, and its standard error at unit variance. NaN where it cannot be tested.
    variances, df
        The residual variance and its degrees of freedom. The variance is NaN for a constant gene, or at df 0.
    influence
        Observations x genes: each residual over sqrt(1 - leverage), times its weight in the contrast.
    """

    effects: np.ndarray
    unscaled_sd: np.ndarray
    variances: np.ndarray
    df: np.ndarray
    influence: np.ndarray


class Stack(NamedTuple):
    """Some genes' weighted values and columns, with zeros where a value is missing.

    Genes that share their columns are one layer, and any other gene is a layer of its own.

    Attributes
    ----------
    values, columns, present
        Layers x genes of the layer, coefficients or 1 x observations.
    """

    genes: np.ndarray | slice
    values: np.ndarray
    columns: np.ndarray
    present: np.ndarray


class Blocks(NamedTuple):
    """Observations x blocks of ones, and the correlation between two observations of a block."""

    members: sparse.csr_array
    correlation: float

    def sums(self, rows: np.ndarray) -> np.ndarray:
        """From ... x observations to ... x blocks."""
        return np.reshape(rows.reshape(-1, rows.shape[-1]) @ self.members, (*rows.shape[:-1], -1))

    def decorrelated(self, rows: np.ndarray, present: np.ndarray) -> np.ndarray:
        """Times the inverse root of the correlation matrix, which takes a share of each block's mean away."""
        sizes, own = np.maximum(self.sums(present), 1), 1 - self.correlation
        shares = 1 - np.sqrt(own / (own + sizes * self.correlation))
        return (rows - (self.sums(rows) * shares / sizes)[..., self.members.indices] * present) / np.sqrt(own)

    def basis(self, columns: np.ndarray) -> np.ndarray:
        """The decorrelated columns of a gene with no gaps or weights, made orthonormal."""
        return orthonormal(self.decorrelated(columns.T[None], np.ones((1, 1, len(columns)))))[0].T

    def share_between(self, direction: np.ndarray) -> float:
        """How much of a unit vector lies in the blocks' means: 0 for a contrast within blocks."""
        return float(np.sum(self.sums(direction) ** 2 / self.sums(np.ones(len(direction)))))


def stacks(
    values: np.ndarray, columns: np.ndarray, weights: np.ndarray | None, width: int = 0
) -> Iterator[Stack]:
    """Every gene of observations x genes once. `width` is room for more numbers an observation."""
    missing = np.isnan(values)
    is_apart = missing.any(axis=0) | (weights is not None)
    if not is_apart.all():
        genes = np.flatnonzero(~is_apart) if is_apart.any() else slice(None)
        yield Stack(genes, values[:, genes].T[None], columns.T[None], np.ones((1, 1, len(values))))
    apart, step = np.flatnonzero(is_apart), max(16, _STACK_VALUES // (columns.size + width * len(values)))
    for start in range(0, len(apart), step):
        genes = apart[start : start + step]
        present = ~missing[:, genes].T[:, None]
        roots = np.where(present, 1.0 if weights is None else np.sqrt(weights[:, genes].T[:, None]), 0)
        known = np.where(present, values[:, genes].T[:, None], 0)
        yield Stack(genes, known * roots, columns.T * roots, present.astype(float))


def fit_genes(
    values: np.ndarray, columns: np.ndarray, weights: np.ndarray | None = None, blocks: Blocks | None = None
) -> LinearFit:
    """Fit observations x genes, with NaN for missing. The contrast is the last of the `columns`."""
    fit = LinearFit._make([*np.empty((4, values.shape[1])), np.empty(values.shape)])
    for stack in stacks(values, columns, weights):
        if blocks is not None:
            stack = stack._replace(
                values=blocks.decorrelated(stack.values, stack.present),
                columns=blocks.decorrelated(stack.columns, stack.present),
            )
        if isinstance(stack.genes, slice):  # all of them
            return _fit_stack(stack)
        for whole, part in zip(fit, _fit_stack(stack), strict=True):
            whole[..., stack.genes] = part
    return fit


def _fit_stack(stack: Stack) -> LinearFit:
    basis = orthonormal(stack.columns)
    direction = basis[:, -1:]
    projections = stack.values @ basis.swapaxes(1, 2)
    residuals = np.matmul(projections, basis, out=np.empty_like(stack.values))
    np.subtract(stack.values, residuals, out=residuals)
    projection, length = projections[..., -1], np.sum(direction * stack.columns[:, -1:], axis=2)
    squares = np.einsum("lgo,lgo->lg", residuals, residuals)
    varies = squares + projection**2 > ROUNDING**2 * residuals.shape[2]
    leverage = np.sum(basis**2, axis=1, keepdims=True)
    df = np.broadcast_to(np.rint(np.sum(stack.present - leverage, axis=2)), squares.shape)

    with np.errstate(divide="ignore", invalid="ignore"):
        variances = np.where(varies & (df > 0), squares / df, np.nan)
        unscaled_sd = np.where((length > 0) & ~np.isnan(variances), 1 / length, np.nan)
        # A gene that fits perfectly shows no noise of its own, but still needs a direction for it.
        residuals[~(variances > ROUNDING**2)] = 1
        residuals *= np.where(leverage < 1 - _SPENT, direction / np.sqrt(1 - leverage), 0)
    by_gene = (projection * unscaled_sd, unscaled_sd, variances, df)
    return LinearFit._make([*map(np.ravel, by_gene), residuals.reshape(-1, residuals.shape[2]).T])
