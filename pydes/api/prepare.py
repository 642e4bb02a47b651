"""Everything that is settled, and everything that can be refused, before the mixture is fitted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pydes.api.independence import require_independent
from pydes.api.inputs import as_gene_sets
from pydes.api.opposition import without_built_in_opposition
from pydes.api.scores import Scores
from pydes.api.study_checks import check_studies
from pydes.enrichment.events import Event
from pydes.errors import InputError, require_count, require_flag
from pydes.notes import Notes


@dataclass(frozen=True)
class Prepared:
    """The z-scores to fit, the genes that can show the event, and the checks on whole studies."""

    z: pd.DataFrame
    universe: pd.Index
    studies: pd.DataFrame


def prepare_studies(scores: Scores, event: Event, independent: bool, notes: Notes) -> Prepared:
    require_flag("independent", independent)
    z, has_samples = scores.z.dropna(how="all"), scores.noise is not None
    universe = _universe(z, event, notes)
    studies = check_studies(z, has_samples, notes)
    if event.is_discordant and not has_samples and not independent:
        z = without_built_in_opposition(z, scores.design, notes)
    return Prepared(z, universe, studies)


def prepare_sets(
    gene_sets: Any, scores: Scores, universe: pd.Index, min_size: int, max_size: int, notes: Notes
) -> dict[str, np.ndarray]:
    require_independent(gene_sets, scores)
    return sets_to_test(gene_sets, universe, min_size, max_size, notes)


def sets_to_test(
    gene_sets: Any, universe: pd.Index, min_size: int, max_size: int, notes: Notes
) -> dict[str, np.ndarray]:
    """The positions in `universe` of the genes of each set within the limits on size."""
    require_count("min_size", min_size)
    require_count("max_size", max_size, minimum=min_size)
    members = as_gene_sets(gene_sets, universe, notes)
    sizes = pd.Series({name: len(genes) for name, genes in members.items()})
    if not sizes.between(min_size, max_size).any():
        raise InputError(
            f"None of the {len(sizes):,} gene sets has {min_size} to {max_size} measured genes: they have "
            f"{sizes.min()} to {sizes.max()}. Change min_size or max_size."
        )
    too_small, too_large = sizes.index[sizes < min_size], sizes.index[sizes > max_size]
    notes.add_if_any("dropped", f"Sets with fewer than {min_size} measured genes are not tested.", too_small)
    notes.add_if_any("dropped", f"Sets with more than {max_size} measured genes are not tested.", too_large)
    return {name: genes for name, genes in members.items() if min_size <= len(genes) <= max_size}


def _universe(z: pd.DataFrame, event: Event, notes: Notes) -> pd.Index:
    enough = z.count(axis=1) >= event.min_studies
    if not enough.any():
        raise InputError(
            f"The event needs genes measured in {event.min_studies} studies, and none of the {len(z):,} "
            f"genes in these {z.shape[1]} studies is. Check min_each, and that the identifiers match."
        )
    message = f"Genes measured in fewer than {event.min_studies} studies cannot show the event."
    notes.add_if_any("dropped", message, z.index[~enough])
    return z.index[enough]
