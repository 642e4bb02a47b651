"""Orders and names a clustering's arrays, and describes each module."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pydes.notes import Notes
from pydes.profiles.preparation import are_levels, centered, unit_length
from pydes.results.modules import Modules, as_labels
from pydes.results.pattern_texts import pattern_texts

_SHARED_SIGN = 0.8
_OF_THE_PEAK = 1 / 3


@dataclass(frozen=True)
class Clustering:
    """What a method found among the usable profiles, in its own numbering. Matrices have a row a cluster."""

    labels: np.ndarray
    centers: np.ndarray
    membership: np.ndarray | None = None
    relevance: np.ndarray | None = None
    linkage: np.ndarray | None = None
    bic: pd.DataFrame | None = None
    log_likelihood: float | None = None


def as_modules(
    found: Clustering,
    values: pd.DataFrame,
    usable: np.ndarray,
    profiles: np.ndarray,
    options: dict[str, Any],
    notes: Notes,
) -> Modules:
    """Number the clusters by falling size, and equal sizes by their first gene in alphabetical order."""
    genes = values.index[usable]
    members = pd.Series(genes).groupby(found.labels).agg(["size", "min"])
    order = members.sort_values(["size", "min"], ascending=[False, True]).index.to_numpy()
    if empty := len(found.centers) - len(order):
        notes.add(
            "dropped", f"{empty} of the {len(found.centers)} clusters had no member, and were left out."
        )
    names = pd.Index([f"M{number + 1}" for number in range(len(order))], name="module")
    codes = np.full(len(values), -1)
    codes[usable] = pd.Index(order).get_indexer(pd.Index(found.labels))

    probabilities = None
    if found.membership is not None:
        kept = found.membership[order] / found.membership[order].sum(axis=0)
        probabilities = pd.DataFrame(kept.T, genes, names).reindex(values.index, fill_value=0.0)
    centers = pd.DataFrame(found.centers[order], names, values.columns)
    relevance = None
    if found.relevance is not None:
        relevance = pd.DataFrame(found.relevance[order], names, values.columns)
    return Modules(
        labels=as_labels(codes, names, values.index),
        summary=_summary(codes[usable], centers, profiles, values.to_numpy()[usable]),
        centers=centers,
        values=values,
        notes=notes.table(),
        options=options,
        probabilities=probabilities,
        relevance=relevance,
        linkage=found.linkage,
        bic=found.bic,
        log_likelihood=found.log_likelihood,
    )


def cluster_means(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean of each cluster's observed values, for the labels that occur."""
    return pd.DataFrame(values).groupby(labels).mean().to_numpy()


def _summary(
    labels: np.ndarray, centers: pd.DataFrame, profiles: np.ndarray, given: np.ndarray
) -> pd.DataFrame:
    expected = np.where(np.isnan(profiles), np.nan, centers.to_numpy()[labels])
    correlations = (unit_length(centered(profiles)) * unit_length(centered(expected))).sum(axis=1)
    by_gene = np.column_stack([np.nanmean((profiles - expected) ** 2, axis=1), correlations])
    variances, coherence = cluster_means(by_gene, labels).T
    summary = {"size": np.bincount(labels), "sd": np.sqrt(variances), "coherence": coherence}
    of_genes = centers.columns.name == "experiment"
    pattern = _patterns(labels, given, list(centers.columns)) if of_genes else ""
    return pd.DataFrame(summary, centers.index).assign(pattern=pattern)


def _patterns(labels: np.ndarray, given: np.ndarray, experiments: list[str]) -> list[str]:
    """Where most of a module's genes share a sign, and their mean is not small beside its largest."""
    if are_levels(given):
        given = centered(given)
    sizes, balance = np.abs(cluster_means(given, labels)), cluster_means(np.sign(given), labels)
    large = sizes >= _OF_THE_PEAK * np.nanmax(sizes, axis=1, keepdims=True)
    lead = 2 * _SHARED_SIGN - 1
    return pattern_texts(large & (balance >= lead), large & (balance <= -lead), experiments)
