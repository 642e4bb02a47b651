from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_hex
from scipy import stats

import pydes
from pydes.pl import data, figures, palette


def row_names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_effects_shows_each_verdict_and_marks_what_is_significant(sized, ax):
    image = pydes.pl.effects(sized, 4, ax=ax).images[0]
    names = row_names(ax)
    assert {"reverses", "differs", "consistent"} <= set(sized.sets["verdict"][names])
    table = sized.by_study.pivot(index="set", columns="study").loc[names]
    np.testing.assert_allclose(image.get_array(), table["effect"])
    assert ax.collections[0].get_offsets()[:, ::-1].tolist() == np.argwhere(table["qvalue"] <= 0.05).tolist()


def test_top_sets_shows_one_set_of_each_group_unless_they_are_named(found, ax):
    twins = pydes.enrich(found.scores, found.members | {"twin": found.members["set_1"][1:]})
    assert len({"set_1", "twin"} & set(row_names(pydes.pl.top_sets(twins, 6, ax=ax)))) == 1
    assert row_names(pydes.pl.top_sets(twins, ["twin", "set_1"])) == ["twin", "set_1"]


def test_top_sets_shows_fold_size_and_significance(awkward, ax):
    names = [awkward.sets.index[0], "large", "set_9"]
    shown = awkward.sets.loc[names]
    dots = pydes.pl.top_sets(awkward, names, ax=ax).collections[-1]

    np.testing.assert_allclose(dots.get_offsets()[:, 0], shown["fold"])
    np.testing.assert_allclose(
        dots.get_sizes() / dots.get_sizes()[0], shown["n_genes"] / shown["n_genes"].iloc[0]
    )
    assert [to_hex(face) for face in dots.get_facecolors()] == [palette.EVIDENCE, "#ffffff", "#ffffff"]
    printed = [float(text.get_text().removeprefix("q = ")) for text in ax.texts[3:6]]
    np.testing.assert_allclose(printed, shown["qvalue"], rtol=0.05)


@pytest.mark.parametrize("plot", [pydes.pl.top_sets, pydes.pl.directions])
def test_des_never_makes_a_set_look_significant(plot, nothing, ax):
    sure = replace(nothing, sets=nothing.sets.assign(des=1.0, des_fdr=0.0))
    plot(sure, ax=ax)
    assert ax.get_title() == "No set at q ≤ 0.05"
    assert {label.get_color() for label in ax.get_yticklabels()} == {palette.MUTED}


def test_directions_are_red_for_up_and_blue_for_down(found, ax):
    image = pydes.pl.directions(found, 4, ax=ax).images[0]
    red, _, blue, _ = np.moveaxis(image.to_rgba(image.get_array()), 2, 0)
    assert sorted(row_names(ax)) == ["set_1", "set_2", "set_3", "set_4"]
    assert (red > blue).tolist() == [[True, True, False, False]] * 4


def test_a_heat_map_holds_each_named_genes_scores_with_drivers_on_top(awkward, ax):
    image = pydes.pl.set_heatmap(awkward, "set_9", max_genes=None, ax=ax).images[0]
    genes, drivers = row_names(ax), set(awkward.drivers.query("set == 'set_9'")["gene"])

    assert set(genes) == set(data.members(awkward, "set_9").index)
    assert set(genes[: len(drivers)]) == drivers
    np.testing.assert_array_equal(image.get_array().filled(np.nan), awkward.scores.z.loc[genes])
    assert to_hex(image.cmap.get_bad()) == palette.MISSING
    assert "Grey: not measured." in ax.texts[0].get_text()


def test_a_large_set_shows_its_drivers_then_its_clearest_genes_and_says_so(awkward):
    figure = figures.set_heatmap(awkward, "large", max_genes=60)
    shown, drivers = figure.values.index, data.drivers(awkward, "large")
    clarity = awkward.scores.z.loc[data.members(awkward, "large").index].abs().sum(axis=1)
    assert set(shown[: len(drivers)]) == set(drivers)
    assert clarity[shown[len(drivers) :]].min() >= clarity.drop(shown).max()
    assert "(top 60 shown)" in figure.subtitle


def test_all_genes_of_a_large_set_stay_legible(awkward, ax, assert_legible):
    assert_legible(pydes.pl.set_heatmap(awkward, "large", max_genes=None, ax=ax))
    assert len(ax.images[0].get_array()) == 500


def test_effects_can_replace_z_scores_where_there_are_any(found, ax):
    simulated = pydes.simulate.expression(n_genes=400, n_sets=10)
    scores = pydes.score(simulated.data, ("group", "test", "reference"), study="study", pair="donor")
    pydes.pl.set_heatmap(pydes.enrich(scores, simulated.gene_sets), values="effects", ax=ax)
    np.testing.assert_array_equal(ax.images[0].get_array(), scores.effects.loc[row_names(ax)])
    with pytest.raises(pydes.InputError, match="without effect sizes"):
        pydes.pl.set_heatmap(found, values="effects")


def test_names_stay_text(awkward, odd, ax, drawn_texts):
    texts = [text for text, _ in drawn_texts(pydes.pl.set_heatmap(awkward, ax=ax))]
    assert {f"g{odd}", "$\\s_$<i>é"} <= set(texts)
    assert ax.get_title().startswith(odd)


def test_qq_compares_with_the_order_statistics_of_a_uniform(found, ax):
    pydes.pl.qq(found, ax=ax)
    points, n = np.vstack([dots.get_offsets() for dots in ax.collections]), len(found.sets)
    ranks = np.arange(1, n + 1)
    np.testing.assert_allclose(10 ** -points[:, 0], stats.beta(ranks, n + 1 - ranks).mean())
    np.testing.assert_allclose(10 ** -points[:, 1], np.sort(found.sets["pvalue"]))
    assert list(map(to_hex, ax.collections[0].get_facecolors())).count(palette.EVIDENCE) == sum(
        found.sets["qvalue"] <= 0.05
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: pydes.pl.set_heatmap(result, "SET_12"), "Did you mean 'set_12'"),
        (lambda result: pydes.pl.top_sets(result, ["set_1", "apoptosis"]), "no tested set named 'apoptosis'"),
        (lambda result: pydes.pl.top_sets(result, 0), "at least 1"),
        (lambda result: pydes.pl.directions(result, []), "at least one"),
        (lambda result: pydes.pl.set_heatmap(result, max_genes=-3), "max_genes"),
        (lambda result: pydes.pl.set_heatmap(result, values="t"), "'z', 'effects'"),
        (lambda result: pydes.pl.qq(result, max_q=5), "max_q"),
    ],
)
def test_bad_arguments_are_refused(call, message, found):
    with pytest.raises(pydes.InputError, match=message):
        call(found)
