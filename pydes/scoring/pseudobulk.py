"""Sums the counts of cells into samples, holding a few blocks of the matrix at a time."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy import sparse

from pydes import progress
from pydes.compiled import kernel
from pydes.scoring.blocks import Block, blocks, sliceable


def sum_cells(matrix: Any, sample_of: np.ndarray, n_samples: int) -> np.ndarray:
    """Samples x genes totals of a cells x genes matrix. A cell whose sample is -1 is skipped."""
    matrix = sliceable(matrix)
    totals = np.zeros((n_samples, matrix.shape[1]))
    wanted = [block for block in blocks(matrix) if np.any(sample_of[block.rows] >= 0)]
    sample_of = sample_of.astype(np.int32)  # half the cache
    adding: Future[None] | None = None
    # One block is added while the next is read.
    with ThreadPoolExecutor(1) as adder, progress.step("Summing cells", len(wanted)) as advance:
        for block in wanted:
            piece = block.read(matrix)
            if adding:
                adding.result()
            adding = adder.submit(_add, totals, block, piece, sample_of[block.rows])
            advance()
        if adding:
            adding.result()
    return totals


def _add(totals: np.ndarray, block: Block, piece: Any, sample_of: np.ndarray) -> None:
    if not sparse.issparse(piece):
        for sample in np.unique(sample_of[sample_of >= 0]):
            totals[sample, block.genes] += piece[sample_of == sample].sum(axis=0, dtype=float)
    elif piece.format == "csr":
        # Taking a sample's cells together keeps its totals in the processor's cache.
        cells = np.argsort(sample_of, kind="stable")[np.sum(sample_of < 0) :]
        _add_cells(totals, block.genes.start, piece.data, piece.indices, piece.indptr, sample_of, cells)
    else:
        _add_genes(totals, block.genes.start, piece.data, piece.indices, piece.indptr, sample_of)


@kernel
def _add_cells(
    totals: np.ndarray,
    first_gene: int,
    counts: np.ndarray,
    genes: np.ndarray,
    offsets: np.ndarray,
    sample_of: np.ndarray,
    cells: np.ndarray,
) -> None:
    # Unsigned indices spare a check for negative ones on every entry.
    for cell in cells:
        total = totals[sample_of[cell], first_gene:]
        for entry in range(np.uint64(offsets[cell]), np.uint64(offsets[cell + 1])):
            total[np.uint64(genes[entry])] += counts[entry]


@kernel
def _add_genes(
    totals: np.ndarray,
    first_gene: int,
    counts: np.ndarray,
    cells: np.ndarray,
    offsets: np.ndarray,
    sample_of: np.ndarray,
) -> None:
    total = np.zeros(len(totals) + 1)  # skipped cells, at -1, land on the spare last place
    for gene in range(len(offsets) - 1):
        for entry in range(np.uint64(offsets[gene]), np.uint64(offsets[gene + 1])):
            total[sample_of[np.uint64(cells[entry])]] += counts[entry]
        for sample in range(len(totals)):
            totals[sample, first_gene + gene] += total[sample]
            total[sample] = 0
