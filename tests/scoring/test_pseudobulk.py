import tracemalloc

import anndata
import dask.array
import h5py
import numpy as np
import pytest
import zarr
from numpy.testing import assert_array_equal
from scipy import sparse

from pydes import InputError
from pydes.scoring import blocks
from pydes.scoring.pseudobulk import sum_cells

COUNTS = np.random.default_rng(0).poisson(0.4, (300, 90)).astype(np.float32)
COUNTS[:3] = COUNTS[-3:] = COUNTS[:, -2:] = 0
LAYOUTS = {"dense": np.asarray, "csr": sparse.csr_matrix, "csc": sparse.csc_matrix}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_VALUES", 2000)


@pytest.fixture(params=["memory", "h5", "zarr", "dask rows", "dask genes", "dask tiles"])
def store(request, tmp_path):
    def on_disk(group, matrix):
        anndata.io.write_elem(group, "X", matrix)
        return anndata.io.sparse_dataset(group["X"]) if sparse.issparse(matrix) else group["X"]

    chunks = {"dask rows": (70, -1), "dask genes": (-1, 40), "dask tiles": (110, 40)}
    with h5py.File(tmp_path / "cells.h5", "w") as file:
        yield {
            "memory": lambda matrix: matrix,
            "h5": lambda matrix: on_disk(file, matrix),
            "zarr": lambda matrix: on_disk(zarr.open_group(tmp_path / "cells.zarr", mode="w"), matrix),
        }.get(
            request.param, lambda matrix: dask.array.from_array(matrix, chunks[request.param], asarray=False)
        )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_storage_gives_the_same_sums_and_rows(store, layout):
    matrix = store(LAYOUTS[layout](COUNTS))
    sample_of = np.random.default_rng(1).integers(-1, 7, len(COUNTS))
    assert_array_equal(
        sum_cells(matrix, sample_of, 7), [COUNTS[sample_of == it].sum(axis=0) for it in range(7)]
    )
    rows = np.array([299, 4, 150, 71])
    assert_array_equal(blocks.read_rows(matrix, rows), COUNTS[rows])
    assert blocks.peek(matrix).mean() == pytest.approx(COUNTS.mean(), rel=0.05)


@pytest.mark.parametrize("layout", [*LAYOUTS.values(), sparse.coo_array])
def test_small_integers_do_not_overflow(layout):
    matrix = layout(np.full((500, 3), 200, np.uint8))
    assert_array_equal(sum_cells(matrix, np.zeros(500, int), 1), [[100_000] * 3])


def test_sparse_counts_are_never_made_dense(monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_VALUES", 10**9)
    matrix = sparse.eye(20_000, format="csr")
    sample_of = np.arange(20_000) % 4
    sum_cells(matrix[:4], sample_of[:4], 4)
    tracemalloc.start()
    totals = sum_cells(matrix, sample_of, 4)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert totals.sum() == 20_000
    assert peak < 10e6


def test_a_dense_store_with_tall_chunks_is_read_in_small_whole_chunks():
    matrix = zarr.array(COUNTS, chunks=(200, 8))
    shapes = {block.read(matrix).shape for block in blocks.blocks(matrix)}
    assert shapes == {(200, 8), (100, 8), (200, 2), (100, 2)}
    assert_array_equal(sum_cells(matrix, np.zeros(300, int), 1)[0], COUNTS.sum(axis=0))


def test_a_damaged_file_is_refused(tmp_path):
    with h5py.File(tmp_path / "cells.h5", "w") as file:
        anndata.io.write_elem(file, "X", sparse.csr_matrix(COUNTS))
        file["X/indices"][100] = 10**6
        with pytest.raises(InputError, match="damaged"):
            sum_cells(anndata.io.sparse_dataset(file["X"]), np.zeros(300, int), 1)
