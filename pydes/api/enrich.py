"""`pydes.enrich`: what each gene set does in each study, and whether it replicates, differs or reverses."""

import warnings
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import fields

import numpy as np
import pandas as pd
from scipy import sparse

from pydes import defaults
from pydes.api.as_scores import ScoresLike, as_scores
from pydes.api.fit import fit_and_note
from pydes.api.preparing import Prepared, Settings, prepare, prepare_analysis, prepare_sets
from pydes.enrichment import gene_test, tables
from pydes.enrichment.activity import Activity
from pydes.enrichment.directions import set_directions
from pydes.enrichment.drivers import find_drivers
from pydes.enrichment.set_test import SMALLEST_PVALUE
from pydes.errors import InputError, PydesWarning
from pydes.io.genes.collections import GeneSets
from pydes.notes import Notes
from pydes.paper.des import enrichment_scores, posterior_fdr
from pydes.paper.posterior import event_probability
from pydes.pl.report import render
from pydes.pl.summary import for_notebook, for_terminal
from pydes.results.enrichment import BeyondNoise, EnrichmentTables
from pydes.results.model import Model
from pydes.results.modules import Modules
from pydes.seeds import Rng, as_seed
from pydes.stats.meta import studies_needed
from pydes.stats.multiplicity import LEVEL, qvalues


class Enrichment(EnrichmentTables):
    """What :func:`enrich` returns: the tables of :class:`~pydes.results.enrichment.EnrichmentTables`."""

    def leave_one_out(self, *, n_jobs: int | None = None) -> pd.DataFrame:
        """Sets x studies: each set's q-value in an analysis without that study.

        A finding that one study carries loses its q-value in that column alone. NaN means that the set
        had too few genes left.
        """
        names = [it.name for it in fields(Settings) if it.name in self.options]
        settings, studies = Settings(**{name: self.options[name] for name in names}), self.scores.z.columns
        if len(studies) <= (needed := max(2 * settings.min_each, settings.min_studies or 0)):
            raise InputError(
                f"Leaving one study out needs at least {needed + 1} studies, not {len(studies)}."
            )
        with warnings.catch_warnings(action="ignore", category=PydesWarning):  # the full analysis raised them
            prepared = prepare(self.scores, settings, Notes())
        analysis = prepare_analysis(self.scores, prepared, self.measured_membership, settings, Notes())
        event, sizes = settings.event_among(len(studies) - 1), range(settings.min_size, settings.max_size + 1)
        columns = analysis.without_each(self.measured_membership, event, sizes, n_jobs)
        return pd.DataFrame(dict(zip(studies, columns, strict=True)), self.sets.index)

    def patterns(
        self, *, max_fdr: float = LEVEL, k: int | Iterable[int] | None = None, rng: Rng = defaults.SEED
    ) -> Modules:
        """Cluster the genes with ``fdr <= max_fdr`` by their profile, to show how the studies disagree."""
        from pydes.api.patterns import discordance_patterns  # clustering is slow to import

        return discordance_patterns(self, max_fdr=max_fdr, k=k, rng=rng)

    def _documents(self) -> dict[str, str]:
        return {"report.html": render(self)}

    def __repr__(self) -> str:
        return for_terminal(self)

    def _repr_html_(self) -> str:
        return for_notebook(self)


def enrich(
    scores: ScoresLike,
    gene_sets: GeneSets,
    *,
    event: defaults.EventName = defaults.EVENT,
    min_each: int = defaults.MIN_EACH,
    min_effect: float = defaults.MIN_EFFECT,
    min_studies: int | None = None,
    min_size: int = defaults.MIN_SIZE,
    max_size: int = defaults.MAX_SIZE,
    correlation: float | None = None,
    center: bool = defaults.CENTER,
    constrain: bool = defaults.CONSTRAIN,
    independent: bool = False,
    rng: Rng = defaults.SEED,
    n_jobs: int | None = None,
    executor: Executor | None = None,
) -> Enrichment:
    """Measure each gene set in each study, and test whether it reverses, differs or replicates.

    Parameters
    ----------
    scores
        :class:`Scores`, the folder of written scores or of an earlier run, or a genes x studies table of
        z-scores with NaN for "not measured".
    gene_sets
        A shipped collection ("hallmark", "reactome", "wikipathways" or "go"), a GMT or GMX file,
        ``{name: genes}``, a long table of sets and genes, or a list of these.
    event
        What `sets` and `genes` are tested for. "discordant": up in some studies and down in others. "up" or
        "down": so in every study that measured the gene. "concordant": either of those.
    min_each
        Discordant means up in at least this many studies, and down in at least as many.
    min_effect
        The least log2 change that counts, as up, as down, or as a difference between studies.
    min_studies
        How many studies must show one direction for a set to be consistent, or a gene concordant. By default,
        more than half.
    min_size, max_size
        Limits on a set's number of genes that can show the event.
    correlation
        The correlation between the noise of a set's genes, in studies that come without samples. The default
        allows for tightly co-expressed sets.
    center
        Remove a shift that all genes of a study share, which is usually a fault of normalisation.
    constrain
        False fits the paper's unconstrained mixture, and takes each gene's `probability` and `fdr` from it.
    independent
        For studies that come without samples: True states that no two of them share a sample.
    rng
        Only recorded, since no step draws random numbers.
    n_jobs, executor
        The number of threads, all cores by default, or a ``concurrent.futures`` executor.
        Neither changes the result.

    Examples
    --------
    >>> import pydes
    >>> simulated = pydes.simulate.expression()
    >>> scores = pydes.score(simulated.data, ("group", "test", "reference"), study="study", pair="donor")
    >>> result = pydes.enrich(scores, simulated.gene_sets)
    >>> print(result.sets["verdict"].iloc[0])
    reverses
    >>> list(result.by_study.columns)
    ['set', 'study', 'n_genes', 'effect', 'low', 'high', 'pvalue', 'qvalue', 'z']
    """
    settings = Settings(
        event,
        min_each,
        min_effect,
        min_studies,
        min_size,
        max_size,
        correlation,
        center,
        constrain,
        independent,
    )
    seed, scores = as_seed(rng), as_scores(scores)
    notes = Notes(scores.notes)
    prepared = prepare(scores, settings, notes)
    tested = prepare_sets(gene_sets, scores, prepared, settings, notes)
    analysis = prepare_analysis(scores, prepared, tested.membership, settings, notes)
    pvalues, activity = analysis.test(tested.membership, n_jobs, executor)
    set_qvalues = qvalues(pvalues)

    eligible, studies = prepared.eligible, scores.z.columns
    membership = tested.membership if eligible.all() else tested.membership[:, eligible]
    genes = tables.gene_table(analysis, eligible, prepared.z.index, studies)
    states = pd.DataFrame(gene_test.states(analysis.changes.z[eligible]), genes.index, studies)
    drivers = find_drivers(
        membership, genes["pvalue"].to_numpy(), genes["fdr"].to_numpy(), set_qvalues <= LEVEL
    )
    # The event may show as a shift of many genes, as a few clear genes, or within one set.
    anywhere = min(2 * analysis.gene_by_gene.genome_pvalue(), 2 * genes["fdr"].min(), set_qvalues.min())

    model, posterior, des = _as_published(prepared, membership, constrain, notes)
    if not constrain:
        genes = genes.assign(probability=posterior, fdr=posterior_fdr(posterior))
    sets = tables.count_table(
        membership, genes["probability"].to_numpy(), analysis.gene_by_gene.random.strata
    )
    sets = sets.assign(pvalue=pvalues, qvalue=set_qvalues, des=des, des_fdr=posterior_fdr(des))

    best_first = np.lexsort((tested.names.to_numpy(str), -sets["fold"].round(9), pvalues))
    sets = sets.set_axis(tested.names.rename("set")).iloc[best_first]
    membership, measured, drivers = (it[best_first] for it in (membership, tested.membership, drivers))
    activity = Activity(*(column[best_first] for column in activity))

    by_study = analysis.activity_test.by_study(activity, sets.index, studies)
    needed = studies_needed(min_studies, len(studies))
    overall = analysis.activity_test.overall(activity, sets.index, needed, min_effect)
    sets = tables.described(sets, membership, drivers, states, by_study, overall, prepared.event)
    return Enrichment(
        sets=sets.assign(source=np.asarray(tested.source)[best_first].tolist()),
        by_study=by_study,
        overall=overall,
        genes=genes,
        drivers=tables.driver_table(drivers, sets.index, genes),
        directions=pd.DataFrame(set_directions(measured, analysis.changes.z), sets.index, studies),
        model=model,
        notes=notes.table(),
        studies=prepared.studies,
        collections=tested.collections,
        beyond_noise=BeyondNoise(float(max(anywhere, SMALLEST_PVALUE)), event),
        states=states,
        membership=membership,
        measured_membership=measured,
        scores=scores,
        options=scores.options | settings.options() | {"rng": seed},
    )


def _as_published(
    prepared: Prepared, membership: sparse.csr_array, constrain: bool, notes: Notes
) -> tuple[Model, np.ndarray, np.ndarray]:
    """The paper's mixture, its probability for each gene, and each set's DES. No p-value rests on them."""
    z = prepared.z.to_numpy()
    fitted = fit_and_note(z, constrain, notes)
    model = Model.from_fit(fitted, prepared.z.columns, prepared.event)
    posterior = event_probability(z[prepared.eligible], fitted.parameters, prepared.event)
    return model, posterior, enrichment_scores(membership, posterior, model.theta)
