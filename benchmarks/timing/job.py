"""The usual job: 20,000 genes, 45 pairs in 7 studies, and 2,000 sets of 15 to 500 genes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

import pydes

CONTRAST = ("group", "test", "reference")


@dataclass(frozen=True)
class Job:
    data: AnnData
    gene_sets: dict[str, list[str]]
    pair: str | None = "donor"

    @classmethod
    def simulate(cls, n_genes: int = 20_000, n_studies: int = 7, n_sets: int = 2_000) -> "Job":
        """Twenty sets are enriched. The rest are random, with sizes spread evenly on a log scale."""
        plan = {"n_genes": n_genes, "n_studies": n_studies, "n_sets": 20, "n_enriched": 20}
        simulated = pydes.simulate.expression(n_donors=7, **plan)
        donors = simulated.data.obs["donor"].str.removeprefix("donor_").astype(int)
        data = simulated.data[(donors % 49 % 14 != 0).to_numpy()].copy()  # 45 of each 49 pairs
        rng, genes = np.random.default_rng(0), data.var_names.to_numpy()
        sizes = np.geomspace(15, 500, n_sets - 20).astype(int)
        random = {
            f"random_{n}": rng.choice(genes, size, replace=False).tolist() for n, size in enumerate(sizes)
        }
        return cls(data, simulated.gene_sets | random)

    @classmethod
    def screen(cls, n_genes: int) -> "Job":
        """400 treatments in triplicate share 12 controls. One in ten moves one of 50 sets, up or down."""
        rng, treatments = np.random.default_rng(0), np.arange(400).repeat(3)
        sheet = pd.DataFrame({"study": [f"drug_{number}" for number in treatments] + [None] * 12})
        sheet["group"] = np.where(sheet["study"].isna(), "reference", "test")
        genes = pd.DataFrame(index=[f"gene_{number}" for number in range(n_genes)])
        members = [rng.choice(n_genes, n_genes // 50, replace=False) for _ in range(50)]
        values = rng.normal(8, 2, n_genes) + rng.normal(0, 0.3, (len(sheet), n_genes))
        for treatment in range(0, 400, 10):
            values[np.ix_(np.flatnonzero(treatments == treatment), rng.choice(members))] += rng.choice(
                [-1, 1]
            )
        sets = {f"set_{number}": genes.index[own].tolist() for number, own in enumerate(members)}
        return cls(AnnData(values, sheet.add_prefix("well_", axis="index"), genes), sets, pair=None)

    def score(self, n_jobs: int | None = None) -> pydes.Scores:
        return pydes.score(self.data, CONTRAST, study="study", pair=self.pair, n_jobs=n_jobs)

    def run(self, n_jobs: int | None = None) -> pydes.Enrichment:
        return pydes.enrich(self.score(n_jobs), self.gene_sets, n_jobs=n_jobs)
