import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pydes.stats import near_null


def noise(correlation, n_genes=40_000):
    return np.random.default_rng(0).multivariate_normal([0] * len(correlation), correlation, n_genes)


@pytest.mark.parametrize("width", [0.5, 1, 1.4, 4])
def test_null_width_ignores_genes_that_change(width):
    z = width * noise(np.eye(2))
    z[:4000] += 8 * width
    np.testing.assert_allclose(near_null.null_width(z), width, rtol=0.06)


@pytest.mark.parametrize("correlation", [-0.5, 0, 0.5])
def test_null_correlation_ignores_discordant_genes_and_gaps(correlation):
    z = noise([[1, correlation], [correlation, 1]])
    z[:6000] += [4, -4]
    z[::5, 0] = np.nan
    assert near_null.correlation_near_zero(z)[0, 1] == pytest.approx(correlation, abs=0.04)


def test_few_genes_show_no_correlation():
    assert near_null.correlation_near_zero(noise([[1, -0.4], [-0.4, 1]], n_genes=40))[0, 1] == 0


@pytest.mark.parametrize(("width", "narrow"), [(0.4, True), (0.75, False), (3, False)])
def test_a_null_is_too_narrow_only_past_what_small_studies_show(width, narrow):
    assert near_null.is_too_narrow(width * noise(np.eye(1))[:, 0]) == narrow


@given(
    seed=st.integers(0, 999), n_studies=st.integers(1, 8), spread=st.floats(0.5, 10), shared=st.floats(0, 0.9)
)
def test_whole_studies_have_no_hole_however_strong_or_alike(seed, n_studies, spread, shared):
    rng = np.random.default_rng(seed)
    z = spread * rng.multivariate_normal([0] * n_studies, shared + (1 - shared) * np.eye(n_studies), 2000)
    assert not near_null.lacks_unchanged(np.where(rng.random(z.shape) < 0.1, np.nan, z))


@pytest.mark.parametrize("n_studies", [1, 2, 4, 8])
def test_a_cut_to_the_genes_significant_anywhere_leaves_a_hole(n_studies):
    z = 1.3 * noise(np.eye(n_studies), 5000)
    assert near_null.lacks_unchanged(z[(np.abs(z) > np.linspace(2.5, 3.2, n_studies)).any(axis=1)])


def test_genes_with_hardly_any_reads_do_not_make_a_null_narrow():
    z, expression = noise(np.eye(1))[:, 0], np.arange(40_000.0)
    z[:12_000] = 0
    assert near_null.is_too_narrow(z)
    assert not near_null.is_too_narrow(z, expression)
