"""Gathers the pieces of a run into whole arrays, copying each number once."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast.arrays import Column, Places, Rows, indices
from ovoparse.diagnostics import Source
from ovoparse.syntax.grammar.ebnf import Kind

_TYPES: Mapping[Kind, Any] = {"float": np.float64, "int": np.int64, "text": object}


class ArrayBuilder:
    """An array that is added to. `share` is how much of the text has been read, to size it early."""

    def __init__(self, dtype: Any) -> None:
        self._array: NDArray[Any] = np.empty(0, dtype)
        self.size = 0

    def extend(self, values: NDArray[Any], share: float = 1.0) -> None:
        end = self.size + len(values)
        dtype = np.promote_types(self._array.dtype, values.dtype) if self.size else values.dtype
        # Pages that are never written cost nothing, so a high guess is cheap. Objects have no such luck.
        expected = end if dtype.hasobject or not 0 < share < 1 else min(int(end / share), end << 12)
        if expected > len(self._array) or dtype != self._array.dtype:
            larger = np.empty(max(expected + (expected - end) // 2, len(self._array) * 3 // 2), dtype)
            larger[: self.size] = self._array[: self.size]
            self._array = larger
        self._array[self.size : end] = values
        self.size = end

    def finish(self) -> NDArray[Any]:
        self._array.resize(self.size, refcheck=False)
        return self._array


class RowsBuilder:
    """Takes rows one at a time, or many at once."""

    def __init__(self, kinds: Mapping[str, Kind]) -> None:
        self._kinds = kinds
        self._starts, self._damaged, self._gaps = ArrayBuilder(np.int64), ArrayBuilder(np.bool_), ArrayBuilder(np.int64)
        self._values: dict[str, ArrayBuilder] = {}
        self._offsets: dict[str, ArrayBuilder] = {}
        self._single: list[tuple[int, Mapping[str, list[Any]] | None]] = []
        self._single_gaps: list[int] = []

    def __len__(self) -> int:
        return self._starts.size + len(self._single)

    def add_row(self, start: int, fields: Mapping[str, list[Any]] | None) -> None:
        """A row's values by role, or None for a damaged row."""
        self._single.append((start, fields))

    def add_gap(self, start: int) -> None:
        self._single_gaps.append(start)

    def add(self, rows: Rows, share: float) -> None:
        self._flush()
        self._extend(rows.starts, rows.damaged, rows.columns.items(), share)
        self._gaps.extend(rows.gaps)

    def finish(self, name: str, source: Source, parts: tuple[str, ...], places: Callable[[int], Places]) -> Rows:
        self._flush()
        columns = {}
        for role, values in self._values.items():
            self._pad(role, self._starts.size)
            columns[role] = Column(values.finish(), self._offsets[role].finish())
        gaps = np.sort(self._gaps.finish())
        gaps = gaps[np.diff(gaps, prepend=-1) > 0]
        return Rows(name, source, self._starts.finish(), columns, self._damaged.finish(), gaps, parts, places)

    def _pad(self, role: str, rows: int) -> None:
        offsets = self._offsets[role]
        offsets.extend(np.full(rows + 1 - offsets.size, self._values[role].size))

    def _extend(
        self, starts: NDArray[Any], damaged: NDArray[Any], columns: Iterable[tuple[str, Column]], share: float
    ) -> None:
        for role, column in columns:
            if role not in self._values:
                self._values[role], self._offsets[role] = ArrayBuilder(column.values.dtype), ArrayBuilder(np.int64)
            self._pad(role, self._starts.size)
            self._offsets[role].extend(column.offsets[1:] + self._values[role].size, share)
            self._values[role].extend(column.values, share)
        self._starts.extend(starts, share)
        self._damaged.extend(damaged, share)

    def _flush(self) -> None:
        if self._single_gaps:
            self._gaps.extend(indices(self._single_gaps))
        rows, self._single, self._single_gaps = self._single, [], []
        if not rows:
            return
        columns = []
        for role in dict.fromkeys(role for _, fields in rows for role in fields or ()):
            lists = [(fields or {}).get(role, ()) for _, fields in rows]
            values = np.array([value for row in lists for value in row], _TYPES[self._kinds[role]])
            columns.append((role, Column(values, np.cumsum([0, *map(len, lists)]))))
        damaged = np.array([fields is None for _, fields in rows])
        self._extend(indices([start for start, _ in rows]), damaged, columns, 1.0)
