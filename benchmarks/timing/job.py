"""The usual job: 20,000 genes, 45 pairs in 7 studies, and 2,000 sets of 15 to 500 genes."""

from dataclasses import dataclass

import numpy as np
from anndata import AnnData

import pydes


@dataclass(frozen=True)
class Job:
    data: AnnData
    gene_sets: dict[str, list[str]]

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

    def score(self) -> pydes.Scores:
        return pydes.score(self.data, ("group", "test", "reference"), study="study", pair="donor")

    def run(self) -> pydes.Enrichment:
        return pydes.enrich(self.score(), self.gene_sets)
