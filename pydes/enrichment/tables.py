"""The tables of an enrichment that tell of the event: genes, sets and drivers."""

import numpy as np
import pandas as pd
from scipy import sparse

from pydes.enrichment.analysis import Analysis
from pydes.enrichment.directions import pattern_texts, shared_directions, shows_event
from pydes.enrichment.drivers import group_leaders
from pydes.enrichment.gene_test import CLEAR_Z, event_pvalues, probabilities
from pydes.stats.events import Event
from pydes.stats.multiplicity import LEVEL, qvalues, screened_replication_pvalues

_MAY_LEAD_A_GROUP = 0.05  # a p-value


def gene_table(analysis: Analysis, rows: np.ndarray, genes: pd.Index, studies: pd.Index) -> pd.DataFrame:
    up, down = analysis.changes.up[rows], analysis.changes.down[rows]
    event, dependence, n_studies = analysis.event, analysis.noise.dependence(), np.sum(up == up, axis=1)
    pvalues = event_pvalues(up, down, event, dependence)
    screened = pvalues
    if dependence == 1 and not event.is_discordant:
        screened = screened_replication_pvalues(event.sides(up, down), n_studies)
    columns = {
        "probability": probabilities(screened),
        "fdr": qvalues(screened),
        "pattern": pattern_texts(up > CLEAR_Z, down > CLEAR_Z, list(studies)),
        "n_studies": n_studies,
        "pvalue": pvalues,
    }
    return pd.DataFrame(columns, genes[rows])


def count_table(membership: sparse.csr_array, probability: np.ndarray, strata: np.ndarray) -> pd.DataFrame:
    """How many of each set's genes show the event, and how many of as many genes from their strata do."""
    typical = (np.bincount(strata, probability) / np.bincount(strata))[strata]
    observed, expected = membership @ probability, membership @ typical
    fold = np.divide(observed, expected, out=np.ones(len(expected)), where=expected > 0)
    n_genes = np.diff(membership.indptr).astype("int64")
    return pd.DataFrame({"n_genes": n_genes, "observed": observed, "expected": expected, "fold": fold})


def described(
    sets: pd.DataFrame,
    membership: sparse.csr_array,
    drivers: sparse.csr_array,
    states: pd.DataFrame,
    by_study: pd.DataFrame,
    overall: pd.DataFrame,
    event: Event,
) -> pd.DataFrame:
    """`sets`, which come best first, with each one's pattern, group and verdict."""
    signs = (np.sign(by_study["z"]) * (by_study["qvalue"] <= LEVEL)).to_numpy().reshape(len(sets), -1)
    up, down = shared_directions(membership, drivers, states.to_numpy(), signs)
    called = sets["qvalue"].to_numpy() <= LEVEL
    has_evidence = called | (np.diff(drivers.indptr) > 0)
    has_pattern = has_evidence & shows_event(up, down, event)
    texts = np.array(pattern_texts(up, down, list(states.columns)), dtype=object)
    verdicts = {
        "reverses": called & event.is_discordant & has_pattern,
        "discordant": called & event.is_discordant,
        "differs": overall["differs_qvalue"].to_numpy() <= LEVEL,
        "consistent": overall["consistent_qvalue"].to_numpy() <= LEVEL,
    }
    return sets.assign(
        pattern=np.where(has_pattern, texts, np.where(has_evidence, "mixed", "")).tolist(),
        group=sets.index[group_leaders(drivers, int(np.sum(sets["pvalue"] <= _MAY_LEAD_A_GROUP)))],
        verdict=np.select(list(verdicts.values()), list(verdicts), "").tolist(),
    )


def driver_table(drivers: sparse.csr_array, names: pd.Index, genes: pd.DataFrame) -> pd.DataFrame:
    """In the sets' order, and then the surest gene first."""
    sets, rows = drivers.nonzero()
    used, positions = np.unique(rows, return_inverse=True)
    surest_first = genes.iloc[used].reset_index().sort_values(["pvalue", "gene"]).index
    order = np.lexsort((np.argsort(surest_first)[positions], sets))
    sets, rows = sets[order], rows[order]
    probability = genes["probability"].to_numpy()[rows]
    return pd.DataFrame({"set": names[sets], "gene": genes.index[rows], "probability": probability})
