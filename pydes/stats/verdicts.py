"""From rows of estimates to directions, and from directions to verdicts."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from pydes import defaults
from pydes.caching import cached_property
from pydes.errors import InputError, require_count
from pydes.stats import meta
from pydes.stats.constants import LEVEL
from pydes.stats.covariance import Covariance
from pydes.stats.estimates import Estimates
from pydes.stats.events import Event
from pydes.stats.genes import Genes
from pydes.stats.multiplicity import opposition_pvalues, qvalues

VERDICTS = ("reverses", "consistent", "discordant", "pooled", "differs", "changes")
"""A set has the first that holds."""


@dataclass(frozen=True)
class Rules:
    """What a verdict asks for. With no `min_studies`, most studies must agree."""

    min_studies: int | None = None
    min_each: int = defaults.MIN_EACH
    event: str = defaults.EVENT
    as_published: bool = False

    def require_enough(self, n_studies: int) -> None:
        if self.min_studies is not None:
            require_count("min_studies", self.min_studies)
            if self.min_studies > n_studies:
                raise InputError(f"There are only {n_studies} studies, so {self.min_studies} cannot agree.")

    def needed_of(self, n_studies: int) -> int:
        return int(self.min_studies or n_studies // 2 + 1)

    def event_among(self, n_studies: int) -> Event:
        """Agreement is cheap for a gene that few studies measured. The paper has no rule against that."""
        agreeing = 2 if self.as_published else self.needed_of(n_studies)
        return Event(self.event, self.min_each, agreeing, alone=n_studies == 1)


@dataclass(frozen=True)
class Rows:
    """Every test of some genes or sets, each worked out when it is first asked for.

    A subclass gives their `own` estimates, and the same with the studies made `like_for_like`.
    """

    genes: Genes
    rules: Rules

    @property
    def n_studies(self) -> int:
        return len(self.genes.has_effects)

    @property
    def own(self) -> tuple[Estimates, Covariance]:
        raise NotImplementedError

    @property
    def like_for_like(self) -> tuple[Estimates, Covariance]:
        raise NotImplementedError

    @property
    def discordant_qvalues(self) -> np.ndarray:
        return np.ones(len(self.estimates.effect))

    @property
    def estimates(self) -> Estimates:
        return self.own[0]

    @cached_property
    def study_qvalues(self) -> np.ndarray:
        return qvalues(self.estimates.pvalue)

    @cached_property
    def pooled(self) -> Estimates:
        """Over the studies that have fold changes, or if none has, over their z-scores."""
        effect = np.where(self.genes.sized, self.estimates.effect, np.nan)
        return meta.pooled(replace(self.estimates, effect=effect), self.own[1])

    def size_pvalues(self) -> np.ndarray:
        return meta.differs(*self.like_for_like)

    @cached_property
    def differs_pvalues(self) -> np.ndarray:
        """Bare z-scores grow with a study's size, so they differ only where their signs do."""
        if self.genes.has_effects.any():
            return self.size_pvalues()
        return opposition_pvalues(*self.estimates.z_each_way)

    @property
    def against_the_others(self) -> np.ndarray:
        """The share of each effect that holds on the same genes as the strongest study of the other side."""
        return np.ones(self.estimates.effect.shape)

    @property
    def can_stand_alone(self) -> np.ndarray:
        return self.estimates.measured

    def replication_qvalues(self, pvalues: np.ndarray) -> np.ndarray:
        return qvalues(pvalues)

    @cached_property
    def rates_alone(self) -> np.ndarray:
        """The false discovery rate at which a study shows a row's sign by itself.

        A study must first stand out among the studies (Benjamini and Bogomolov 2014), or else one of many
        null studies would show something.
        """
        rates = np.maximum(self.study_qvalues, qvalues(np.fmin.reduce(self.study_qvalues)))
        return np.where(self.can_stand_alone, rates, 1)

    @cached_property
    def rates_if_replicating(self) -> np.ndarray:
        """The rate at which a row replicates. A study that defies it competes with all others that could."""
        pvalues, needed = self.estimates.pvalue, self.rules.needed_of(self.n_studies)
        up, down = (meta.replicates(side, self.own[1], needed) for side in self.estimates.z_each_way)
        rates = self.replication_qvalues(np.minimum(2 * np.minimum(up, down), 1))
        agrees, called = self.estimates.z * (down - up)[:, None] > 0, rates <= LEVEL
        defying = np.ones(pvalues.shape)
        contest = qvalues(np.where(agrees, 1, np.nan_to_num(pvalues, nan=1))[called].ravel())
        defying[called] = contest.reshape(-1, self.n_studies) * max(
            1 - needed / self.n_studies, 1 / self.n_studies
        )
        return np.maximum(rates[:, None], np.where(agrees, 0, defying))

    @cached_property
    def rates(self) -> np.ndarray:
        """The rate at which each row has a direction in each study.

        Once a row is known to replicate or to be discordant, only its own studies compete.
        """
        z, in_row = self.estimates.z, qvalues(self.estimates.pvalue, axis=1)
        known = np.fmin(self.rates_if_replicating, self.discordant_qvalues[:, None])
        rates = np.minimum(self.rates_alone, np.maximum(known, in_row))
        # To oppose the others, a study must stand out in its row too, and on the same genes.
        to_oppose = np.maximum(in_row, 2 * special.ndtr(-np.abs(z) * self.against_the_others))
        best_up, best_down = sides(rates, z, 1)
        return np.where(z * (best_up - best_down)[:, None] > 0, np.maximum(rates, to_oppose), rates)

    @cached_property
    def directions(self) -> np.ndarray:
        return np.where(self.rates <= LEVEL, np.sign(self.estimates.z), 0).astype(np.int64)

    def verdict_qvalues(self, verdict: str) -> np.ndarray:
        """The false discovery rate at which each row passes a verdict's test."""
        several = (self.estimates.measured & self.genes.sized).sum(axis=1) > 1
        match verdict:
            case "discordant":
                return self.discordant_qvalues
            case "pooled":
                return np.where(several, qvalues(self.pooled.pvalue), np.nan)
            case "differs":
                return qvalues(self.differs_pvalues) if several.any() else np.full(len(several), np.nan)
        return from_directions(verdict, self.rates, self.estimates.z, self.rules)

    @cached_property
    def verdicts(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's verdict and its q-value. With no verdict, that of the test which came nearest."""
        table = np.array([self.verdict_qvalues(verdict) for verdict in VERDICTS])
        passed = list(table <= LEVEL)
        return np.select(passed, VERDICTS, ""), np.select(
            passed, list(table), np.fmin.reduce(table, initial=1)
        )


def from_directions(verdict: str, rates: np.ndarray, z: np.ndarray, rules: Rules) -> np.ndarray:
    """The q-values of a verdict that counts directions. The others' are NaN."""
    if verdict == "reverses":
        return np.maximum(*sides(rates, z, rules.min_each))
    if verdict == "changes":
        return np.minimum(*sides(rates, z, 1))
    if verdict != "consistent" or z.shape[1] == 1:
        return np.full(len(z), np.nan)
    # A study that leans the other way weakens the claim, and ends it where it gains a direction.
    against = LEVEL * np.log(np.maximum(sides(rates, z, 1)[::-1], 1e-300)) / np.log(LEVEL)
    return np.minimum(np.maximum(sides(rates, z, rules.needed_of(z.shape[1])), against).min(axis=0), 1)


def sides(rates: np.ndarray, z: np.ndarray, count: int) -> np.ndarray:
    """The rates at which `count` studies go up, and at which as many go down."""
    if count > z.shape[1]:
        return np.ones((2, len(z)))
    return np.sort(np.where([z > 0, z < 0], rates, 1.0))[..., count - 1]
