import numpy as np
import pytest
from scipy import sparse

import pydes
from pydes import InputError, simulate

CONTRAST = ("group", "test", "reference")


def test_z_scores_are_the_truth_plus_noise_that_sets_share():
    simulated = simulate.z_scores(n_studies=300, correlation=0.4, n_genes=200, n_sets=4, n_enriched=1)
    between_genes = np.corrcoef(simulated.data - simulated.truth)
    assert between_genes[:20, 20:40].mean() == pytest.approx(0.4, abs=0.06)
    assert between_genes[:40, 40:].mean() == pytest.approx(0, abs=0.03)
    assert (simulated.truth.loc[simulated.gene_sets["set_1"][:20]] == np.repeat([3, -3], 150)).all(axis=None)
    assert simulated.enriched == ["set_1"]


@pytest.mark.parametrize(
    ("simulated", "design"),
    [
        (simulate.expression, {"pair": "donor"}),
        (lambda: simulate.expression(paired=False, scale="counts"), {}),
        (lambda: simulate.single_cells(n_cells=15), {"replicate": "donor"}),
    ],
)
def test_scoring_recovers_the_true_effects(simulated, design):
    simulated = simulated()
    effects = pydes.score(simulated.data, CONTRAST, study="study", **design).effects
    assert (effects - simulated.truth).abs().mean().max() < 0.3
    assert effects.corrwith(simulated.truth).min() > 0.8


def test_cells_are_sparse_and_the_seed_decides():
    first, again, other = (simulate.single_cells(n_cells=2, rng=seed).data.X for seed in (0, 0, 1))
    assert sparse.issparse(first)
    assert (first != again).nnz == 0 < (first != other).nnz


@pytest.mark.parametrize("plan", [{"n_genes": 100}, {"correlation": 2}, {"n_studies": 1}])
def test_an_impossible_plan_is_refused(plan):
    with pytest.raises(InputError, match=next(iter(plan))):
        simulate.z_scores(**plan)
