"""A set's p-value for the event. It can show gene by gene, or in the set as a whole."""

import numpy as np
from scipy import sparse, special

from pydes.enrichment.gene_evidence import Side, gene_evidence
from pydes.enrichment.gene_test import event_pvalues
from pydes.enrichment.responsiveness import Responsiveness
from pydes.enrichment.sampling import RandomSets
from pydes.enrichment.set_noise import Noise, WeightedNoise, over_studies
from pydes.stats.events import Event
from pydes.stats.multiplicity import simes
from pydes.stats.student import widened_df

SMALLEST_PVALUE = 1e-300
_WEIGHT_OF_THE_WHOLE = 0.2  # it adds only the sets whose genes all move a little
_MERELY_RESPONSIVE = 0.05  # a p-value


class GeneByGene:
    """Tests whether a set's genes hold more evidence than random genes do, and than noise gives.

    Its arrays cover all genes. Those in no stratum, marked −1, cannot show the event.
    """

    def __init__(self, up: Side, down: Side, strata: np.ndarray, noise: Noise, event: Event) -> None:
        self.eligible, evidence = strata >= 0, gene_evidence(up, down, event)
        self.values = evidence.values * self.eligible
        self.random = RandomSets(self.values[self.eligible], strata[self.eligible])
        self.noise, self.weighted = noise, WeightedNoise(noise, evidence.weights * self.eligible[:, None])
        self.responsiveness = (
            Responsiveness(up, down, self.values, self.eligible) if event.is_discordant else None
        )
        self.event = event

    def pvalues(self, membership: sparse.csr_array) -> np.ndarray:
        observed = membership @ self.values
        counts = self.random.counts(membership if self.eligible.all() else membership[:, self.eligible])
        by_study = self.weighted.over(membership)
        noise, df = over_studies(by_study, self.noise, not self.event.is_discordant)
        # Random sets already vary by each gene's own noise. What the set's genes share comes on top.
        sampling = self.random.variance(counts)
        extra = np.maximum(noise - np.minimum(by_study.if_independent.sum(axis=1), sampling), 0)
        z = self.random.z(counts, observed - np.maximum(self.random.mean(counts), 0), extra)
        pvalues = special.stdtr(widened_df(df, noise, sampling + extra), -z)
        if self.responsiveness is None:
            return pvalues
        responsive = self.responsiveness.pvalues(membership)
        return np.where(responsive > _MERELY_RESPONSIVE, np.maximum(pvalues, responsive), pvalues)

    def genome_pvalue(self) -> float:
        """All genes as one set, against noise alone."""
        genome = sparse.csr_array(self.eligible[None].astype(float))
        variance, df = over_studies(self.weighted.over(genome), self.noise, not self.event.is_discordant)
        return float(special.stdtr(df, -self.values.sum() / np.sqrt(variance))[0])


def set_pvalues(gene_by_gene: np.ndarray, set_z: np.ndarray, event: Event, dependence: float) -> np.ndarray:
    """Either way will do. `set_z` is each set's z-score in each study."""
    as_a_whole = event_pvalues(set_z, -set_z, event, dependence)
    return np.clip(simes(gene_by_gene, as_a_whole, _WEIGHT_OF_THE_WHOLE), SMALLEST_PVALUE, 1)
