"""How clearly each member of a set carries that set's own verdict, as a z-score."""

import numpy as np
from scipy import sparse, special

from pydes.stats.analysis import SetRows
from pydes.stats.constants import CLEAR_Z, LEVEL
from pydes.stats.estimates import signed
from pydes.stats.genes import known_mean
from pydes.stats.multiplicity import qvalues
from pydes.stats.sets import owners


def member_scores(sets: SetRows) -> sparse.csr_array:
    """Sets x genes. A set with no verdict has scores only if it is rich in the event."""
    verdicts, scores = sets.verdicts[0], sets.weights.copy()
    verdicts = np.where((verdicts == "") & (qvalues(sets.event_pvalues) <= LEVEL), "discordant", verdicts)
    rows = owners(scores)
    signs, scores.data = np.sign(scores.data), np.zeros(scores.nnz)
    for verdict in set(verdicts) - {""}:
        own = (verdicts == verdict)[rows]
        if verdict == "discordant":
            scores.data[own] = -special.ndtri(np.maximum(sets.gene_pvalues[scores.indices[own]], 1e-300))
        else:
            score = _along_contrast if verdict in ("pooled", "differs") else _along_directions
            scores.data[own] = score(sets, verdict, rows[own], scores.indices[own], signs[own, None])
    scores.data = np.fmax(scores.data, 0)
    scores.eliminate_zeros()
    return scores


def clearest(scores: sparse.csr_array) -> sparse.csr_array:
    """The drivers. Where no gene is clear by itself, they are those that come nearest."""
    bars = np.minimum(scores.max(axis=1).toarray().ravel() / 2, CLEAR_Z)
    drivers = scores.copy()
    drivers.data *= drivers.data > np.repeat(bars, np.diff(drivers.indptr))
    drivers.eliminate_zeros()
    return drivers


def _along_directions(
    sets: SetRows, verdict: str, rows: np.ndarray, genes: np.ndarray, signs: np.ndarray
) -> np.ndarray:
    """On each side, the z that the gene reaches in half of the set's studies; and of those, the lesser."""
    z = np.nan_to_num(signed(*(side[genes] for side in sets.genes.estimates.z_each_way))) * signs
    fewest = {"consistent": sets.rules.needed_of(sets.n_studies), "reverses": sets.rules.min_each}.get(
        verdict, 1
    )
    scores = np.full(len(rows), np.inf)
    for sign in (1, -1):
        studies = (sets.directions == sign)[rows]
        counts = studies.sum(axis=1)
        ranks = np.maximum((counts + 1) // 2, fewest)
        reached = np.sort(np.where(studies, sign * z, -np.inf))[np.arange(len(rows)), -ranks]
        scores = np.where(counts > 0, np.minimum(scores, reached), scores)
    return scores


def _along_contrast(
    sets: SetRows, verdict: str, rows: np.ndarray, genes: np.ndarray, signs: np.ndarray
) -> np.ndarray:
    """The z of the gene's own sum over the studies, each weighted as the set's test weighs it."""
    if verdict == "pooled":
        own = sets.genes.estimates[genes]
        values, contrast = own.effect / own.error, np.sign(sets.pooled.effect)[rows, None]
        errors = 1 + 0 * values
    else:
        own, effects = sets.genes.like_for_like.estimates[genes], sets.like_for_like[0].effect
        values, errors = own.effect - known_mean(own.effect, 1), own.error + 0 * own.effect
        contrast = (effects - known_mean(effects, 1))[rows]
    spread = np.sqrt(np.nansum((contrast * errors) ** 2, axis=1))
    return np.nansum(signs * contrast * values, axis=1) / np.maximum(spread, 1e-300)
