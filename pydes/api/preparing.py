"""Everything that is settled, and everything that can be refused, before any set is tested."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from pydes import defaults, hints
from pydes.api.independence import require_independent
from pydes.checks.opposition import require_unopposed
from pydes.checks.studies import check_studies
from pydes.errors import InputError, listing, require_flag, require_share
from pydes.io.genes.collections import GeneSets, TestedSets, tested_sets
from pydes.notes import Notes
from pydes.results.scores import Scores
from pydes.stats.events import Event
from pydes.stats.genes import Genes
from pydes.stats.verdicts import Rules


@dataclass(frozen=True)
class Settings:
    """The arguments of `enrich` that decide its numbers."""

    event: str = defaults.EVENT
    min_each: int = defaults.MIN_EACH
    min_effect: float = defaults.MIN_EFFECT
    min_studies: int | None = None
    min_size: int = defaults.MIN_SIZE
    max_size: int = defaults.MAX_SIZE
    correlation: float | None = None
    center: bool = defaults.CENTER
    constrain: bool = defaults.CONSTRAIN
    independent: bool = False

    def __post_init__(self) -> None:
        for flag in ("center", "constrain", "independent"):
            require_flag(flag, getattr(self, flag))
        if self.correlation is not None:
            require_share("correlation", self.correlation)
        least = self.min_effect
        if isinstance(least, bool) or not isinstance(least, Real) or not 0 <= float(least) < np.inf:
            raise InputError(
                f"{hints.parameter('min_effect')} must be a log2 change of 0 or more, "
                f"not {hints.literal(least)}."
            )

    @property
    def rules(self) -> Rules:
        return Rules(self.min_studies, self.min_each, self.event, as_published=not self.constrain)

    @property
    def sizes(self) -> range:
        return range(self.min_size, self.max_size + 1)

    def genes_of(self, scores: Scores) -> Genes:
        return scores.measured.as_genes(self.center, self.min_effect, self.correlation, self.independent)

    def options(self) -> dict[str, object]:
        """As a result records them."""
        return {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in vars(self).items()
        }


@dataclass(frozen=True)
class CheckedStudies:
    """The genes that any study measured, which of them can show the event, and a row for each study."""

    z: pd.DataFrame
    genes: Genes
    eligible: np.ndarray
    studies: pd.DataFrame


def check_scores(scores: Scores, settings: Settings, notes: Notes) -> CheckedStudies:
    z, genes = scores.z.dropna(how="all").rename_axis("gene"), settings.genes_of(scores)
    settings.rules.require_enough(z.shape[1])
    event, is_table = settings.rules.event_among(z.shape[1]), genes.noise.df == 0
    eligible = _eligible(z, event, notes)
    if settings.min_effect and not genes.has_effects.all():
        raise InputError(
            f"{hints.parameter('min_effect')} needs log2 fold changes, and there are only z-scores for "
            f"{listing(z.columns[~genes.has_effects])}."
        )
    studies = check_studies(z, genes, notes)
    if event.is_discordant and genes.noise.unknown.any():
        require_unopposed(z.take(np.flatnonzero(genes.noise.unknown.any(axis=0)), axis=1), scores.design)

    message = "Studies with z-scores alone take no part in pooled effects, nor in the test of differences."
    notes.add_if_any("dropped", message, z.columns[~genes.sized])
    if not is_table.all():
        notes.add("assumed", "P-values allow for the correlation between genes that the residuals show.")
    if is_table.any():
        message = (
            "With no residuals to measure it, p-values assume a correlation of "
            f"{genes.noise.prior_correlation[is_table][0]:.2f} between the noise of a set's genes."
        )
        notes.add("assumed", message, z.columns[is_table])
    elif settings.correlation is not None:
        notes.add("dropped", f"Every study has samples, so {hints.parameter('correlation')} was not needed.")
    return CheckedStudies(z, genes, eligible, studies)


def match_sets(
    gene_sets: GeneSets, scores: Scores, checked: CheckedStudies, settings: Settings, notes: Notes
) -> TestedSets:
    require_independent(gene_sets, scores)
    sizes = settings.min_size, settings.max_size
    return tested_sets(gene_sets, checked.z.index, *sizes, notes, counted=checked.eligible)


def _eligible(z: pd.DataFrame, event: Event, notes: Notes) -> np.ndarray:
    enough = z.notna().to_numpy().sum(axis=1) >= event.min_studies
    if not enough.any():
        setting = hints.parameter("min_each" if event.is_discordant else "min_studies")
        raise InputError(
            f"The event needs genes measured in {event.min_studies} studies, and none of the {len(z):,} "
            f"genes in these {z.shape[1]} studies is. Check {setting}, and that the identifiers match."
        )
    message = f"Genes measured in fewer than {event.min_studies} studies cannot be {event.adjective}."
    notes.add_if_any("dropped", message, z.index[~enough])
    return enough
