"""Sums the counts of cells into samples, holding a few blocks of the matrix at a time."""

from functools import partial

import numpy as np
from scipy import sparse

from pydes.parallel import run_tasks
from pydes.scoring.blocks import Block, Matrix, Piece, Room, blocks, sliceable

_BLOCKS_PER_TASK = 8  # each task fills totals of its own, which should cost little beside its reading
_SAMPLES_AT_ONCE = 16  # their cells and totals stay in the processor's cache
_THREADS = 2  # by default: each holds a block and a set of totals, and more gain little on one disk


def sum_cells(matrix: Matrix, sample_of: np.ndarray, n_samples: int, n_jobs: int | None = None) -> np.ndarray:
    """Samples x genes totals of a cells x genes matrix. A cell whose sample is -1 is skipped."""
    matrix = sliceable(matrix)
    wanted = [block for block in blocks(matrix) if np.any(sample_of[block.rows] >= 0)]
    n_tasks = min(len(wanted), _THREADS * (1 + len(wanted) // (_THREADS * _BLOCKS_PER_TASK)))
    parts = run_tasks(
        partial(_sum_blocks, sample_of.astype(np.int32), n_samples),  # int32 takes half the cache
        matrix,
        [wanted[task::n_tasks] for task in range(n_tasks)],
        label="Summing cells",
        n_jobs=_THREADS if n_jobs is None else n_jobs,
    )
    totals = next(parts)
    for part in parts:
        totals += part
    return totals


def _sum_blocks(sample_of: np.ndarray, n_samples: int, matrix: Matrix, some: list[Block]) -> np.ndarray:
    totals = np.zeros((n_samples, matrix.shape[1]))
    room: Room = {}
    for block in some:
        _add(totals, block, block.read(matrix, room), sample_of[block.rows])
    return totals


def _add(totals: np.ndarray, block: Block, piece: Piece, sample_of: np.ndarray) -> None:
    if isinstance(piece, np.ndarray):
        for sample in np.unique(sample_of[sample_of >= 0]):
            totals[sample, block.genes] += piece[sample_of == sample].sum(axis=0, dtype=float)
    elif piece.format == "csr":
        _add_cells(totals[:, block.genes], piece, sample_of)
    else:
        # Each count goes in its sample's row, and making that matrix dense adds up those that share a place.
        entries = piece.data.astype(float), (sample_of + 1)[piece.indices], piece.indptr
        samples = sparse.csc_matrix(entries, shape=(len(totals) + 1, piece.shape[1]))
        totals[:, block.genes] += samples.toarray()[1:]  # the first row has the skipped cells


def _add_cells(totals: np.ndarray, piece: sparse.csr_matrix, sample_of: np.ndarray) -> None:
    """The rows of a sample's cells are joined into one, and making that dense adds up each gene's counts."""
    order = np.argsort(sample_of, kind="stable")
    starts = np.searchsorted(sample_of[order], np.arange(len(totals) + 1))
    for first in range(0, len(totals), _SAMPLES_AT_ONCE):
        bounds = starts[first : first + _SAMPLES_AT_ONCE + 1]
        if bounds[-1] > bounds[0]:
            cells, some = piece[order[bounds[0] : bounds[-1]]], totals[first : first + _SAMPLES_AT_ONCE]
            entries = cells.data.astype(float), cells.indices, cells.indptr[bounds - bounds[0]]
            some += sparse.csr_matrix(entries, shape=some.shape).toarray()
