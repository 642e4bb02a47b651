from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import pydes
from pydes.stats import meta
from pydes.stats.sets import set_estimates
from tests.stats.transcription import Transcription


@pytest.fixture(scope="module", params=[0, 1])
def case(request):
    """Studies of unequal size, with true effects that they partly share, a shift, and some signed sets."""
    rng = np.random.default_rng(request.param)
    simulated = pydes.simulate.expression(n_studies=3, n_donors=7, effect=0.6, rng=request.param)
    adata = simulated.data
    studies, is_test = adata.obs["study"].cat.codes.to_numpy(), (adata.obs["group"] == "test").to_numpy()
    effects = rng.normal(0, 0.3, adata.n_vars) + rng.normal([[0.1], [0], [-0.2]], 0.3, (3, adata.n_vars))
    adata.X[is_test] += effects[studies[is_test]]
    adata = adata[~adata.obs["donor"].isin(adata.obs["donor"].unique()[:3])]
    scores = pydes.score(adata, ("group", "test", "reference"), study="study", pair="donor")
    scores = replace(scores, levels=scores.levels * 0 + rng.normal(8, 2, (len(scores.z), 1)))
    sets = {name: dict.fromkeys(genes, 1.0) for name, genes in simulated.gene_sets.items()}
    sets |= {f"signed {name}": {gene: rng.normal(0.5) for gene in sets[name]} for name in list(sets)[:6]}
    result = pydes.enrich(scores, sets)
    return result, Transcription(scores), result.measured_membership.toarray()


def assert_close(found, expected, atol):
    """As z-scores, so that a tiny p-value counts as much as a large one."""
    found, expected = (stats.norm.isf(np.clip(it, 1e-12, 0.9)) for it in (found, np.ravel(expected)))
    assert np.ptp(expected) > 2
    np.testing.assert_allclose(found, expected, atol=atol)


def test_each_study(case):
    result, plain, weights = case
    assert_close(result.by_study["pvalue"], [plain.by_study(w) for w in weights], 1e-4)


def test_pooled(case):
    result, plain, weights = case
    assert_close(result.overall["pooled_pvalue"], [plain.pooled(w) for w in weights], 1e-4)


def test_differs(case):
    result, plain, weights = case
    expected = stats.false_discovery_control([plain.differs(w) for w in weights])
    assert_close(result.overall["differs_qvalue"], expected, 1e-3)


def test_replicates(case):
    result, plain, weights = case
    sets, covariance = set_estimates(result.scores.as_genes(center=True), result.measured_membership)
    found = np.column_stack([meta.replicates(side, covariance, 2) for side in sets.z_each_way])
    assert_close(found.ravel(), [plain.replicates(w, 2) for w in weights], 1e-3)


def test_discordant(case):
    result, plain, weights = case
    unsigned = ~result.sets.index.str.startswith("signed")
    assert_close(result.sets["pvalue"][unsigned], [plain.discordant(w != 0) for w in weights[unsigned]], 0.03)
