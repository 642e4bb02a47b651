"""The E-step of the partial-profile mixture, over genes x clusters x experiments.

Over the background's peak, a value x has under a cluster the density
``exp(log_height − decay·(x − mean)²) + rest·exp(−background_decay·(x − background_mean)²)``.
The last row of `means` and `decays` is the background's. The arithmetic is in the precision of the values.
"""

import math

import numpy as np

from pydes.compiled import exp, frexp, kernel

_BLOCK = 128
_LN_2 = math.log(2)


def in_blocks(values: np.ndarray) -> np.ndarray:
    """Blocks x experiments x genes, padded with NaN: a block stays in the cache for all the clusters."""
    padded = np.pad(values, ((0, -len(values) % _BLOCK), (0, 0)), constant_values=np.nan)
    return np.ascontiguousarray(padded.reshape(-1, _BLOCK, values.shape[1]).transpose(0, 2, 1))


@kernel
def add_log_densities(
    blocks: np.ndarray,
    means: np.ndarray,
    decays: np.ndarray,
    log_heights: np.ndarray,
    rests: np.ndarray,
    log_joint: np.ndarray,
) -> None:
    """Add each gene's log density under each cluster to clusters x genes.

    Moving the exponent out after each factor avoids both underflow and a logarithm for every value.
    """
    real, k, n_experiments = blocks.dtype.type, len(rests), blocks.shape[1]
    zero, one, reach = real(0), real(1), real(70 if blocks.itemsize == 4 else 600)
    lifts, backgrounds = np.empty_like(blocks[0]), np.empty_like(blocks[0])
    fractions, exponents, lifted = np.empty(_BLOCK, real), np.empty(_BLOCK, real), np.empty(_BLOCK, real)
    for block in range(len(blocks)):
        # An outlier's densities are all lifted by as much as the background falls short, to stay in range.
        lifted[:] = zero
        for t in range(n_experiments):
            mean, decay = means[k, t], decays[k]
            for i in range(_BLOCK):
                x = blocks[block, t, i]
                fall = decay * (x - mean) * (x - mean) if x == x else zero
                lift = fall if fall < reach else reach
                lifts[t, i], backgrounds[t, i] = lift, exp(max(lift - fall, -reach))
                lifted[i] += lift
        for j in range(k):
            fractions[:], exponents[:] = one, zero
            for t in range(n_experiments):
                mean, decay, log_height, rest = means[j, t], decays[j], log_heights[j, t], rests[j, t]
                for i in range(_BLOCK):
                    x = blocks[block, t, i]
                    own = exp(max(lifts[t, i] + log_height - decay * (x - mean) * (x - mean), -reach))
                    density = own + rest * backgrounds[t, i] if x == x else one
                    fractions[i], exponent = frexp(fractions[i] * density)
                    exponents[i] += exponent
            genes = log_joint[j, block * _BLOCK : (block + 1) * _BLOCK]
            for i in range(len(genes)):
                genes[i] += real(_LN_2) * exponents[i] + np.log(fractions[i]) - lifted[i]


@kernel
def own_moments(
    values: np.ndarray,
    means: np.ndarray,
    decays: np.ndarray,
    log_heights: np.ndarray,
    rests: np.ndarray,
    membership: np.ndarray,
) -> np.ndarray:
    """Clusters x 4 x experiments: the observed values, and the count, sum and squares of those it owns.

    A gene belongs to a few clusters only, so each cluster visits just its members, a block at a time.
    """
    real, k, (n_genes, n_experiments) = values.dtype.type, len(rests), values.shape
    zero, one, negligible = real(0), real(1), real(1e-3 if values.itemsize == 4 else 1e-14)
    reach = real(70 if values.itemsize == 4 else 600)
    moments, members = np.zeros((k, 4, n_experiments)), np.empty(n_genes, np.uint32)
    block, weights = np.zeros((n_experiments, _BLOCK), real), np.empty(_BLOCK, real)
    for j in range(k):
        size = 0
        for gene in range(n_genes):
            members[size] = gene
            size += membership[j, gene] > negligible
        for start in range(0, size, _BLOCK):
            weights[:] = zero
            for i, gene in enumerate(members[start : min(start + _BLOCK, size)]):
                weights[i] = membership[j, gene]
                for t in range(n_experiments):
                    block[t, i] = values[gene, t]
            for t in range(n_experiments):
                mean, decay, log_height, rest = means[j, t], decays[j], log_heights[j, t], rests[j, t]
                other_mean, other_decay = means[k, t], decays[k]
                observed = count = total = squares = zero
                for i in range(_BLOCK):
                    x = block[t, i]
                    x, weight = (x, weights[i]) if x == x else (zero, zero)
                    gap, other_gap = x - mean, x - other_mean
                    log_odds = decay * gap * gap - other_decay * other_gap * other_gap - log_height
                    own = weight / (one + rest * exp(min(max(log_odds, -reach), reach)))
                    observed += weight
                    count += own
                    total += own * x
                    squares += own * x * x
                for row, moment in enumerate((observed, count, total, squares)):
                    moments[j, row, t] += moment
    return moments
