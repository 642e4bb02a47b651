"""The tests of all genes, and of all sets, in one collection of studies."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from pydes.caching import cached_property
from pydes.stats import meta
from pydes.stats.constants import LEVEL, WEIGHT_OF_THE_WHOLE
from pydes.stats.covariance import Covariance
from pydes.stats.estimates import Estimates
from pydes.stats.events import Event
from pydes.stats.gene_by_gene.gene_test import event_pvalues
from pydes.stats.gene_by_gene.set_test import GeneByGene
from pydes.stats.gene_by_gene.strata import stratify
from pydes.stats.genes import common_level
from pydes.stats.multiplicity import qvalues, simes
from pydes.stats.same_genes import aligned, held_on_same_genes, on_common_genes
from pydes.stats.sets import gene_counts, set_estimates
from pydes.stats.verdicts import Rows

SMALLEST_PVALUE = 1e-300


@dataclass(frozen=True)
class GeneRows(Rows):
    @cached_property
    def own(self) -> tuple[Estimates, Covariance]:
        estimates = self.genes.estimates
        return estimates, self.genes.noise.of_genes(estimates.error, estimates.df)

    @property
    def like_for_like(self) -> tuple[Estimates, Covariance]:
        return self.genes.like_for_like.estimates, self.own[1]

    def size_pvalues(self) -> np.ndarray:
        """A gene that strays from the prior on variances does so in every study."""
        return np.maximum(super().size_pvalues(), meta.differs_by_f(*self.like_for_like))


@dataclass(frozen=True)
class SetRows(Rows):
    """`weights` is sets x genes. `sizes` are the numbers of eligible genes that a tested set may have.

    `sources` names each set's collection.
    """

    weights: sparse.csr_array
    sizes: range
    sources: np.ndarray

    @cached_property
    def event(self) -> Event:
        return self.rules.event_among(self.n_studies)

    @cached_property
    def own(self) -> tuple[Estimates, Covariance]:
        return set_estimates(self.genes, self.weights)

    @cached_property
    def like_for_like(self) -> tuple[Estimates, Covariance]:
        genes = self.genes.like_for_like
        return (
            self.own
            if np.array_equal(genes.estimates.effect, self.genes.estimates.effect)
            else aligned(genes, self.weights)
        )

    @property
    def shared_effects(self) -> np.ndarray:
        """On the genes that every study with an estimate of the set measured, at a common depth."""
        if self.event.alone:
            return self.estimates.effect
        compared = self.estimates.measured & self.genes.sized
        return on_common_genes(self.weights, self.genes.like_for_like.estimates.effect, compared)

    @cached_property
    def against_the_others(self) -> np.ndarray:
        return held_on_same_genes(self.weights, self.genes.estimates, self.estimates)

    @cached_property
    def n_measured(self) -> np.ndarray:
        return gene_counts(self.weights, self.genes.estimates.measured)

    @property
    def can_stand_alone(self) -> np.ndarray:
        """Where the study would have tested the set by itself."""
        return self.n_measured >= self.sizes.start

    def replication_qvalues(self, pvalues: np.ndarray) -> np.ndarray:
        """Within each collection, so that a large one does not bury a small one."""
        rates = np.empty(len(pvalues))
        for source in np.unique(self.sources):
            rates[self.sources == source] = qvalues(pvalues[self.sources == source])
        return rates

    @property
    def thin(self) -> np.ndarray:
        """Where a study lacks most of what the best-covered study measured of a set."""
        covered = abs(self.weights) @ self.genes.estimates.measured
        return 2 * covered < covered.max(axis=1, keepdims=True)

    @cached_property
    def eligible(self) -> np.ndarray:
        """The genes that enough studies measured for them to show the event."""
        return self.genes.estimates.measured.sum(axis=1) >= min(self.event.min_studies, self.n_studies)

    @cached_property
    def strata(self) -> np.ndarray:
        strata, levels = np.full(len(self.eligible), -1), common_level(self.genes.levels)
        t = (self.genes.estimates.effect / self.genes.estimates.error)[self.eligible]
        strata[self.eligible] = stratify(t, None if levels is None else levels[self.eligible])
        return strata

    @cached_property
    def gene_by_gene(self) -> GeneByGene:
        return GeneByGene(*self.genes.estimates.z_each_way, self.strata, self.genes.net_noise, self.event)

    @cached_property
    def event_pvalues(self) -> np.ndarray:
        """The event may show gene by gene, or in the set as a whole."""
        if self.event.alone:
            return self.estimates.pvalue[:, 0]
        shares = self.against_the_others if self.event.is_discordant else 1
        up, down = (side * shares for side in self.estimates.z_each_way)
        as_a_whole = event_pvalues(up, down, self.event, self.genes.noise.dependence)
        gene_by_gene = self.gene_by_gene.pvalues(self.weights)
        return np.clip(simes(gene_by_gene, as_a_whole, WEIGHT_OF_THE_WHOLE), SMALLEST_PVALUE, 1)

    @cached_property
    def gene_pvalues(self) -> np.ndarray:
        if self.event.alone:
            return self.genes.estimates.pvalue[:, 0]
        return event_pvalues(*self.genes.estimates.z_each_way, self.event, self.genes.noise.dependence)

    @cached_property
    def discordant_qvalues(self) -> np.ndarray:
        return qvalues(self.event_pvalues) if self.event.is_discordant else np.ones(self.weights.shape[0])

    def pvalue_anywhere(self, best_fdr: float) -> float:
        """The event may show as a shift of many genes, as a few clear genes, or within one set."""
        of_all = 1.0 if self.event.alone else self.gene_by_gene.genome_pvalue()
        return float(max(min(2 * of_all, 2 * best_fdr, qvalues(self.event_pvalues).min()), SMALLEST_PVALUE))

    def qvalues_without(self, study: int, asked: dict[str, np.ndarray]) -> np.ndarray:
        """The sets' q-values in an analysis without a study. It is NaN for a set that would not be tested.

        `asked` marks the sets for each verdict's q-value, and under "" those for the event's.
        """
        kept = np.arange(self.n_studies) != study
        rest = replace(self, genes=self.genes.of_studies(kept))
        sizes = gene_counts(self.weights, rest.eligible)
        tested, found = (self.sizes.start <= sizes) & (sizes < self.sizes.stop), np.full(len(sizes), np.nan)
        rest = (
            rest
            if tested.all()
            else replace(rest, weights=self.weights[tested], sources=self.sources[tested])
        )
        # Each study's estimates stand as they were. Nor need genes be gone through for sets that agree.
        vars(rest)["own"] = self.estimates[np.ix_(tested, kept)], self.own[1].among(tested, kept)
        vars(rest.estimates)["z"] = self.estimates.z[np.ix_(tested, kept)]
        if "" in asked or any(self.discordant_qvalues[rows].min() <= LEVEL for rows in asked.values()):
            vars(rest.genes.estimates)["z_each_way"] = [z[:, kept] for z in self.genes.estimates.z_each_way]
        else:
            vars(rest)["discordant_qvalues"] = np.ones(tested.sum())
        for verdict, rows in asked.items():
            if (rows & tested).any():
                own = rest.verdict_qvalues(verdict) if verdict else qvalues(rest.event_pvalues)
                own = own if verdict or not rest.event.alone else 1 + 0 * own  # one study shows no event
                found[rows & tested] = np.nan_to_num(own[rows[tested]], nan=1)
        return found
