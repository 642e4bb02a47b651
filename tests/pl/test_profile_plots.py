import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy

import pydes
from pydes.pl import figures
from pydes.pl.figures.profiles import dendrogram

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.fixture(scope="module")
def profiles():
    table = pydes.simulate.modules(60, 10, 3, missing=0.05).data
    return table.rename(index={"gene_1": r"$\g_$"}, columns={"experiment_1": r"$\e_$"})


@pytest.fixture(scope="module")
def tree(profiles):
    return pydes.cluster(profiles, method="hierarchical", k=3)


@pytest.fixture(scope="module")
def partial():
    table = pydes.simulate.modules(300, 12, 3, irrelevant=0.3).data
    return pydes.cluster(table, method="partial", k=[2, 3, 4], restarts=1)


@pytest.fixture(scope="module")
def processes():
    return pydes.decompose(pydes.simulate.processes(300, 20, 3).data, k=[2, 3, 4])


def test_the_heat_map_follows_the_leaves_of_the_tree(tree, ax, assert_legible):
    image = pydes.pl.module_heatmap(tree, ax=ax).images[0]
    genes = [label.get_text() for label in ax.get_yticklabels()]
    assert genes == hierarchy.dendrogram(tree.linkage, labels=list(tree.profiles.index), no_plot=True)["ivl"]
    np.testing.assert_array_equal(image.get_array().filled(np.nan), tree.profiles.loc[genes])
    names = [text for text in ax.texts if "Grey" not in text.get_text()]
    assert {text.get_text() for text in names} == {"M1", "M2", "M3"}
    for text in names:
        assert tree.labels[genes[int(text.get_position()[1])]] == text.get_text()
    assert_legible(ax)


def test_the_dendrogram_is_scipys(tree):
    drawn = hierarchy.dendrogram(tree.linkage, no_plot=True)
    expected = np.dstack([drawn["dcoord"], (np.array(drawn["icoord"]) - 5) / 10])
    by_height = expected[np.argsort(expected[:, 1, 0])]
    np.testing.assert_allclose(dendrogram(tree.linkage), by_height)


def test_a_tree_too_deep_for_recursion_is_drawn():
    chain = hierarchy.linkage(np.arange(3000.0)[:, None] ** 2, "single")
    assert dendrogram(chain).shape == (2999, 4, 2)


def test_without_a_tree_the_modules_come_in_order(partial, ax):
    image = pydes.pl.module_heatmap(partial, ax=ax).images[0]
    first = partial.profiles[partial.labels == "M1"]
    assert sorted(image.get_array()[: len(first)].tolist()) == sorted(first.to_numpy().tolist())


def test_levels_are_not_all_shown_as_up(profiles, ax):
    modules = pydes.cluster(profiles + 20, method="hierarchical", k=3, standardize=False)
    assert np.ma.median(pydes.pl.module_heatmap(modules, ax=ax).images[0].get_array()) == pytest.approx(0)
    assert "overall median" in figures.module_heatmap(modules).scale.label


def test_a_profile_shows_the_members_median_and_the_relevance(partial, ax):
    (panel,) = pydes.pl.module_profiles(partial, ["M2"], ax=ax).child_axes[:-1]
    members = partial.profiles[partial.labels == "M2"]
    np.testing.assert_allclose(panel.lines[0].get_ydata(), members.median())
    np.testing.assert_allclose(
        figures.module_profiles(partial, ["M2"]).points["shade"], partial.relevance.loc["M2"]
    )
    assert panel.get_title() == f"M2: {len(members)} genes"


@pytest.mark.parametrize("plot", [pydes.pl.module_heatmap, pydes.pl.module_profiles])
@pytest.mark.parametrize("options", [{"k": 1}, {"k": 20}, {"k": 3, "axis": "experiments"}])
def test_any_number_of_modules_is_legible(plot, options, assert_legible):
    table = pydes.simulate.modules(400, 30, 5, missing=0.05).data
    assert_legible(plot(pydes.cluster(table, method="hierarchical", **options)))


@pytest.fixture(scope="module")
def course(partial):
    """Three hours, two replicates and two conditions, in no order and with the names in a column."""
    columns = {"name": partial.profiles.columns, "hour": [24, 0, 6] * 4, "arm": ["ill"] * 6 + ["$\\w_$"] * 6}
    return pd.DataFrame(columns).sample(frac=1, random_state=0)


def test_a_profile_against_time_has_a_line_a_condition(partial, course, assert_legible):
    ax = pydes.pl.module_profiles(partial, samples=course, x="hour", by="arm")
    members = partial.profiles[partial.labels == "M1"]
    lines = {line.get_label(): line.get_xydata() for line in ax.child_axes[0].lines}
    for (arm, hour), rows in course.groupby(["arm", "hour"]):
        expected = members[rows["name"]].mean(axis=1).median()
        assert lines[arm][[0, 6, 24].index(hour)] == pytest.approx([hour, expected])
    assert {text.get_text() for text in ax.get_legend().get_texts()} == set(course["arm"])
    assert_legible(ax)


def test_levels_of_text_are_drawn_in_natural_order(partial, course, ax):
    pydes.pl.module_profiles(
        partial, ["M1"], samples=course.assign(hour=course["hour"].map("h{}".format)), x="hour", ax=ax
    )
    assert [label.get_text() for label in ax.child_axes[0].get_xticklabels()] == ["h0", "h6", "h24"]


def test_a_module_is_labelled_by_its_best_set_only_if_that_is_significant(partial, assert_legible):
    sets = {
        "RIBOSOME": partial.gene_sets()["M2"][:30],
        "RANDOM": list(partial.labels.sample(30, random_state=0).index),
    }
    ax = pydes.pl.module_profiles(partial, gene_sets=sets)
    assert [panel.get_title().partition("\n")[2] for panel in ax.child_axes[:3]] == ["", "RIBOSOME", ""]
    assert_legible(ax)


def test_a_table_of_samples_that_does_not_fit_is_refused(partial, course):
    with pytest.raises(pydes.InputError, match="Give samples"):
        pydes.pl.module_profiles(partial, x="hour")
    with pytest.raises(pydes.InputError, match=r"no column 'day'\. Its columns are 'name'"):
        pydes.pl.module_profiles(partial, samples=course, x="day")
    with pytest.raises(pydes.InputError, match=f"one row for each of '{course['name'].iloc[0]}'"):
        pydes.pl.module_profiles(partial, samples=course[1:], x="hour")


def test_patterns_of_discordance_are_drawn_as_z_scores(found, ax):
    assert pydes.pl.module_profiles(found.patterns(k=2), ax=ax).get_ylabel() == "z-score"


@pytest.mark.parametrize("case", ["partial", "processes"])
def test_the_bic_curve_marks_its_lowest_point(case, request, ax, assert_legible):
    result = request.getfixturevalue(case)
    (curve,) = pydes.pl.bic(result, ax=ax).lines
    dots = ax.collections[0]
    assert list(curve.get_xdata()) == [2, 3, 4]
    assert dots.get_offsets()[dots.get_sizes().argmax()].tolist() == [result.k, result.bic["bic"].min()]
    assert_legible(ax)


def test_a_method_with_no_bic_says_so(tree):
    with pytest.raises(pydes.InputError, match="hierarchical method has no BIC"):
        pydes.pl.bic(tree)


def test_activities(processes, ax, assert_legible):
    np.testing.assert_array_equal(
        pydes.pl.activities(processes, ax=ax).images[0].get_array(), processes.activities
    )
    assert f"{processes.summary['n_genes']['P1']} genes" in [text.get_text() for text in ax.texts]
    assert_legible(ax)


@pytest.mark.filterwarnings("ignore::pydes.PydesWarning")
def test_no_process_is_said_in_words(ax):
    pydes.pl.activities(pydes.decompose(np.random.default_rng(0).normal(size=(200, 12))), ax=ax)
    assert ax.get_title() == "No process stands out from the noise."


def test_a_wrong_kind_of_result_is_refused(processes):
    with pytest.raises(pydes.InputError, match=r"result of pydes\.cluster, not that of pydes\.decompose"):
        pydes.pl.module_heatmap(processes)


def test_a_tall_heat_map_averages_neighbouring_rows_and_says_so():
    modules = pydes.cluster(pydes.simulate.modules(2000, 6, 2).data, method="hierarchical", k=2)
    figure, leaves = figures.module_heatmap(modules), hierarchy.leaves_list(modules.linkage)
    np.testing.assert_allclose(figure.values, modules.profiles.to_numpy()[leaves].reshape(1000, 2, 6).mean(1))
    assert -0.5 < figure.tree[..., 1].min() < figure.tree[..., 1].max() < 999.5
    assert "averaged" in figure.caption
