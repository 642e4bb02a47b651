"""Reruns the studies with fresh noise that keeps the correlation between genes and between studies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pydes.enrichment.events import Event, block_probability
from pydes.enrichment.evidence import block_evidence
from pydes.enrichment.kernel import BLOCK
from pydes.noise import StudyNoise

_DRAWS_PER_ROUND = 128  # each is used with both signs, so that swapping the groups changes nothing
_DRAWS_PER_BATCH = 16
_VALUES_PER_BATCH = 2**24


@dataclass(frozen=True)
class Batch:
    """Sums over each set (sets x replicates) and over the replicates (by gene).

    `evidence_sums` has one more row, for all genes together.
    """

    probability_sums: np.ndarray
    evidence_sums: np.ndarray
    gene_sums: np.ndarray
    gene_squares: np.ndarray


@dataclass(frozen=True)
class Replicator:
    """The observed z-scores and the effects without the event, both in blocks, and what to do with them."""

    observed: np.ndarray
    without_event: np.ndarray
    noise: Sequence[StudyNoise]
    log_terms: tuple[np.ndarray, ...]
    event: Event
    membership: sparse.csr_array

    def draw_round(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Standard normal draws x units, in batches whose size depends on the data alone."""
        n_units = max(study.units.max() for study in self.noise) + 1
        draws = rng.standard_normal((_DRAWS_PER_ROUND, n_units))
        # Orthogonal columns make the part of each variance that is linear in the noise exact.
        for start in range(0, n_units, _DRAWS_PER_ROUND):
            columns = draws[:, start : start + _DRAWS_PER_ROUND]
            columns[:] = np.linalg.qr(columns)[0] * np.sqrt(_DRAWS_PER_ROUND)
        size = int(np.clip(_VALUES_PER_BATCH // self.observed.size, 1, _DRAWS_PER_BATCH))
        return np.split(draws.astype(np.float32), range(size, _DRAWS_PER_ROUND, size))

    def run(self, draws: np.ndarray) -> Batch:
        n_genes = self.membership.shape[1]
        noise = np.zeros((len(self.noise), len(draws), len(self.observed) * BLOCK), np.float32)
        for study, fresh in zip(self.noise, noise, strict=True):
            np.matmul(draws[:, study.units], study.residuals.T, out=fresh[:, :n_genes])
        in_blocks = noise.reshape(len(noise), len(draws), -1, BLOCK).transpose(1, 2, 0, 3)

        probability, evidence = np.empty((2, 2 * len(draws), n_genes))
        z = np.empty_like(self.observed)
        for row in range(2 * len(draws)):
            move, fresh = np.subtract if row % 2 else np.add, in_blocks[row // 2]
            probability[row] = block_probability(move(self.observed, fresh, z), self.log_terms, self.event)[
                :n_genes
            ]
            evidence[row] = block_evidence(move(self.without_event, fresh, z), self.event)[:n_genes]
        # What moves all genes alike moves a set and its random rivals alike.
        probability -= probability.mean(axis=1, keepdims=True)
        return Batch(
            probability_sums=self.membership @ probability.T,
            evidence_sums=np.vstack([self.membership @ evidence.T, evidence.sum(axis=1)]),
            gene_sums=probability.sum(axis=0),
            gene_squares=np.einsum("ij,ij->j", probability, probability),
        )
