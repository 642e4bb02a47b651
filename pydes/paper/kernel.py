"""The compiled passes of the two-level mixture.

z-scores arrive as blocks x studies x genes, with NaN for "not measured". Every inner loop runs over the
genes of one block, without a branch, so it vectorises and its scratch space stays in cache. The
arithmetic is in the precision of the z-scores.
"""

import numpy as np

from pydes.compiled import floored_exp, kernel, log
from pydes.paper.parameters import DOWN, INDEPENDENT, NULL, UP

BLOCK = 256
MOST_STUDIES_IN_SINGLE = 16  # beyond this, the product over studies lifts its floor into view
_TOTAL, _SHIFT = 4, 5  # rows of scratch space, after the four classes


def to_blocks(z: np.ndarray) -> np.ndarray:
    """Rearrange genes x studies for the kernels, padding the last block with unmeasured genes."""
    n_genes, n_studies = z.shape
    n_whole, n_left = divmod(n_genes, BLOCK)
    blocks = np.empty((n_whole + bool(n_left), n_studies, BLOCK), np.result_type(z, np.float32))
    blocks[:n_whole] = z[: n_whole * BLOCK].reshape(n_whole, BLOCK, n_studies).transpose(0, 2, 1)
    blocks[n_whole:] = np.nan
    blocks[n_whole:, :, :n_left] = z[n_whole * BLOCK :].T
    return blocks


@kernel
def sums_of_squares(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each study's number of measured genes, and their Σz²."""
    counts, squares = np.zeros(z.shape[1]), np.zeros(z.shape[1])
    for block in range(len(z)):
        for study in range(z.shape[1]):
            count = total = 0.0
            for gene in range(BLOCK):
                value = np.float64(z[block, study, gene])
                count += 1.0 if value == value else 0.0
                total += value * value if value == value else 0.0
            counts[study] += count
            squares[study] += total
    return counts, squares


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
    real = z.dtype.type
    zero, one, floor = real(0), real(1), real(-30 if z.itemsize == 4 else -700)
    all_up, all_down, product, shift = classes[UP], classes[DOWN], classes[_TOTAL], classes[_SHIFT]
    for gene in range(BLOCK):
        all_up[gene], all_down[gene] = log_classes[UP], log_classes[DOWN]
        product[gene], shift[gene] = one, log_classes[INDEPENDENT]

    for study in range(len(z)):
        up_0, up_1, up_2 = quadratics[study, 0]
        down_0, down_1, down_2 = quadratics[study, 1]
        prior_null, prior_up, prior_down = log_states[study]
        values, nulls, ups, downs = z[study], states[study, NULL], states[study, UP], states[study, DOWN]
        for gene in range(BLOCK):
            value = values[gene]
            ratio_up = up_0 + value * (up_1 + value * up_2) if value == value else zero
            ratio_down = down_0 + value * (down_1 + value * down_2) if value == value else zero
            up, down = prior_up + ratio_up, prior_down + ratio_down
            largest = up if up > down else down
            largest = largest if largest > prior_null else prior_null  # relative to it, nothing overflows
            nulls[gene], ups[gene], downs[gene] = prior_null - largest, up - largest, down - largest
            all_up[gene] += ratio_up
            all_down[gene] += ratio_down
            shift[gene] += largest
        terms = states[study].reshape(-1)
        for place in range(3 * BLOCK):  # in a loop of their own, many more exponentials overlap
            terms[place] = floored_exp(terms[place], floor)
        for gene in range(BLOCK):
            total = nulls[gene] + ups[gene] + downs[gene]
            scale = one / total if values[gene] == values[gene] else zero
            nulls[gene], ups[gene], downs[gene] = scale * nulls[gene], scale * ups[gene], scale * downs[gene]
            product[gene] *= total

    all_null = log_classes[NULL]
    for gene in range(BLOCK):
        largest = all_up[gene] if all_up[gene] > all_down[gene] else all_down[gene]
        largest = largest if largest > shift[gene] else shift[gene]
        largest = largest if largest > all_null else all_null
        null = floored_exp(all_null - largest, floor)
        up, down = floored_exp(all_up[gene] - largest, floor), floored_exp(all_down[gene] - largest, floor)
        independent = product[gene] * floored_exp(shift[gene] - largest, floor)
        total = null + up + down + independent
        scale = one / total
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
    states, classes = np.empty((n_studies, 3, BLOCK), z.dtype), np.empty((6, BLOCK), z.dtype)
    class_counts, state_counts, moments = np.zeros(4), np.zeros((n_studies, 3)), np.zeros((n_studies, 2, 3))
    terms = log_classes.astype(z.dtype), log_states.astype(z.dtype), quadratics.astype(z.dtype)
    log_ratio = 0.0
    for block in range(len(z)):
        posterior(z[block], *terms, states, classes)
        filled = min(BLOCK, n_genes - block * BLOCK)
        for gene in range(BLOCK):
            classes[_SHIFT, gene] += log(classes[_TOTAL, gene])
        log_ratio += _total(classes[_SHIFT], filled)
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
def _accumulate(
    z: np.ndarray, states: np.ndarray, classes: np.ndarray, counts: np.ndarray, moments: np.ndarray
) -> None:
    zero = z.dtype.type(0)
    n_null = n_up = n_down = up_0 = up_1 = up_2 = down_0 = down_1 = down_2 = zero
    for gene in range(BLOCK):
        measured = z[gene] == z[gene]
        value = z[gene] if measured else zero
        independent = classes[INDEPENDENT, gene]
        up, down = independent * states[UP, gene], independent * states[DOWN, gene]
        n_null += independent * states[NULL, gene]
        n_up += up
        n_down += down
        all_up, all_down = classes[UP, gene], classes[DOWN, gene]
        up += all_up if measured else zero
        down += all_down if measured else zero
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
