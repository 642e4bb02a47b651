import warnings

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from scipy import stats

import pydes
from pydes.pl import data, palette

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def drawn(ax):
    """The points, the ends of their intervals, and the diamond's left, middle and right."""
    lines, points = ax.collections[:2]
    ends = [segment[:, 0] for segment in lines.get_segments() if len(segment)]
    return points.get_offsets()[:, 0], ends, [diamond.get_xy()[:3, 0] for diamond in ax.patches]


def test_a_set_has_its_intervals_and_its_pooled_effect(sized, ax, assert_legible):
    points, ends, (diamond,) = drawn(pydes.pl.forest(sized, "ONCE_DOWN", ax=ax))
    rows = sized.by_study.query("set == 'ONCE_DOWN'")
    np.testing.assert_allclose(points, rows["effect"])
    np.testing.assert_allclose(ends, rows[["low", "high"]])
    np.testing.assert_allclose(diamond, sized.overall.loc["ONCE_DOWN", ["low", "effect", "high"]])
    faces = [to_hex(face) for face in ax.collections[1].get_facecolors()]
    assert faces == ["#ffffff", palette.DOWN, "#ffffff", "#ffffff"]
    assert_legible(ax)


def test_a_gene_has_its_intervals_where_it_was_measured(sized, ax, drawn_texts):
    points, ends, (diamond,) = drawn(pydes.pl.forest(sized, "GENE_2", ax=ax))
    effects = sized.scores.effects.loc["gene_2"]
    np.testing.assert_allclose(points, effects.dropna())
    np.testing.assert_allclose(np.mean(ends, axis=1), effects.dropna())
    np.testing.assert_allclose(diamond, sized.scores.meta_analysis().loc["gene_2", ["low", "effect", "high"]])
    assert "not measured" in [text for text, _ in drawn_texts(ax)]


def test_a_genes_interval_leaves_out_zero_when_its_own_test_does(sized):
    z, excludes = sized.scores.z.abs(), sized.scores.effects.abs() > data.gene_margins(sized)
    edge = stats.norm.isf(0.025)
    assert z[excludes].min(axis=None) > edge - 0.02
    assert z[~excludes].max(axis=None) < edge + 0.02


@pytest.mark.parametrize("case", ["awkward", "crowded"])
@pytest.mark.parametrize("table", ["sets", "genes"])
def test_bare_z_scores_have_no_intervals(case, table, request, assert_legible):
    result = request.getfixturevalue(case)
    ax = pydes.pl.forest(result, getattr(result, table).index[0])
    assert drawn(ax)[1:] == ([], [])
    assert ax.get_xlabel() == "z-score"
    assert_legible(ax)


def test_an_unknown_name_is_refused(sized):
    with pytest.raises(
        pydes.InputError, match=r"no tested set or gene named 'once'\. Did you mean 'ONCE_DOWN'"
    ):
        pydes.pl.forest(sized, "once")


def test_format_1_has_genes_to_draw_but_no_effects_of_sets(format_1, ax):
    gene = format_1.genes.index[0]
    np.testing.assert_allclose(
        drawn(pydes.pl.forest(format_1, gene, ax=ax))[0], format_1.scores.effects.loc[gene]
    )
    for plot in (pydes.pl.forest, pydes.pl.effects):
        with pytest.raises(pydes.InputError, match=r"Give its scores to pydes\.enrich again"):
            plot(format_1, format_1.sets.index[0])


@pytest.fixture(scope="module")
def course():
    flu = pydes.datasets.influenza()
    contrasts = {f"{hour} h": ("hour", hour, 0) for hour in (93, 12, 60)}
    with warnings.catch_warnings(action="ignore", category=pydes.PydesWarning):
        return pydes.enrich(pydes.score(flu, contrasts, study="condition", pair="subject"), "hallmark")


def hours(result):
    return {study: int(study.split()[1]) for study in result.scores.z}


def test_a_trend_has_a_line_a_condition_through_its_effects_in_order(course, assert_legible):
    name = "HALLMARK_INTERFERON_ALPHA_RESPONSE"
    ax = pydes.pl.trend(course, name, x=hours(course))
    rows = course.by_study.query("set == @name").set_index("study")
    lines = {line.get_label(): line.get_xydata() for line in ax.lines}
    for condition in ("symptomatic", "asymptomatic"):
        expected = [[hour, rows["effect"][f"{condition}: {hour} h"]] for hour in (12, 60, 93)]
        np.testing.assert_allclose(lines[condition], expected)
    ends = sorted(segment[:, 1].tolist() for segment in ax.collections[0].get_segments())
    np.testing.assert_allclose(ends, sorted(rows[["low", "high"]].to_numpy().tolist()))
    assert ax.get_title() == "Interferon alpha response"
    assert_legible(ax)


def test_a_trend_takes_some_studies_and_conditions_of_the_users_own(course):
    studies = course.scores.z.columns
    some = pydes.pl.figures.trend(course, "IFI27", {studies[0]: 1, studies[1]: 2})
    assert (list(some.lines["study"]), some.key) == (list(studies[:2]), None)
    own = pydes.pl.figures.trend(course, "IFI27", [1, 1, 1, 2, 2, 2], by=pd.Series([*"abcabc"], studies))
    assert list(own.lines.query("group == 'b'")["study"]) == list(studies[[1, 4]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": {"day 2": 2}}, "no study named 'day 2'"),
        ({"x": [1, 2]}, "It has 2 without names, for 6"),
        ({"x": "hour"}, "x must give a value to each study"),
        ({"x": [*"abcdef"]}, "x must give a number"),
        ({"x": [1] * 6, "by": ["same"] * 6}, "same x as another study"),
    ],
)
def test_a_trend_refuses_places_that_do_not_fit(options, message, course):
    with pytest.raises(pydes.InputError, match=message):
        pydes.pl.trend(course, "IFI27", **options)
