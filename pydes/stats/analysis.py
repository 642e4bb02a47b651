"""The tests of all genes, and of all sets, in one collection of studies."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from pydes.caching import cached_property
from pydes.stats.constants import LEVEL, WEIGHT_OF_THE_WHOLE
from pydes.stats.covariance import Covariance
from pydes.stats.estimates import Estimates
from pydes.stats.events import Event
from pydes.stats.gene_by_gene.gene_test import event_pvalues
from pydes.stats.gene_by_gene.set_test import GeneByGene
from pydes.stats.gene_by_gene.strata import stratify
from pydes.stats.genes import common_level, known_mean
from pydes.stats.multiplicity import qvalues, simes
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


@dataclass(frozen=True)
class SetRows(Rows):
    """`weights` is sets x genes. `sizes` are the numbers of eligible genes that a tested set may have."""

    weights: sparse.csr_array
    sizes: range

    @cached_property
    def event(self) -> Event:
        return self.rules.event_among(self.n_studies)

    @cached_property
    def own(self) -> tuple[Estimates, Covariance]:
        return set_estimates(self.genes, self.weights)

    @cached_property
    def like_for_like(self) -> tuple[Estimates, Covariance]:
        """Each gene is set against its own mean over the studies, and all studies get the set's mean back."""
        genes = self.genes.like_for_like
        if np.array_equal(genes.estimates.effect, self.genes.estimates.effect):
            return self.own
        sets, covariance = set_estimates(genes, self.weights)
        effect, shift = map(self._on_shared_genes, (genes.estimates.effect, genes.random_effects))
        return replace(sets, effect=effect + 0 * sets.effect, shift=shift), covariance

    def _on_shared_genes(self, values: np.ndarray) -> np.ndarray:
        means = known_mean(values, 1)
        return self.means(values - means) + self.means(means)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Each set's weighted mean of the known values of genes x studies."""
        totals = abs(self.weights) @ ~np.isnan(values)
        return self.weights @ np.nan_to_num(values) / np.where(totals > 0, totals, np.nan)

    @property
    def thin(self) -> np.ndarray:
        """Where a study lacks most of what the best-covered study measured of a set."""
        covered = abs(self.weights) @ self.genes.estimates.measured
        return 2 * covered < covered.max(axis=1, keepdims=True)

    @cached_property
    def eligible(self) -> np.ndarray:
        """The genes that enough studies measured for them to show the event."""
        return self.genes.estimates.measured.sum(axis=1) >= self.event.min_studies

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
        as_a_whole = self.pvalues_of(self.estimates)
        if self.event.alone:
            return as_a_whole
        if self.event.is_discordant:
            as_a_whole = np.maximum(as_a_whole, self.truly_differs)
        gene_by_gene = self.gene_by_gene.pvalues(self.weights)
        return np.clip(simes(gene_by_gene, as_a_whole, WEIGHT_OF_THE_WHOLE), SMALLEST_PVALUE, 1)

    @cached_property
    def gene_pvalues(self) -> np.ndarray:
        return self.pvalues_of(self.genes.estimates)

    def pvalues_of(self, rows: Estimates) -> np.ndarray:
        """Of the event in each row, by its own z-scores."""
        if self.event.alone:
            return rows.pvalue[:, 0]
        return event_pvalues(*rows.z_each_way, self.event, self.genes.noise.dependence)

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
        rest = rest if tested.all() else replace(rest, weights=self.weights[tested])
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
