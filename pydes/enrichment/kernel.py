"""The compiled passes of the two-level mixture.

z-scores arrive as blocks x studies x genes, with NaN for "not measured". Every inner loop runs over the
genes of one block, without a branch, so it vectorises and its scratch space stays in cache.
"""

import numpy as np

from pydes.compiled import exp, kernel
from pydes.enrichment.parameters import DOWN, INDEPENDENT, NULL, UP

BLOCK = 256
_TOTAL, _SHIFT = 4, 5  # rows of scratch space, after the four classes


def to_blocks(z: np.ndarray) -> np.ndarray:
    """Rearrange genes x studies for the kernels, padding the last block with unmeasured genes."""
    n_genes, n_studies = z.shape
    padded = np.full((-(-n_genes // BLOCK) * BLOCK, n_studies), np.nan)
    padded[:n_genes] = z
    return np.ascontiguousarray(padded.reshape(-1, BLOCK, n_studies).transpose(0, 2, 1))


def from_blocks(blocks: np.ndarray, n_genes: int) -> np.ndarray:
    return blocks.transpose(0, 2, 1).reshape(-1, blocks.shape[1])[:n_genes]


@kernel
def scratch(n_studies: int) -> tuple[np.ndarray, np.ndarray]:
    """Room for one block's `states` and `classes`."""
    return np.empty((n_studies, 3, BLOCK)), np.empty((6, BLOCK))


@kernel
def posterior(
    z: np.ndarray,
    log_classes: np.ndarray,
    log_states: np.ndarray,
    quadratics: np.ndarray,
    states: np.ndarray,
    classes: np.ndarray,
) -> None:
    """The E-step of one block.

    Fills `states` with P(state in each study | independent, z) and `classes` with P(class | z). The gene's
    likelihood ratio against all-null is left as ``classes[_TOTAL] * exp(classes[_SHIFT])``.
    """
    all_up, all_down, product, shift = classes[UP], classes[DOWN], classes[_TOTAL], classes[_SHIFT]
    for gene in range(BLOCK):
        all_up[gene], all_down[gene] = log_classes[UP], log_classes[DOWN]
        product[gene], shift[gene] = 1.0, log_classes[INDEPENDENT]

    for study in range(len(z)):
        up_0, up_1, up_2 = quadratics[study, 0]
        down_0, down_1, down_2 = quadratics[study, 1]
        prior_null, prior_up, prior_down = log_states[study]
        for gene in range(BLOCK):
            value = z[study, gene]
            measured = value == value
            ratio_up = up_0 + value * (up_1 + value * up_2)
            ratio_down = down_0 + value * (down_1 + value * down_2)
            up, down = prior_up + ratio_up, prior_down + ratio_down
            # Relative to the largest of the three terms nothing overflows, and two exponentials suffice.
            major, minor = (up, down) if up > down else (down, up)
            largest, other = (major, prior_null) if major > prior_null else (prior_null, major)
            other, minor = exp(other - largest), exp(minor - largest)
            total = 1.0 + other + minor
            scale = 1.0 / total if measured else 0.0
            major, null = (1.0, other) if major > prior_null else (other, 1.0)
            states[study, NULL, gene] = scale * null
            states[study, UP, gene] = scale * (major if up > down else minor)
            states[study, DOWN, gene] = scale * (minor if up > down else major)
            all_up[gene] += ratio_up if measured else 0.0
            all_down[gene] += ratio_down if measured else 0.0
            shift[gene] += largest if measured else 0.0
            product[gene] *= total if measured else 1.0

    all_null = log_classes[NULL]
    for gene in range(BLOCK):
        largest = all_up[gene] if all_up[gene] > all_down[gene] else all_down[gene]
        largest = largest if largest > shift[gene] else shift[gene]
        largest = largest if largest > all_null else all_null
        null, up, down = exp(all_null - largest), exp(all_up[gene] - largest), exp(all_down[gene] - largest)
        independent = product[gene] * exp(shift[gene] - largest)
        total = null + up + down + independent
        scale = 1.0 / total
        classes[NULL, gene], all_up[gene], all_down[gene] = scale * null, scale * up, scale * down
        classes[INDEPENDENT, gene] = scale * independent
        product[gene], shift[gene] = total, largest


@kernel
def expectation(
    z: np.ndarray, n_genes: int, log_classes: np.ndarray, log_states: np.ndarray, quadratics: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """One E-step over all genes, reduced to what the M-step needs.

    Returns the log-likelihood ratio against all-null; the expected number of genes in each class; that of
    independent genes in each study and state; and Σw, Σwz, Σwz² for up and down in each study.
    """
    n_studies = z.shape[1]
    states, classes = scratch(n_studies)
    class_counts, state_counts, moments = np.zeros(4), np.zeros((n_studies, 3)), np.zeros((n_studies, 2, 3))
    log_ratio = 0.0
    for block in range(len(z)):
        posterior(z[block], log_classes, log_states, quadratics, states, classes)
        filled = min(BLOCK, n_genes - block * BLOCK)
        log_ratio += _sum_of_logs(classes[_TOTAL]) + _total(classes[_SHIFT], BLOCK)  # padding adds log 1
        for kind in range(4):
            class_counts[kind] += _total(classes[kind], filled)
        for study in range(n_studies):
            _accumulate(z[block, study], states[study], classes, state_counts[study], moments[study])
    return log_ratio, class_counts, state_counts, moments


@kernel
def _total(values: np.ndarray, count: int) -> float:
    total = 0.0
    for position in range(count):
        total += values[position]
    return total


@kernel
def _sum_of_logs(values: np.ndarray) -> float:
    """Σ log of values of at least 1, by one logarithm of their product where that is finite."""
    product = 1.0
    for gene in range(BLOCK):
        product *= values[gene]
    if product < np.inf:
        return np.log(product)
    total = 0.0
    for gene in range(BLOCK):
        total += np.log(values[gene])
    return total


@kernel
def _accumulate(
    z: np.ndarray, states: np.ndarray, classes: np.ndarray, counts: np.ndarray, moments: np.ndarray
) -> None:
    n_null = n_up = n_down = up_0 = up_1 = up_2 = down_0 = down_1 = down_2 = 0.0
    for gene in range(BLOCK):
        measured = z[gene] == z[gene]
        value = z[gene] if measured else 0.0
        independent = classes[INDEPENDENT, gene]
        up, down = independent * states[UP, gene], independent * states[DOWN, gene]
        n_null += independent * states[NULL, gene]
        n_up += up
        n_down += down
        all_up, all_down = classes[UP, gene], classes[DOWN, gene]
        up += all_up if measured else 0.0
        down += all_down if measured else 0.0
        up_0 += up
        up_1 += up * value
        up_2 += up * value * value
        down_0 += down
        down_1 += down * value
        down_2 += down * value * value
    for state, count in enumerate((n_null, n_up, n_down)):
        counts[state] += count
    for power, (up, down) in enumerate(((up_0, down_0), (up_1, down_1), (up_2, down_2))):
        moments[0, power] += up
        moments[1, power] += down
