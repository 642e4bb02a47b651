import numpy as np
import pytest
from scipy.cluster import hierarchy

import pydes
from pydes.pl import profile_data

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
    assert {text.get_text() for text in ax.texts} == {"M1", "M2", "M3"}
    for text in ax.texts:
        assert tree.labels[genes[int(text.get_position()[1])]] == text.get_text()
    assert_legible(ax)


def test_the_dendrogram_is_scipys(tree):
    drawn = hierarchy.dendrogram(tree.linkage, no_plot=True)
    expected = np.dstack([drawn["dcoord"], (np.array(drawn["icoord"]) - 5) / 10])
    by_height = expected[np.argsort(expected[:, 1, 0])]
    np.testing.assert_allclose(profile_data.dendrogram(tree.linkage), by_height)


def test_a_tree_too_deep_for_recursion_is_drawn():
    chain = hierarchy.linkage(np.arange(3000.0)[:, None] ** 2, "single")
    assert profile_data.dendrogram(chain).shape == (2999, 4, 2)


def test_without_a_tree_the_modules_come_in_order(partial, ax):
    image = pydes.pl.module_heatmap(partial, ax=ax).images[0]
    first = partial.profiles[partial.labels == "M1"]
    assert sorted(image.get_array()[: len(first)].tolist()) == sorted(first.to_numpy().tolist())


def test_levels_are_not_all_shown_as_up(profiles, ax):
    modules = pydes.cluster(profiles + 20, method="hierarchical", k=3, standardize=False)
    assert np.ma.median(pydes.pl.module_heatmap(modules, ax=ax).images[0].get_array()) == pytest.approx(0)
    assert "overall median" in ax.child_axes[0].get_ylabel()


def test_a_profile_shows_the_members_median_and_the_relevance(partial, ax):
    (panel,) = pydes.pl.module_profiles(partial, ["M2"], ax=ax).child_axes[:-1]
    members = partial.profiles[partial.labels == "M2"]
    np.testing.assert_allclose(panel.lines[0].get_ydata(), members.median())
    np.testing.assert_allclose(panel.collections[-1].get_array(), partial.relevance.loc["M2"])
    assert panel.get_title() == f"M2: {len(members)} genes"


@pytest.mark.parametrize("plot", [pydes.pl.module_heatmap, pydes.pl.module_profiles])
@pytest.mark.parametrize("options", [{"k": 1}, {"k": 20}, {"k": 3, "axis": "experiments"}])
def test_any_number_of_modules_is_legible(plot, options, assert_legible):
    table = pydes.simulate.modules(400, 30, 5, missing=0.05).data
    assert_legible(plot(pydes.cluster(table, method="hierarchical", **options)))


def test_patterns_of_discordance_are_drawn_as_z_scores(found, ax):
    assert pydes.pl.module_profiles(found.patterns(k=2), ax=ax).get_ylabel() == "z-score"


@pytest.mark.parametrize("case", ["partial", "processes"])
def test_the_bic_curve_marks_its_lowest_point(case, request, ax, assert_legible):
    result = request.getfixturevalue(case)
    curve, chosen = pydes.pl.bic(result, ax=ax).lines
    assert list(curve.get_xdata()) == [2, 3, 4]
    assert chosen.get_xydata().tolist() == [[result.k, result.bic["bic"].min()]]
    assert_legible(ax)


def test_a_method_with_no_bic_says_so(tree):
    with pytest.raises(pydes.InputError, match="hierarchical method has no BIC"):
        pydes.pl.bic(tree)


def test_activities(processes, ax, assert_legible):
    np.testing.assert_array_equal(
        pydes.pl.activities(processes, ax=ax).images[0].get_array(), processes.activities
    )
    assert ax.get_yticklabels()[0].get_text().startswith(f"P1 ({processes.summary['n_genes']['P1']} genes")
    assert_legible(ax)


@pytest.mark.filterwarnings("ignore::pydes.PydesWarning")
def test_no_process_is_said_in_words(ax):
    pydes.pl.activities(pydes.decompose(np.random.default_rng(0).normal(size=(200, 12))), ax=ax)
    assert [text.get_text() for text in ax.texts] == ["No process stands out from the noise."]


def test_a_wrong_kind_of_result_is_refused(processes):
    with pytest.raises(pydes.InputError, match=r"result of pydes\.cluster, not Processes"):
        pydes.pl.module_heatmap(processes)
