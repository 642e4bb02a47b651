"""The E-step of `expectation.py`, compiled, for a scan's thousands of fits. It takes a third of the time.

Every inner loop runs over the genes of one block, in single precision and without a branch, so it vectorises.
"""

import math

import numpy as np

from pydes.compiled import exp, frexp, kernel, part_of_kernel
from pydes.paper.em import EStep
from pydes.paper.expectation import Expectation, coefficients
from pydes.paper.parameters import DOWN, INDEPENDENT, NULL, UP, Parameters

_BLOCK = 256
_ZERO, _ONE, _FLOOR, _LN_2 = map(np.float32, (0, 1, -30, math.log(2)))


def compiled_e_step(z: np.ndarray) -> EStep:
    """The last block is filled up with genes that no study measured, whose posterior is the prior."""
    n_spare = -len(z) % _BLOCK
    padded = np.pad(z.T.astype(np.float32), ((0, 0), (0, n_spare)), constant_values=np.nan)
    blocks = np.ascontiguousarray(padded.reshape(len(padded), -1, _BLOCK).transpose(1, 0, 2))

    def expect(parameters: Parameters) -> Expectation:
        terms = (term.astype(np.float32) for term in coefficients(parameters))
        log_ratio, classes, states, moments = _sums(blocks, *terms)
        return Expectation(log_ratio, np.maximum(classes - n_spare * parameters.classes, 0), states, moments)

    return expect


@kernel
def _sums(
    blocks: np.ndarray, log_classes: np.ndarray, in_each_study: np.ndarray, in_all_studies: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    n_studies = len(in_each_study)
    states, classes = np.empty((n_studies, 3, _BLOCK), np.float32), np.empty((4, _BLOCK), np.float32)
    fractions = np.empty(_BLOCK, np.float32)
    log_ratio, counts = 0.0, np.zeros(4)
    state_counts, moments = np.zeros((n_studies, 3)), np.zeros((n_studies, 2, 3))
    for block in range(len(blocks)):
        z = blocks[block]  # in `for z in blocks`, numba would forget that z is contiguous
        for gene in range(_BLOCK):
            fractions[gene] = _ONE
            for kind in range(4):
                classes[kind, gene] = log_classes[kind]
        for study in range(n_studies):
            _weigh_states(
                z[study], in_each_study[study], in_all_studies[study], states[study], classes, fractions
            )
        log_ratio += _weigh_classes(classes, fractions, counts)
        for study in range(n_studies):
            _add_moments(z[study], states[study], classes, state_counts[study], moments[study])
    return log_ratio, counts, state_counts, moments


@part_of_kernel
def _weigh_states(
    z: np.ndarray,
    in_each: np.ndarray,
    in_all: np.ndarray,
    states: np.ndarray,
    classes: np.ndarray,
    fractions: np.ndarray,
) -> None:
    """Fill in one study's `states`, and add its evidence to the log weights of the `classes`.

    To spare a logarithm, a factor from ½ to 1 of the independent class's weight is kept in `fractions`.
    """
    nulls, ups, downs = states[NULL], states[UP], states[DOWN]
    all_up, all_down, independent = classes[UP], classes[DOWN], classes[INDEPENDENT]
    log_null, log_up, log_down = in_each[NULL, 0], in_each[UP, 0], in_each[DOWN, 0]
    (up_0, up_1, up_2), (down_0, down_1, down_2) = in_all[UP], in_all[DOWN]
    for gene in range(_BLOCK):
        value, measured = (z[gene], _ONE) if z[gene] == z[gene] else (_ZERO, _ZERO)
        for_up, for_down = value * (up_1 + value * up_2), value * (down_1 + value * down_2)
        null, up, down = measured * log_null, measured * log_up + for_up, measured * log_down + for_down
        largest = _larger(null, _larger(up, down))
        nulls[gene], ups[gene], downs[gene] = null - largest, up - largest, down - largest
        all_up[gene] += measured * up_0 + for_up
        all_down[gene] += measured * down_0 + for_down
        independent[gene] += largest
    _exponentiate(states)
    for gene in range(_BLOCK):
        null, up, down = nulls[gene], ups[gene], downs[gene]
        total = null + up + down
        nulls[gene], ups[gene], downs[gene] = null / total, up / total, down / total
        fractions[gene], power = frexp(fractions[gene] * total)
        independent[gene] += _LN_2 * power


@part_of_kernel
def _weigh_classes(classes: np.ndarray, fractions: np.ndarray, counts: np.ndarray) -> float:
    """Turn log weights into shares, and add those to `counts`. Returns the block's log-likelihood ratio."""
    all_null, all_up, all_down, independent = classes[NULL], classes[UP], classes[DOWN], classes[INDEPENDENT]
    log_ratio, product = 0.0, 1.0  # each gene's total is between ½ and 4, so a block's product is in range
    for gene in range(_BLOCK):
        null, up, down, own = all_null[gene], all_up[gene], all_down[gene], independent[gene]
        largest = _larger(_larger(null, own), _larger(up, down))
        all_null[gene], all_up[gene] = null - largest, up - largest
        all_down[gene], independent[gene] = down - largest, own - largest
        log_ratio += largest
    _exponentiate(classes)
    for gene in range(_BLOCK):
        null, up, down, own = (
            all_null[gene],
            all_up[gene],
            all_down[gene],
            independent[gene] * fractions[gene],
        )
        total = null + up + down + own
        all_null[gene], all_up[gene] = null / total, up / total
        all_down[gene], independent[gene] = down / total, own / total
        product *= total
    for kind in range(4):
        count = 0.0
        for gene in range(_BLOCK):
            count += classes[kind, gene]
        counts[kind] += count
    return log_ratio + math.log(product)


@part_of_kernel
def _add_moments(
    z: np.ndarray, states: np.ndarray, classes: np.ndarray, counts: np.ndarray, moments: np.ndarray
) -> None:
    for state in range(3):
        independent = count = total = squares = _ZERO
        for gene in range(_BLOCK):
            value, measured = (z[gene], _ONE) if z[gene] == z[gene] else (_ZERO, _ZERO)
            weight = measured * classes[INDEPENDENT, gene] * states[state, gene]
            independent += weight
            weight += measured * classes[state, gene]
            count, total, squares = count + weight, total + weight * value, squares + weight * value * value
        counts[state] += independent
        if state != NULL:
            for power, moment in enumerate((count, total, squares)):
                moments[state - UP, power] += moment


@part_of_kernel
def _exponentiate(logs: np.ndarray) -> None:
    """In a loop of their own, many more exponentials overlap."""
    for row in range(len(logs)):
        for gene in range(_BLOCK):
            logs[row, gene] = exp(_larger(logs[row, gene], _FLOOR))


@part_of_kernel
def _larger(first: float, second: float) -> float:
    """One instruction, where `max` would look out for NaN."""
    return first if first > second else second
