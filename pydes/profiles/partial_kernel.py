"""The E-step of the partial-profile mixture, over genes x clusters x experiments.

Under a cluster, a value x has the density ``height·exp(−decay·(x − mean)²) + rest·background(x)``.
"""

import math

import numpy as np

from pydes.compiled import exp, kernel

_BLOCK = 128
_FAR = 300.0  # exponentials stop at exp(−300), clear of subnormal numbers, which are slow
_LN_2 = math.log(2)
_FRACTION_BITS, _EXPONENT_OF_ONE = 52, 1023
_FRACTION, _ONE = (1 << _FRACTION_BITS) - 1, _EXPONENT_OF_ONE << _FRACTION_BITS


def in_blocks(values: np.ndarray) -> np.ndarray:
    """Blocks x experiments x genes, padded with NaN: a block stays in the cache for all the clusters."""
    padded = np.pad(values, ((0, -len(values) % _BLOCK), (0, 0)), constant_values=np.nan)
    return np.ascontiguousarray(padded.reshape(-1, _BLOCK, values.shape[1]).transpose(0, 2, 1))


def expect_blocks(
    blocks: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    variances: np.ndarray,
    relevance: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each gene's log-likelihood, clusters x genes memberships, and clusters x 3 x experiments moments.

    The last of the `means` and `variances` is the background's. The moments are the count, sum and sum of
    squares of the values that are a cluster's own. The first two results include the padding.
    """
    (n_blocks, n_experiments, _), k = blocks.shape, len(weights)
    decays, peaks = 1 / (2 * variances), 1 / np.sqrt(2 * np.pi * variances)
    terms = (means, decays, relevance * peaks[:k, None], (1 - relevance) * peaks[k])
    fractions = np.tile(weights[:, None], (n_blocks, 1, _BLOCK))
    log_likelihoods, moments = np.empty((n_blocks, _BLOCK)), np.zeros((k, 3, n_experiments))
    own, exponents = np.empty((n_experiments, k, _BLOCK)), np.empty((k, _BLOCK), dtype=np.int64)
    for block, membership, log_likelihood in zip(blocks, fractions, log_likelihoods, strict=True):
        _multiply_densities(block, *terms, membership, exponents, own)
        _normalise(membership, exponents, log_likelihood)
        _add_moments(block, membership, own, moments)
    return log_likelihoods.ravel(), fractions.transpose(1, 0, 2).reshape(k, -1), moments


@kernel
def _multiply_densities(
    block: np.ndarray,
    means: np.ndarray,
    decays: np.ndarray,
    heights: np.ndarray,
    rests: np.ndarray,
    fractions: np.ndarray,
    exponents: np.ndarray,
    own: np.ndarray,
) -> None:
    """Multiply the densities into ``fractions · 2**exponents``, and keep each cluster's `own` share of them.

    Moving the exponent out after each factor avoids both underflow and a logarithm for every value.
    """
    k, background = len(heights), np.empty(_BLOCK)
    exponents[:] = 0
    for t in range(len(block)):
        x, mean, decay = block[t], means[k, t], decays[k]
        for i in range(_BLOCK):
            background[i] = exp(-min(decay * (x[i] - mean) ** 2, _FAR))
        for j in range(k):
            mean, decay, height, rest = means[j, t], decays[j], heights[j, t], rests[j, t]
            fraction, exponent, share = fractions[j], exponents[j], own[t, j]
            # Two short loops let the processor overlap many more exponentials than one long one.
            for i in range(_BLOCK):
                share[i] = exp(-min(decay * (x[i] - mean) ** 2, _FAR))
            for i in range(_BLOCK):
                inside = height * share[i]
                density = inside + rest * background[i]
                if x[i] != x[i]:
                    inside, density = 0.0, 1.0
                share[i] = inside / density
                bits = np.float64(fraction[i] * density).view(np.int64)
                exponent[i] += (bits >> _FRACTION_BITS) - _EXPONENT_OF_ONE
                fraction[i] = np.int64(bits & _FRACTION | _ONE).view(np.float64)


@kernel
def _normalise(fractions: np.ndarray, exponents: np.ndarray, log_likelihood: np.ndarray) -> None:
    """Turn the fractions into memberships."""
    highest, total = exponents[0].copy(), np.zeros(_BLOCK)
    for j in range(len(fractions)):
        for i in range(_BLOCK):
            highest[i] = max(highest[i], exponents[j, i])
    for j in range(len(fractions)):
        for i in range(_BLOCK):
            fractions[j, i] *= exp(-min(_LN_2 * (highest[i] - exponents[j, i]), _FAR))
            total[i] += fractions[j, i]
    for j in range(len(fractions)):
        for i in range(_BLOCK):
            fractions[j, i] /= total[i]
    for i in range(_BLOCK):
        log_likelihood[i] = _LN_2 * highest[i] + math.log(total[i])


@kernel
def _add_moments(block: np.ndarray, membership: np.ndarray, own: np.ndarray, moments: np.ndarray) -> None:
    known = np.empty(_BLOCK)
    for t in range(len(block)):
        for i in range(_BLOCK):
            known[i] = block[t, i] if block[t, i] == block[t, i] else 0.0
        for j in range(len(membership)):
            count = total = square = 0.0
            for i in range(_BLOCK):
                weight = membership[j, i] * own[t, j, i]
                count += weight
                total += weight * known[i]
                square += weight * known[i] * known[i]
            moments[j, 0, t] += count
            moments[j, 1, t] += total
            moments[j, 2, t] += square
