import numpy as np
import pytest
from scipy import stats
from scipy.integrate import trapezoid

import pydes
from pydes.pl import figures, palette


def test_a_pair_shows_each_gene_that_both_studies_measured(awkward, ax):
    dots = pydes.pl.study_pair(awkward, "study_2", "study_4", ax=ax).collections[0]
    expected = awkward.scores.z[["study_2", "study_4"]].join(awkward.genes["probability"]).dropna()
    points = figures.study_pair(awkward, "study_2", "study_4").points
    np.testing.assert_array_equal(points.loc[expected.index, ["x", "y", "shade"]], expected)
    np.testing.assert_array_equal(dots.get_offsets(), points[["x", "y"]])
    assert points["shade"].is_monotonic_increasing, "probable genes are drawn last, on top"


def test_an_unnamed_study_is_the_one_that_agrees_least(reversed_study, ax):
    assert pydes.pl.study_pair(reversed_study, "study_2", ax=ax).get_ylabel() == "z-score in study_3"
    other = pydes.pl.study_pair(reversed_study)
    assert "z-score in study_3" in (other.get_xlabel(), other.get_ylabel())
    assert other.get_xlabel() != other.get_ylabel()


def test_a_highlighted_set_has_its_genes_ringed_and_its_drivers_named(awkward, odd, ax, assert_legible):
    pydes.pl.study_pair(awkward, "study_2", "study_4", highlight=odd, ax=ax)
    members = awkward.scores.z.loc[awkward.members[odd], ["study_2", "study_4"]].dropna()
    dots = ax.collections[0]
    ringed = dots.get_offsets()[np.array(dots.get_linewidths()) > 0]
    assert sorted(ringed.tolist()) == sorted(members.to_numpy().tolist())
    assert (9, -9) in [text.xy for text in ax.texts]
    assert_legible(ax)


def test_studies_with_no_gene_in_common(ax):
    simulated = pydes.simulate.z_scores()
    z = simulated.data
    z.iloc[::2, 0] = z.iloc[1::2, 1] = np.nan
    result = pydes.enrich(z, simulated.gene_sets)
    with pytest.raises(pydes.InputError, match="both 'study_1' and 'study_2'"):
        pydes.pl.study_pair(result, "study_1", "study_2")
    assert len(pydes.pl.study_pair(result, "study_1").collections[0].get_offsets()) == len(z) / 2
    assert pydes.pl.agreement(result, ax=ax).images[0].get_array().mask.sum() == 2


def test_a_histogram_shows_the_scores_under_the_fitted_components(awkward, ax):
    (panel,) = pydes.pl.z_histograms(awkward, "study_2", ax=ax).child_axes
    z, fit = awkward.scores.z["study_2"].dropna(), awkward.model.parameters.loc["study_2"]
    density, edges, _ = panel.patches[0].get_data()
    assert density @ np.diff(edges) == pytest.approx(z.between(edges[0], edges[-1]).mean())

    null, up, down, total = panel.lines
    x = up.get_xdata()
    np.testing.assert_allclose(null.get_ydata(), fit["null_share"] * stats.norm.pdf(x))
    np.testing.assert_allclose(
        up.get_ydata(), fit["up_share"] * stats.norm.pdf(x, fit["up_mean"], fit["up_sd"])
    )
    assert x[down.get_ydata().argmax()] < 0
    assert (up.get_color(), down.get_color()) == (palette.UP, palette.DOWN)
    assert trapezoid(total.get_ydata(), x) == pytest.approx(1, abs=0.02)


def test_agreement_keeps_names_and_values_together_when_it_reorders(crowded):
    ax = pydes.pl.agreement(crowded)
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert names == [label.get_text() for label in ax.get_xticklabels()] != list(crowded.scores.z)
    np.testing.assert_allclose(ax.images[0].get_array(), crowded.scores.z[names].corr(), atol=1e-9)


def test_agreement_marks_a_doubtful_study(reversed_study, ax):
    names = [label.get_text() for label in pydes.pl.agreement(reversed_study, ax=ax).get_yticklabels()]
    assert sorted(names) == ["study_1", "study_2", "study_3 *", "study_4"]


def test_an_unknown_study_is_refused(found):
    with pytest.raises(pydes.InputError, match=r"no study named 'liver'\. It has 'study_1'"):
        pydes.pl.z_histograms(found, ["liver"])


def test_like_studies_stand_side_by_side(found):
    shuffled = found.scores[["study_1", "study_3", "study_2", "study_4"]]
    order = figures.agreement(pydes.enrich(shuffled, found.members)).values.index
    assert set(order[:2]) in ({"study_1", "study_2"}, {"study_3", "study_4"})


def test_a_volcano_has_each_genes_effect_and_pvalue_and_marks_a_set(sized, assert_legible):
    figure = figures.volcano(sized, "study_2", highlight="ONCE_DOWN")
    points, z = figure.points, sized.scores.z["study_2"].dropna()
    pvalues = 2 * stats.norm.sf(z.abs())
    np.testing.assert_allclose(10 ** -points["y"][z.index], pvalues)
    np.testing.assert_array_equal(points["x"][z.index], sized.scores.effects["study_2"][z.index])
    assert set(points.query("group == 'member'").index) == set(z.index[-39:])
    assert (points["y"] >= figure.horizontal[0]).sum() == sum(stats.false_discovery_control(pvalues) <= 0.05)
    assert_legible(pydes.pl.volcano(sized, "study_2", highlight="ONCE_DOWN"))


def test_a_volcano_needs_fold_changes(found):
    with pytest.raises(pydes.InputError, match="'study_1' came without effect sizes"):
        pydes.pl.volcano(found)
