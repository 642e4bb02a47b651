"""Whether a set's genes hold more evidence of the event than random genes do, and than noise gives."""

from dataclasses import replace

import numpy as np
from scipy import sparse, special

from pydes.stats.constants import EVIDENCE_IS_CALMER
from pydes.stats.estimates import widened_df
from pydes.stats.events import Event
from pydes.stats.gene_by_gene.evidence import gene_evidence, side
from pydes.stats.gene_by_gene.responsiveness import Responsiveness
from pydes.stats.gene_by_gene.sampling import RandomSets
from pydes.stats.noise import Noise
from pydes.stats.sets import unweighted


class GeneByGene:
    """`up` and `down` are all genes' z-scores for each direction. Stratum −1 cannot show the event."""

    def __init__(
        self, up: np.ndarray, down: np.ndarray, strata: np.ndarray, noise: Noise, event: Event
    ) -> None:
        self.is_signed = event.name in ("up", "down")
        if self.is_signed:  # a member of negative weight counts as its mirror image
            up, down, strata = np.vstack([up, down]), np.vstack([down, up]), np.r_[strata, strata]
            strata[len(strata) // 2 :] += (strata.max() + 1) * (strata[len(strata) // 2 :] >= 0)
            noise = replace(noise, residuals=np.vstack([noise.residuals, -noise.residuals]))
        sides, self.eligible = (side(up), side(down)), strata >= 0
        evidence = gene_evidence(*sides, event)
        self.values, self.weights = evidence.values * self.eligible, evidence.weights * self.eligible[:, None]
        self.random = RandomSets(self.values[self.eligible], strata[self.eligible])
        # A set's genes lean on the studies with either sign, so that any correlation can add noise.
        calm = np.where(noise.df > 0, EVIDENCE_IS_CALMER, 1)
        priors = {"prior_correlation": noise.prior_correlation / calm, "prior_df": noise.prior_df * calm}
        self.noise = replace(noise, correlation=np.abs(noise.correlation), **priors)
        self.responsiveness = (
            Responsiveness(*sides, self.values, self.eligible) if event.is_discordant else None
        )

    def pvalues(self, weights: sparse.csr_array) -> np.ndarray:
        if self.is_signed:
            weights = sparse.hstack([weights > 0, weights < 0], format="csr")
        members = unweighted(weights)
        counts = self.random.counts(members if self.eligible.all() else members[:, self.eligible])
        members = members.tocsc()  # its products take half the time
        noise, df = self._noise_of(members)
        # Random sets already vary by each gene's own noise. What the set's genes share comes on top.
        sampling = self.random.variance(counts)
        extra = np.maximum(noise - np.minimum(members @ np.sum(self.weights**2, axis=1), sampling), 0)
        z = self.random.z(counts, members @ self.values - np.maximum(self.random.mean(counts), 0), extra)
        pvalues = special.stdtr(widened_df(df, noise, sampling + extra), -z)
        if self.responsiveness is None:
            return pvalues
        return np.maximum(pvalues, self.responsiveness.least_pvalues(members))

    def genome_pvalue(self) -> float:
        """All genes as one set, against noise alone."""
        genome = self.eligible * (np.arange(len(self.values)) < len(self.values) / (1 + self.is_signed))
        variance, df = self._noise_of(sparse.csc_array(genome[None].astype(float)))
        return float(special.stdtr(df, -(genome @ self.values) / np.sqrt(variance))[0])

    def _noise_of(self, members: sparse.csc_array) -> tuple[np.ndarray, np.ndarray]:
        """The variance of each set's evidence, and its degrees of freedom (Satterthwaite 1946)."""
        covariance = self.noise.of_sums(*self.noise.sums(members, self.weights))
        if self.responsiveness is None:
            covariance = covariance.at_most
        by_study = covariance.diagonal + 1e-30
        apart = by_study.sum(axis=1)
        together = np.maximum(covariance.variance(np.ones_like(by_study)), apart)
        df = apart**3 / together / np.sum(by_study**2 / covariance.df, axis=1)
        return together, np.maximum(df, covariance.df.min(axis=1))
