"""The correlation between a donor's samples, as limma's duplicateCorrelation has it (Smyth et al. 2005).

Each gene has the variances s of a sample and t of a donor, and the correlation t / (s + t). Along the
eigenvectors of the donors' part of the residuals' covariance, a residual's square has the mean s + t d,
where d is the eigenvalue. So the restricted likelihood is that of a gamma regression on d.
"""

import numpy as np
import pandas as pd
from scipy import sparse, special

from pydes.designs.matrix import orthonormal
from pydes.scoring.linear_model import ROUNDING, Blocks, Stack, stacks
from pydes.scoring.moderation import moderated_variances

# limma's settings, which its consensus depends on.
_TRIM = 0.15
_MARGIN = 0.01  # between a gene's correlation and the ends of what is possible
_STEPS = 21
_CONVERGED = 1e-6
_WEIGHT_RANGE = 1e3

_TAIL = 1e-5  # about where one gene among thousands is called


def estimate_blocks(
    values: np.ndarray, columns: np.ndarray, weights: np.ndarray | None, donors: np.ndarray
) -> Blocks:
    """The trimmed mean of the genes' correlations, on Fisher's scale. It is 0 where no gene shows one."""
    block_of = pd.factorize(donors)[0]
    blocks = Blocks(sparse.csr_array((np.ones(len(donors)), (np.arange(len(donors)), block_of))), 0.0)
    each = [_correlations(stack, blocks) for stack in stacks(values, columns, weights, block_of.max())]
    known = np.sort(np.concatenate(each))
    if not len(known := known[~np.isnan(known)]):
        return blocks
    lowest, cut = 1 / (1 - np.bincount(block_of).max()), int(len(known) * _TRIM)
    middle = known[cut : len(known) - cut].clip(lowest + _MARGIN, 1 - _MARGIN)
    return blocks._replace(correlation=float(np.tanh(np.arctanh(middle).mean())))


def supported_df(
    sandwich: np.ndarray, donors_df: float, variances: np.ndarray, df: np.ndarray, between: float
) -> np.ndarray:
    """Fewer degrees of freedom for a gene whose donors differ more than one correlation for all allows.

    `sandwich` is the variance that the gene's donors show for the contrast, in the units of `variances`. It
    is moderated across genes: as it is for a contrast that lies `between` donors, and as a multiple of the
    gene's variance for one within them. The gene gets the degrees of freedom on which its error, which stays
    limma's, reaches as far into the tail as the donors' error does.
    """
    yardstick = variances ** (1 - between)
    moderated, moderated_df = moderated_variances(sandwich / yardstick, np.full(len(df), donors_df))
    reach = np.sqrt(moderated * yardstick / variances) * -special.stdtrit(np.nanmax(moderated_df), _TAIL)
    candidates = np.geomspace(np.nanmax(df), 1, 200)
    return np.minimum(df, np.interp(reach, -special.stdtrit(candidates, _TAIL), candidates))


def _correlations(stack: Stack, blocks: Blocks) -> np.ndarray:
    """Of those genes that have the samples to show one."""
    basis, sizes = orthonormal(stack.columns), blocks.sums(stack.present)
    residuals = stack.values - stack.values @ basis.swapaxes(1, 2) @ basis
    explained = blocks.sums(basis)
    loads, axes = np.linalg.eigh(sizes * np.eye(sizes.shape[2]) - explained.swapaxes(1, 2) @ explained)
    is_between = loads[:, None] > 1e-8
    loads = loads[:, None] * is_between
    between = (blocks.sums(residuals) @ axes) ** 2 / np.where(is_between, loads, np.inf)

    # All directions within donors have d = 0, and are taken together.
    total, n_present = np.sum(residuals**2, axis=2, keepdims=True), stack.present.sum(axis=2, keepdims=True)
    df = n_present - np.rint(np.sum(basis**2, axis=(1, 2), keepdims=True))
    within = np.maximum(total - between.sum(axis=2, keepdims=True), 0)
    squares = np.concatenate([between, within], axis=2)
    counts = np.concatenate([is_between, df - is_between.sum(axis=2, keepdims=True)], axis=2)
    loads = np.concatenate([loads, np.zeros(df.shape)], axis=2)

    n_blocks = np.count_nonzero(sizes, axis=2, keepdims=True)
    usable = (n_present > basis.shape[1] + 2) & (n_blocks > 1) & (n_blocks < n_present - 1)
    spread = df * np.sum(loads**2, axis=2, keepdims=True) - np.sum(loads, axis=2, keepdims=True) ** 2
    genes = (usable & (spread > 1e-8) & (total > ROUNDING**2))[..., 0]
    squares, counts, loads = (
        np.broadcast_to(part, squares.shape)[genes] for part in (squares, counts, loads)
    )
    sample, donor = _gamma_regression(squares * (counts > 0), counts, loads)
    with np.errstate(divide="ignore", invalid="ignore"):
        return donor / (sample + donor)


def _gamma_regression(squares: np.ndarray, counts: np.ndarray, loads: np.ndarray) -> np.ndarray:
    """Each row's intercept and slope. A square is the sum of `counts` values with that load.

    Damped Fisher scoring from the least-squares line. Few donors leave the likelihood flat, so where the
    steps stop matters: they are taken as statmod takes them for limma.
    """
    loads = np.where(counts > 0, loads, loads.max(axis=1, keepdims=True))  # so that no mean is out of range
    line = _step(*_normal_equations(squares, counts, loads, 1), 0)
    flat = np.array([squares.sum(axis=1) / counts.sum(axis=1), np.zeros(len(loads))])
    is_refined = np.sum(counts * (loads > 0), axis=1) > 1
    line = np.where(is_refined & np.any(_means(line, loads) < 0, axis=1), flat, line)

    damping, n_steps, is_retry = np.full(len(loads), np.nan), np.zeros(len(loads)), np.zeros(len(loads), bool)
    rows = np.flatnonzero(is_refined)
    with np.errstate(all="ignore"):
        misfit = _misfit(squares, counts, _means(line, loads))
        while len(rows):
            own_squares, own_counts, own_loads = squares[rows], counts[rows], loads[rows]
            means = _means(line[:, rows], own_loads)
            weights = 1 / np.maximum(means**2, np.max(means**2, axis=1, keepdims=True) / _WEIGHT_RANGE)
            score, information = _normal_equations(
                own_squares - own_counts * means, own_counts, own_loads, weights
            )
            damping[rows] = np.where(
                np.isnan(damping[rows]), (information[0] + information[2]) / 4, damping[rows]
            )
            step = _step(score, information, damping[rows])
            tried = _misfit(own_squares, own_counts, _means(line[:, rows] + step, own_loads))
            is_better = tried <= misfit[rows]
            line[:, rows[is_better]] += step[:, is_better]
            misfit[rows[is_better]] = tried[is_better]
            damping[rows] *= np.where(is_better, np.where(is_retry[rows], 1, 0.1), 2)
            is_retry[rows] = ~is_better
            n_steps[rows] += is_better
            is_done = is_better & ((np.sum(score * step, axis=0) < _CONVERGED) | (n_steps[rows] >= _STEPS))
            rows = rows[~is_done & (damping[rows] < 1e15 * information.max(axis=0))]
    return line


def _means(line: np.ndarray, loads: np.ndarray) -> np.ndarray:
    return line[0, :, None] + line[1, :, None] * loads


def _misfit(squares: np.ndarray, counts: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Minus twice the log-likelihood, and NaN where a mean is negative."""
    return np.sum(squares / means + counts * np.log(means), axis=1)


def _normal_equations(
    sums: np.ndarray, counts: np.ndarray, loads: np.ndarray, weights: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    sums, counts = sums * weights, counts * weights
    return (
        np.array([sums.sum(axis=1), np.sum(sums * loads, axis=1)]),
        np.array([counts.sum(axis=1), np.sum(counts * loads, axis=1), np.sum(counts * loads**2, axis=1)]),
    )


def _step(score: np.ndarray, information: np.ndarray, damping: np.ndarray | float) -> np.ndarray:
    first, both, second = information[0] + damping, information[1], information[2] + damping
    solved = np.array([second * score[0] - both * score[1], first * score[1] - both * score[0]])
    return solved / (first * second - both**2)
