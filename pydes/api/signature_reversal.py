"""`pydes.signature_reversal`: which treatment undoes a disease."""

import numpy as np
import pandas as pd

from pydes import defaults, hints
from pydes.api.as_scores import ScoresLike, as_scores
from pydes.errors import InputError, listing, require_flag
from pydes.notes import Notes
from pydes.stats.constants import LEAST_RELIABILITY, LEVEL
from pydes.stats.genes import Genes
from pydes.stats.multiplicity import qvalues
from pydes.stats.signature import shares_undone


def signature_reversal(
    scores: ScoresLike, disease: str, *, center: bool = defaults.CENTER, independent: bool = False
) -> pd.DataFrame:
    """Rank the other studies by the share of one study's change that they undo.

    The signature is the disease's 200 clearest genes, weighted by their effects. Samples that a study shares
    with the disease are allowed for, as in an experiment of healthy, diseased and treated groups.

    Parameters
    ----------
    scores
        From :func:`score`, :func:`read_results` or :func:`combine`, or a folder that holds them.
    disease
        The study whose change is to be undone.
    center
        Count only what holds both with and without a shift that all genes of a study share.
    independent
        The result tables are known to share no samples.

    Returns
    -------
    DataFrame
        By study: first those with a positive share at q ≤ 0.05, then the rest, each by its share.
        `undone` is 1 for a full reversal, 0 for none, and negative for a study that adds to the disease.
        `low` and `high` are its 95% interval, and `pvalue` and `qvalue` test it against 0. `n_genes` counts
        the signature's genes that the study measured.
        ``attrs["signature"]`` is ``{gene: weight}``, and ``attrs["notes"]`` lists the notes.

    Examples
    --------
    >>> import pydes
    >>> times = {"illness": ("hour", 60, 0), "recovery": ("hour", 108, 60), "onset": ("hour", 36, 0)}
    >>> flu = pydes.datasets.influenza()
    >>> scores = pydes.score(flu[flu.obs["condition"] == "symptomatic"], times, pair="subject")
    >>> pydes.signature_reversal(scores, "illness")["undone"].round(1).to_dict()
    {'recovery': 0.1, 'onset': -0.5}
    """
    require_flag("center", center)
    require_flag("independent", independent)
    scores, notes = as_scores(scores).measured, Notes()
    genes, studies = scores.as_genes(center, independent=independent), scores.z.columns
    position = _position(scores[disease].z.columns, studies, genes)
    has_errors = bool(scores.errors.iloc[:, position].notna().any())
    undone, n_genes, signature, reliability = shares_undone(genes, position, has_errors)

    columns = {"undone": undone.effect, "low": undone.low, "high": undone.high, "pvalue": undone.pvalue}
    table = pd.DataFrame(columns, studies.rename("study"))
    table[~genes.has_effects] = np.nan
    table = table.assign(n_genes=n_genes).drop(studies[position])
    table.insert(4, "qvalue", qvalues(table["pvalue"].to_numpy()))

    message = "Studies with z-scores alone, or with hardly a gene of the signature, have no share."
    notes.add_if_any("warning", message, table.index[table["undone"].isna()])
    message = "Tables may share samples with the disease, so their intervals are wider. If none does, say {}."
    unknown = studies[genes.noise.unknown[position]]
    notes.add_if_any("assumed", message.format(hints.argument("independent", True)), unknown)
    if reliability < LEAST_RELIABILITY:
        message = "Its clearest genes are mostly noise, so there is little to undo, and the shares are rough."
        notes.add("warning", message, study=studies[position])

    # A noisy study can have a large share by chance, and must not bury one that is called.
    is_called = (table["qvalue"] <= LEVEL) & (table["undone"] > 0)
    table = table.iloc[np.lexsort([-table["undone"], ~is_called])]
    weights = zip(scores.z.index[signature.indices], signature.data.tolist(), strict=True)
    table.attrs = {"disease": studies[position], "signature": dict(weights)}
    table.attrs["notes"] = notes.table().to_dict("records")
    return table


def _position(named: pd.Index, studies: pd.Index, genes: Genes) -> int:
    if len(named) > 1:
        raise InputError(f"Name one study as the disease. To join {listing(named)}, pool them first.")
    position = int(studies.get_indexer(named)[0])
    if not genes.has_effects[position]:
        raise InputError(f"A share of a change needs fold changes, and {listing(named)} has only z-scores.")
    measured = genes.estimates.measured
    if not np.any(measured[:, position] & (measured.sum(axis=1) > 1)):
        raise InputError(f"No other study measured a gene of {listing(named)}. Add the treatments' scores.")
    return position
