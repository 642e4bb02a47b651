"""Sums the counts of cells into samples, holding a few blocks of the matrix at a time."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from itertools import cycle
from typing import Any

import numpy as np
from scipy import sparse

from pydes import progress
from pydes.compiled import kernel
from pydes.scoring.blocks import Block, Room, blocks, sliceable


class _Lane:
    """A thread that reads and adds every other block. Its own totals keep the order of additions fixed."""

    def __init__(self, matrix: Any, n_samples: int) -> None:
        self.matrix, self.totals = matrix, np.zeros((n_samples, matrix.shape[1]))
        self.room: Room = {}
        self.thread = ThreadPoolExecutor(1)

    def start(self, block: Block, sample_of: np.ndarray) -> Future[None]:
        def read_and_add() -> None:
            _add(self.totals, block, block.read(self.matrix, self.room), sample_of[block.rows])

        return self.thread.submit(copy_context().run, read_and_add)  # the context holds progress's listener


def sum_cells(matrix: Any, sample_of: np.ndarray, n_samples: int) -> np.ndarray:
    """Samples x genes totals of a cells x genes matrix. A cell whose sample is -1 is skipped."""
    matrix = sliceable(matrix)
    wanted = [block for block in blocks(matrix) if np.any(sample_of[block.rows] >= 0)]
    sample_of = sample_of.astype(np.int32)  # half the cache
    lanes = first, second = _Lane(matrix, n_samples), _Lane(matrix, n_samples)
    try:
        with progress.step("Summing cells", len(wanted)) as advance:
            for adding in [lane.start(block, sample_of) for block, lane in zip(wanted, cycle(lanes))]:
                adding.result()
                advance()
    finally:
        for lane in lanes:
            lane.thread.shutdown(cancel_futures=True)
    first.totals += second.totals
    return first.totals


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
