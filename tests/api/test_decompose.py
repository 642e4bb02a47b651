import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import pydes
from benchmarks.profiles.reference import recovery
from pydes import InputError, simulate


@pytest.fixture(scope="module")
def truth():
    return simulate.processes(800, 30, 4)


@pytest.mark.parametrize("missing", [0, 0.15])
def test_the_processes_their_number_and_their_genes_are_found(missing):
    truth = simulate.processes(1000, 30, 5, missing=missing)
    found = pydes.decompose(truth.data)
    correlation, f1 = recovery(found, truth)
    assert (found.k, found.bic["bic"].idxmin()) == (5, 5)
    assert correlation > 0.99
    assert f1 > 0.9
    assert found.noise_sd == pytest.approx(0.5, rel=0.03)
    assert (found.baseline - truth.baseline).abs().mean() < 0.15
    unused = ~truth.loadings.to_numpy().any(axis=1)
    assert found.loadings[unused].to_numpy().any(axis=1).mean() < 0.1


def test_noise_has_no_processes():
    found = pydes.decompose(simulate.processes(500, 16, 0).data)
    assert (found.k, found.gene_sets()) == (0, {})
    np.testing.assert_allclose(found.fitted().iloc[:, 0], found.profiles.mean(axis=1))


@pytest.mark.parametrize("k", [1, 4, 29])
def test_the_dense_fit_is_the_svd(truth, k):
    means = truth.data.mean(axis=1).to_numpy()[:, None]
    left, strengths, right = np.linalg.svd(truth.data - means, full_matrices=False)
    found = pydes.decompose(truth.data, k, sparse=False)
    np.testing.assert_allclose(found.fitted(), means + left[:, :k] * strengths[:k] @ right[:k], atol=1e-9)
    np.testing.assert_allclose(np.abs(found.activities), np.abs(right[:k]) * np.sqrt(30), atol=1e-7)
    np.testing.assert_allclose(found.summary["variance_share"], strengths[:k] ** 2 / (strengths**2).sum())


def test_the_dense_fit_completes_a_low_rank_table():
    whole = simulate.processes(200, 12, 2, usage=1, noise=0).data
    gaps = np.random.default_rng(0).random(whole.shape) < 0.1
    np.testing.assert_allclose(pydes.decompose(whole.mask(gaps), 2, sparse=False).fitted(), whole, atol=1e-4)


def test_the_dense_fit_finds_k_too(truth):
    assert pydes.decompose(truth.data, sparse=False).k == 4


def test_order_and_sign_do_not_depend_on_the_seed_or_the_order_of_the_table(truth):
    first, second = pydes.decompose(truth.data, 4), pydes.decompose(truth.data.iloc[::-1, ::-1], 4, rng=7)
    np.testing.assert_allclose(first.activities, second.activities.iloc[:, ::-1], atol=0.02)
    assert first.summary["variance_share"].is_monotonic_decreasing
    assert ((first.loadings**3).sum() > 0).all()


def test_the_shares_of_variance_add_up_to_what_is_explained(truth):
    found = pydes.decompose(truth.data, 4)
    unexplained = ((truth.data - found.fitted()) ** 2).to_numpy().mean() / truth.data.var(
        axis=1, ddof=0
    ).mean()
    assert found.summary["variance_share"].sum() == pytest.approx(1 - unexplained)


def test_genes_without_a_profile_are_left_out_and_named(truth):
    table = truth.data.copy()
    table.iloc[0], table.iloc[1, 3:] = 2.0, np.nan
    found = pydes.decompose(table, 4)
    assert found.baseline.index[found.baseline.isna()].tolist() == ["gene_1", "gene_2"]
    assert not found.loadings[:2].to_numpy().any()
    assert set(found.notes["examples"]) == {"'gene_1'", "'gene_2'"}


def test_gene_sets_split_each_process_by_sign(truth):
    found = pydes.decompose(truth.data, 4)
    signed, loading = found.gene_sets(), found.loadings["P2"]
    assert signed["P2_down"] == loading[loading < 0].sort_values().index.tolist()
    assert set(found.gene_sets(signed=False)["P2"]) == {*signed["P2_up"], *signed["P2_down"]}


def test_standardising_ignores_each_genes_range(truth):
    scaled = truth.data * np.random.default_rng(0).uniform(0.1, 10, (800, 1))
    first, second = (pydes.decompose(it, 2, standardize=True).activities for it in (truth.data, scaled))
    pd.testing.assert_frame_equal(first, second, atol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"), [({"k": 29}, "at most 28"), ({"sparse": 1}, "True or False")]
)
def test_bad_options_are_refused(truth, options, message):
    with pytest.raises(InputError, match=message):
        pydes.decompose(truth.data, **options)


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::pydes.PydesWarning")
@given(
    values=arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=3, max_side=8),
        elements=st.sampled_from([0, 1, -1, 2.5, 1e3, np.nan]),
        fill=st.nothing(),
    ),
    k=st.sampled_from([None, 1]),
    sparse=st.booleans(),
)
def test_any_small_table_is_fitted_at_least_as_well_as_by_its_means(values, k, sparse):
    values = np.vstack([values, np.arange(values.shape[1]), -np.arange(values.shape[1])])
    found = pydes.decompose(values, k, sparse=sparse, scale="log")
    fitted, profiles = found.fitted().loc[found.profiles.index], found.profiles
    assert np.isfinite(fitted.to_numpy()).all()
    assert (((profiles - fitted) ** 2).mean(axis=1) <= profiles.var(axis=1, ddof=0) + 1e-6).all()
