"""What runs are read into: arrays that keep no position per number, yet can say where each one stands."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import bits
from ovoparse.diagnostics import NOWHERE, Source, Span
from ovoparse.light_dataclass import light_dataclass

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Places = Mapping[str, Indices]
"""For each role in a row, the start and end of each field."""


def indices(values: Any = ()) -> Indices:
    return np.asarray(values, np.int64)


def one_of(text: NDArray[np.uint8], members: frozenset[int]) -> NDArray[np.bool_]:
    found = np.zeros(len(text), np.bool_)
    for member in members:
        found |= text == member
    return found


@light_dataclass
class Stretch:
    """Text that holds the numbers from index `first` on, one a token. With no separators it is one token."""

    first: int
    span: Span
    separators: frozenset[int] = frozenset()

    def edges(self) -> Indices:
        span = self.span
        if not self.separators:
            return indices([[span.start, span.end]])
        text = np.frombuffer(span.source.data, np.uint8, span.end - span.start, span.start)
        return np.stack(bits.edges(bits.packed(~one_of(text, self.separators))), axis=1) + span.start


@dataclass(frozen=True, eq=False)
class Numbers:
    """Free numbers. `unread` has the indices of placeholders, and `breaks` of those that open a line."""

    values: Floats
    stretches: Sequence[Stretch] = field(default=(), repr=False)
    unread: Indices = field(default_factory=indices, repr=False)
    breaks: Indices = field(default_factory=indices, repr=False)
    parts: tuple[str, ...] = ()
    shift: int = field(default=0, repr=False)

    def __len__(self) -> int:
        return len(self.values)

    def span(self, index: int) -> Span:
        if not self.stretches:
            return NOWHERE
        index = index % len(self) + self.shift
        stretch = self.stretches[bisect_right(self.stretches, index, key=lambda s: s.first) - 1]
        edges = stretch.edges()
        return Span(stretch.span.source, *map(int, edges[min(index - stretch.first, len(edges) - 1)]))

    def slice(self, start: int, stop: int) -> "Numbers":
        def inside(places: Indices) -> Indices:
            return places[np.searchsorted(places, start) : np.searchsorted(places, stop)] - start

        return Numbers(
            self.values[start:stop], self.stretches, inside(self.unread), inside(self.breaks), (), self.shift + start
        )

    @staticmethod
    def join(pieces: Sequence["Numbers"]) -> "Numbers":
        if len(pieces) == 1:
            return pieces[0]
        firsts = np.cumsum([0, *map(len, pieces)]).tolist()
        placed = list(zip(firsts, pieces, strict=False))
        return Numbers(
            np.concatenate([np.empty(0), *(piece.values for piece in pieces)]),
            [replace(s, first=s.first + first) for first, piece in placed for s in piece.stretches],
            np.concatenate([indices(), *(piece.unread + first for first, piece in placed)]),
            np.concatenate([indices(), *(piece.breaks + first for first, piece in placed)]),
            next((piece.parts for piece in pieces if piece.parts), ()),
        )


@dataclass(frozen=True, eq=False, slots=True)
class Column:
    """The fields of one role in all rows: row i has `values[offsets[i]:offsets[i + 1]]`."""

    values: NDArray[Any]
    offsets: Indices = field(repr=False)

    @property
    def counts(self) -> Indices:
        return np.diff(self.offsets)

    def row_of(self, index: int) -> int:
        return int(np.searchsorted(self.offsets, index, "right")) - 1


@dataclass(frozen=True)
class RowCount:
    """Each row must have `due` fields of a role, as the rule `name` read at `span`."""

    role: str
    due: int
    name: str
    span: Span


def _nowhere(_start: int) -> Places:
    return {}


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows, a column for each role that occurs. A `damaged` row counts, but has no fields.

    `gaps` has the offsets of the empty and comment lines among them. `parts` says what the fields of the
    role `number` are, where only a count tells them apart.
    """

    name: str
    source: Source = field(repr=False)
    starts: Indices = field(repr=False)
    columns: Mapping[str, Column]
    damaged: NDArray[np.bool_] = field(repr=False)
    gaps: Indices = field(default_factory=indices, repr=False)
    parts: tuple[str, ...] = ()
    places: Callable[[int], Places] = field(default=_nowhere, repr=False)
    repeats: tuple[RowCount, ...] = field(default=(), repr=False)

    def __len__(self) -> int:
        return len(self.starts)

    def counts(self, role: str) -> Indices:
        return self.columns[role].counts if role in self.columns else np.zeros(len(self), np.int64)

    def row_span(self, row: int) -> Span:
        start = int(self.starts[row])
        return Span(self.source, start, max(start, self.source.text_end(self.source.line_end(start))))

    def span(self, role: str, index: int) -> Span:
        """Where the column's value number `index` stands."""
        column = self.columns[role]
        row = column.row_of(index)
        found = self.places(int(self.starts[row])).get(role)
        if found is None:
            return self.row_span(row)
        return Span(self.source, *map(int, found[index - column.offsets[row]]))

    def find(self, offset: int) -> tuple[int, str, int] | None:
        """The row, the role and the place among the row's fields of that role, for a byte offset."""
        row = int(np.searchsorted(self.starts, offset, "right")) - 1
        if row >= 0 and not self.damaged[row]:
            for role, edges in self.places(int(self.starts[row])).items():
                if len(hits := np.flatnonzero((edges[:, 0] <= offset) & (offset <= edges[:, 1]))):
                    return row, role, int(hits[0])
        return None

    def slice(self, start: int, stop: int) -> "Rows":
        """Rows `start` to `stop`, with the gaps before each of them, and at the end if they end there."""
        columns = {}
        for role, column in self.columns.items():
            offsets = column.offsets[start : stop + 1]
            if offsets[-1] > offsets[0]:
                columns[role] = Column(column.values[offsets[0] : offsets[-1]], offsets - offsets[0])
        gaps = self.gaps[self.gaps > self.starts[start - 1]] if start else self.gaps
        if stop < len(self):
            gaps = gaps[gaps < self.starts[stop]]
        return replace(
            self, starts=self.starts[start:stop], columns=columns, damaged=self.damaged[start:stop], gaps=gaps
        )
