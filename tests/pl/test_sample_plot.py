import numpy as np
import pandas as pd
import pytest
from matplotlib.cbook import boxplot_stats

import pydes
from pydes.pl import figures

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.fixture(scope="module")
def table():
    values = np.random.default_rng(0).standard_t(2, size=(40, 2))
    return pd.DataFrame(values, [f"s{n}" for n in range(40)], ["HALLMARK_DNA_REPAIR", "mine"])


@pytest.fixture(scope="module")
def groups(table):
    return pd.Series(pd.Categorical(["well", "$\\i_$"] * 20, ["well", "$\\i_$"]), table.index, name="group")


def test_samples_are_matched_by_name_and_boxed_in_the_order_of_their_levels(table, groups, assert_legible):
    figure = figures.samples(table, "HALLMARK_DNA_REPAIR", groups[::-1])
    assert (figure.title, figure.ticks) == ("DNA repair", list(groups.cat.categories))
    for box in figure.boxes.itertuples():
        (expected,) = boxplot_stats(table["HALLMARK_DNA_REPAIR"][groups == figure.ticks[box.x]])
        assert [box.low, box.lower, box.middle, box.upper, box.high] == pytest.approx(
            [expected[part] for part in ("whislo", "q1", "med", "q3", "whishi")]
        )
    ax = pydes.pl.samples(table, "mine", by=groups)
    x, y = ax.collections[0].get_offsets().T
    np.testing.assert_array_equal(np.c_[x.round(), y], np.c_[groups.cat.codes, table["mine"]])
    assert_legible(ax)
    assert_legible(pydes.pl.samples(table, table.columns, by=groups))


def test_samples_without_a_group_are_counted(table, groups):
    figure = figures.samples(table, "mine", groups[3:])
    assert list(figure.points["sample"]) == list(table.index[3:])
    assert "3 samples left out" in figure.caption


def test_a_number_of_many_values_is_the_axis(table):
    figure = figures.samples(table, "mine", np.arange(40) + 0.5)
    assert figure.boxes is None
    np.testing.assert_array_equal(figure.points["x"], np.arange(40) + 0.5)


@pytest.mark.parametrize(
    ("by", "message"),
    [("group", "by must give a value"), (["a"], "1 without names"), ({"x": 1}, "names 'x'")],
)
def test_groups_that_do_not_fit_are_refused(by, message, table):
    with pytest.raises(pydes.InputError, match=message):
        pydes.pl.samples(table, "mine", by)
