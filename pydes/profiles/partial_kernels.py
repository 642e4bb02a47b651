"""The two loops over genes x clusters x experiments in a pass of the partial-profile mixture.

A value x has density ``height·exp(−decay·(x − mean)²) + rest·background(x)`` under a cluster.
"""

import numpy as np

from pydes.compiled import exp, kernel

_BLOCK = 256
_NEGLIGIBLE = 1e-10
_FAR = 500.0  # exponents stop here, clear of subnormal numbers, which are slow
_FRACTION_BITS, _EXPONENT_OF_ONE = 52, 1023
_FRACTION, _ONE = (1 << _FRACTION_BITS) - 1, _EXPONENT_OF_ONE << _FRACTION_BITS


def in_blocks(values: np.ndarray) -> np.ndarray:
    """Blocks x experiments x genes, padded with NaN: a block stays in the cache for all the clusters."""
    padded = np.pad(values, ((0, -len(values) % _BLOCK), (0, 0)), constant_values=np.nan)
    return np.ascontiguousarray(padded.reshape(-1, _BLOCK, values.shape[1]).transpose(0, 2, 1))


@kernel
def density_products(
    blocks: np.ndarray,
    means: np.ndarray,
    decays: np.ndarray,
    heights: np.ndarray,
    rests: np.ndarray,
    fractions: np.ndarray,
    exponents: np.ndarray,
) -> None:
    """Multiply each gene's densities into ``fractions · 2**exponents``, both clusters x blocks x genes.

    Moving the exponent out after each factor avoids both underflow and a logarithm for every value.
    The last row of `means` and `decays` is the background's.
    """
    n_experiments, k = blocks.shape[1], len(heights)
    background = np.empty(_BLOCK)
    for block in range(len(blocks)):
        for t in range(n_experiments):
            x, mean, decay = blocks[block, t], means[k, t], decays[k]
            for i in range(_BLOCK):
                background[i] = exp(-min(decay * (x[i] - mean) ** 2, _FAR))
            for j in range(k):
                mean, decay, height, rest = means[j, t], decays[j], heights[j, t], rests[j, t]
                fraction, exponent = fractions[j, block], exponents[j, block]
                for i in range(_BLOCK):
                    density = height * exp(-min(decay * (x[i] - mean) ** 2, _FAR)) + rest * background[i]
                    bits = np.float64(fraction[i] * (density if x[i] == x[i] else 1.0)).view(np.int64)
                    exponent[i] += (bits >> _FRACTION_BITS) - _EXPONENT_OF_ONE
                    fraction[i] = np.int64(bits & _FRACTION | _ONE).view(np.float64)


@kernel
def add_own_moments(
    values: np.ndarray,
    membership: np.ndarray,
    means: np.ndarray,
    decays: np.ndarray,
    log_odds: np.ndarray,
    moments: np.ndarray,
) -> None:
    """Add up, by cluster and experiment, the count, sum and square of the values that are the cluster's own.

    `log_odds` is log(rest / height), and `moments` is clusters x 3 x experiments.
    """
    k, n_experiments = len(membership), values.shape[1]
    block = np.empty((n_experiments, _BLOCK + 8))  # rows a power of two apart would collide in the cache
    weights = np.empty(_BLOCK)
    for j in range(k):
        gene = 0
        while gene < len(values):
            filled = 0  # most genes are far from most clusters, so gather the few that count
            while gene < len(values) and filled < _BLOCK:
                if membership[j, gene] > _NEGLIGIBLE:
                    weights[filled] = membership[j, gene]
                    for t in range(n_experiments):
                        block[t, filled] = values[gene, t]
                    filled += 1
                gene += 1
            decay, background_decay = decays[j], decays[k]
            for t in range(n_experiments):
                row, mean, background_mean, odds = block[t], means[j, t], means[k, t], log_odds[j, t]
                count = total = square = 0.0
                for i in range(filled):
                    x, weight = row[i], weights[i]
                    if x != x:
                        x = weight = 0.0
                    against = odds + decay * (x - mean) ** 2 - background_decay * (x - background_mean) ** 2
                    own = weight / (1 + exp(min(against, _FAR)))
                    count += own
                    total += own * x
                    square += own * x * x
                moments[j, 0, t] += count
                moments[j, 1, t] += total
                moments[j, 2, t] += square
