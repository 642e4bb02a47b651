"""Finds the gene sets that are rich in discordant genes."""

from concurrent.futures import Executor
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pydes.api.enrichment import BeyondNoise, Enrichment
from pydes.api.independence import require_independent
from pydes.api.inputs import as_gene_sets
from pydes.api.model import Model, fit_and_note
from pydes.api.opposition import without_built_in_opposition
from pydes.api.scores import Scores
from pydes.api.set_tables import driver_table, gene_table, set_table
from pydes.api.study_checks import check_studies
from pydes.api.z_scores import as_scores
from pydes.enrichment.assumed_noise import assumed_correlation, assumed_noise
from pydes.enrichment.calibration import calibrate
from pydes.enrichment.events import Event, event_probability, prior_probability, state_probabilities
from pydes.enrichment.membership import membership_matrix
from pydes.enrichment.sampling import RandomSets
from pydes.enrichment.strata import stratify
from pydes.errors import InputError, require_count
from pydes.noise import StudyNoise
from pydes.notes import Notes
from pydes.seeds import Rng, as_seed


def enrich(
    scores: Any,
    gene_sets: Any,
    *,
    event: str = "discordant",
    min_each: int = 1,
    min_size: int = 10,
    max_size: int = 500,
    constrain: bool = True,
    independent: bool = False,
    rng: Rng = 0,
    n_jobs: int | None = None,
    executor: Executor | None = None,
) -> Enrichment:
    """Test each gene set for more genes with the event than a random set of its size holds.

    A set's `pvalue` is small only if it beats random sets of like genes, and if the noise that its genes
    share does not explain it.

    Parameters
    ----------
    scores
        :class:`Scores`, or a genes x studies table of z-scores with NaN for "not measured".
    gene_sets
        A GMT or GMX file, ``{name: genes}``, or a long table with the columns source and target.
    event
        "discordant": up in some studies and down in others. "up" or "down": so in every study that measured
        the gene. "concordant": either of those.
    min_each
        A discordant gene is up in at least this many studies, and down in at least as many.
    min_size, max_size
        Limits on a set's number of genes that can show the event.
    constrain
        Keep the mixture's up and down components off the null. False fits the paper's model.
    independent
        For z-scores that come without samples: True states that no two studies share a sample, so that
        anti-correlation between them is left as it is.
    rng
        The seed of the resampling.
    n_jobs, executor
        The number of threads, all cores by default, or a ``concurrent.futures`` executor.
        Neither changes the result.
    """
    wanted, seed = Event(event, min_each), as_seed(rng)
    require_count("min_size", min_size)
    require_count("max_size", max_size, minimum=min_size)
    scores = as_scores(scores)
    require_independent(gene_sets, scores)
    notes = Notes(scores.notes)

    z = scores.z.dropna(how="all")
    genes = _universe(z, wanted, notes)
    members = _testable_sets(as_gene_sets(gene_sets, genes, notes), min_size, max_size, notes)
    studies = check_studies(z, scores.noise is not None, notes)
    if scores.noise is None and wanted.is_discordant and not independent:
        z = without_built_in_opposition(z, scores.design, notes)
    fitted = fit_and_note(z.to_numpy(), constrain, notes)
    model, parameters = Model.from_fit(fitted, z.columns, wanted), fitted.parameters

    z = z.loc[genes]
    values, measured = z.to_numpy(), z.notna().to_numpy()
    expression = None if scores.expression is None else scores.expression[genes].to_numpy()
    strata = stratify(measured.sum(axis=1), prior_probability(measured, parameters, wanted), expression)
    membership = membership_matrix(members.values(), len(genes))
    sets = RandomSets(event_probability(values, parameters, wanted), strata, membership)
    noise = _noise(scores, z, membership, notes)
    pvalues, overall = calibrate(values, noise, parameters, wanted, sets, seed, n_jobs, executor)

    up, down = state_probabilities(values, parameters)
    states = pd.DataFrame(up - down, genes, z.columns)
    gene_results = gene_table(sets.values, up, down, z)
    set_results = set_table(list(members), sets, pvalues, model.theta, states, wanted)
    ranked = membership[pd.Index(members).get_indexer(set_results.index)]
    options = {
        "event": event,
        "min_each": int(min_each),
        "min_size": int(min_size),
        "max_size": int(max_size),
    }
    options |= {"constrain": bool(constrain), "independent": bool(independent), "rng": seed}
    return Enrichment(
        sets=set_results,
        genes=gene_results,
        drivers=driver_table(ranked, set_results.index, gene_results),
        model=model,
        notes=notes.table(),
        studies=studies,
        beyond_noise=BeyondNoise(overall, event),
        states=states,
        membership=ranked,
        scores=scores,
        options=scores.options | options,
    )


def _universe(z: pd.DataFrame, event: Event, notes: Notes) -> pd.Index:
    """The genes that enough studies measured for the event to be possible."""
    enough = z.count(axis=1) >= event.min_studies
    if not enough.any():
        raise InputError(
            f"The event needs genes measured in {event.min_studies} studies, and none of the {len(z):,} genes "
            f"in these {z.shape[1]} studies is. Check min_each, and that the studies use the same identifiers."
        )
    message = f"Genes measured in fewer than {event.min_studies} studies cannot show the event."
    notes.add_if_any("dropped", message, z.index[~enough])
    return z.index[enough]


def _testable_sets(
    members: dict[str, np.ndarray], min_size: int, max_size: int, notes: Notes
) -> dict[str, np.ndarray]:
    sizes = pd.Series({name: len(genes) for name, genes in members.items()})
    if not sizes.between(min_size, max_size).any():
        raise InputError(
            f"None of the {len(sizes):,} gene sets has {min_size} to {max_size} measured genes: they have "
            f"{sizes.min()} to {sizes.max()}. Change min_size or max_size."
        )
    notes.add_if_any(
        "dropped", f"Sets with fewer than {min_size} measured genes.", sizes.index[sizes < min_size]
    )
    notes.add_if_any(
        "dropped", f"Sets with more than {max_size} measured genes.", sizes.index[sizes > max_size]
    )
    return {name: genes for name, genes in members.items() if min_size <= len(genes) <= max_size}


def _noise(scores: Scores, z: pd.DataFrame, membership: sparse.csr_array, notes: Notes) -> list[StudyNoise]:
    """The noise of the genes in `z`: measured where there were samples, and else assumed."""
    if scores.noise is not None:
        notes.add("assumed", "P-values allow for the correlation between genes that the residuals show.")
        rows = scores.z.index.get_indexer(z.index)
        return [StudyNoise(study.residuals[rows], study.units) for study in scores.noise]
    correlation = assumed_correlation(z.to_numpy(), membership)
    notes.add(
        "assumed",
        f"With no residuals to measure it, p-values assume a correlation of {correlation:.2f} between the "
        "noise of a set's genes.",
    )
    ranks = (np.argsort(names.argsort()) for names in z.axes)
    return assumed_noise(correlation, *ranks)
