"""The E-step of the two-level mixture, as matrix products.

The logarithm of a normal density is a quadratic in z, and the M-step needs only weighted sums of 1, z and z².
So both steps read the z-scores as those three powers, which are all 0 where a study did not measure a gene.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pydes.paper.parameters import INDEPENDENT, Parameters

_SCORES_PER_BLOCK, _FEWEST_GENES = 32_000, 512  # a block's arrays stay in the processor's cache
# The least logarithm, by the bytes in a number. Below it, products become subnormal numbers, which are slow.
_FLOORS = {4: -30.0, 8: -300.0}


class Posterior(NamedTuple):
    """Of a block of genes, which are always the last axis."""

    powers: np.ndarray
    """The block itself."""
    classes: np.ndarray
    """P(class | z), for all null, all up, all down and independent."""
    states: np.ndarray
    """Studies x (null, up, down): P(state | independent, z). It means nothing where z is missing."""
    log_ratios: np.ndarray
    """The log-likelihood, less that of being null in all studies."""


class Expectation(NamedTuple):
    """Sums over all genes, weighted by their posterior."""

    log_ratio: float
    classes: np.ndarray
    """The number of genes in each class."""
    states: np.ndarray
    """Studies x (null, up, down): the number of measured, independent genes."""
    moments: np.ndarray
    """Studies x (up, down) x (Σ1, Σz, Σz²), over the genes of every class."""


def to_blocks(z: np.ndarray) -> Iterator[np.ndarray]:
    """Genes x studies z-scores as blocks of studies x (1, z, z²) x genes, in the precision of `z`."""
    size = max(_SCORES_PER_BLOCK // z.shape[1], _FEWEST_GENES)
    for start in range(0, len(z), size):
        scores = z[start : start + size].T.copy()
        missing = np.isnan(scores)
        scores[missing] = 0
        yield np.stack([~missing, scores, scores * scores], axis=1)


def coefficients(parameters: Parameters) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The log weight of each class, and two arrays of studies x states x powers.

    The first gives a state's log weight in one study, for an independent gene. The second gives what a study
    adds to the log weight of a gene that has this state in all studies.
    """
    log_classes, in_all_studies = np.log(parameters.classes), parameters.log_ratios()
    # A missing z weighs 1 in each of its three states. So that every study totals 3, measured ones do too.
    in_each_study = in_all_studies.copy()
    in_each_study[:, :, 0] += np.log(3 * parameters.states)
    log_classes[INDEPENDENT] -= len(in_each_study) * np.log(3)
    return log_classes, in_each_study, in_all_studies


def posteriors(blocks: Iterable[np.ndarray], parameters: Parameters) -> Iterator[Posterior]:
    """Bayes' rule, first within each study for an independent gene, then between the four classes."""
    log_classes, in_each_study, in_all_studies = coefficients(parameters)
    in_all_studies = in_all_studies.transpose(1, 0, 2).reshape(3, -1)
    for powers in blocks:
        states = in_each_study.astype(powers.dtype) @ powers
        concordant = in_all_studies.astype(powers.dtype) @ powers.reshape(-1, powers.shape[-1])
        classes = np.vstack([concordant, _normalise(states).sum(axis=0)])
        classes += log_classes[:, None].astype(powers.dtype)
        log_ratios = _normalise(classes)[0]
        yield Posterior(powers, classes, states, log_ratios)


def expectation(blocks: list[np.ndarray], parameters: Parameters) -> Expectation:
    n_studies = len(parameters.states)
    log_ratio, counts = 0.0, np.zeros(4)
    state_counts, moments = np.zeros((n_studies, 3)), np.zeros((n_studies, 2, 3))
    for powers, classes, weights, log_ratios in posteriors(blocks, parameters):
        log_ratio += log_ratios.sum(dtype=float)
        counts += classes.sum(axis=1)
        weights *= classes[INDEPENDENT]
        state_counts += _dots(weights, powers[:, :1])
        changed = weights[:, 1:]
        changed += classes[1:INDEPENDENT]
        moments += _dots(changed[:, :, None], powers[:, None])
    return Expectation(float(log_ratio), counts, state_counts, moments)


def log_likelihood(z: np.ndarray, parameters: Parameters) -> float:
    total = 0.0
    for block in posteriors(to_blocks(z), parameters):
        n_scores, _, squares = block.powers.sum(axis=(0, 2))
        total += block.log_ratios.sum() - (squares + n_scores * np.log(2 * np.pi)) / 2
    return float(total)


def _normalise(logs: np.ndarray) -> np.ndarray:
    """Turn log weights into shares along the last axis but one, in place. Returns their total's logarithm."""
    largest = logs.max(axis=-2, keepdims=True)
    logs -= largest
    shares = np.exp(logs.clip(_FLOORS[logs.itemsize], 0, out=logs), out=logs)
    totals = shares.sum(axis=-2, keepdims=True)
    shares /= totals
    return np.log(totals) + largest


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Sums of products over the genes. BLAS does these several times faster than one thin product."""
    return (first[..., None, :] @ second[..., None])[..., 0, 0]
