"""Sums the counts of cells into samples, holding a few blocks of the matrix at a time."""

from functools import partial

import numpy as np
from scipy import sparse

from pydes.parallel import run_tasks
from pydes.scoring.blocks import Block, Matrix, Piece, Room, blocks, sliceable

_BLOCKS_PER_TASK = 8  # each task fills totals of its own, which should cost little beside its reading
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
    else:
        totals[:, block.genes] += _by_sample(piece, sample_of, len(totals))


def _by_sample(
    piece: sparse.csr_matrix | sparse.csc_matrix, sample_of: np.ndarray, n_samples: int
) -> np.ndarray:
    """Put each count in its sample's row. Making that matrix dense adds up the counts that share a place."""
    if piece.format == "csr":
        cells = np.argsort(sample_of, kind="stable")
        piece, first_cells = piece[cells], np.searchsorted(sample_of[cells], np.arange(-1, n_samples + 1))
        places = piece.indices, piece.indptr[first_cells]
    else:
        places = (sample_of + 1)[piece.indices], piece.indptr
    samples = type(piece)((piece.data.astype(float), *places), shape=(n_samples + 1, piece.shape[1]))
    return samples.toarray()[1:]  # the first row has the skipped cells
