import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import pydes
from pydes import InputError
from tests.scoring.cohorts import noted, with_values

CONTRAST = ("group", "stim", "ctrl")
KEYS = ["cell_type", "donor", "group"]


@pytest.fixture
def cells():
    """Twenty cells for each of 2 cell types, 6 donors and 2 groups, shuffled."""
    rng = np.random.default_rng(0)
    sheet = pd.MultiIndex.from_product([["B", "CD4/CD8"], range(6), ["stim", "ctrl"], range(20)])
    sheet = sheet.to_frame(index=False, name=[*KEYS, "cell"]).sample(frac=1, random_state=0).rename(index=str)
    counts = sparse.csr_matrix(
        rng.poisson(rng.lognormal(-0.5, 0.7, 150), (len(sheet), 150)).astype(np.float32)
    )
    return anndata.AnnData(counts, obs=sheet, var=pd.DataFrame(index=[f"G{gene}" for gene in range(150)]))


def score(data, **options):
    return pydes.score(data, CONTRAST, **{"study": "cell_type", "replicate": "donor"} | options)


def by_hand(cells, **options):
    sums = cells.to_df().groupby([cells.obs[key] for key in KEYS]).sum()
    sheet = sums.index.to_frame(index=False).rename(index="S{}".format)
    return score(sums.set_axis(sheet.index).T, samples=sheet, replicate=None, **options)


def test_a_replicate_in_both_groups_is_a_pair_and_one_donor_in_every_cell_type(cells):
    scores = score(cells)
    assert_allclose(scores.z, by_hand(cells, pair="donor").z, atol=1e-9)
    assert scores.design["n_pairs"].tolist() == [6, 6]
    assert_array_equal(scores.noise[0].units, scores.noise[1].units)


def test_cases_and_controls_are_unpaired_but_still_shared_between_cell_types(cells):
    cells = cells[(cells.obs["donor"] < 3) == (cells.obs["group"] == "stim")].copy()
    scores = score(cells)
    assert_allclose(scores.z, by_hand(cells).z, atol=1e-9)
    assert_array_equal(scores.noise[0].units, scores.noise[1].units)


def test_one_donor_in_both_groups_does_not_cost_all_the_others(cells):
    keep = ((cells.obs["donor"] < 3) == (cells.obs["group"] == "stim")) | (cells.obs["donor"] == 0)
    scores = score(cells[keep])
    assert scores.design.loc["B", ["n_test", "n_reference", "n_pairs"]].tolist() == [3, 4, 0]
    assert len(scores.noise[0].units) == 6


def test_libraries_as_replicates_and_donors_as_pairs(cells):
    cells.obs["library"] = cells.obs["donor"].astype(str) + cells.obs["group"]
    assert_allclose(score(cells, replicate="library", pair="donor").z, score(cells).z, atol=1e-9)


def test_controls_shared_by_every_perturbation(cells):
    cells.obs["cell_type"] = cells.obs["cell_type"].where(cells.obs["group"] == "stim")
    assert score(cells).design["n_pairs"].to_dict() == {"B": 6, "CD4/CD8": 6}


def test_thin_donors_and_thin_cell_types_are_left_out_and_named(cells):
    sheet = cells.obs
    spare = (sheet["cell_type"] == "B") & (sheet["group"] == "stim") & (sheet["cell"] >= 9)
    scores = score(cells[~(spare & (sheet["donor"] == 0))])
    assert scores.design["n_pairs"].tolist() == [5, 6]
    assert noted(scores, "fewer than 10 cells")["examples"].item() == "'0, B, stim'"
    assert noted(scores, "no mate")["examples"].item() == "'0, B, ctrl'"

    scores = score(cells[~(spare & (sheet["donor"] < 4))])
    assert scores.z.columns.tolist() == ["CD4/CD8"]
    assert noted(scores, "2 of its 6 donors")["study"].item() == "B"
    with pytest.raises(InputError, match="lower min_cells"):
        score(cells, min_cells=21)


def test_a_cell_type_with_almost_no_reads_is_left_out(cells):
    counts = cells.X.toarray()
    faint = (cells.obs["cell_type"] == "B").to_numpy()
    counts[faint] = np.eye(150)[cells.obs["cell"][faint]]
    scores = score(with_values(cells, counts))
    assert scores.z.columns.tolist() == ["CD4/CD8"]
    assert noted(scores, "no gene has enough counts")["study"].item() == "B"


@pytest.mark.parametrize("suffix", ["h5ad", "zarr"])
@pytest.mark.parametrize("layout", ["tocsr", "tocsc", "toarray"])
def test_files_give_the_same_scores(cells, tmp_path, suffix, layout):
    path = tmp_path / f"cells.{suffix}"
    with anndata.settings.override(allow_write_nullable_strings=True):  # as pandas 3 has
        getattr(with_values(cells, getattr(cells.X, layout)()), f"write_{suffix}")(path)
    expected = score(cells).z
    assert_array_equal(score(path).z, expected)
    assert_array_equal(score(anndata.experimental.read_lazy(path)).z, expected)
    if suffix == "h5ad":
        assert_array_equal(score(anndata.read_h5ad(path, backed="r")).z, expected)


def normalised(cells):
    counts = cells.X.toarray()
    return np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("pair", [None, "donor"])
@pytest.mark.parametrize("form", ["counts", "log", "scaled"])
def test_cells_as_samples_are_refused(cells, form, pair):
    logs = normalised(cells)
    values = {"counts": cells.X, "log": logs, "scaled": (logs - logs.mean(axis=0)) / logs.std(axis=0)}[form]
    with pytest.raises(InputError, match=r"look like single cells.*replicate="):
        score(with_values(cells, values), replicate=None, pair=pair)


def test_a_large_bulk_cohort_with_many_silent_genes_is_not_taken_for_cells(cells):
    rng = np.random.default_rng(0)
    bulk = with_values(cells, sparse.csr_matrix(rng.poisson(rng.lognormal(-1, 4, 150), cells.shape)))
    assert score(bulk, replicate=None).design["n_test"].tolist() == [120, 120]


@pytest.mark.parametrize("scale", [None, "counts", "log"])
def test_summing_logs_is_refused_and_the_counts_are_pointed_out(cells, scale):
    logs = with_values(cells, normalised(cells))
    logs.layers["normalised"], logs.layers["raw"] = logs.X, cells.X
    with pytest.raises(InputError, match="layer='raw'"):
        score(logs, scale=scale)
    assert_array_equal(score(logs, layer="raw").z, score(cells).z)


def test_missing_values_are_not_taken_for_dropouts(cells):
    rng = np.random.default_rng(0)
    proteins = with_values(
        cells, np.where(rng.random(cells.shape) < 0.5, np.nan, rng.normal(25, 2, cells.shape))
    )
    assert score(proteins, replicate=None).design["n_test"].tolist() == [120, 120]


def test_thin_rows_pass_on_the_user_s_word_that_each_is_a_replicate(cells):
    logs = with_values(cells, normalised(cells))
    logs.obs["well"] = logs.obs_names
    design = score(logs, replicate="well", min_cells=1).design
    assert design.loc["B", ["scale", "n_test"]].tolist() == ["log", 120]


def test_one_normalised_batch_among_counts_is_refused(cells):
    mixed = np.where((cells.obs["donor"] == 4).to_numpy()[:, None], normalised(cells), cells.X.toarray())
    with pytest.raises(InputError, match=r"'4, B, ctrl'.* look normalised"):
        score(with_values(cells, mixed))


def test_a_covariate_of_cells_is_refused(cells):
    with pytest.raises(InputError, match="covariate cell differs between the cells"):
        score(cells, covariates="cell")


def test_cells_of_no_type_are_not_shared_controls():
    cells = pydes.simulate.single_cells().data
    typed = np.arange(cells.n_obs) % 7 > 0
    cells.obs["study"] = cells.obs["study"].where(typed)
    everything, annotated = (
        pydes.score(data, ("group", "test", "reference"), study="study", replicate="donor")
        for data in (cells, cells[typed])
    )
    np.testing.assert_array_equal(everything.z, annotated.z)
