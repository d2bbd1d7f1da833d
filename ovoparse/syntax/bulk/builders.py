"""Gathers the pieces of a run into whole arrays, copying each number once."""

from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast.arrays import Column, Flags, Indices, Places, Rows, indices
from ovoparse.ast.columns import is_cell
from ovoparse.diagnostics import Source
from ovoparse.syntax.grammar.ebnf import Kind

Scalar = TypeVar("Scalar", bound=np.generic)
RowValues = dict[str, list[float | int | bytes]]
"""The values of one row, by role."""
_AnyRowValues = Mapping[str, Sequence[object]]

_DTYPES: Mapping[Kind, type[np.generic]] = {Kind.FLOAT: np.float64, Kind.INT: np.int64, Kind.TEXT: np.object_}
_MAX_FORECAST = 4096
"""An array is sized for at most so many times what it holds, since a tiny first chunk says little of the rest."""


class ArrayBuilder(Generic[Scalar]):
    """An array that is added to. It takes the widest dtype of what is added."""

    def __init__(self, dtype: type[Scalar]) -> None:
        self._array: NDArray[Scalar] = np.empty(0, dtype)
        self.size = 0

    def extend(self, values: NDArray[Scalar], share: float = 1.0) -> None:
        """`share` is how much of the text has been read, from which the final size is forecast."""
        end = self.size + len(values)
        dtype = np.promote_types(self._array.dtype, values.dtype) if self.size else values.dtype
        forecast = end
        # Pages that are never written cost nothing, so a high guess is cheap. But an array of objects is filled.
        if 0 < share < 1 and not dtype.hasobject:
            forecast = min(int(end / share), end * _MAX_FORECAST)
        if forecast > len(self._array) or dtype != self._array.dtype:
            margin = (forecast - end) // 2
            # Growing by half at least keeps the copying linear where there is no forecast.
            larger = np.empty(max(forecast + margin, len(self._array) * 3 // 2), dtype)
            larger[: self.size] = self._array[: self.size]
            self._array = larger
        self._array[self.size : end] = values
        self.size = end

    def finish(self) -> NDArray[Scalar]:
        # Shrinks in place. No view of the array has been handed out.
        self._array.resize(self.size, refcheck=False)
        return self._array


class _ColumnBuilder:
    def __init__(self, dtype: type[np.generic]) -> None:
        self._values = ArrayBuilder(dtype)
        self._offsets = ArrayBuilder(np.int64)

    def extend(self, column: Column, first_row: int, share: float) -> None:
        self._pad_to(first_row)
        self._offsets.extend(column.offsets[1:] + self._values.size, share)
        self._values.extend(column.values, share)

    def finish(self, nb_rows: int) -> Column:
        self._pad_to(nb_rows)
        return Column(self._values.finish(), self._offsets.finish())

    def _pad_to(self, nb_rows: int) -> None:
        """Catches up with the rows that had no field of this role."""
        missing = nb_rows + 1 - self._offsets.size
        self._offsets.extend(np.full(missing, self._values.size))


class RowsBuilder:
    """Takes rows one at a time from the token path, or many at once from the bulk path."""

    def __init__(self, kinds: Mapping[str, Kind]) -> None:
        self._kinds = kinds
        self._starts = ArrayBuilder(np.int64)
        self._damaged = ArrayBuilder(np.bool_)
        self._gaps = ArrayBuilder(np.int64)
        self._columns: dict[str, _ColumnBuilder] = {}
        # Single rows wait in lists, since each call of NumPy costs more than a short row does.
        self._waiting_rows: list[tuple[int, _AnyRowValues | None]] = []
        self._waiting_gaps: list[int] = []

    def __len__(self) -> int:
        return self._starts.size + len(self._waiting_rows)

    def add_row(self, start: int, fields: _AnyRowValues | None) -> None:
        """A row's values by role, or None for a damaged row."""
        self._waiting_rows.append((start, fields))

    def add_gap(self, start: int) -> None:
        """An empty line, or one that is only a comment."""
        self._waiting_gaps.append(start)

    def add(self, rows: Rows, share: float) -> None:
        """`share` is how much of the run's text has been read with these rows."""
        self._flush()
        self._extend(rows.starts, rows.damaged, rows.columns, share)
        self._gaps.extend(rows.gaps)

    def finish(self, name: str, source: Source, parts: tuple[str, ...], places: Callable[[int], Places]) -> Rows:
        self._flush()
        columns = {role: column.finish(self._starts.size) for role, column in self._columns.items()}
        # Sorted and without repeats. `np.unique` would import `numpy.ma`, which slows the start.
        gaps = np.sort(self._gaps.finish())
        gaps = gaps[np.diff(gaps, prepend=-1) > 0]
        return Rows(
            name=name,
            source=source,
            starts=self._starts.finish(),
            columns=columns,
            damaged=self._damaged.finish(),
            gaps=gaps,
            parts=parts,
            places=places,
        )

    def _extend(self, starts: Indices, damaged: Flags, columns: Mapping[str, Column], share: float) -> None:
        for role, column in columns.items():
            if role not in self._columns:
                self._columns[role] = _ColumnBuilder(column.values.dtype.type)
            self._columns[role].extend(column, first_row=self._starts.size, share=share)
        self._starts.extend(starts, share)
        self._damaged.extend(damaged, share)

    def _flush(self) -> None:
        if self._waiting_gaps:
            self._gaps.extend(indices(self._waiting_gaps))
            self._waiting_gaps = []
        if not self._waiting_rows:
            return
        starts = indices([start for start, _ in self._waiting_rows])
        damaged = np.array([fields is None for _, fields in self._waiting_rows])
        rows = [fields or {} for _, fields in self._waiting_rows]
        roles = dict.fromkeys(role for fields in rows for role in fields)
        self._extend(starts, damaged, {role: self._column(role, rows) for role in roles}, share=1.0)
        self._waiting_rows = []

    def _column(self, role: str, rows: list[_AnyRowValues]) -> Column:
        by_row = [fields.get(role, ()) for fields in rows]
        dtype = np.int64 if is_cell(role) else _DTYPES[self._kinds[role]]
        values = np.array([value for row in by_row for value in row], dtype)
        return Column(values, offsets=np.cumsum([0, *map(len, by_row)]))
