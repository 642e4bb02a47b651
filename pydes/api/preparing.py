"""Everything that is settled, and everything that can be refused, before any set is tested."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
from scipy import sparse

from pydes import defaults, hints
from pydes.api.independence import require_independent
from pydes.checks.opposition import require_unopposed
from pydes.checks.studies import check_studies
from pydes.enrichment.analysis import Analysis
from pydes.enrichment.assumed_noise import correlation_between_studies, correlation_within_sets
from pydes.enrichment.changes import Changes
from pydes.enrichment.set_noise import ASSUMED_DF, Noise, Prior
from pydes.errors import InputError, listing, require_flag, require_share
from pydes.io.genes.collections import GeneSets, TestedSets, tested_sets
from pydes.noise import StudyNoise
from pydes.notes import Notes
from pydes.results.scores import Scores
from pydes.stats.correlation import study_correlation
from pydes.stats.events import Event
from pydes.stats.meta import studies_needed
from pydes.stats.student import NORMAL_DF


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
                f"{hints.parameter('min_effect')} must be a log2 change of 0 or more, not {least!r}."
            )

    def event_among(self, n_studies: int) -> Event:
        """Agreement is cheap for a gene that few studies measured. The paper has no rule against that."""
        needed = studies_needed(self.min_studies, n_studies)
        return Event(self.event, self.min_each, needed if self.constrain else 2)

    def options(self) -> dict[str, object]:
        """As a result records them."""
        return {name: it.item() if isinstance(it, np.generic) else it for name, it in vars(self).items()}


@dataclass(frozen=True)
class Prepared:
    """The z-scores of the genes that any study measured, which can show the event, and study checks."""

    z: pd.DataFrame
    changes: Changes
    event: Event
    eligible: np.ndarray
    studies: pd.DataFrame


def prepare(scores: Scores, settings: Settings, notes: Notes) -> Prepared:
    event, measured = settings.event_among(scores.z.shape[1]), _measured(scores)
    z = scores.z[measured].rename_axis("gene")
    eligible = _eligible(z, event, notes)
    effects, errors = scores.effects.to_numpy()[measured], scores.errors.to_numpy()[measured]
    levels = None if scores.expression is None else scores.expression.to_numpy()[measured]
    changes = Changes.from_scores(z.to_numpy(), effects, errors, settings.center, settings.min_effect, levels)
    if settings.min_effect and not changes.has_effects.all():
        raise InputError(
            f"{hints.parameter('min_effect')} needs log2 fold changes, and there are only z-scores for "
            f"{listing(z.columns[~changes.has_effects])}."
        )
    built_in = np.nan_to_num(_known_correlation(scores)) + study_correlation(_noise(scores))
    centred = pd.DataFrame(changes.z, z.index, z.columns) if changes.shifts.any() else None
    studies = check_studies(z, not _tables(scores).any(), notes, scores.expression, built_in, centred)
    doubtful = np.flatnonzero(_may_share_noise(scores, settings).any(axis=0))
    if event.is_discordant and len(doubtful):
        require_unopposed(z.iloc[:, doubtful], scores.design)
    if changes.has_effects.any():
        message = (
            "Studies with z-scores alone take no part in pooled effects, nor in the test of differences."
        )
        notes.add_if_any("dropped", message, z.columns[~changes.has_effects])
    _note_shifts(z.columns, changes, notes)
    return Prepared(z, changes, event, eligible, studies.assign(shift=changes.shifts))


def prepare_sets(
    gene_sets: GeneSets, scores: Scores, prepared: Prepared, settings: Settings, notes: Notes
) -> TestedSets:
    require_independent(gene_sets, scores)
    genes, sizes = prepared.z.index, (settings.min_size, settings.max_size)
    return tested_sets(gene_sets, genes, *sizes, notes, counted=prepared.eligible)


def prepare_analysis(
    scores: Scores, prepared: Prepared, membership: sparse.csr_array, settings: Settings, notes: Notes
) -> Analysis:
    """Settle the noise: measured where a study has samples, and else assumed."""
    changes, measured, is_table = prepared.changes, _measured(scores), _tables(scores)
    if not is_table.all():
        notes.add("assumed", "P-values allow for the correlation between genes that the residuals show.")
    if settings.correlation is not None and not is_table.any():
        notes.add("dropped", f"Every study has samples, so {hints.parameter('correlation')} was not needed.")
    for_tables = Prior(settings.correlation or 0.0, NORMAL_DF)
    if is_table.any() and settings.correlation is None:
        for_tables = Prior(correlation_within_sets(changes.z[:, is_table], membership), ASSUMED_DF)
    message = (
        f"With no residuals to measure it, p-values assume a correlation of {for_tables.correlation:.2f} "
        "between the noise of a set's genes."
    )
    notes.add_if_any("assumed", message, scores.z.columns[is_table])

    doubtful = _may_share_noise(scores, settings)
    shared = correlation_between_studies(changes.z[:, doubtful.any(axis=0)]) if doubtful.any() else 0.0
    own, known = _noise(scores), np.nan_to_num(_known_correlation(scores))
    noise = Noise.from_studies(own, measured, changes, for_tables, known, shared * doubtful)
    expression = None if scores.expression is None else scores.expression.to_numpy()[measured]
    return Analysis(changes, noise, expression, prepared.event)


def _measured(scores: Scores) -> np.ndarray:
    return ~np.isnan(scores.z.to_numpy()).all(axis=1)


def _noise(scores: Scores) -> tuple[StudyNoise | None, ...]:
    return scores.noise or (None,) * scores.z.shape[1]


def _tables(scores: Scores) -> np.ndarray:
    return np.array([study is None for study in _noise(scores)])


def _known_correlation(scores: Scores) -> np.ndarray:
    """Between the noise of each two studies, or NaN. The diagonal is 0."""
    stated, n_studies = scores.noise_correlation, scores.z.shape[1]
    return np.where(np.eye(n_studies), 0.0, np.nan if stated is None else stated)


def _may_share_noise(scores: Scores, settings: Settings) -> np.ndarray:
    """Studies x studies: the pairs of tables of which nothing is known."""
    unknown = np.isnan(_known_correlation(scores)) & (not settings.independent)
    return unknown & np.outer(_tables(scores), _tables(scores))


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


def _note_shifts(studies: pd.Index, changes: Changes, notes: Notes) -> None:
    for study, shift, has_effects in zip(studies, changes.shifts, changes.has_effects, strict=True):
        if shift:
            message = (
                f"A shift of all genes by {shift:+.2g} ({'log2' if has_effects else 'z'}) was taken as "
                f"technical, and removed before testing. {hints.argument('center', False)} keeps it."
            )
            notes.add("transformed", message, study=study)
