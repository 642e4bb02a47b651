"""Joins profiles to the discordance analysis: in which ways do the studies disagree?"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from pydes import hints
from pydes.api.as_profiles import as_candidates, recorded_k
from pydes.api.cluster import fit_clusters
from pydes.errors import InputError, require_share
from pydes.notes import Notes
from pydes.profiles.preparation import mostly_missing
from pydes.profiles.search import RESTARTS
from pydes.profiles.spherical import SphericalMixture
from pydes.results.enrichment import EnrichmentTables
from pydes.results.module_tables import as_modules, cluster_means
from pydes.results.modules import Modules
from pydes.results.pattern_texts import pattern_texts
from pydes.seeds import Rng, as_seed

# States pile up at −1, 0 and 1. A cluster any tighter would only part the sure genes from the less sure.
_LEAST_SD = 0.35
_CLEAR_STATE = 0.5


def discordance_patterns(
    result: EnrichmentTables, *, max_fdr: float, k: int | Iterable[int] | None, rng: Rng
) -> Modules:
    """Cluster the genes with ``fdr <= max_fdr`` by the studies in which they go up and down.

    The clusters are found in ``result.states``, so that direction counts and size does not. The modules'
    profiles and centers are z-scores, and ``summary["pattern"]`` says who goes which way.
    """
    require_share("max_fdr", max_fdr, above_zero=True)
    seed, notes = as_seed(rng), Notes()
    states = result.states[result.genes["fdr"] <= max_fdr].dropna(axis="columns", how="all")
    usable = ~mostly_missing(states.to_numpy())
    if usable.sum() < 2:
        raise InputError(
            f"Patterns need at least 2 genes with fdr <= {max_fdr} that half of the studies measured, but "
            f"there are {usable.sum()}. Raise {hints.parameter('max_fdr')} to see weaker genes."
        )
    notes.add_if_any(
        "dropped", "Genes that over half of the studies lack stay unassigned.", states.index[~usable]
    )
    states = states.loc[:, states[usable].notna().any()]
    z = result.scores.z.loc[states.index, states.columns].rename_axis(columns="experiment")

    model = SphericalMixture(states.to_numpy()[usable])
    model.min_variance = _LEAST_SD**2
    candidates = as_candidates(k, int(usable.sum()), "the number of such genes")
    found = fit_clusters(model, candidates, RESTARTS, seed, None, notes)
    profiles, centers = z.to_numpy()[usable], np.empty_like(found.centers)
    centers[np.unique(found.labels)] = cluster_means(profiles, found.labels)
    options = {"method": "patterns", "k": recorded_k(candidates), "max_fdr": float(max_fdr)}
    options |= {"standardize": False, "axis": "genes", "rng": seed}
    modules = as_modules(replace(found, centers=centers), z, usable, profiles, options, notes)

    means = states.groupby(modules.labels, observed=True).mean().to_numpy()
    pattern = pattern_texts(means > _CLEAR_STATE, means < -_CLEAR_STATE, list(states.columns))
    return replace(modules, summary=modules.summary.assign(pattern=[text or "mixed" for text in pattern]))
