"""The paper's discordance enrichment score, and its false discovery rate."""

import numpy as np
from scipy import sparse

from pydes.compiled import kernel


def enrichment_scores(membership: sparse.csr_array, probability: np.ndarray, theta: float) -> np.ndarray:
    """DES of each set: the exact probability that more than size·θ of its genes show the event."""
    return np.minimum(_tails(probability[membership.indices], membership.indptr.astype(np.int64), theta), 1.0)


def posterior_fdr(probability: np.ndarray) -> np.ndarray:
    """For each item, 1 − the mean probability of the items at least as probable. Ties share a value."""
    descending = np.sort(probability)[::-1]
    rates = np.cumsum(1 - descending) / np.arange(1, len(descending) + 1)
    return rates[np.searchsorted(-descending, -probability, side="right") - 1]


@kernel
def _tails(probability: np.ndarray, starts: np.ndarray, theta: float) -> np.ndarray:
    tails = np.zeros(len(starts) - 1)
    for position in range(len(tails)):
        genes = probability[starts[position] : starts[position + 1]]
        # The Poisson-binomial distribution up to size·θ; what flows past its end is the tail.
        most = int(len(genes) * theta)
        counts, updated = np.zeros(most + 1), np.zeros(most + 1)
        counts[0] = 1.0
        for chance in genes:
            tails[position] += chance * counts[most]
            updated[0] = (1 - chance) * counts[0]
            for count in range(most):
                updated[count + 1] = (1 - chance) * counts[count + 1] + chance * counts[count]
            counts, updated = updated, counts
    return tails
