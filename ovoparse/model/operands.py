"""A block of examples against the support vectors: the few quantities from which every kernel is made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.matrix import Integers, Matrix, Sparse, square_norms, to_dense, to_sparse

Array = NDArray[Any]
PerFeature = Callable[[Array], Array]

CANCELLATION = 1e3
"""Past this gamma·‖x‖², expanding ‖x−s‖² would cost the kernel's value more than three digits."""
_BATCH = 1 << 20


@light_dataclass
class Side:
    """Some columns of some rows. The true values are `matrix` plus `offset`, which both sides share.

    An offset keeps a scaled sparse matrix sparse, and keeps features like timestamps near zero.
    """

    matrix: Matrix
    columns: Integers
    offset: Array | None = None

    @cached_property
    def norms(self) -> Array:
        return square_norms(self.matrix)

    @cached_property
    def transposed(self) -> Any:
        matrix = self.matrix
        return matrix.tocsr().T.tocsr() if isinstance(matrix, Sparse) else np.ascontiguousarray(matrix.T)

    @cached_property
    def along_offset(self) -> Array:
        matrix, offset = self.matrix, self.offset
        if offset is None:
            return np.zeros(len(matrix))
        return matrix.row_sums(matrix.data * offset[matrix.indices]) if isinstance(matrix, Sparse) else matrix @ offset

    def between(self, start: int, stop: int) -> "Side":
        """Columns `start` to `stop`, numbered from 0."""
        first, last = np.searchsorted(self.columns, [start, stop])
        matrix = self.matrix
        if isinstance(matrix, Sparse):
            part: Matrix = matrix.keep(
                (matrix.indices >= first) & (matrix.indices < last), matrix.indices - first, last - first
            )
        else:
            part = matrix[:, first:last]
        return Side(part, self.columns[first:last] - start, None if self.offset is None else self.offset[first:last])

    def true_values(self) -> Array:
        return to_dense(self.matrix) + (0 if self.offset is None else self.offset)

    def each_column(self) -> Iterator[Array]:
        if isinstance(self.matrix, Sparse):
            for start in range(0, len(self.columns), 64):
                yield from self.transposed[start : start + 64].toarray()
        else:
            yield from self.transposed


@light_dataclass
class Operands:
    """Slabs of columns, each as the examples and the vectors have it. Other columns are 0 on both sides."""

    slabs: Sequence[tuple[Side, Side]]
    dimension: int

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.slabs[0][0].matrix), len(self.slabs[0][1].matrix)

    def dot(self, factor: float = 1.0) -> Array:
        """factor · x·s"""
        total = self._products(factor)
        for x, s in self.slabs:
            if x.offset is not None:
                total += factor * (x.along_offset[:, None] + (s.along_offset + x.offset @ x.offset))
        return total

    def exponent(self, gamma: float) -> Array:
        """−gamma · ‖x−s‖², from one matrix product."""
        total = self._products(2 * gamma)
        own, theirs = (gamma * norms for norms in self.norms)
        total -= own[:, None]
        total -= theirs
        if (size := own.max(initial=0) + theirs.max(initial=0)) > CANCELLATION:
            self._redo_near(total, gamma, ~(total < -750 - size * 1e-12) & (own[:, None] + theirs > CANCELLATION))
        return total

    @property
    def norms(self) -> tuple[Array, Array]:
        """The squared lengths of the examples and of the vectors, without the offset."""
        (x, s), *others = self.slabs
        own, theirs = x.norms, s.norms
        for x, s in others:
            own, theirs = own + x.norms, theirs + s.norms
        return own, theirs

    def sum_of(self, term: PerFeature) -> Array:
        """The sum of term(x_j − s_j) over all features. Sparse ones cost only where both sides have a value."""
        at_zero = float(term(np.zeros(1))[0])
        total = np.full(self.shape, at_zero * self.dimension)
        for x, s in self.slabs:
            if isinstance(s.matrix, Sparse):
                own = to_sparse(x.matrix)
                total += own.row_sums(term(own.data) - at_zero)[:, None]
                total += s.matrix.row_sums(term(-s.matrix.data) - at_zero)
                for rows, left, vectors, right in _shared_columns(own, s) if len(s.matrix.data) else ():
                    total[rows[:, None], vectors] += (
                        term(left[:, None] - right) - term(left)[:, None] - term(-right) + at_zero
                    )
            else:
                for left, right in zip(x.each_column(), s.each_column(), strict=True):
                    total += term(left[:, None] - right)
                total -= at_zero * len(s.columns)
        return total

    def product_of(self, term: PerFeature) -> Array:
        """The product of term(x_j − s_j) over all features."""
        untouched = self.dimension - sum(len(x.columns) for x, _ in self.slabs)
        total = np.full(self.shape, term(np.zeros(1))[0] ** float(untouched))
        for x, s in self.slabs:
            for left, right in zip(x.each_column(), s.each_column(), strict=True):
                total *= term(left[:, None] - right)
        return total

    def weighted(self, weight: Callable[[Integers], Array]) -> Array:
        """The sum of weight(j) · x_j · s_j."""
        total = np.zeros(self.shape)
        for x, s in self.slabs:
            weights = weight(x.columns)
            if x.offset is None and isinstance(x.matrix, Sparse):
                total += _product(replace(x.matrix, data=x.matrix.data * weights[x.matrix.indices]), s)
            else:
                values = x.true_values() * weights
                total += _product(values, s) + (0 if s.offset is None else (values @ s.offset)[:, None])
        return total

    def between(self, start: int, stop: int) -> "Operands":
        slabs = [(x.between(start, stop), s.between(start, stop)) for x, s in self.slabs]
        return replace(self, slabs=slabs, dimension=stop - start)

    def dense(self) -> tuple[Array, Array]:
        """Both sides in full, for a kernel that is the user's code."""
        sides = tuple(np.zeros((len(side.matrix), self.dimension)) for side in self.slabs[0])
        for slab in self.slabs:
            for whole, side in zip(sides, slab, strict=True):
                whole[:, side.columns] = side.true_values()
        return sides[0], sides[1]

    def examples_against_themselves(self) -> Iterator["Operands"]:
        return self._against_themselves([x for x, _ in self.slabs])

    def vectors_against_themselves(self) -> Iterator["Operands"]:
        return self._against_themselves([s for _, s in self.slabs])

    def selves(self, side: int) -> Iterator["Operands"]:
        return self._against_themselves([slab[side] for slab in self.slabs])

    def _against_themselves(self, sides: Sequence[Side]) -> Iterator["Operands"]:
        for start in range(0, len(sides[0].matrix), 64):
            parts = [replace(side, matrix=side.matrix[start : start + 64]) for side in sides]
            yield Operands([(part, part) for part in parts], self.dimension)

    def _products(self, factor: float) -> Array:
        (x, s), *others = self.slabs
        # The factor goes into the examples or into the result, whichever is smaller.
        early = factor if _row_size(x.matrix) <= len(s.matrix) else 1
        total = _product(_times(x.matrix, early), s)
        for x, s in others:
            if not isinstance(s.matrix, Sparse) or len(s.matrix.data):
                total += _product(_times(x.matrix, early), s)
        if early != factor:
            total *= factor
        return total

    def _redo_near(self, total: Array, gamma: float, near: NDArray[np.bool_]) -> None:
        """Take the differences themselves for the pairs that are close but far from the origin."""
        rows, vectors = np.nonzero(near)
        step = max(1, _BATCH // (1 + sum(_row_size(side.matrix) for slab in self.slabs for side in slab)))
        for start in range(0, len(rows), step):
            own, theirs = rows[start : start + step], vectors[start : start + step]
            total[own, theirs] = -gamma * sum(_distances(x.matrix[own], s.matrix[theirs]) for x, s in self.slabs)


def _row_size(matrix: Matrix) -> int:
    return len(matrix.data) // max(1, len(matrix)) if isinstance(matrix, Sparse) else matrix.shape[1]


def _distances(left: Matrix, right: Matrix) -> Array:
    if isinstance(right, Sparse) and not len(right.data):
        return square_norms(left)
    if isinstance(left, Sparse) and isinstance(right, Sparse):
        return np.asarray((left.tocsr() - right.tocsr()).power(2).sum(axis=1)).ravel()
    return square_norms(to_dense(left) - to_dense(right))


def _times(matrix: Matrix, factor: float) -> Matrix:
    if factor == 1:
        return matrix
    return replace(matrix, data=matrix.data * factor) if isinstance(matrix, Sparse) else matrix * factor


def _product(left: Matrix, right: Side) -> Array:
    if isinstance(left, Sparse):
        product = left.tocsr() @ right.transposed
        return np.asarray(product.toarray() if isinstance(right.matrix, Sparse) else product)
    return np.asarray(left @ (right.transposed if isinstance(right.matrix, Sparse) else right.matrix.T))


def _shared_columns(own: Sparse, theirs: Side) -> Iterator[tuple[Array, Array, Array, Array]]:
    """For each column with values on both sides: the rows and values of each."""
    left, right = own.tocsr().T.tocsr(), theirs.transposed
    for column in np.flatnonzero((np.diff(left.indptr) > 0) & (np.diff(right.indptr) > 0)):
        ours, others = (slice(side.indptr[column], side.indptr[column + 1]) for side in (left, right))
        yield left.indices[ours], left.data[ours], right.indices[others], right.data[others]
