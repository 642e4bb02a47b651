"""What every plot of an enrichment promises."""

import inspect
import subprocess
import sys

import matplotlib
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import pydes

PLOTS = ["effects", "top_sets", "directions", "set_heatmap", "study_pair", "z_histograms", "agreement", "qq"]
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.mark.parametrize("plot", PLOTS)
@pytest.mark.parametrize("case", ["nothing", "awkward", "crowded"])
def test_a_new_figure_is_legible(plot, case, request, assert_legible):
    assert_legible(getattr(pydes.pl, plot)(request.getfixturevalue(case)))


@pytest.mark.parametrize("plot", ["effects", "directions", "set_heatmap", "agreement"])
def test_many_studies_are_legible_on_given_axes(plot, crowded, ax, assert_legible):
    assert_legible(getattr(pydes.pl, plot)(crowded, ax=ax))


@pytest.mark.parametrize("plot", PLOTS)
def test_a_plot_touches_nothing_but_its_axes(plot, found):
    figure = Figure((12, 6))
    ax, neighbour = figure.subplots(1, 2)
    settings, place, sets = dict(matplotlib.rcParams.copy()), neighbour.get_position(), found.sets.copy()

    assert getattr(pydes.pl, plot)(found, ax=ax) is ax
    assert figure.axes == [ax, neighbour]
    assert neighbour.get_position().bounds == place.bounds
    assert pyplot.get_fignums() == []
    assert dict(matplotlib.rcParams.copy()) == settings
    assert found.sets.equals(sets)


def test_two_plots_fit_across_a_journal_page(found, assert_legible):
    with matplotlib.rc_context({"font.size": 8}):
        left, right = Figure((7.2, 4), layout="constrained").subplots(1, 2)
        pydes.pl.top_sets(found, 10, ax=left)
        assert_legible(pydes.pl.set_heatmap(found, max_genes=25, ax=right))


@pytest.mark.parametrize(
    ("size", "layout"), [((7.2, 6), "constrained"), ((10, 8), "constrained"), ((10, 8), None)]
)
@pytest.mark.parametrize("plots", [PLOTS[:4], PLOTS[4:]], ids=["sets", "studies"])
def test_four_plots_share_a_figure(plots, size, layout, awkward, assert_legible):
    figure = Figure(size, layout=layout)
    for plot, ax in zip(plots, figure.subplots(2, 2).flat, strict=True):
        getattr(pydes.pl, plot)(awkward, ax=ax)
    assert_legible(ax)


def test_names_give_way_when_the_axes_shrink_and_return_when_they_grow(
    found, ax, drawn_texts, assert_legible
):
    pydes.pl.agreement(found, ax=ax)
    at_first = [text for text, _ in drawn_texts(ax)]
    whole = ax.get_position()
    ax.set_position((0.3, 0.1, 0.08, 0.8))
    assert_legible(ax)
    assert len(drawn_texts(ax)) < len(at_first)
    ax.set_position(whole)
    assert [text for text, _ in drawn_texts(ax)] == at_first


def test_plots_draw_in_a_subfigure(found):
    figure = Figure((14, 7), layout="constrained")
    left, right = (part.add_subplot() for part in figure.subfigures(1, 2))
    pydes.pl.directions(found, ax=left)
    pydes.pl.set_heatmap(found, ax=right)
    figure.draw_without_rendering()
    assert left.get_tightbbox().x1 <= right.get_tightbbox().x0


@pytest.mark.parametrize("plot", PLOTS)
def test_a_wrong_kind_of_result_is_refused(plot, found):
    with pytest.raises(pydes.InputError, match=r"needs the result of pydes\.enrich"):
        getattr(pydes.pl, plot)(found.sets)
    assert pyplot.get_fignums() == []


def test_figures_are_described_without_matplotlib():
    code = """import sys, pydes.bridge.calls, pydes.pl.figures as figures
[getattr(figures, name) for name in figures.__all__]
assert "matplotlib" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_plot_has_the_help_and_the_arguments_of_its_figure():
    assert list(inspect.signature(pydes.pl.forest).parameters) == ["result", "name", "max_q", "ax"]
    assert "95% interval" in pydes.pl.forest.__doc__
