from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pydes

CONTRAST = ("group", "test", "reference")
PLANS = {
    "set_1": ("reverses", [1.5, 1.5, -1.5, -1.5]),
    "set_2": ("differs", [3, 3, 0, 0]),
    "set_3": ("consistent", [-1.2, -1.2, -1.2, -1.2]),
    "set_4": ("discordant", np.outer(np.resize([2.5, -2.5], 40), [1, 1, -1, -1])),
    "set_5": ("", [0, 0, 0, 0]),
}


@pytest.fixture(scope="module")
def planted():
    simulated = pydes.simulate.expression(effect=0)
    adata = simulated.data
    studies, is_test = pd.factorize(adata.obs["study"])[0], (adata.obs["group"] == "test").to_numpy()
    for name, (_, effects) in PLANS.items():
        columns = adata.var_names.get_indexer(simulated.gene_sets[name])
        adata.X[np.ix_(is_test, columns)] += np.broadcast_to(effects, (40, 4)).T[studies[is_test]]
    return pydes.score(adata, CONTRAST, study="study", pair="donor"), simulated.gene_sets


@pytest.mark.parametrize("as_tables", [False, True])
def test_each_kind_of_set_gets_its_verdict(planted, as_tables):
    scores, gene_sets = planted
    result = pydes.enrich(replace(scores, noise=None) if as_tables else scores, gene_sets)
    assert result.sets["verdict"][list(PLANS)].tolist() == [verdict for verdict, _ in PLANS.values()]


def test_a_sets_effect_is_the_mean_of_all_genes_that_the_study_measured(planted):
    scores, gene_sets = planted
    gaps = scores.z * 0
    gaps.loc[gene_sets["set_2"][:5], ["study_1", "study_2", "study_3"]] = np.nan
    gaps.loc[gene_sets["set_3"], "study_1"] = np.nan
    scores = replace(scores, **{name: getattr(scores, name) + gaps for name in ("z", "effects", "errors")})
    rows = pydes.enrich(scores, gene_sets, center=False).by_study.set_index(["set", "study"])
    for name in PLANS:
        own = scores.effects.loc[gene_sets[name]]
        np.testing.assert_allclose(rows.loc[name, "effect"], own.mean())
        assert rows.loc[name, "n_genes"].tolist() == own.count().tolist()
    for _, study in rows.dropna().groupby("study"):
        np.testing.assert_allclose(study["qvalue"], stats.false_discovery_control(study["pvalue"]))


def test_with_many_pairs_the_interval_is_that_of_a_t_test_on_the_sets_mean():
    simulated = pydes.simulate.expression(n_studies=2, n_donors=150, effect=0, correlation=0.3)
    adata = simulated.data
    scores = pydes.score(adata, CONTRAST, study="study", pair="donor")
    rows = pydes.enrich(scores, simulated.gene_sets, center=False).by_study.set_index(["set", "study"])
    for name in ("set_1", "set_2", "set_3"):
        means = adata.obs.assign(mean=adata[:, simulated.gene_sets[name]].X.mean(axis=1)).query(
            "study == 'study_1'"
        )
        pairs = means.pivot(index="donor", columns="group", values="mean")
        low, high = stats.ttest_rel(pairs["test"], pairs["reference"]).confidence_interval()
        np.testing.assert_allclose(
            rows.loc[(name, "study_1"), ["low", "high"]], [low, high], atol=0.02 * (high - low)
        )


def test_a_stated_correlation_gives_the_variance_that_camera_assumes():
    z = pd.DataFrame(np.random.default_rng(0).normal(0, 0.9, (3000, 2))).add_prefix("G", axis="index")
    z.iloc[:50] += 1
    z -= z.mean() + 0.01  # the genome then lies below zero, so the test against zero is the weaker
    result = pydes.enrich(z, {"raised": z.index[:50]}, correlation=0.1, center=False)
    np.testing.assert_allclose(result.by_study["z"], z[:50].mean() / np.sqrt((1 + 49 * 0.1) / 50), rtol=1e-5)
    assert result.by_study[["effect", "low", "high"]].isna().all(axis=None)


def test_studies_that_share_all_their_noise_pool_to_no_more_than_one(planted):
    scores, gene_sets = planted
    twins = replace(scores, noise=(scores.noise[0],) * 4, errors=scores.errors * 0 + 0.3)
    apart = replace(
        twins, noise=tuple(replace(it, units=it.units + 100 * n) for n, it in enumerate(twins.noise))
    )
    widths = [pydes.enrich(it, gene_sets).overall.eval("high - low").median() for it in (twins, apart)]
    assert widths[0] > 1.5 * widths[1]
