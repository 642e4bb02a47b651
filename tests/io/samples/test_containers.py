import json

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import zarr
from scipy import sparse

import pydes
from pydes import InputError, PydesWarning
from pydes.io.samples.data_sets import as_expressions
from pydes.notes import Notes
from pydes.scoring.blocks import read_rows

pytestmark = pytest.mark.filterwarnings("ignore:.*zarr v")

SAMPLES, SYMBOLS = ["1-a", "1-b", "2-a", "2-b"], ["TP53", "MYC", "EGFR", "KRAS"]
COUNTS = np.arange(1.0, 17).reshape(4, 4)


def read(data, **options):
    (expression,) = as_expressions(data, notes=Notes(), **options).values()
    return expression


def values_of(expression):
    return read_rows(expression.values, np.arange(len(SAMPLES)))


@pytest.fixture
def adata():
    var = pd.DataFrame({"symbol": SYMBOLS}, [f"ENSG{number:011}.1" for number in range(4)])
    obs = pd.DataFrame({"Group": "old"}, SAMPLES)
    return anndata.AnnData(np.log1p(COUNTS), obs, var, layers={"counts": sparse.csr_matrix(COUNTS)})


def stored(adata, folder, kind):
    getattr(adata, f"write_{kind}")(folder / f"a.{kind}")
    return folder / f"a.{kind}"


@pytest.mark.parametrize("kind", ["h5ad", "zarr"])
def test_a_stored_anndata_is_opened_but_not_read(adata, tmp_path, kind):
    adata.uns.update(design="~ cell + dex", X_scale="log")
    found = read(stored(adata, tmp_path, kind), layer="counts", gene_id="symbol")
    assert isinstance(found.values, anndata.abc.CSRDataset)
    assert not isinstance(found.layers["X"], np.ndarray)
    assert (found.genes.tolist(), found.matrix, found.design) == (SYMBOLS, "counts", "~ cell + dex")
    assert (found.scale, read(adata).scale) == (None, "log")
    np.testing.assert_array_equal(values_of(found), COUNTS)


def test_a_sheet_overrides_obs_without_changing_the_anndata(adata):
    sheet = pd.DataFrame({"group": list("abba"), "sample": SAMPLES})
    assert read(adata, samples=sheet[::-1]).samples.to_dict("list") == sheet.to_dict("list")
    assert adata.obs.columns.tolist() == ["Group"]
    with pytest.raises(InputError, match="among 'X', 'counts'"):
        read(adata, layer="count")


def test_a_layer_is_for_the_data_sets_that_have_layers(adata):
    table = pd.DataFrame(COUNTS.T, adata.var_names, SAMPLES)
    found = as_expressions({"a": adata, "b": table}, layer="counts", notes=Notes())
    np.testing.assert_array_equal([values_of(it) for it in found.values()], [COUNTS, COUNTS])
    with pytest.raises(InputError, match="has no layer 'counts'"):
        read(table, layer="counts")


@pytest.mark.parametrize("is_sparse", [False, True])
def test_an_h5ad_from_before_anndata_0_7_has_its_labels_and_not_their_codes(tmp_path, is_sparse):
    def records(index, **columns):
        return np.rec.fromarrays([np.array(index, "S"), *columns.values()], names=["index", *columns])

    with h5py.File(tmp_path / "old.h5ad", "w") as file:
        file["obs"] = records(SAMPLES, week=np.int8([0, 1, 2, 1]))
        file["var"], file["raw.var"] = records(SYMBOLS[:2]), records(SYMBOLS)
        file["uns/week_categories"], file["X"] = np.array(["1", "2", "3"], "S"), COUNTS[:, :2]
        if is_sparse:
            matrix, group = sparse.csr_matrix(COUNTS), file.create_group("raw.X")
            group.attrs.update(h5sparse_format="csr", h5sparse_shape=matrix.shape)
            group.update(data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)
        else:
            file["raw.X"] = COUNTS
    found = read(tmp_path / "old.h5ad", layer="raw")
    assert found.samples["week"].to_dict() == dict(zip(SAMPLES, "1232", strict=True))
    assert found.genes.tolist() == SYMBOLS
    np.testing.assert_array_equal(values_of(found), COUNTS)


def test_a_backed_anndata_with_layers_and_no_x(adata, tmp_path):
    adata.X = None
    backed = anndata.read_h5ad(stored(adata, tmp_path, "h5ad"), backed="r")
    np.testing.assert_array_equal(values_of(read(backed, layer="counts")), COUNTS)
    with pytest.raises(InputError, match="among 'counts'"):
        read(backed)


@pytest.mark.parametrize("kind", ["backed", "h5ad", "zarr"])
def test_raw_has_its_own_genes_when_backed_or_lazy(adata, tmp_path, kind):
    if kind != "backed" and not hasattr(anndata.experimental, "read_lazy"):
        pytest.skip("anndata reads lazily from 0.12 on")
    adata.raw = anndata.AnnData(adata.layers["counts"], adata.obs, adata.var)
    path = stored(adata[:, :2].copy(), tmp_path, "zarr" if kind == "zarr" else "h5ad")
    opened = anndata.read_h5ad(path, backed="r") if kind == "backed" else anndata.experimental.read_lazy(path)
    found = read(opened, layer="raw", gene_id="symbol")
    assert found.genes.tolist() == SYMBOLS
    np.testing.assert_array_equal(values_of(found), COUNTS)


@pytest.mark.parametrize("options", [{"layer": "absent"}, {"gene_id": "absent"}, {}])
def test_a_refused_h5ad_is_closed_while_its_error_is_still_held(adata, tmp_path, options):
    path = stored(adata, tmp_path, "h5ad")
    with pytest.raises(InputError, match="absent") as held:
        pydes.score(path, ("absent", "a", "b"), **options)
    adata.write_h5ad(path)
    assert held.tb is not None


def test_a_chunk_that_a_zarr_lacks_is_zeros_and_is_named(adata, tmp_path):
    path = tmp_path / "a.zarr"
    adata.write_zarr(path, chunks=(2, 3))
    assert zarr.open_group(path)["X"].chunks == (2, 3)
    next(file for name in ("1.1", "1/1", "c/1/1") if (file := path / "X" / name).exists()).unlink()
    with pytest.warns(PydesWarning, match=r"\('rows 3-4, columns 4-4'\)"):
        found = read(path)
    np.testing.assert_array_equal(values_of(found), np.where(np.isin(COUNTS, [12, 16]), 0, adata.X))


def test_a_zarr_that_would_unpickle_is_refused(tmp_path):
    (tmp_path / "a.zarr" / "X").mkdir(parents=True)
    (tmp_path / "a.zarr" / "X" / ".zarray").write_text(json.dumps({"filters": [{"id": "pickle"}]}))
    with pytest.raises(InputError, match="pickled"):
        read(tmp_path / "a.zarr")
