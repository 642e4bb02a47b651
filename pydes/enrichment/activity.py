"""What each set does in each study, and in all studies together."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special

from pydes import tails
from pydes.enrichment.changes import Changes
from pydes.enrichment.set_noise import Noise, WeightedNoise
from pydes.noise import StudyNoise, unit_rows
from pydes.stats import meta
from pydes.stats.correlation import study_correlation
from pydes.stats.multiplicity import qvalues
from pydes.stats.student import approximate_z, widened_df

_FEWEST_GENES = 2


class Activity(NamedTuple):
    """Sets x studies, with NaN where a study measured too little of a set.

    `departures` are the means of each effect less the same gene's mean over the studies, so that they do not
    differ merely because studies measured other genes. `residuals` are the effects', in the noise's columns.
    """

    n_genes: np.ndarray
    z: np.ndarray
    effects: np.ndarray
    errors: np.ndarray
    departures: np.ndarray
    residuals: np.ndarray


class ActivityTest:
    """Tests a set's mean z in each study against zero and against all genes, and keeps the weaker result."""

    def __init__(self, changes: Changes, noise: Noise) -> None:
        measured, sized = ~np.isnan(changes.z), ~np.isnan(changes.errors)
        z, effects = np.nan_to_num(changes.z), np.where(sized, changes.effects, 0.0)
        comparable = sized & changes.has_effects
        n_studies = np.maximum(comparable.sum(axis=1, keepdims=True), 1)
        gene_means = np.sum(effects * comparable, axis=1, keepdims=True) / n_studies
        departures = (effects - gene_means) * comparable
        sides = np.nan_to_num([changes.up, changes.down])
        self.sums = np.hstack([measured, sized, z, *sides, effects, departures], dtype=float)
        self.genome = z.sum(axis=0) / measured.sum(axis=0)
        self.genome_spread = _excess(z, np.ones(1), measured)
        self.z_noise = WeightedNoise(noise, measured)
        self.effect_noise = WeightedNoise(noise.for_effects(changes.df), np.nan_to_num(changes.errors))
        self.has_effects = changes.has_effects

        # How far genes stray, beyond their errors, from the genome and from their own mean over the studies.
        squared_errors = np.nan_to_num(changes.errors) ** 2
        self.spread = _excess(effects, squared_errors, sized)
        self.departure_spread = _excess(departures, squared_errors * (1 - 1 / n_studies), comparable)
        self.genome_effects = effects.sum(axis=0) / sized.sum(axis=0)

    def measure(self, membership: sparse.csr_array) -> Activity:
        n_genes, n_sized, *sums = np.hsplit(membership @ self.sums, 7)
        n, n_sized = (np.where(it >= _FEWEST_GENES, it, np.nan) for it in (n_genes, n_sized))
        mean, up, down = np.array(sums[:3]) / n
        noise = self.z_noise.over(membership).variance / n**2
        df, with_drawing = self.z_noise.noise.total_df, noise + self.genome_spread / n
        against_zero = tails.t_to_z((np.maximum(up, 0) - np.maximum(down, 0)) / np.sqrt(noise), df)
        against_genes = approximate_z(
            (mean - self.genome) / np.sqrt(with_drawing), widened_df(df, noise, with_drawing)
        )
        z = _weaker(against_zero, against_genes)

        of_effects = self.effect_noise.over(membership)
        effects, departures, errors = np.array([*sums[3:], np.sqrt(of_effects.variance)]) / n_sized
        return Activity(n_genes, z, effects, errors, departures, of_effects.residuals.astype(np.float32))

    def by_study(self, activity: Activity, sets: pd.Index, studies: pd.Index) -> pd.DataFrame:
        effects = np.where(self.has_effects, activity.effects, np.nan)
        margins = special.stdtrit(self.effect_noise.noise.total_df, meta.UPPER_END) * activity.errors
        pvalues = 2 * special.ndtr(-np.abs(activity.z))
        columns = {"n_genes": activity.n_genes.astype("int64"), "effect": effects}
        columns |= {"low": effects - margins, "high": effects + margins}
        columns |= {"pvalue": pvalues, "qvalue": qvalues(pvalues), "z": activity.z}
        names = {
            "set": sets.repeat(len(studies)),
            "study": studies[np.tile(np.arange(len(studies)), len(sets))],
        }
        return pd.DataFrame(names | {name: column.ravel() for name, column in columns.items()})

    def overall(
        self, activity: Activity, sets: pd.Index, min_studies: int, min_effect: float
    ) -> pd.DataFrame:
        noise, sized = self.effect_noise.noise, self.has_effects.any()
        used = np.where(self.has_effects == sized, 1.0, np.nan)
        correlation = study_correlation(_by_study(activity.residuals, noise)) + noise.known
        # Small studies' weights are uncertain too. For two, half the degrees of freedom is Hsu's bound.
        estimates = meta.Estimates(activity.effects * used, activity.errors, noise.total_df / 2, correlation)
        # Noise that tables may share would mimic agreement, but could only hide a difference.
        pooled = meta.pool(estimates._replace(correlation=correlation + noise.suspected))

        n_genes = np.maximum(activity.n_genes, 1)
        drawing = np.nanmean(used * self.spread) / n_genes.max(axis=1)
        genome = np.nanmean(used * self.genome_effects)
        against_genes = (pooled.effect - genome) / np.sqrt(pooled.error**2 + drawing)
        against_zero = (pooled.effect - np.clip(pooled.effect, -min_effect, min_effect)) / pooled.error

        variances = activity.errors**2 + self.departure_spread / n_genes
        df = widened_df(estimates.df, activity.errors**2, variances)
        departures = meta.Estimates(activity.departures * used, np.sqrt(variances), df, correlation)
        spans = np.fmax.reduce(estimates.effects, axis=1) - np.fmin.reduce(estimates.effects, axis=1)
        differs = np.maximum(meta.heterogeneity_pvalues(departures), spans < min_effect)
        table = meta.meta_table(
            pooled,
            margin=special.stdtrit(pooled.df, meta.UPPER_END) * pooled.error,
            pooled_t=_weaker(against_zero, against_genes),
            differs=differs if sized else None,
            consistent=meta.consistency_pvalues(activity.z, min_studies),
            z=activity.z,
        )
        return table.set_axis(sets)


def _weaker(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The statistic nearer to zero, or zero if their signs differ."""
    return np.clip(first, np.minimum(second, 0), np.maximum(second, 0))


def _excess(values: np.ndarray, noise: np.ndarray, known: np.ndarray) -> np.ndarray:
    """By study, the variance of the known values beyond their noise. They are 0 where unknown."""
    n = np.maximum(known.sum(axis=0), 1)
    return np.maximum(np.sum((values**2 - noise) * known, axis=0) / n - (values.sum(axis=0) / n) ** 2, 0)


def _by_study(residuals: np.ndarray, noise: Noise) -> list[StudyNoise]:
    """The sets' residuals in the form that genes' have."""
    columns = (noise.studies == study for study in range(len(noise.df)))
    return [StudyNoise(unit_rows(residuals[:, own]), noise.units[own]) for own in columns]
