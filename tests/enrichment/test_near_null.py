import numpy as np
import pytest

from pydes.enrichment import near_null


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
    found, opposed = near_null.null_correlation(z)
    assert found[0, 1] == pytest.approx(correlation, abs=0.04)
    assert opposed[0, 1] == (correlation < 0)


def test_few_genes_show_no_opposition():
    assert not near_null.null_correlation(noise([[1, -0.4], [-0.4, 1]], n_genes=40))[1].any()


def test_the_correction_leaves_unit_noise_that_no_longer_opposes():
    correlation = np.array([[1, -0.5, 0], [-0.5, 1, 0], [0, 0, 1]])
    z = noise(correlation)
    z[:10_000, 1] = np.nan
    corrected = near_null.remove_opposition(z, correlation, correlation < 0)
    np.testing.assert_allclose(corrected[:10_000, 0], z[:10_000, 0])
    np.testing.assert_array_equal(corrected[:, 2], z[:, 2])
    np.testing.assert_allclose(np.nanstd(corrected, axis=0), 1, atol=0.02)
    assert np.corrcoef(corrected[10_000:].T)[0, 1] == pytest.approx(0, abs=0.02)


def test_a_marker_of_one_group_stops_looking_discordant():
    correlation = np.full((3, 3), -1 / 3) + np.eye(3) * 4 / 3  # three of four groups, each against the rest
    z = noise(correlation)
    z[:400] += [9, -3, -3]
    markers = near_null.remove_opposition(z, correlation, correlation < 0)[:400].mean(axis=0)
    assert markers[0] > 4
    assert markers[1:].min() > -0.15
