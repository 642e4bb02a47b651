"""The truth behind simulated studies: gene sets, and which genes go which way."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pydes.errors import InputError, require_count, require_share


@dataclass(frozen=True)
class Simulation:
    """Simulated data, and what an analysis of them should find.

    Attributes
    ----------
    data
        An AnnData whose ``obs`` has study, group ("test" or "reference") and donor, or a table of z-scores.
    gene_sets
        Sets that do not overlap, named ``set_1`` and so on.
    truth
        Genes x studies: the true effects.
    enriched
        The sets that were given extra discordant genes.
    """

    data: Any
    gene_sets: dict[str, list[str]]
    truth: pd.DataFrame
    enriched: list[str]


@dataclass(frozen=True)
class Plan:
    """What is simulated. Each simulator takes any of these as a keyword.

    Attributes
    ----------
    n_genes, n_studies, n_sets, set_size
        The sets take the first ``n_sets * set_size`` genes.
    n_enriched, enriched_share
        In the first `n_enriched` sets, this share of genes is up in the first half of the studies and
        down in the rest.
    concordant_share, discordant_share
        The shares of the other genes that go one way in all studies, and both ways at random.
    correlation
        The correlation between the noise of two genes of one set.
    """

    n_genes: int = 2000
    n_studies: int = 4
    n_sets: int = 40
    set_size: int = 40
    n_enriched: int = 4
    enriched_share: float = 0.5
    concordant_share: float = 0.15
    discordant_share: float = 0.05
    correlation: float = 0.1

    def __post_init__(self) -> None:
        minima = {"n_genes": 1, "n_studies": 2, "n_sets": 0, "set_size": 1, "n_enriched": 0}
        for name, minimum in minima.items():
            require_count(name, getattr(self, name), minimum)
        for name in ("enriched_share", "concordant_share", "discordant_share", "correlation"):
            require_share(name, getattr(self, name))
        if self.concordant_share + self.discordant_share > 1:
            raise InputError("concordant_share and discordant_share add up to more than 1.")
        if self.n_sets * self.set_size > self.n_genes or self.n_enriched > self.n_sets:
            raise InputError("n_sets x set_size must be at most n_genes, and n_enriched at most n_sets.")

    def directions(self, rng: np.random.Generator) -> pd.DataFrame:
        """Genes x studies: 1 for up, −1 for down, 0 for unchanged."""
        halves = np.where(np.arange(self.n_studies) < self.n_studies / 2, 1.0, -1.0)
        kind = rng.random((self.n_genes, 1))
        one_way = rng.choice([1.0, -1.0], (self.n_genes, 1)) * (kind < self.concordant_share)
        both_ways = rng.permuted(np.tile(halves, (self.n_genes, 1)), axis=1)
        signs = np.where(kind > 1 - self.discordant_share, both_ways, one_way)
        for start in range(0, self.n_enriched * self.set_size, self.set_size):
            signs[start : start + round(self.enriched_share * self.set_size)] = halves
        genes = pd.Index([f"gene_{number + 1}" for number in range(self.n_genes)], name="gene")
        return pd.DataFrame(signs, genes, [f"study_{number + 1}" for number in range(self.n_studies)])

    def noise(self, n_columns: int, rng: np.random.Generator) -> np.ndarray:
        """Genes x columns of standard normal noise, correlated within each set."""
        noise = rng.standard_normal((self.n_genes, n_columns))
        shared = np.repeat(rng.standard_normal((self.n_sets, n_columns)), self.set_size, axis=0)
        in_sets = slice(len(shared))
        noise[in_sets] = np.sqrt(1 - self.correlation) * noise[in_sets] + np.sqrt(self.correlation) * shared
        return noise

    def simulation(self, data: Any, truth: pd.DataFrame) -> Simulation:
        members = np.reshape(truth.index[: self.n_sets * self.set_size], (self.n_sets, self.set_size))
        sets = {f"set_{number + 1}": genes.tolist() for number, genes in enumerate(members)}
        return Simulation(data, sets, truth, list(sets)[: self.n_enriched])
