"""The paper's discordance enrichment score, and its false discovery rate."""

import numpy as np
from scipy import sparse


def enrichment_scores(membership: sparse.csr_array, probability: np.ndarray, theta: float) -> np.ndarray:
    """DES of each set: the exact probability that more than size·θ of its genes show the event."""
    sizes, chances = np.diff(membership.indptr), np.append(probability[membership.indices], 0.0)
    # Sets within twofold in size are done together, padded with the last entry: a gene that has no chance.
    des, batches = np.empty(len(sizes)), np.ceil(np.log2(sizes + 1))
    for batch in np.unique(batches):
        sets = np.flatnonzero(batches == batch)
        genes = np.arange(sizes[sets].max())[:, None]
        entries = np.where(genes < sizes[sets], membership.indptr[sets] + genes, -1)
        des[sets] = _at_least((sizes[sets] * theta).astype(int) + 1, chances[entries])
    return des


def _at_least(needed: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The Poisson-binomial tail of each column of genes x sets, built up one gene at a time."""
    tails = np.zeros((needed.max() + 1, len(needed)))  # P(at least this many genes so far)
    tails[0], spare = 1, len(chances) - needed.min()
    for gene, chance in enumerate(chances):
        # Higher counts cannot have been reached yet, and lower ones can no longer grow to what is needed.
        band = tails[max(gene - spare, 0) : gene + 2]
        gained = band[:-1] - band[1:]
        gained *= chance
        band[1:] += gained
    return tails[needed, np.arange(len(needed))]


def posterior_fdr(probability: np.ndarray) -> np.ndarray:
    """For each item, 1 − the mean probability of the items at least as probable. Ties share a value."""
    descending = np.sort(probability)[::-1]
    rates = np.cumsum(1 - descending) / np.arange(1, len(descending) + 1)
    return rates[np.searchsorted(-descending, -probability, side="right") - 1]
