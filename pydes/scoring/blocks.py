"""Reads a samples x genes matrix piece by piece: dense or sparse, in memory, on disk or in Dask."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from pydes.errors import InputError

_BLOCK_VALUES = 12_000_000  # summing a block sweeps every sample's totals, so few large ones are faster
_PEEK_SLICES, _PEEK_WIDTH = 4, 64

Matrix: TypeAlias = Any
"""Whatever an AnnData can hold. NumPy, SciPy, h5py, zarr, anndata and Dask have no type in common."""

Piece: TypeAlias = np.ndarray | sparse.csr_matrix | sparse.csc_matrix

Room = dict[str, np.ndarray]
"""Arrays that one read leaves for the next to overwrite: fresh memory costs as much as the reading."""


class Block(NamedTuple):
    """A piece of the matrix, not yet read."""

    rows: slice
    genes: slice

    def read(self, matrix: Matrix, room: Room | None = None) -> Piece:
        if hasattr(matrix, "group"):
            piece = self._read_stored(matrix.group, matrix.format, {} if room is None else room)
            try:
                piece.check_format()  # an index out of range would make SciPy write anywhere
            except ValueError as error:
                raise InputError(f"The file's sparse matrix is damaged: {error}.") from error
            return piece
        piece = matrix[self.rows, self.genes]
        if hasattr(piece, "compute"):
            piece = piece.compute()
        if not sparse.issparse(piece):
            return np.asarray(piece)
        return piece if piece.format in ("csr", "csc") else piece.tocsr()

    def _read_stored(self, group: Any, layout: str, room: Room) -> sparse.csr_matrix | sparse.csc_matrix:
        """Straight from the three arrays: anndata's slicing costs more than reading a block does."""
        part, build = (self.rows, sparse.csr_matrix) if layout == "csr" else (self.genes, sparse.csc_matrix)
        offsets = group["indptr"][part.start : part.stop + 1]
        stored = slice(int(offsets[0]), int(offsets[-1]))
        shape = [side.stop - side.start for side in self]
        data, indices = (_read_slice(group[name], stored, room) for name in ("data", "indices"))
        return build((data, indices, offsets - offsets[0]), shape=shape)


def _read_slice(stored: Any, part: slice, room: Room) -> np.ndarray:
    """h5py's plain slicing holds the GIL, which would stall the thread that adds another block."""
    if not hasattr(stored, "read_direct") or part.stop > len(stored) or part.stop <= part.start:
        return stored[part]
    length = part.stop - part.start
    if len(room.get(stored.name, ())) < length:
        room[stored.name] = np.empty(length + length // 100, stored.dtype)  # blocks differ a little in size
    values = room[stored.name][:length]
    stored.read_direct(values, part)
    return values


def blocks(matrix: Matrix) -> list[Block]:
    """Pieces that cover the matrix and follow its storage, so that nothing is read twice."""
    if sparse.issparse(matrix) or hasattr(matrix, "group"):
        return _sparse_blocks(matrix)
    if hasattr(matrix, "numblocks"):
        rows, genes = (_between(np.cumsum([0, *sizes])) for sizes in matrix.chunks)
    else:
        n_rows, n_genes = matrix.shape
        chunk_rows, chunk_genes = getattr(matrix, "chunks", None) or (1, n_genes)
        width = min(n_genes, chunk_genes * max(1, _BLOCK_VALUES // (chunk_rows * chunk_genes)))
        height = chunk_rows * max(1, _BLOCK_VALUES // (chunk_rows * width))
        rows = _between([*range(0, n_rows, height), n_rows])
        genes = _between([*range(0, n_genes, width), n_genes])
    return [Block(some_rows, some_genes) for some_rows in rows for some_genes in genes]


def _sparse_blocks(matrix: Matrix) -> list[Block]:
    """Runs of whole rows, or whole columns, with about equal numbers of stored values."""
    axis = _storage_axis(matrix)
    offsets = matrix.indptr if sparse.issparse(matrix) else np.asarray(matrix.group["indptr"])
    starts = offsets.searchsorted(np.arange(0, offsets[-1], _BLOCK_VALUES))
    parts = _between(np.unique([0, *starts, matrix.shape[axis]]))
    return [_along(axis, part, matrix.shape[1 - axis]) for part in parts]


def _between(bounds: Iterable[int]) -> list[slice]:
    return [slice(int(start), int(stop)) for start, stop in pairwise(bounds)]


def _along(axis: int, part: slice, width: int) -> Block:
    return Block(slice(0, width), part) if axis else Block(part, slice(0, width))


def _storage_axis(matrix: Matrix) -> int:
    """1 where whole genes are stored together, and else 0."""
    if hasattr(matrix, "numblocks"):
        return int(matrix.numblocks[0] == 1 < matrix.numblocks[1])
    return int(getattr(matrix, "format", None) == "csc")


def sliceable(matrix: Matrix) -> Matrix:
    return matrix.tocsr() if sparse.issparse(matrix) and matrix.format not in ("csr", "csc") else matrix


def _dense(piece: Piece) -> np.ndarray:
    return piece if isinstance(piece, np.ndarray) else piece.toarray()


def read_rows(matrix: Matrix, rows: np.ndarray) -> np.ndarray:
    """Some rows as dense floats. They may be the caller's own memory, so do not write to them."""
    if isinstance(matrix, np.ndarray):
        is_all = np.array_equal(rows, np.arange(len(matrix)))
        return np.ascontiguousarray(matrix if is_all else matrix[rows], float)
    matrix = sliceable(matrix)
    values = np.empty((len(rows), matrix.shape[1]))
    for block in blocks(matrix):
        inside = (block.rows.start <= rows) & (rows < block.rows.stop)
        if inside.any():
            values[inside, block.genes] = _dense(block.read(matrix)[rows[inside] - block.rows.start])
    return values


def peek(matrix: Matrix) -> np.ndarray:
    """A small dense part, from several places, that shows what kind of values the matrix holds."""
    matrix = sliceable(matrix)
    axis = _storage_axis(matrix)
    return np.concatenate(list(_peeks(matrix, axis)), axis=axis, dtype=float)


def _peeks(matrix: Matrix, axis: int) -> Iterator[np.ndarray]:
    length, width = matrix.shape[axis], matrix.shape[1 - axis]
    for start in range(0, length, max(_PEEK_WIDTH, -(-length // _PEEK_SLICES))):
        piece = _along(axis, slice(start, min(start + _PEEK_WIDTH, length)), width).read(matrix)
        yield _dense(piece[:: 1 + width // 4096] if axis else piece)
