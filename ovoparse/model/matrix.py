"""Rows of features, dense or sparse. SciPy is imported only to multiply or hand out a large sparse one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Sparse:
    """Compressed rows whose columns rise in each row. A column may be as high as 2^63−2."""

    data: NDArray[Any]
    indices: Integers
    indptr: Integers
    width: int

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    @cached_property
    def rows(self) -> Integers:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.indptr[1:] - self.indptr[:-1])

    def __getitem__(self, rows: slice | Integers) -> "Sparse":
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            indptr = self.indptr[start : stop + 1]
            kept: slice | Integers = slice(indptr[0], indptr[-1])
            indptr = indptr - indptr[0]
        else:
            counts = self.indptr[rows + 1] - self.indptr[rows]
            indptr = np.append(0, np.cumsum(counts))
            kept = np.repeat(self.indptr[rows] - indptr[:-1], counts) + np.arange(indptr[-1])
        return Sparse(self.data[kept], self.indices[kept], indptr, self.width)

    def keep(self, wanted: NDArray[np.bool_], indices: Integers, width: int) -> "Sparse":
        """Only the `wanted` values, in the columns that `indices` gives for them."""
        kept = np.flatnonzero(wanted)
        if len(kept) == len(wanted):
            return Sparse(self.data, indices, self.indptr, width)
        return Sparse(self.data.take(kept), indices.take(kept), np.searchsorted(kept, self.indptr), width)

    def row_sums(self, values: NDArray[Any]) -> Floats:
        sums: Any = np.bincount(self.rows, values, len(self))
        return np.asarray(sums, np.float64)

    def toarray(self) -> NDArray[Any]:
        dense = np.zeros(self.shape, self.data.dtype)
        dense.ravel()[self.rows * self.width + self.indices] = self.data
        return dense

    def tocsr(self) -> Any:
        from scipy.sparse import csr_matrix

        kind = np.int32 if max(*self.shape, len(self.data)) < 2**31 else np.int64
        parts: Any = self.data, self.indices.astype(kind, copy=False), self.indptr.astype(kind, copy=False)
        matrix: Any = csr_matrix(parts, shape=self.shape)
        matrix.has_canonical_format = True
        return matrix


Matrix = Floats | Sparse


def to_sparse(matrix: Matrix) -> Sparse:
    if isinstance(matrix, Sparse):
        return matrix
    rows, columns = np.nonzero(matrix)
    return Sparse(matrix[rows, columns], columns, np.searchsorted(rows, np.arange(len(matrix) + 1)), matrix.shape[1])


def to_dense(matrix: Matrix) -> Floats:
    return matrix.toarray() if isinstance(matrix, Sparse) else matrix


def values_of(matrix: Matrix) -> Floats:
    return matrix.data if isinstance(matrix, Sparse) else matrix


def square_norms(matrix: Matrix) -> NDArray[Any]:
    if isinstance(matrix, Sparse):
        return matrix.row_sums(matrix.data**2)
    norms: NDArray[Any] = np.einsum("ij,ij->i", matrix, matrix)
    return norms


def all_finite(values: NDArray[Any]) -> bool:
    return bool(np.isfinite(values).all())


def widened(matrix: Matrix, width: int) -> Matrix:
    if matrix.shape[1] == width:
        return matrix
    return (
        replace(matrix, width=width)
        if isinstance(matrix, Sparse)
        else np.pad(matrix, ((0, 0), (0, width - matrix.shape[1])))
    )


def stack(matrices: Sequence[Matrix], width: int) -> Matrix:
    """The rows of all, `width` wide; sparse if any is."""
    if len(matrices) == 1:
        return widened(matrices[0], width)
    if matrices and all(isinstance(matrix, np.ndarray) for matrix in matrices):
        return np.concatenate([to_dense(widened(matrix, width)) for matrix in matrices])
    parts = [to_sparse(matrix) for matrix in matrices]
    return Sparse(
        np.concatenate([np.empty(0), *(part.data for part in parts)]),
        np.concatenate([np.empty(0, np.int32), *(part.indices for part in parts)]),
        np.cumsum(np.concatenate([[0], *(np.diff(part.indptr) for part in parts)])),
        width,
    )


def as_matrix(given: Any) -> Matrix:
    """An array-like or a SciPy sparse matrix as float64 rows."""
    if isinstance(given, Sparse):
        return given
    if hasattr(given, "tocsr"):
        given = given.tocsr()
        if given.ndim == 2:
            if not given.has_canonical_format:
                given = given.copy()
                given.sum_duplicates()
            return Sparse(_real(given.data), given.indices, given.indptr, given.shape[1])
    else:
        given = _real(given)
    if given.ndim != 2:
        hint = "; for one example pass [x]" if given.ndim == 1 else ""
        raise ValueError(f"X must have two dimensions, a row for each example, but has {given.ndim}{hint}")
    dense: Floats = given
    return dense


def _real(given: Any) -> Floats:
    try:
        array = np.asarray(given)
        if array.dtype.kind != "c":
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"X must be rows of numbers, all of one length: {error}") from None
    raise ValueError("X must hold real numbers, not complex ones")


def read_only(array: Any) -> None:
    for part in (array.data, array.indices, array.indptr) if isinstance(array, Sparse) else (array,):
        if isinstance(part, np.ndarray):
            part.flags.writeable = False
