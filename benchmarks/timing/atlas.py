"""Pseudobulk from a backed h5ad file of a million cells, beside only reading that file."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import sparse

import pydes
from benchmarks.harness import Figure, against, in_turns, peak_megabytes
from pydes import progress

N_GENES, N_DONORS, N_CELL_TYPES = 20_000, 24, 10
CELLS_A_BLOCK = 10_000
DESIGN = {"contrast": ("group", "stim", "ctrl"), "study": "cell_type", "replicate": "donor"}


def write_atlas(path: Path, n_cells: int) -> None:
    """About 500 genes a cell, and cells in random order, which is the hard case for summing them."""
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame(
        {
            "group": pd.Categorical.from_codes(rng.integers(2, size=n_cells), ["ctrl", "stim"]),
            "cell_type": pd.Categorical(rng.integers(N_CELL_TYPES, size=n_cells)),
            "donor": pd.Categorical(rng.integers(N_DONORS, size=n_cells)),
        },
        index=[f"cell{cell}" for cell in range(n_cells)],
    )
    anndata.AnnData(obs=sheet, var=pd.DataFrame(index=[f"G{gene}" for gene in range(N_GENES)])).write_h5ad(
        path
    )
    rates = rng.lognormal(-4.8, 1.6, N_GENES)
    cells = sparse.vstack(
        [sparse.csr_matrix(rng.poisson(rates, (500, N_GENES)), dtype=np.float32) for _ in range(4)]
    )
    with h5py.File(path, "a") as file:
        anndata.io.write_elem(file, "X", cells[:0], dataset_kwargs={"chunks": (2**18,)})
        for _ in range(n_cells // CELLS_A_BLOCK):
            anndata.io.sparse_dataset(file["X"]).append(cells[rng.integers(2000, size=CELLS_A_BLOCK)])


def read_through(path: Path) -> None:
    """What any analysis of the file must do: read the sheet, and every block of the matrix."""
    atlas = anndata.read_h5ad(path, backed="r")
    for _ in atlas.chunked_X(CELLS_A_BLOCK):
        pass
    atlas.file.close()


def run(n_cells: int = 1_000_000) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, progress.silenced():
        path = Path(folder) / "atlas.h5ad"
        write_atlas(path, n_cells)
        work = f"{n_cells:,} cells x {N_GENES:,} genes, from h5ad ({path.stat().st_size / 1e9:.1f} GB) to z"
        reading, scoring = in_turns(
            lambda: read_through(path), lambda: pydes.score(path, **DESIGN), repeats=7
        )
        detail = against(scoring, reading)
        yield Figure(
            work, "time over that of reading the file", scoring / reading, at_most=1.5, detail=detail
        )
        memory = peak_megabytes(f"import pydes; pydes.score({str(path)!r}, **{DESIGN!r})")
        yield Figure(work, "peak memory, MB", memory, at_most=2000)
