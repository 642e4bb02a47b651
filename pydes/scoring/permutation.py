"""The paper's test: an ordinary t, ranked among permuted t's that are pooled over all genes."""

import itertools
import math

import numpy as np

from pydes import progress, tails

PERMUTATIONS = 1024  # with no more arrangements than this, all are used
_TIE = 1e-9
_BLOCK_VALUES = 2_000_000


def permutation_z(values: np.ndarray, contrast: np.ndarray, paired: bool, seed: int) -> np.ndarray:
    """Signed z-scores for observations x genes. Every gene must be testable; NaN is missing.

    Pairs have their log-ratios' signs flipped, and unpaired groups their labels shuffled. Both tails
    are pooled, so that swapping the groups negates every z.
    """
    signs = np.sign(contrast)
    arrangements, complete = _arrangements(signs, paired, np.random.default_rng(seed))
    present = ~np.isnan(values)
    values = np.where(present, values if paired else values - np.nanmean(values, axis=0), 0)
    values /= np.linalg.norm(values, axis=0)
    weights = present.astype(float) if not present.all() else np.ones((len(values), 1))

    t = _t_statistics(signs[None], values, weights, paired)[0]
    order = np.argsort(np.abs(t))
    size = np.abs(t)[order]
    beyond, n_null = np.zeros(len(t)), 0
    blocks = np.array_split(
        arrangements, min(len(arrangements), 1 + len(arrangements) * len(t) // _BLOCK_VALUES)
    )
    with progress.step("Permuting", len(blocks)) as advance:
        for block in blocks:
            null = np.abs(_t_statistics(block, values, weights, paired)).ravel()
            null.sort()
            null = null[: null.searchsorted(np.nan)]
            beyond += _count_beyond(null, size)
            n_null += len(null)
            advance()
    if not complete:
        # The observed t's together count as one more null value. That keeps p above 0, and keeps
        # the order of the genes that exceed every permuted t.
        beyond += _count_beyond(size, size) / len(size)
        n_null += 1
    z = np.empty(len(t))
    z[order] = tails.p_to_z(beyond / n_null)
    return np.where(np.abs(t) > _TIE, np.copysign(z, t), 0)


def _count_beyond(ordered: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """How many of `ordered` exceed each size, with ties as halves."""
    slack = _TIE * (1 + sizes)
    return len(ordered) - (ordered.searchsorted(sizes - slack) + ordered.searchsorted(sizes + slack)) / 2


def _arrangements(signs: np.ndarray, paired: bool, rng: np.random.Generator) -> tuple[np.ndarray, bool]:
    """Rows of ±1, and whether they are all that there are. A mirror image gives the same |t|."""
    n = len(signs)
    if paired and 2 ** (n - 1) <= PERMUTATIONS:
        return np.array([(1.0, *rest) for rest in itertools.product((1.0, -1.0), repeat=n - 1)]), True
    smaller = int(min(np.sum(signs > 0), np.sum(signs < 0)))
    if not paired and math.comb(n, smaller) <= PERMUTATIONS:
        chosen = np.array(list(itertools.combinations(range(n), smaller)))
        return np.where((chosen[:, :, None] == np.arange(n)).any(axis=1), 1.0, -1.0), True
    if paired:
        drawn = rng.choice((1.0, -1.0), (PERMUTATIONS, n))
    else:
        drawn = rng.permuted(np.tile(signs, (PERMUTATIONS, 1)), axis=1)
    # Drawing the observed arrangement by luck would cap every z far lower than another seed does.
    return drawn[np.abs(drawn @ signs) < n], False


def _t_statistics(signs: np.ndarray, values: np.ndarray, present: np.ndarray, paired: bool) -> np.ndarray:
    """Arrangements x genes, from the correlation between signs and values. Genes have length 1."""
    n = present.sum(axis=0)
    spread = n if paired else n - (signs @ present) ** 2 / n
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = (signs @ values) / np.sqrt(np.where(spread > 0.5, spread, np.nan))
    unexplained = np.maximum(1 - correlation**2, 1e-10)
    return np.clip(correlation, -1, 1, out=correlation) * np.sqrt((n - (1 if paired else 2)) / unexplained)
