"""The support vectors laid out for fast products, and examples brought into the same layout."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from ovoparse.model.matrix import Integers, Matrix, Sparse, to_dense, to_sparse, widened
from ovoparse.model.operands import CANCELLATION, Array, Operands, Side
from ovoparse.model.scaling import Standardizing

DENSE_FROM = 0.05
"""A column that is this full is quicker in a dense product."""
_SMALL = 1 << 17
_LOOKUP_UP_TO = 1 << 22


class PackedVectors:
    """Columns that are zero in every vector are dropped, full ones go in a dense slab, the rest in a sparse one.

    `gamma` is the factor on squared distances, if the kernel has any. With `as_is`, dense vectors are not
    copied unless precision demands it, which suits a few examples.
    """

    def __init__(self, vectors: Matrix, scaling: Standardizing | None, gamma: float, as_is: bool = False) -> None:
        self.width, self._scaling = vectors.shape[1], scaling
        if isinstance(vectors, Sparse):
            used, fill = _column_counts(vectors)
            if scaling:
                used, fill = scaling.columns, fill[np.searchsorted(used, scaling.columns)]
            full = (fill >= DENSE_FROM * len(vectors)) | (len(vectors) * len(used) <= _SMALL)
            self._groups = [used[full]] + [used[~full]] * (not full.all())
        else:
            used = scaling.columns if scaling else np.arange(self.width)
            if not scaling and not as_is and len(nonzero := np.flatnonzero(vectors.any(axis=0))) < 0.95 * self.width:
                used = nonzero
            self._groups = [used]
        self._centre: Array | None = None
        self._is_whole = len(self._groups[0]) == self.width
        self.sides = self._split(vectors, dense=True, unused=False)
        first = self.sides[0]
        if len(vectors) and gamma * first.norms.max() > CANCELLATION / (2 if as_is else 100) and not scaling:
            self._centre = to_dense(first.matrix).mean(axis=0)
            self.sides[0] = Side(to_dense(first.matrix) - self._centre, first.columns, self._centre)

    def holding(self, sides: list[Side]) -> "PackedVectors":
        """The same layout with other vectors in it."""
        twin = object.__new__(PackedVectors)
        twin.__dict__.update(self.__dict__, sides=sides)
        return twin

    def densifies(self, examples: Matrix) -> bool:
        """Whether the examples' part in the dense slab is best made dense too."""
        columns = len(self._groups[0])
        if not isinstance(examples, Sparse) or self._scaling or self._centre is not None or len(self._groups) > 1:
            return True
        return columns * len(examples) <= _SMALL // 8 or len(examples.data) >= 0.02 * columns * len(examples)

    def against(self, examples: Matrix, unused: bool, dense: bool) -> Operands:
        """With `unused`, the features that no vector has come along, as a last slab."""
        own = self._split(examples, dense, unused and not self._scaling)
        theirs = self.sides
        if len(own) > len(theirs):
            count = len(theirs[0].matrix)
            nothing = Sparse(np.empty(0), np.empty(0, np.int64), np.zeros(count + 1, np.int64), len(own[-1].columns))
            theirs = [*theirs, Side(nothing, own[-1].columns)]
        return Operands(list(zip(own, theirs, strict=True)), self.width)

    @cached_property
    def _slots(self) -> Callable[[Integers], Integers]:
        """Maps columns to their place in the groups laid end to end, or to −1."""
        known = np.concatenate(self._groups)
        if self.width <= max(_LOOKUP_UP_TO, 4 * len(known)):
            table = np.full(self.width + 2, -1, np.int32)
            table[known + 1] = np.arange(len(known))
            return lambda columns: table.take(columns + 1, mode="clip")
        order = np.argsort(known)
        rising, places = np.append(known[order], np.int64(-2)), np.append(order, -1)

        def search(columns: Integers) -> Integers:
            found = np.searchsorted(rising[:-1], columns)
            return np.where(rising[found] == columns, places[found], -1)

        return search

    def _split(self, rows: Matrix, dense: bool, unused: bool) -> list[Side]:
        parts: list[Matrix] = []
        rest = None
        if self._is_whole and rows.shape[1] <= self.width and _starts_at_zero(rows):
            parts.append(to_dense(widened(rows, self.width)) if dense else widened(rows, self.width))
        elif isinstance(rows, Sparse) or len(self._groups) > 1 or rows.shape[1] < self.width:
            rows = to_sparse(rows)
            slots, first = self._slots(rows.indices), 0
            for group in self._groups:
                parts.append(rows.keep((slots >= first) & (slots < first + len(group)), slots - first, len(group)))
                first += len(group)
            parts[0] = to_dense(parts[0]) if dense else parts[0]
            if unused and (outside := slots < 0).any():
                others = rows.keep(outside, rows.indices, 0)
                columns, renumbered = np.unique(others.indices, return_inverse=True)
                rest = Side(replace(others, indices=renumbered, width=len(columns)), columns)
        else:
            parts.append(rows.take(self._groups[0], axis=1))
            if unused:
                columns = np.append(self._unused, np.arange(self.width, rows.shape[1]))
                rest = Side(rows.take(columns, axis=1), columns)
        sides = [self._placed(part, group) for part, group in zip(parts, self._groups, strict=True)]
        return [*sides, rest] if rest else sides

    @cached_property
    def _unused(self) -> Integers:
        return np.flatnonzero(self._slots(np.arange(self.width)) < 0)

    def _placed(self, part: Matrix, columns: Integers) -> Side:
        if scaling := self._scaling:
            at = np.searchsorted(scaling.columns, columns)
            mean, deviation = scaling.mean[at], scaling.deviation[at]
            if isinstance(part, Sparse):
                return Side(replace(part, data=part.data / deviation[part.indices]), columns, -mean / deviation)
            return Side((part - mean) / deviation, columns)
        if self._centre is not None and isinstance(part, np.ndarray):
            return Side(part - self._centre, columns, self._centre)
        return Side(part, columns)


def _starts_at_zero(rows: Matrix) -> bool:
    """Data that counts from 0, given to a model that counts from 1, has a column −1."""
    return not isinstance(rows, Sparse) or rows.indices.min(initial=0) >= 0


def _column_counts(vectors: Sparse) -> tuple[Integers, Integers]:
    if vectors.width > max(_LOOKUP_UP_TO, len(vectors.data)):
        return np.unique(vectors.indices, return_counts=True)
    counts = np.bincount(vectors.indices)
    used = np.flatnonzero(counts)
    return used, counts[used]
