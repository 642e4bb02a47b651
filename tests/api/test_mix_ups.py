"""Inputs that could be read in two ways, one of them wrong: each is read rightly, or refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pydes
from pydes import InputError, PydesWarning
from tests.scoring.cohorts import CONTRAST, cohort, with_values

DATA = cohort()
TABLE, SHEET = DATA.to_df().T, DATA.obs.rename_axis("barcode")
NUMBERED = TABLE.set_axis(range(1, len(SHEET) + 1), axis="columns")
ENTREZ = [str(gene) for gene in np.random.default_rng(0).choice(10**5, 3000, replace=False) + 1]


def z_of(data, samples=None, **options):
    return pydes.score(data, CONTRAST, samples=samples, study="site", **options).z


def test_each_lab_keeps_its_own_sheet_though_the_other_names_more_samples():
    labs, sheets = {"A": TABLE, "B": TABLE**1.1}, {"A": SHEET[:-1], "B": SHEET[::-1].set_axis(SHEET.index)}
    assert_allclose(z_of(labs, list(sheets.values())), z_of(labs, sheets))


def test_sheets_out_of_order_are_told_by_their_names():
    labs, sheets = [TABLE, TABLE.add_prefix("b") ** 1.1], [SHEET, SHEET.rename("b{}".format)]
    assert_allclose(z_of(labs, sheets[::-1]), z_of(labs, sheets))


def test_two_sheets_for_one_data_set_are_refused():
    with pytest.raises(InputError, match="Several sample sheets"):
        z_of(TABLE, [SHEET, SHEET[::-1].set_axis(SHEET.index)])


@pytest.mark.parametrize("rival", ["No.", "sample_order"])
def test_two_columns_that_number_the_samples_differently(rival):
    sheet = SHEET.assign(ID=NUMBERED.columns).sort_values("tissue").reset_index(drop=True)
    sheet.insert(0, rival, NUMBERED.columns)
    with pytest.raises(InputError, match=rf"{rival}', 'ID' each hold.*'sample'"):
        z_of(NUMBERED, sheet)
    assert_allclose(z_of(NUMBERED, sheet.rename(columns={"ID": "Sample ID"})), z_of(DATA))


def test_a_column_of_mates_never_names_the_samples():
    sheet = SHEET.assign(sample_mate=SHEET.index[np.arange(len(SHEET)) ^ 1], file=SHEET.index + ".bam")
    assert_allclose(z_of(TABLE, sheet.rename_axis(None)), z_of(DATA))
    with pytest.raises(InputError, match="different rows"):
        z_of(TABLE, sheet)


@pytest.mark.parametrize("first", [0, 1])
def test_numbered_rows_give_way_to_a_column_of_genes(first):
    data = DATA.copy()
    data.var = pd.DataFrame({"GeneID": DATA.var_names}, (np.arange(DATA.n_vars) + first).astype(str))
    assert z_of(data).index.equals(z_of(DATA).index)


def test_row_numbers_are_not_taken_for_entrez_identifiers():
    z = pd.DataFrame(np.random.default_rng(0).normal(0, 1.5, (3000, 2)), ENTREZ, ["A", "B"])
    z = z.set_axis([*map(str, range(1, 1000, 3)), *(f"9{gene}000" for gene in ENTREZ[333:])])
    places = {f"set{start}": list(range(start, 3000, 30)) for start in range(1, 20)}
    sets = {name: z.index[members] for name, members in places.items()}
    assert len(pydes.enrich(z, sets).sets) == 19
    assert len(pydes.enrich(z, {"long known": range(1, 60)}).sets) == 1
    with pytest.raises(InputError, match="ids2indices"):
        pydes.enrich(z, places)
    with pytest.raises(InputError, match=r"data's genes .* are row numbers"):
        pydes.enrich(z.reset_index(drop=True), sets)


def test_tables_are_not_joined_on_loci_that_each_assembly_numbers_anew():
    z = pd.Series(np.random.default_rng(0).normal(0, 1.5, 500)).add_prefix("G")
    tables = {
        name: pd.DataFrame(
            {"test_id": [f"XLOC_{row:06}" for row in range(len(it))], "gene": it.index, "z": it.to_numpy()}
        )
        for name, it in {"A": z, "B": (z + 0.1)[1:]}.items()
    }
    assert_allclose(pydes.read_results(tables).z["B"][z.index[1:]], z[1:] + 0.1)


@pytest.mark.parametrize("logged", [slice(1), slice(None, None, 2)])
def test_logged_samples_among_linear_ones_are_refused(logged):
    values = 2**DATA.X * 10
    values[logged] = DATA.X[logged]
    with pytest.raises(InputError, match="look like logs"):
        z_of(with_values(DATA, values))


@pytest.mark.parametrize("form", [lambda x: x + 15, lambda x: 2**x * 1e4, lambda x: np.rint(2**x * 1e4)])
def test_zeros_far_below_all_other_values_are_not_measured(form):
    gaps = np.random.default_rng(0).random(DATA.shape) < 0.1
    zeros = with_values(DATA, np.where(gaps, 0, form(DATA.X)))
    scale = "log" if zeros.X.max() < 40 else "linear"
    expected = z_of(with_values(DATA, np.where(gaps, np.nan, form(DATA.X))), scale=scale)
    for stated in (None, scale):
        pd.testing.assert_frame_equal(z_of(zeros, scale=stated), expected)
    assert (
        z_of(with_values(DATA, np.where(gaps[0], 0, form(DATA.X)))).count().tolist() == [np.sum(~gaps[0])] * 2
    )


def test_zeros_among_small_values_are_measurements():
    values = np.log2(np.random.default_rng(0).poisson(2, DATA.shape) + 1)
    effects = pydes.score(with_values(DATA, values), CONTRAST).effects.iloc[:, 0]
    assert_allclose(effects, values[::2].mean(axis=0) - values[1::2].mean(axis=0), atol=1e-12)


def test_a_study_that_moves_as_a_whole_is_doubted():
    shifted = (DATA.obs["tissue"] == "tumor") & (DATA.obs["site"] == DATA.obs["site"].iloc[0])
    scores = pydes.score(with_values(DATA, DATA.X - 3 * shifted.to_numpy()[:, None]), CONTRAST, study="site")
    with pytest.warns(PydesWarning, match="go down, as when the two groups were not normalised"):
        pydes.enrich(scores, {"some": DATA.var_names[:30]})


def test_a_contrast_with_no_order_is_refused():
    with pytest.raises(InputError, match="contrast must be"):
        pydes.score(DATA, set(CONTRAST), study="site")
