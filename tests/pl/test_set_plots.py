from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_hex
from scipy import stats

import pydes
from pydes.datasets.reference import gene_map
from pydes.pl import data, figures, palette


def row_names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_effects_shows_the_findings_in_their_order_with_a_dot_for_each_direction(sized, ax, drawn_texts):
    image = pydes.pl.effects(sized, ax=ax).images[0]
    names = row_names(ax)
    assert names == list(sized.findings.index)
    table = sized.by_study.pivot(index="set", columns="study").loc[names]
    np.testing.assert_allclose(image.get_array(), table["effect"])
    assert ax.collections[0].get_offsets()[:, ::-1].tolist() == np.argwhere(table["direction"] != 0).tolist()
    assert set(sized.findings["verdict"]) <= {text for text, _ in drawn_texts(ax)}


def test_a_short_figure_keeps_the_best_of_each_verdict_and_says_how_many_there_are(sized):
    best = sized.findings.drop_duplicates("verdict")
    figure = figures.effects(sized, len(best))
    assert list(figure.values.index) == list(best.index)
    assert figure.title == f"{len(best)} of {len(sized.findings)} findings"


def test_dots_follow_directions_and_not_qvalues(sized):
    turned = replace(sized, by_study=sized.by_study.assign(qvalue=0.5))
    assert figures.effects(turned).dots.equals(figures.effects(sized).dots)
    assert figures.effects(turned).dots.any(axis=None)
    assert not figures.effects(turned, max_q=0.1).dots.any(axis=None)


def test_with_no_finding_the_nearest_sets_are_grey_and_pale(nothing):
    figure = figures.effects(nothing)
    assert figure.title.startswith("No finding")
    assert figure.rows["muted"].all()
    assert figure.values.abs().max(axis=None) < 0.7 * figure.scale.high


@pytest.fixture(scope="module")
def patchy():
    """Genes by Entrez identifier. Of a set with signed weights, study_2 measures only the strong few."""
    simulated = pydes.simulate.expression(n_genes=600, n_sets=2, n_enriched=0, n_studies=3)
    symbols = {number: symbol for number, symbol in gene_map("human", "entrez").items() if " " not in symbol}
    data, numbers = simulated.data, list(symbols)[::30][:600]
    data.var_names, weights = numbers, np.tile([1.0, -1.0], 20)
    data.X[(data.obs["group"] == "test").to_numpy(), :40] += weights * np.repeat([4, 1], [6, 34])
    data.X[(data.obs["study"] == "study_2").to_numpy(), 6:40] = np.nan
    scores = pydes.score(data, ("group", "test", "reference"), study="study", pair="donor")
    return pydes.enrich(scores, {"signed": dict(zip(numbers, weights, strict=False))}), symbols


def test_a_mean_of_few_genes_is_set_apart_and_put_on_shared_genes(patchy, assert_legible):
    result, _ = patchy
    grid, forest = figures.effects(result), figures.forest(result)
    assert grid.thin.loc["signed"].tolist() == [False, True, False]
    assert grid.scale.high < 2 < grid.values.loc["signed", "study_2"]
    assert "Small tile" in grid.caption
    assert "values reach" in grid.caption
    assert list(forest.beside["genes"][:3]) == ["40 genes", "6 genes", "40 genes"]
    assert np.ptp(forest.points.query("shape == 'cross'")["x"]) < 1
    assert list(figures.trend(result, "signed", [1, 2, 3]).lines["study"]) == ["study_1", "study_3"]
    assert_legible(pydes.pl.effects(result))


def test_members_are_shown_by_symbol_with_their_signs(patchy):
    result, symbols = patchy
    grid, points = figures.set_heatmap(result), figures.volcano(result, highlight="signed").points
    assert list(grid.rows["label"]) == [symbols[gene] for gene in grid.values.index]
    is_negative = result.scores.effects.loc[grid.values.index[:6], "study_1"] < 0
    assert grid.beside["weight"][:6].eq("weight −1").equals(is_negative)
    assert points["group"].value_counts()["negative weight"] == 20
    gene = grid.values.index[0]
    assert figures.forest(result, gene).title == symbols[gene]
    leading = figures.volcano(result).points.query("group != 'other genes'").index
    assert {symbols[gene] for gene in leading} == set(result.findings["genes"].iloc[0].split(", "))


def test_a_continuous_contrast_is_labelled_per_unit():
    flu = pydes.datasets.influenza()
    scores = pydes.score(flu[flu.obs["hour"] == 0], "age", study="condition")
    result = pydes.enrich(scores, "hallmark")
    assert figures.effects(result).scale.label == "Mean log2 change per unit of age"
    assert figures.volcano(result).x_label == "log2 change per unit of age"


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


def test_a_few_real_changes_among_quiet_cells_set_the_colours(sized):
    rows = sized.by_study
    is_real = (rows["set"] == "ONCE_DOWN") & (rows["direction"] != 0)
    quiet = replace(
        sized, by_study=rows.assign(effect=rows["effect"].where(is_real, 0.1), direction=-1 * is_real)
    )
    assert figures.effects(quiet, sized.sets.index).scale.low <= rows["effect"][is_real].min() < -2
