"""`pydes.enrich`: what each gene set does in each study, and whether it replicates, differs or reverses."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import fields
from functools import partial

import numpy as np
import pandas as pd

from pydes import defaults
from pydes.api.as_scores import ScoresLike, as_scores
from pydes.api.fit import fit_and_note
from pydes.api.preparing import Settings, check_scores, match_sets
from pydes.checks.studies import mostly_agree
from pydes.errors import InputError
from pydes.io.genes.collections import GeneSets
from pydes.io.genes.translation import gene_symbols
from pydes.notes import Notes
from pydes.paper.des import enrichment_scores, posterior_fdr
from pydes.paper.posterior import event_probability
from pydes.parallel import meanwhile, one_blas_thread, run_tasks
from pydes.pl.report import render
from pydes.pl.summary import for_notebook, for_terminal
from pydes.results import enrichment_tables as tables
from pydes.results.enrichment import BeyondNoise, EnrichmentTables
from pydes.results.model import Model
from pydes.results.modules import Modules
from pydes.seeds import Rng
from pydes.stats.analysis import SetRows
from pydes.stats.constants import LEVEL
from pydes.stats.drivers import clearest, member_scores
from pydes.stats.findings import Omission, by_verdict, group_leaders, rests_on
from pydes.stats.sets import unweighted


class Enrichment(EnrichmentTables):
    """What :func:`enrich` returns: the tables of :class:`~pydes.results.enrichment.EnrichmentTables`."""

    def leave_one_out(self, *, n_jobs: int | None = None) -> pd.DataFrame:
        """Sets x studies: the q-value of each set's verdict in an analysis without that study.

        A verdict that rests on a study loses its q-value in that column. For a set with no verdict, or with
        an `event` other than "discordant", it is the set's `qvalue`. NaN means that too few genes were left.
        """
        names = [field.name for field in fields(Settings) if field.name in self.options]
        settings, studies = Settings(**{name: self.options[name] for name in names}), self.scores.z.columns
        if len(studies) == 1:
            raise InputError("Leaving one study out needs at least 2 studies, not 1.")
        sets = SetRows(
            settings.genes_of(self.scores),
            settings.rules,
            self.measured_membership,
            settings.sizes,
            np.asarray(self.sets.get("source", [""] * len(self.sets)), str),
        )
        verdicts = np.where(settings.event == "discordant", self.sets["verdict"].to_numpy(str), "")
        asked = by_verdict(verdicts, np.arange(len(verdicts)))
        columns = _rerun(sets, [(study, asked) for study in range(len(studies))], n_jobs)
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
    n_jobs: int | None = None,
    executor: Executor | None = None,
) -> Enrichment:
    """Measure each gene set in each study, and test whether it reverses, differs or replicates.

    Parameters
    ----------
    scores
        :class:`Scores`, the folder of written scores or of an earlier run, or a genes x studies table of
        z-scores with NaN for "not measured". One study is enough.
    gene_sets
        A shipped collection ("hallmark", "reactome", "wikipathways", "go" or "progeny"), a GMT or GMX file,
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
        The correlation between the noise of a set's genes, in studies that come without samples. By default
        it is 0.1, give or take what real sets differ by.
    center
        Count a change only if it also holds without the shift that all genes of its study share, which may be
        a fault of normalisation. False takes that shift as real.
    constrain
        False fits the paper's unconstrained mixture, and takes each gene's `probability` and `fdr` from it.
    independent
        For studies that come without samples: True states that no two of them share a sample.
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
    >>> list(result.findings.columns)
    ['verdict', 'qvalue', 'pattern', 'effect', 'n_sets', 'genes', 'rests_on', 'doubtful']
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
    scores = as_scores(scores)
    notes = Notes(scores.notes)
    checked = check_scores(scores, settings, notes)
    tested = match_sets(gene_sets, scores, checked, settings, notes)
    names, genes, studies = tested.names.rename("set"), checked.z.index, scores.z.columns

    symbols = gene_symbols(genes)

    with one_blas_thread():
        sets = SetRows(
            checked.genes, settings.rules, tested.membership, settings.sizes, np.asarray(tested.source, str)
        )
        ranking = meanwhile(partial(tables.best_first, sets, names), n_jobs)  # which takes every set's tests
        model, posterior, des = _as_published(checked.z, sets, constrain, notes)
        gene_table = tables.gene_table(sets, genes, studies)
        states, shares, order = tables.gene_states(sets), tables.direction_shares(sets), ranking()
        studies_table = meanwhile(partial(tables.by_study_table, sets, order, names, studies), n_jobs)
        beyond_noise = BeyondNoise(sets.pvalue_anywhere(gene_table["fdr"].min()), sets.event.adjective)
        if not constrain:
            gene_table = gene_table.assign(probability=posterior, fdr=posterior_fdr(posterior))

        members, weights, verdicts = member_scores(sets)[order], sets.weights[order], sets.verdicts[0]
        leaders = order[group_leaders(verdicts[order], abs(weights * members.power(2)))]
        leading = order[(leaders == order) & (verdicts[order] != "")]
        by_study = studies_table()
        lost = rests_on(sets, leading, partial(_rerun, sets, n_jobs=n_jobs, executor=executor))

        set_table = tables.set_table(sets, gene_table["probability"].to_numpy(), names, studies)
        set_table = set_table.assign(des=des, **({} if constrain else {"des_fdr": posterior_fdr(des)})).iloc[
            order
        ]
        set_table.insert(3, "group", names[leaders])
        set_table.insert(5, "source", np.asarray(tested.source)[order].tolist())
        overall = tables.meta_table(sets, names).iloc[order]
        drivers = tables.driver_table(clearest(members), names[order], genes, symbols)
        rests = pd.DataFrame(lost, names[leading], studies)
        return Enrichment(
            findings=tables.findings_table(
                set_table,
                overall["effect"],
                drivers,
                rests,
                checked.studies["doubt"],
                mostly_agree(checked.z),
            ),
            sets=set_table,
            by_study=by_study,
            overall=overall,
            genes=gene_table if symbols is None else gene_table.assign(symbol=symbols),
            drivers=drivers,
            directions=pd.DataFrame(shares[order], names[order], studies),
            model=model,
            notes=notes.table(),
            studies=checked.studies,
            collections=tested.collections,
            beyond_noise=beyond_noise,
            states=pd.DataFrame(states, gene_table.index, studies),
            measured_membership=weights,
            scores=scores,
            options=scores.options | settings.options(),
        )


def _rerun(
    sets: SetRows, omissions: list[Omission], n_jobs: int | None, executor: Executor | None = None
) -> Iterator[np.ndarray]:
    return run_tasks(
        _without, sets, omissions, label="Leaving out each study", n_jobs=n_jobs, executor=executor
    )


def _without(sets: SetRows, omission: Omission) -> np.ndarray:
    return sets.qvalues_without(*omission)


def _as_published(
    z: pd.DataFrame, sets: SetRows, constrain: bool, notes: Notes
) -> tuple[Model, np.ndarray, np.ndarray]:
    """The paper's mixture, its probability for each gene, and each set's DES. No p-value rests on them."""
    fitted, event = fit_and_note(z.to_numpy(), constrain, notes), sets.event
    model = Model.from_fit(fitted, z.columns, event)
    posterior = event_probability(z.to_numpy()[sets.eligible], fitted.parameters, event)
    return (
        model,
        posterior,
        enrichment_scores(unweighted(sets.weights[:, sets.eligible]), posterior, model.theta),
    )
