"""A block of examples against the support vectors: the few quantities from which every kernel is made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.matrix import (
    Booleans,
    Floats,
    Integers,
    Matrix,
    Sparse,
    square_norms,
    times,
    to_dense,
    to_sparse,
    values_per_row,
)

PerFeature = Callable[[Floats], Floats]
"""A term of a kernel, as a function of the differences x_j − s_j."""
PerPair = Callable[[Floats, Floats], Floats]
"""A term of a kernel, as a function of x_j and s_j, which it broadcasts. It is 0 where both are."""

CANCELLATION = 1e3
"""Past this gamma·‖x‖², expanding ‖x−s‖² would cost the kernel's value more than three digits."""
_EXP_IS_ZERO_BELOW = -750
_ROUNDING_OF_EXPANSION = 1e-12
"""A generous bound on the error of an expanded distance, as a share of the squared lengths."""
_ZERO = np.zeros(1)
_CELLS_AT_ONCE = 1 << 20
_COLUMNS_AT_ONCE = 64
_DIAGONAL_ROWS_AT_ONCE = 64
"""A diagonal is taken from a square block, of which all else is wasted."""


@light_dataclass
class Side:
    """Some columns of some rows. The true values are `matrix` plus `offset`, which both sides share.

    An offset keeps a scaled sparse matrix sparse, and keeps features like timestamps near zero.
    """

    matrix: Matrix
    columns: Integers
    offset: Floats | None = None

    @cached_property
    def norms(self) -> Floats:
        """Each row's squared length, without the offset."""
        return square_norms(self.matrix)

    @cached_property
    def transposed(self) -> Any:
        """An array or a SciPy matrix whose rows are the columns."""
        if isinstance(self.matrix, Sparse):
            return self.matrix.tocsr().T.tocsr()
        return np.ascontiguousarray(self.matrix.T)

    @cached_property
    def along_offset(self) -> Floats:
        """Each row's product with the offset."""
        matrix, offset = self.matrix, self.offset
        if offset is None:
            return np.zeros(len(matrix))
        if isinstance(matrix, Sparse):
            return matrix.row_sums(matrix.data * offset[matrix.indices])
        return matrix @ offset

    def between(self, start: int, stop: int) -> "Side":
        """Columns `start` to `stop`, numbered from 0."""
        first, last = np.searchsorted(self.columns, [start, stop])
        part: Matrix
        if isinstance(self.matrix, Sparse):
            indices = self.matrix.indices
            part = self.matrix.keep((indices >= first) & (indices < last), indices - first, last - first)
        else:
            part = self.matrix[:, first:last]
        offset = None if self.offset is None else self.offset[first:last]
        return Side(part, self.columns[first:last] - start, offset)

    def true_values(self) -> Floats:
        """In an array of their own."""
        offset = 0 if self.offset is None else self.offset
        return to_dense(self.matrix) + offset

    def each_column(self) -> Iterator[Floats]:
        if not isinstance(self.matrix, Sparse):
            yield from self.transposed
            return
        for start in range(0, len(self.columns), _COLUMNS_AT_ONCE):
            yield from self.transposed[start : start + _COLUMNS_AT_ONCE].toarray()

    def each_true_column(self) -> Iterator[Floats]:
        for place, column in enumerate(self.each_column()):
            yield column if self.offset is None else column + self.offset[place]


Slab = tuple[Side, Side]
"""Some columns, as the examples have them and as the vectors do."""


@light_dataclass
class Operands:
    """What a kernel is called with. Each quantity is a new array of examples × vectors.

    The columns that are in no slab are 0 on both sides. Below, as in formulas, x is the examples and s the vectors.
    """

    slabs: Sequence[Slab]
    dimension: int

    @property
    def shape(self) -> tuple[int, int]:
        x, s = self.slabs[0]
        return len(x.matrix), len(s.matrix)

    @property
    def norms(self) -> tuple[Floats, Floats]:
        """The squared lengths of the examples and of the vectors, without the offset."""
        (x, s), *others = self.slabs
        of_examples, of_vectors = x.norms, s.norms
        for x, s in others:
            of_examples = of_examples + x.norms
            of_vectors = of_vectors + s.norms
        return of_examples, of_vectors

    @property
    def is_against_itself(self) -> bool:
        """Whether the examples are the vectors, so that the diagonal of a kernel's values is its K(x, x)."""
        return all(x is s for x, s in self.slabs)

    # ---- From a matrix product

    def dot(self, factor: float = 1.0) -> Floats:
        """factor · x·s"""
        total = self._products(factor)
        for x, s in self.slabs:
            if x.offset is not None:
                # (x + o)·(s + o) is x·s + x·o + s·o + o·o.
                total += factor * (x.along_offset[:, None] + (s.along_offset + x.offset @ x.offset))
        return total

    def exponent(self, gamma: float) -> Floats:
        """−gamma · ‖x−s‖², expanded as gamma · (2·x·s − ‖x‖² − ‖s‖²)."""
        total = self._products(2 * gamma)
        of_examples, of_vectors = (gamma * norms for norms in self.norms)
        total -= of_examples[:, None]
        total -= of_vectors
        greatest = of_examples.max(initial=0) + of_vectors.max(initial=0)
        if greatest > CANCELLATION:
            is_negligible = total < _EXP_IS_ZERO_BELOW - greatest * _ROUNDING_OF_EXPANSION
            is_far_from_origin = of_examples[:, None] + of_vectors > CANCELLATION
            self._redo_from_differences(total, gamma, is_far_from_origin & ~is_negligible)
        return total

    def weighted(self, weight: Callable[[Integers], Floats]) -> Floats:
        """The sum of weight(j) · x_j · s_j."""
        total = np.zeros(self.shape)
        for x, s in self.slabs:
            weights = weight(x.columns)
            if x.offset is None and isinstance(x.matrix, Sparse):
                total += _product(replace(x.matrix, data=x.matrix.data * weights[x.matrix.indices]), s)
                continue
            values = x.true_values() * weights
            products = _product(values, s)
            if s.offset is not None:
                products += (values @ s.offset)[:, None]
            total += products
        return total

    def _products(self, factor: float) -> Floats:
        """factor · x·s, without the offsets."""
        (x, s), *others = self.slabs
        # The factor goes into the examples or into the result, whichever is smaller.
        early_factor = factor if values_per_row(x.matrix) <= len(s.matrix) else 1
        total = _product(times(x.matrix, early_factor), s)
        for x, s in others:
            if not _holds_nothing(s.matrix):
                total += _product(times(x.matrix, early_factor), s)
        if early_factor != factor:
            total *= factor
        return total

    def _redo_from_differences(self, total: Floats, gamma: float, is_inexact: Booleans) -> None:
        """For an example and a vector that are close to each other but far from the origin, the expansion cancels."""
        all_examples, all_vectors = np.nonzero(is_inexact)
        cells_per_pair = 1 + sum(values_per_row(side.matrix) for slab in self.slabs for side in slab)
        step = max(1, _CELLS_AT_ONCE // cells_per_pair)
        for start in range(0, len(all_examples), step):
            examples = all_examples[start : start + step]
            vectors = all_vectors[start : start + step]
            distances = sum(_square_distances(x.matrix[examples], s.matrix[vectors]) for x, s in self.slabs)
            total[examples, vectors] = -gamma * distances

    # ---- Feature by feature

    def sum_of(self, term: PerFeature) -> Floats:
        """The sum of term(x_j − s_j) over all features."""
        # Start as if both sides were all 0, and let each slab add what its values change.
        at_zero = float(term(np.zeros(1))[0])
        total = np.full(self.shape, at_zero * self.dimension)
        for x, s in self.slabs:
            if isinstance(s.matrix, Sparse):
                _add_sparse_terms(total, (x, s), lambda x_j, s_j: term(x_j - s_j) - at_zero)
                continue
            for differences in _differences(x, s):
                total += term(differences)
            total -= at_zero * len(s.columns)
        return total

    def sum_of_pairs(self, term: PerPair) -> Floats:
        """The sum of term(x_j, s_j) over all features."""
        total = np.zeros(self.shape)
        for x, s in self.slabs:
            # With an offset, the values that a sparse matrix leaves out are not 0.
            if isinstance(s.matrix, Sparse) and s.offset is None:
                _add_sparse_terms(total, (x, s), term)
                continue
            for x_j, s_j in zip(x.each_true_column(), s.each_true_column(), strict=True):
                total += term(x_j[:, None], s_j)
        return total

    def product_of(self, term: PerFeature) -> Floats:
        """The product of term(x_j − s_j) over all features."""
        nb_zero_columns = self.dimension - sum(len(x.columns) for x, _ in self.slabs)
        total = np.full(self.shape, term(np.zeros(1))[0] ** float(nb_zero_columns))
        for x, s in self.slabs:
            for differences in _differences(x, s):
                total *= term(differences)
        return total

    # ---- Other views of the same rows

    def between(self, start: int, stop: int) -> "Operands":
        """Only the columns `start` to `stop`, numbered from 0."""
        slabs = []
        for x, s in self.slabs:
            part = x.between(start, stop)
            # One side against itself stays so.
            slabs.append((part, part if s is x else s.between(start, stop)))
        return Operands(slabs, dimension=stop - start)

    def dense(self) -> tuple[Floats, Floats]:
        """The examples and the vectors in full, for a kernel that is the user's code."""
        examples, vectors = (np.zeros((count, self.dimension)) for count in self.shape)
        for x, s in self.slabs:
            examples[:, x.columns] = x.true_values()
            vectors[:, s.columns] = s.true_values()
        return examples, vectors

    def examples_against_themselves(self) -> Iterator["Operands"]:
        return _against_themselves([x for x, _ in self.slabs], self.dimension)

    def vectors_against_themselves(self) -> Iterator["Operands"]:
        return _against_themselves([s for _, s in self.slabs], self.dimension)


def _against_themselves(sides: Sequence[Side], dimension: int) -> Iterator[Operands]:
    """A few rows at a time as both examples and vectors. The diagonals of a kernel on these are its K(x, x)."""
    for start in range(0, len(sides[0].matrix), _DIAGONAL_ROWS_AT_ONCE):
        rows = slice(start, start + _DIAGONAL_ROWS_AT_ONCE)
        parts = [replace(side, matrix=side.matrix[rows]) for side in sides]
        yield Operands([(part, part) for part in parts], dimension)


def _differences(examples: Side, vectors: Side) -> Iterator[Floats]:
    """For each column j, the x_j − s_j of all examples × vectors. The offset cancels."""
    for x, s in zip(examples.each_column(), vectors.each_column(), strict=True):
        yield x[:, None] - s


def _holds_nothing(matrix: Matrix) -> bool:
    return isinstance(matrix, Sparse) and not len(matrix.data)


def _square_distances(left: Matrix, right: Matrix) -> Floats:
    """Between each row and the row of the same number."""
    if _holds_nothing(right):
        return square_norms(left)
    if isinstance(left, Sparse) and isinstance(right, Sparse):
        differences = left.tocsr() - right.tocsr()
        return np.asarray(differences.power(2).sum(axis=1)).ravel()
    return square_norms(to_dense(left) - to_dense(right))


def _product(examples: Matrix, vectors: Side) -> Floats:
    are_vectors_sparse = isinstance(vectors.matrix, Sparse)
    if isinstance(examples, Sparse):
        product = examples.tocsr() @ vectors.transposed
        return np.asarray(product.toarray() if are_vectors_sparse else product)
    if isinstance(vectors.matrix, Sparse):
        return np.asarray(examples @ vectors.transposed)
    # BLAS takes a transposed view as it is, so this needs no copy.
    return examples @ vectors.matrix.T


def _add_sparse_terms(total: Floats, slab: Slab, term: PerPair) -> None:
    """Counts each side's values as if the other side had 0 there, then corrects the columns where both have one."""
    example_side, vector_side = slab
    examples, vectors = to_sparse(example_side.matrix), to_sparse(vector_side.matrix)
    total += examples.row_sums(term(examples.data, _ZERO))[:, None]
    total += vectors.row_sums(term(_ZERO, vectors.data))
    if _holds_nothing(vectors):
        return
    example_columns, vector_columns = examples.tocsr().T.tocsr(), vector_side.transposed
    is_shared = (np.diff(example_columns.indptr) > 0) & (np.diff(vector_columns.indptr) > 0)
    for column in np.flatnonzero(is_shared):
        example_numbers, x = _entries(example_columns, column)
        vector_numbers, s = _entries(vector_columns, column)
        correction = term(x[:, None], s) - term(x, _ZERO)[:, None] - term(_ZERO, s)
        total[example_numbers[:, None], vector_numbers] += correction


def _entries(compressed: Any, row: int | np.integer) -> tuple[Integers, Floats]:
    """The indices and values in one row of a SciPy matrix."""
    stored = slice(compressed.indptr[row], compressed.indptr[row + 1])
    return compressed.indices[stored], compressed.data[stored]
