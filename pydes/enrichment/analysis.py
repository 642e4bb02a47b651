"""Runs the tests of all sets, in batches: on all studies, or on all but one."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pydes.enrichment.activity import Activity, ActivityTest
from pydes.enrichment.changes import Changes
from pydes.enrichment.gene_evidence import Side, side
from pydes.enrichment.set_noise import Noise
from pydes.enrichment.set_test import GeneByGene, set_pvalues
from pydes.enrichment.strata import stratify
from pydes.parallel import run_tasks
from pydes.stats.events import Event
from pydes.stats.membership import in_batches
from pydes.stats.multiplicity import qvalues


class Tested(NamedTuple):
    pvalues: np.ndarray
    activity: Activity


@dataclass(frozen=True)
class Analysis:
    """All that the tests need of the genes that any study measured."""

    changes: Changes
    noise: Noise
    expression: np.ndarray | None
    event: Event

    @cached_property
    def activity_test(self) -> ActivityTest:
        return ActivityTest(self.changes, self.noise)

    @cached_property
    def gene_by_gene(self) -> GeneByGene:
        return self._gene_by_gene(np.ones(len(self.noise.df), bool), self.event)

    def test(self, membership: sparse.csr_array, n_jobs: int | None, executor: Executor | None) -> Tested:
        tests, label = (self.gene_by_gene, self.activity_test), "Testing gene sets"
        batches = run_tasks(
            _run, tests, in_batches(membership), label=label, n_jobs=n_jobs, executor=executor
        )
        pvalues, *columns = map(np.concatenate, zip(*batches, strict=True))
        activity = Activity(*columns)
        return Tested(set_pvalues(pvalues, activity.z, self.event, self.noise.dependence()), activity)

    def without_each(
        self, membership: sparse.csr_array, event: Event, sizes: range, n_jobs: int | None
    ) -> Iterator[np.ndarray]:
        """The q-values without each study in turn. NaN where a set's size is then not among `sizes`."""
        batches = in_batches(membership)
        set_z = np.vstack([self.activity_test.measure(batch).z for batch in batches])

        def without(_: None, study: int) -> np.ndarray:
            kept = np.arange(set_z.shape[1]) != study
            n_genes = membership @ (np.sum(~np.isnan(self.changes.z[:, kept]), axis=1) >= event.min_studies)
            tested = (sizes.start <= n_genes) & (n_genes < sizes.stop)
            pvalues = np.full(len(tested), np.nan)
            if tested.any():
                test = self._gene_by_gene(kept, event)
                gene_by_gene = np.concatenate(
                    [test.pvalues(batch) for batch in in_batches(membership[tested])]
                )
                pvalues[tested] = set_pvalues(
                    gene_by_gene, set_z[np.ix_(tested, kept)], event, test.noise.dependence()
                )
            return qvalues(pvalues)

        return run_tasks(without, None, range(set_z.shape[1]), label="Leaving out each study", n_jobs=n_jobs)

    @cached_property
    def _sides(self) -> tuple[Side, Side]:
        return side(self.changes.up), side(self.changes.down)

    def _gene_by_gene(self, studies: np.ndarray, event: Event) -> GeneByGene:
        up, down = (it if studies.all() else Side(*(part[:, studies] for part in it)) for it in self._sides)
        z = self.changes.z[:, studies]
        measured = ~np.isnan(z)
        eligible = measured.sum(axis=1) >= event.min_studies
        strata = np.full(len(z), -1)
        strata[eligible] = stratify(
            z[eligible], None if self.expression is None else self.expression[eligible]
        )
        return GeneByGene(up, down, strata, self.noise.of_studies(studies), event)


def _run(tests: tuple[GeneByGene, ActivityTest], sets: sparse.csr_array) -> tuple[np.ndarray, ...]:
    return tests[0].pvalues(sets), *tests[1].measure(sets)
