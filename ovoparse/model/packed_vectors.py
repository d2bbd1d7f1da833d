"""The support vectors laid out for fast products, and examples brought into the same layout."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from ovoparse.model.expansion import Expansion
from ovoparse.model.matrix import Floats, Integers, Matrix, Sparse, to_dense, to_sparse, widened
from ovoparse.model.operands import CANCELLATION, Operands, Side
from ovoparse.model.scaling import Standardizing

DENSE_FROM = 0.05
"""A column of the vectors that is this full is quicker in a dense product."""
_DENSE_EXAMPLES_FROM = 0.02
"""The same for the examples."""
_FEW_VECTOR_CELLS = 1 << 17
_FEW_EXAMPLE_CELLS = 1 << 14
"""So few are made dense however empty they are, which spares the import of SciPy."""
_DROP_COLUMNS_BELOW = 0.95
"""Dropping the columns that no vector uses costs a copy of the examples, which a few columns do not repay."""
_TABLE_UP_TO = 1 << 22
"""Columns up to which a table with an entry for each is small enough. A huge index must cost no memory."""
_CENTRE_FROM = CANCELLATION / 100
"""The gamma·‖s‖² from which vectors are centred. That is early, since the float32 bound grows with it too."""
_CENTRE_AS_IS_FROM = CANCELLATION / 2
"""From here two such vectors together pass CANCELLATION."""
_NO_SLOT = -1


class PackedVectors:
    """Columns that are zero in every vector are dropped, full ones go in a dense slab, the rest in a sparse one.

    `gamma` is the factor on squared distances, if the kernel has any. With `as_is`, dense vectors are not
    copied unless precision demands it, which suits a few examples.
    """

    def __init__(self, vectors: Matrix, scaling: Standardizing | None, gamma: float, as_is: bool = False) -> None:
        self.width = vectors.shape[1]
        self._scaling = scaling
        self._centre: Floats | None = None
        # The columns of each slab. The dense slab comes first, and is always there.
        if isinstance(vectors, Sparse):
            self._groups = _groups_of_sparse(vectors, scaling)
        else:
            self._groups = [_columns_of_dense(vectors, scaling, as_is)]
        self.sides = self._split(vectors, dense=True, with_unused=False)
        # Scaled vectors are centred already.
        if len(vectors) and not scaling:
            self._centre_if_far(gamma, limit=_CENTRE_AS_IS_FROM if as_is else _CENTRE_FROM)

    def _centre_if_far(self, gamma: float, limit: float) -> None:
        """Distances do not change when both sides move, and near the origin their expansion does not cancel."""
        first = self.sides[0]
        if gamma * first.norms.max() > limit:
            values = to_dense(first.matrix)
            self._centre = values.mean(axis=0)
            self.sides[0] = Side(values - self._centre, first.columns, offset=self._centre)

    def __len__(self) -> int:
        return len(self.sides[0].matrix)

    def folded(self, expansion: Expansion) -> "PackedVectors":
        """The same layout, with a linear kernel's weights for each decision value as its vectors."""
        folded = copy(self)
        folded.sides = []
        for side in self.sides:
            weights = expansion.weights(side.matrix)
            if side.offset is not None:
                # The true weights are Σ c·(s + offset), and a side holds its true values less the offset.
                weights = weights + expansion.coefficient_sums()[:, None] * side.offset - side.offset
            folded.sides.append(replace(side, matrix=weights))
        return folded

    def densifies(self, examples: Matrix) -> bool:
        """Whether the examples' part in the dense slab is best made dense too."""
        is_shifted = self._scaling is not None or self._centre is not None
        if not isinstance(examples, Sparse) or is_shifted or len(self._groups) > 1:
            return True
        cells = len(self._groups[0]) * len(examples)
        return cells <= _FEW_EXAMPLE_CELLS or len(examples.data) >= _DENSE_EXAMPLES_FROM * cells

    def against(self, examples: Matrix, *, with_unused: bool, dense: bool) -> Operands:
        """`with_unused` brings along the features that no vector has, as a last slab. A scaling makes those 0."""
        parts = self._split(examples, dense=dense, with_unused=with_unused and not self._scaling)
        slabs = list(zip(parts, self.sides, strict=False))
        if len(parts) > len(slabs):
            unused = parts[-1]
            zeros = Sparse.zeros(len(self), width=len(unused.columns))
            slabs.append((unused, Side(zeros, unused.columns)))
        return Operands(slabs, self.width)

    # ---- Rows, divided among the slabs

    def _split(self, rows: Matrix, *, dense: bool, with_unused: bool) -> list[Side]:
        has_all_columns = len(self._groups[0]) == self.width
        if has_all_columns and rows.shape[1] <= self.width and _starts_at_zero(rows):
            whole = widened(rows, self.width)
            return [self._side(to_dense(whole) if dense else whole, self._groups[0])]
        if isinstance(rows, Sparse) or len(self._groups) > 1 or rows.shape[1] < self.width:
            return self._split_sparse(to_sparse(rows), dense=dense, with_unused=with_unused)
        return self._split_dense(rows, with_unused=with_unused)

    def _split_dense(self, rows: Floats, *, with_unused: bool) -> list[Side]:
        (used,) = self._groups
        sides = [self._side(rows.take(used, axis=1), used)]
        if with_unused:
            unused = np.append(self._unused_columns, np.arange(self.width, rows.shape[1]))
            sides.append(Side(rows.take(unused, axis=1), unused))
        return sides

    def _split_sparse(self, rows: Sparse, *, dense: bool, with_unused: bool) -> list[Side]:
        slots = self._slots(rows.indices)
        sides: list[Side] = []
        start = 0
        for group in self._groups:
            stop = start + len(group)
            part: Matrix = rows.keep((slots >= start) & (slots < stop), slots - start, len(group))
            if dense and not sides:
                part = to_dense(part)
            sides.append(self._side(part, group))
            start = stop
        if with_unused and (is_unused := slots == _NO_SLOT).any():
            rest = rows.keep(is_unused, rows.indices, rows.width)
            columns, places = np.unique(rest.indices, return_inverse=True)
            sides.append(Side(replace(rest, indices=places, width=len(columns)), columns))
        return sides

    def _side(self, part: Matrix, columns: Integers) -> Side:
        """The part, scaled or centred as the vectors are."""
        if self._scaling:
            places = np.searchsorted(self._scaling.columns, columns)
            mean, deviation = self._scaling.mean[places], self._scaling.deviation[places]
            if isinstance(part, Sparse):
                scaled = replace(part, data=part.data / deviation[part.indices])
                return Side(scaled, columns, offset=-mean / deviation)
            return Side((part - mean) / deviation, columns)
        if self._centre is not None and not isinstance(part, Sparse):
            return Side(part - self._centre, columns, offset=self._centre)
        return Side(part, columns)

    @cached_property
    def _slots(self) -> Callable[[Integers], Integers]:
        """Maps columns to their place in the groups laid end to end, or to _NO_SLOT."""
        known = np.concatenate(self._groups)
        if self.width <= max(_TABLE_UP_TO, 4 * len(known)):
            return _slots_by_table(known, self.width)
        return _slots_by_search(known)

    @cached_property
    def _unused_columns(self) -> Integers:
        return np.flatnonzero(self._slots(np.arange(self.width)) == _NO_SLOT)


def _columns_of_dense(vectors: Floats, scaling: Standardizing | None, as_is: bool) -> Integers:
    if scaling:
        return scaling.columns
    width = vectors.shape[1]
    if not as_is:
        used = np.flatnonzero(vectors.any(axis=0))
        if len(used) < _DROP_COLUMNS_BELOW * width:
            return used
    return np.arange(width)


def _groups_of_sparse(vectors: Sparse, scaling: Standardizing | None) -> list[Integers]:
    used, counts = _column_counts(vectors)
    if scaling:
        counts = counts[np.searchsorted(used, scaling.columns)]
        used = scaling.columns
    is_full = counts >= DENSE_FROM * len(vectors)
    if is_full.all() or len(vectors) * len(used) <= _FEW_VECTOR_CELLS:
        return [used]
    return [used[is_full], used[~is_full]]


def _column_counts(vectors: Sparse) -> tuple[Integers, Integers]:
    """The columns that hold a value, and how many each holds."""
    if vectors.width > max(_TABLE_UP_TO, len(vectors.data)):
        return np.unique(vectors.indices, return_counts=True)
    counts = np.bincount(vectors.indices)
    used = np.flatnonzero(counts)
    return used, counts[used]


def _slots_by_table(known: Integers, width: int) -> Callable[[Integers], Integers]:
    # A spare entry at each end takes all the columns that are clipped.
    table = np.full(width + 2, _NO_SLOT, np.int32)
    table[known + 1] = np.arange(len(known))
    return lambda columns: table.take(columns + 1, mode="clip")


def _slots_by_search(known: Integers) -> Callable[[Integers], Integers]:
    order = np.argsort(known)
    rising = known[order]
    # A column past the last known one finds this sentinel, which no column equals.
    with_sentinel = np.append(rising, np.int64(-2))
    slots = np.append(order, _NO_SLOT)

    def search(columns: Integers) -> Integers:
        found = np.searchsorted(rising, columns)
        return np.where(with_sentinel[found] == columns, slots[found], _NO_SLOT)

    return search


def _starts_at_zero(rows: Matrix) -> bool:
    """Data that counts from 0, given to a model that counts from 1, has a column −1."""
    return not isinstance(rows, Sparse) or rows.indices.min(initial=0) >= 0
