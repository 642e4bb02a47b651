"""Genes that respond to everything are often discordant, and as often not. A set of them is no finding."""

import numpy as np
from scipy import sparse, special

from pydes.stats.constants import LEVEL, RESPONSIVENESS_POWER
from pydes.stats.gene_by_gene.evidence import Side, diminished

_RANDOM_SIGNS = 0.5  # the share of the possible opposition that coin tosses reach


class Responsiveness:
    """Tests whether a set's genes oppose more than equally responsive genes do, or than random signs would.

    The opposition may be among all studies, or that of any one study to the rest.
    """

    def __init__(self, up: Side, down: Side, evidence: np.ndarray, eligible: np.ndarray) -> None:
        own = np.maximum(up.evidence, 0) - np.maximum(down.evidence, 0)
        sizes, rest = np.abs(own), own.sum(axis=1, keepdims=True) - own
        total = sizes.sum(axis=1)
        among_all = np.minimum(total / 2, total - sizes.max(axis=1))
        possible = (
            diminished(np.column_stack([among_all, np.minimum(sizes, np.abs(rest))])) * eligible[:, None]
        )
        opposed = np.column_stack([np.maximum(evidence, 0), possible[:, 1:] * (own * rest < 0)])
        usual = np.minimum(opposed.sum(axis=0) / np.maximum(possible.sum(axis=0), 1e-30), _RANDOM_SIGNS)
        surplus = opposed - usual * possible
        self._sums = np.hstack([surplus, surplus**2])

    def least_pvalues(self, membership: sparse.csc_array) -> np.ndarray:
        """A floor for each set's p-value: this test's own, which falls away fast below LEVEL."""
        surplus, squares = np.hsplit(membership @ self._sums, 2)
        z = surplus / np.sqrt(squares + 1e-30)
        pvalues = np.minimum(special.ndtr(-z[:, 0]), special.ndtr(-z[:, 1:].max(axis=1)) * (z.shape[1] - 2))
        return np.minimum(pvalues, LEVEL * (pvalues / LEVEL) ** RESPONSIVENESS_POWER)
