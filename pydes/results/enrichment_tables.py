"""The tables of an enrichment, from its tests. Nothing is decided here."""

import numpy as np
import pandas as pd
from scipy import sparse, special

from pydes.results.pattern_texts import pattern_texts
from pydes.stats.analysis import SetRows
from pydes.stats.constants import CLEAR_Z
from pydes.stats.estimates import signed
from pydes.stats.gene_by_gene.gene_test import likelihood_ratios, probabilities, states
from pydes.stats.meta import i_squared
from pydes.stats.multiplicity import qvalues, screened_replication_pvalues
from pydes.stats.sets import set_means, unweighted
from pydes.stats.verdicts import VERDICTS, Rows

_LEADING_GENES = 5
_WHERE_STUDIES_AGREE = ("consistent", "pooled", "reverses", "discordant", "differs", "changes")


def gene_table(sets: SetRows, genes: pd.Index, studies: pd.Index) -> pd.DataFrame:
    up, down = (side[sets.eligible] for side in sets.genes.estimates.z_each_way)
    pvalues, n_studies = sets.gene_pvalues[sets.eligible], np.sum(~np.isnan(up), axis=1)
    screened = pvalues
    if sets.genes.noise.dependence == 1 and not (sets.event.is_discordant or sets.event.alone):
        screened = screened_replication_pvalues(sets.event.sides(up, down), n_studies)
    columns = {
        "probability": probabilities(screened),
        "fdr": qvalues(screened),
        "pattern": pattern_texts(up > CLEAR_Z, down > CLEAR_Z, list(studies)),
        "n_studies": n_studies,
        "pvalue": pvalues,
    }
    return pd.DataFrame(columns, genes[sets.eligible])


def set_table(sets: SetRows, probability: np.ndarray, names: pd.Index, studies: pd.Index) -> pd.DataFrame:
    """Each set's verdict; and how many of its genes show the event, beside as many from their strata."""
    verdicts, verdict_qvalues = sets.verdicts
    texts = np.array(pattern_texts(sets.directions > 0, sets.directions < 0, list(studies)), object)
    members, strata = unweighted(sets.weights[:, sets.eligible]), sets.strata[sets.eligible]
    observed = members @ probability
    expected = members @ (np.bincount(strata, probability) / np.bincount(strata))[strata]
    columns = {
        "verdict": verdicts.tolist(),
        "verdict_qvalue": verdict_qvalues,
        "pattern": np.where((texts == "") & (verdicts == "discordant"), "mixed", texts).tolist(),
        "n_genes": np.diff(members.indptr).astype("int64"),
        "observed": observed,
        "expected": expected,
        "fold": np.divide(observed, expected, out=np.ones(len(expected)), where=expected > 0),
        "pvalue": sets.event_pvalues,
        "qvalue": qvalues(sets.event_pvalues),
    }
    return pd.DataFrame(columns, names)


def best_first(sets: SetRows, names: pd.Index) -> np.ndarray:
    """By verdict and its q-value. Adjusted values tie, and then the stronger set leads."""
    verdicts, verdict_qvalues = sets.verdicts
    strength = np.nansum(sets.estimates.z**2, axis=1).astype(np.float32)
    return np.lexsort((names.argsort().argsort(), -strength, verdict_qvalues, verdict_ranks(verdicts)))


def verdict_ranks(verdicts: np.ndarray | pd.Series, order: tuple[str, ...] = VERDICTS) -> np.ndarray:
    return pd.Index([*order, ""]).get_indexer(pd.Index(verdicts))


def by_study_table(sets: SetRows, order: np.ndarray, names: pd.Index, studies: pd.Index) -> pd.DataFrame:
    own, sized = sets.estimates, np.where(sets.genes.has_effects, 1, np.nan)
    columns = {
        "n_genes": sets.n_measured,
        "effect": own.effect * sized,
        "low": own.low * sized,
        "high": own.high * sized,
        "pvalue": own.pvalue,
        "qvalue": sets.study_qvalues,
        "z": own.z,
        "direction": sets.directions,
        "shared_effect": sets.shared_effects * sized,
        "thin": sets.thin,
    }
    rows = {"set": names[order].repeat(len(studies)), "study": np.tile(studies, len(order))}
    return pd.DataFrame(rows | {name: column[order].ravel() for name, column in columns.items()})


def meta_table(rows: Rows, names: pd.Index) -> pd.DataFrame:
    """Genes or sets over all studies. Bare z-scores give no sizes."""
    pooled, sized = rows.pooled, 1 if rows.genes.has_effects.any() else np.nan
    columns = {
        "effect": pooled.effect * sized,
        "low": pooled.low * sized,
        "high": pooled.high * sized,
        "i2": np.nan if rows.n_studies == 1 else i_squared(*rows.like_for_like) * sized,
        "pooled_qvalue": qvalues(pooled.pvalue),
        "consistent_qvalue": rows.verdict_qvalues("consistent"),
        "differs_qvalue": rows.verdict_qvalues("differs"),
        "pooled_pvalue": pooled.pvalue,
        "z": pooled.z,
    }
    return pd.DataFrame(columns, names)


def gene_states(sets: SetRows) -> np.ndarray:
    return states(signed(*sets.genes.estimates.z_each_way)[sets.eligible])


def direction_shares(sets: SetRows) -> np.ndarray:
    """The share of each set's genes that go up, less the share that go down. An unsure gene counts less."""
    return set_means(sets.weights, special.erf(signed(*sets.genes.estimates.z_each_way) / np.sqrt(2)))


def driver_table(
    drivers: sparse.csr_array, names: pd.Index, genes: pd.Index, symbols: pd.Series | None
) -> pd.DataFrame:
    """In the sets' order, and then the clearest gene first. The probability starts from even odds."""
    entries = drivers.tocoo()
    order = np.lexsort((genes[entries.col].to_numpy(str), -entries.data.astype(np.float32), entries.row))
    rows, columns, z = entries.row[order], entries.col[order], entries.data[order]
    table = pd.DataFrame({"set": names[rows], "gene": genes[columns]})
    if symbols is not None:
        table["symbol"] = symbols.to_numpy()[columns]
    return table.assign(probability=1 - 1 / (1 + likelihood_ratios(special.ndtr(-z))), z=z)


def findings_table(
    sets: pd.DataFrame,
    effects: pd.Series,
    drivers: pd.DataFrame,
    rests_on: pd.DataFrame,
    doubts: pd.Series,
    studies_agree: bool,
) -> pd.DataFrame:
    """`rests_on` is leading sets x studies. Replication leads where the studies agree."""
    leaders, own = rests_on.index, sets.loc[rests_on.index]
    leading = drivers[drivers["set"].isin(leaders)].groupby("set").head(_LEADING_GENES)
    genes = leading.get("symbol", leading["gene"]).groupby(leading["set"]).agg(", ".join)
    columns = {
        "verdict": own["verdict"],
        "qvalue": own["verdict_qvalue"],
        "pattern": own["pattern"],
        "effect": effects.reindex(leaders),
        "n_sets": sets["group"].value_counts().reindex(leaders).astype("int64"),
        "genes": genes.reindex(leaders, fill_value="").astype(object),
        "rests_on": pd.Series(
            [", ".join(rests_on.columns[row]) for row in rests_on.to_numpy()], leaders, object
        ),
        "doubtful": (rests_on & (doubts != "")).any(axis=1),
    }
    order = _WHERE_STUDIES_AGREE if studies_agree else VERDICTS
    return pd.DataFrame(columns, leaders).iloc[
        np.argsort(verdict_ranks(own["verdict"], order), kind="stable")
    ]
