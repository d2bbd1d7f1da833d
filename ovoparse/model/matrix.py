"""Rows of features, dense or sparse. SciPy is imported only to multiply or hand out a large sparse one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.model.intake import as_floats

Floats = NDArray[np.float64]
Integers = NDArray[Any]
"""Of any width: SciPy and the readers give 32 bits where that is enough."""
Booleans = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Sparse:
    """Compressed rows whose columns rise in each row. A column may be as high as 2^63−2."""

    data: NDArray[Any]
    indices: Integers
    indptr: Integers
    width: int

    @staticmethod
    def zeros(nb_rows: int, width: int) -> "Sparse":
        return Sparse(np.empty(0), np.empty(0, np.int64), np.zeros(nb_rows + 1, np.int64), width)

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
            return self._consecutive(rows)
        counts = self.indptr[rows + 1] - self.indptr[rows]
        indptr = np.append(0, np.cumsum(counts))
        # All the values of one row move by the same distance.
        distances = self.indptr[rows] - indptr[:-1]
        kept = np.repeat(distances, counts) + np.arange(indptr[-1])
        return Sparse(self.data[kept], self.indices[kept], indptr, self.width)

    def _consecutive(self, rows: slice) -> "Sparse":
        """They share this matrix's memory."""
        start, stop, _ = rows.indices(len(self))
        indptr = self.indptr[start : stop + 1]
        kept = slice(indptr[0], indptr[-1])
        return Sparse(self.data[kept], self.indices[kept], indptr - indptr[0], self.width)

    def keep(self, wanted: Booleans, indices: Integers, width: int) -> "Sparse":
        """Only the `wanted` values, in the columns that `indices` gives for them."""
        kept = np.flatnonzero(wanted)
        if len(kept) == len(wanted):
            return Sparse(self.data, indices, self.indptr, width)
        # A row starts after as many values as are kept before its old start.
        indptr = np.searchsorted(kept, self.indptr)
        return Sparse(self.data.take(kept), indices.take(kept), indptr, width)

    def with_empty_first_column(self) -> "Sparse":
        return replace(self, indices=self.indices.astype(np.int64) + 1, width=self.width + 1)

    def row_sums(self, values: Floats) -> Floats:
        """`values` has an entry for each of `data`."""
        return np.asarray(np.bincount(self.rows, weights=values, minlength=len(self)), np.float64)

    def toarray(self) -> Floats:
        dense = np.zeros(self.shape, self.data.dtype)
        dense.ravel()[self.rows * self.width + self.indices] = self.data
        return dense

    def tocsr(self) -> Any:
        """A SciPy matrix, which shares this one's memory where it can."""
        from scipy.sparse import csr_matrix

        # scikit-learn's estimators take only 32-bit indices.
        fits_32_bits = max(*self.shape, len(self.data)) < 2**31
        dtype = np.int32 if fits_32_bits else np.int64
        parts: Any = self.data, self.indices.astype(dtype, copy=False), self.indptr.astype(dtype, copy=False)
        matrix: Any = csr_matrix(parts, shape=self.shape)
        # Otherwise SciPy would check the order, or try to sort arrays that are read-only.
        matrix.has_canonical_format = True
        return matrix


Matrix = Floats | Sparse


def to_sparse(matrix: Matrix) -> Sparse:
    if isinstance(matrix, Sparse):
        return matrix
    rows, columns = np.nonzero(matrix)
    indptr = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return Sparse(matrix[rows, columns], columns, indptr, matrix.shape[1])


def to_dense(matrix: Matrix) -> Floats:
    return matrix.toarray() if isinstance(matrix, Sparse) else matrix


def values_of(matrix: Matrix) -> Floats:
    return matrix.data if isinstance(matrix, Sparse) else matrix


def values_per_row(matrix: Matrix) -> int:
    """How many it stores, on average."""
    if isinstance(matrix, Sparse):
        return len(matrix.data) // max(1, len(matrix))
    return int(matrix.shape[1])


def square_norms(matrix: Matrix) -> Floats:
    if isinstance(matrix, Sparse):
        return matrix.row_sums(matrix.data**2)
    norms: Floats = np.einsum("ij,ij->i", matrix, matrix)
    return norms


def times(matrix: Matrix, factor: float) -> Matrix:
    if factor == 1:
        return matrix
    if isinstance(matrix, Sparse):
        return replace(matrix, data=matrix.data * factor)
    return matrix * factor


def used_columns(rows: Sparse) -> tuple[Integers, Integers]:
    """The columns that hold a value, and each value's place among them."""
    # A table of all columns is quicker than sorting, but a huge index must cost no memory.
    if rows.width > 8 * len(rows.data):
        return np.unique(rows.indices, return_inverse=True)
    is_used = np.zeros(rows.width, np.bool_)
    is_used[rows.indices] = True
    places = np.cumsum(is_used) - 1
    return np.flatnonzero(is_used), places[rows.indices]


def all_finite(values: NDArray[Any]) -> bool:
    return bool(np.isfinite(values).all())


def widened(matrix: Matrix, width: int) -> Matrix:
    if matrix.shape[1] == width:
        return matrix
    if isinstance(matrix, Sparse):
        return replace(matrix, width=width)
    return np.pad(matrix, ((0, 0), (0, width - matrix.shape[1])))


def stack(matrices: Sequence[Matrix], width: int) -> Matrix:
    """The rows of all, `width` wide; sparse if any is."""
    if len(matrices) == 1:
        return widened(matrices[0], width)
    if matrices and all(isinstance(matrix, np.ndarray) for matrix in matrices):
        return np.concatenate([to_dense(widened(matrix, width)) for matrix in matrices])
    parts = [to_sparse(matrix) for matrix in matrices]
    # Each list has a first entry of its own, since there may be no parts.
    data = np.concatenate([np.empty(0), *(part.data for part in parts)])
    indices = np.concatenate([np.empty(0, np.int32), *(part.indices for part in parts)])
    row_lengths = np.concatenate([[0], *(np.diff(part.indptr) for part in parts)])
    return Sparse(data, indices, np.cumsum(row_lengths), width)


def as_matrix(given: Any, name: str = "X") -> Matrix:
    """An array-like or a SciPy sparse matrix as float64 rows, which may share its memory."""
    if isinstance(given, Sparse):
        return given
    is_sparse = hasattr(given, "tocsr")
    rows = given if is_sparse else as_floats(given, name)
    if rows.ndim != 2:
        hint = "; for one example pass [x]" if rows.ndim == 1 else ""
        raise ValueError(f"{name} must have two dimensions, a row for each example, but has {rows.ndim}{hint}")
    if not is_sparse:
        return rows
    compressed = given.tocsr()
    if not compressed.has_canonical_format:
        # To SciPy the order of a row's entries means nothing, and repeated ones add up.
        compressed = compressed.copy()
        compressed.sum_duplicates()
    return Sparse(as_floats(compressed.data, name), compressed.indices, compressed.indptr, compressed.shape[1])


def require_finite(rows: Matrix, name: str = "X") -> None:
    values = values_of(rows)
    if all_finite(values):
        return
    place = int(np.argmin(np.isfinite(values).ravel()))
    if isinstance(rows, Sparse):
        row, column = rows.rows[place], rows.indices[place]
    else:
        row, column = divmod(place, rows.shape[1])
    raise ValueError(f"{name} has NaN or infinity in row {row}, column {column} (both counted from 0)")


def as_sound_matrix(given: Any, name: str) -> Matrix:
    """Like `as_matrix`, but trusts nothing about a sparse matrix's parts."""
    rows = as_matrix(given, name)
    if not isinstance(rows, Sparse):
        return np.ascontiguousarray(rows)
    sound = Sparse(as_floats(rows.data, name), np.asarray(rows.indices), np.asarray(rows.indptr), int(rows.width))
    if not _parts_fit_together(sound):
        raise ValueError(f"the data, indices and indptr of {name} do not make a sparse matrix")
    if (np.diff(sound.indptr) < 0).any():
        raise ValueError(f"the indptr of {name} must not fall")
    if len(sound.indices) and not 0 <= sound.indices.min() <= sound.indices.max() < sound.width:
        raise ValueError(f"{name} has {sound.width:,} columns, and an index outside them")
    _require_rising_indices(sound, name)
    return sound


def _parts_fit_together(rows: Sparse) -> bool:
    are_flat = rows.data.ndim == rows.indices.ndim == rows.indptr.ndim == 1
    are_signed_integers = rows.indices.dtype.kind == rows.indptr.dtype.kind == "i"
    if not are_flat or not are_signed_integers or not len(rows.indptr):
        return False
    return bool(rows.indptr[0] == 0 and rows.indptr[-1] == len(rows.data) == len(rows.indices))


def _require_rising_indices(rows: Sparse, name: str) -> None:
    is_in_order = np.ones(len(rows.indices) + 1, np.bool_)
    is_in_order[1:-1] = rows.indices[1:] > rows.indices[:-1]
    # A row's first index may be anything.
    is_in_order[rows.indptr] = True
    if not is_in_order.all():
        row = np.searchsorted(rows.indptr, is_in_order.argmin(), "right") - 1
        raise ValueError(f"the indices of {name} must rise, but in row {row} (counted from 0) they repeat or fall")


def copied(part: Any) -> Any:
    """An array or a sparse matrix in memory of its own. Anything else stays as it is."""
    if isinstance(part, Sparse):
        return Sparse(part.data.copy(), part.indices.copy(), part.indptr.copy(), part.width)
    return part.copy() if isinstance(part, np.ndarray) else part


def read_only(part: Any) -> Any:
    """A view of an array or a sparse matrix that cannot be written to. The original still can."""
    if isinstance(part, Sparse):
        arrays = (part.data, part.indices, part.indptr)
        if not any(array.flags.writeable for array in arrays):
            return part
        return Sparse(read_only(part.data), read_only(part.indices), read_only(part.indptr), part.width)
    if not isinstance(part, np.ndarray) or not part.flags.writeable:
        return part
    view = part.view()
    view.flags.writeable = False
    return view
