"""Two-group studies with known truth: as z-scores, as samples, and as single cells."""

from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from pydes.errors import require_choice, require_count, require_flag
from pydes.seeds import Rng, as_seed
from pydes.simulate.truth import Plan, Simulation


def z_scores(*, effect: float = 3.0, rng: Rng = 0, **plan: Any) -> Simulation:
    """Genes x studies z-scores. A changed gene's mean is ±`effect`. For `plan`, see :class:`Plan`."""
    planned, random = Plan(**plan), np.random.default_rng(as_seed(rng))
    truth = effect * planned.directions(random)
    return planned.simulation(truth + planned.noise(planned.n_studies, random), truth)


def expression(
    *,
    n_donors: int = 8,
    effect: float = 1.0,
    noise_sd: float = 0.5,
    paired: bool = True,
    scale: str = "log",
    rng: Rng = 0,
    **plan: Any,
) -> Simulation:
    """Samples x genes, with `n_donors` in each group of each study. For `plan`, see :class:`Plan`.

    Parameters
    ----------
    effect, noise_sd
        A changed gene's log2 fold change, and the typical gene's standard deviation between samples.
    paired
        Each donor gives both a test and a reference sample.
    scale
        "log" for log2 values, or "counts".
    """
    require_choice("scale", scale, ("log", "counts"))
    require_flag("paired", paired)
    planned, random = Plan(**plan), np.random.default_rng(as_seed(rng))
    truth = effect * planned.directions(random)
    samples = _sample_sheet(truth.columns, n_donors, paired, shared_donors=False)
    values = 8 + _log_expression(planned, truth, samples, noise_sd, random)
    if scale == "counts":
        values = random.poisson(random.uniform(0.7, 1.4, (len(samples), 1)) * 2**values)
    return planned.simulation(AnnData(values, samples, truth[[]]), truth)


def single_cells(
    *,
    n_donors: int = 6,
    n_cells: int = 40,
    effect: float = 1.5,
    noise_sd: float = 0.3,
    rng: Rng = 0,
    **plan: Any,
) -> Simulation:
    """Sparse counts, cells x genes. The studies stand for cell types, and all share the same paired donors.

    Each donor has `n_cells` of each type in each group. The other arguments are those of :func:`expression`.
    """
    require_count("n_cells", n_cells)
    planned, random = Plan(**plan), np.random.default_rng(as_seed(rng))
    truth = effect * planned.directions(random)
    samples = _sample_sheet(truth.columns, n_donors, paired=True, shared_donors=True)
    rates = 2 ** (_log_expression(planned, truth, samples, noise_sd, random) - 1)
    depths = random.lognormal(0, 0.3, (len(samples), n_cells, 1))
    counts = [
        sparse.csr_matrix(random.poisson(depth * rate), dtype=np.int32)
        for depth, rate in zip(depths, rates, strict=True)
    ]
    cells = samples.loc[samples.index.repeat(n_cells)]
    cells.index = pd.Index([f"cell_{number + 1}" for number in range(len(cells))])
    return planned.simulation(AnnData(sparse.vstack(counts, format="csr"), cells, truth[[]]), truth)


def _sample_sheet(studies: pd.Index, n_donors: int, paired: bool, shared_donors: bool) -> pd.DataFrame:
    require_count("n_donors", n_donors, minimum=2)
    study, group, donor = np.indices((len(studies), 2, n_donors)).reshape(3, -1)
    donor = donor + n_donors * ((0 if paired else group * len(studies)) + (0 if shared_donors else study))
    columns = {
        "study": pd.Categorical.from_codes(study, studies),
        "group": pd.Categorical.from_codes(group, pd.Index(["reference", "test"])),
        "donor": pd.Categorical([f"donor_{number + 1}" for number in donor]),
    }
    return pd.DataFrame(columns, [f"sample_{number + 1}" for number in range(len(study))])


def _log_expression(
    plan: Plan, truth: pd.DataFrame, samples: pd.DataFrame, noise_sd: float, rng: np.random.Generator
) -> np.ndarray:
    """Samples x genes around zero: each gene's level, its donor's offset, the effect, and noise."""
    donors = samples["donor"].cat.codes.to_numpy()
    noise = plan.noise(len(samples), rng) + 0.5 * plan.noise(donors.max() + 1, rng)[:, donors]
    spread = noise_sd * rng.lognormal(0, 0.25, (plan.n_genes, 1))
    effects = truth[samples["study"]].to_numpy() * (samples["group"] == "test").to_numpy()
    return np.ascontiguousarray((rng.normal(0, 1.5, (plan.n_genes, 1)) + effects + spread * noise).T)
