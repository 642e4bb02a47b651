from dataclasses import replace

import anndata
import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import pydes
from pydes import InputError


@pytest.fixture(scope="module")
def simulated():
    """One study alone opposes the rest in set_5."""
    simulated = pydes.simulate.expression()
    adata = simulated.data
    signs = np.where(adata.obs["study"] == "study_4", -1.5, 1.5) * (adata.obs["group"] == "test").to_numpy()
    adata.X[:, adata.var_names.isin(simulated.gene_sets["set_5"][:30])] += signs[:, None]
    return simulated


@pytest.fixture(scope="module")
def result(simulated):
    scores = pydes.score(simulated.data, ("group", "test", "reference"), study="study", pair="donor")
    overlapping = simulated.gene_sets["set_1"][:12] + simulated.gene_sets["set_30"][:10]
    return pydes.enrich(scores, simulated.gene_sets | {"part of set_1": overlapping})


def assert_same(loaded, result):
    for table in (
        "findings",
        "effects",
        "sets",
        "genes",
        "drivers",
        "notes",
        "studies",
        "states",
        "directions",
        "agreement",
        "by_study",
        "overall",
        "collections",
    ):
        assert_frame_equal(getattr(loaded, table), getattr(result, table), check_exact=True, obj=table)
    assert loaded.model.to_json() == result.model.to_json()
    assert (loaded.options, loaded.beyond_noise) == (result.options, result.beyond_noise)
    again = pydes.enrich(loaded.scores, loaded.members)
    assert_frame_equal(again.sets, result.sets, rtol=1e-10)


def test_a_written_result_loads_whole(result, tmp_path):
    folder = result.write(tmp_path / "result")
    promised = {"sets", "genes", "drivers", "scores", "effects"}
    assert promised <= {file.stem for file in folder.glob("*.tsv")}
    assert (folder / "report.html").is_file()
    assert_same(pydes.load(folder), result)


def test_an_annotated_h5ad_loads_whole(result, simulated, tmp_path):
    adata = simulated.data.copy()
    result.annotate(adata)
    adata.write_h5ad(tmp_path / "annotated.h5ad")
    stored = anndata.read_h5ad(tmp_path / "annotated.h5ad")
    np.testing.assert_array_equal(stored.var["pydes_probability"], result.genes["probability"])
    assert_same(pydes.load(stored), result)


def test_leave_one_out_shows_the_study_that_carries_a_finding(result):
    still_called = result.leave_one_out() <= 0.05
    assert still_called.loc["set_5"].to_dict() == {f"study_{n}": n != 4 for n in range(1, 5)}
    assert still_called.loc["set_1"].all()


def test_leave_one_out_is_a_new_analysis_of_the_other_studies(simulated, result):
    scores = result.scores
    scores = replace(scores, z=scores.z.mask(np.random.default_rng(0).random(scores.z.shape) < 0.3))
    whole = pydes.enrich(scores, simulated.gene_sets)
    left_out = whole.leave_one_out()
    for study in scores.z.columns:
        again = pydes.enrich(scores[scores.z.columns.drop(study)], simulated.gene_sets).sets
        verdicts = whole.sets["verdict"][again.index]
        expected = again["verdict_qvalue"].where(verdicts != "", again["qvalue"])
        comparable = (verdicts == "") | (verdicts == again["verdict"])
        assert (verdicts[comparable] == "reverses").sum() >= 4
        np.testing.assert_allclose(left_out[study][again.index][comparable], expected[comparable], rtol=1e-4)


def test_leave_one_out_needs_a_study_to_spare(result):
    with pytest.raises(InputError, match="at least 2 studies"):
        pydes.enrich(result.scores.z.iloc[:, :1], result.members).leave_one_out()


def test_sets_that_share_drivers_share_a_group(result):
    assert result.sets["group"][["part of set_1", "set_1", "set_2"]].tolist() == ["set_1", "set_1", "set_2"]


def test_directions_and_agreement(result):
    assert np.sign(result.directions.loc["set_5"]).tolist() == [1, 1, 1, -1]
    np.testing.assert_allclose(result.agreement, result.scores.z.corr())
