"""What runs are read into: arrays that keep no position per number, yet can say where each one stands."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ovoparse.ast import bits
from ovoparse.diagnostics import NOWHERE, Source, Span
from ovoparse.light_dataclass import light_dataclass

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]
Text = NDArray[np.uint8]
"""Bytes of a file, as an array."""
Places = Mapping[str, Indices]
"""For each role in a row, the byte offsets of its fields: an array with a line of [start, end] for each."""


def indices(values: ArrayLike = ()) -> Indices:
    return np.asarray(values, np.int64)


def one_of(text: Text, members: frozenset[int]) -> Flags:
    """Whether each byte is one of a few. For a few, comparing is quicker than a look-up in a table."""
    found = np.zeros(len(text), np.bool_)
    for member in members:
        found |= text == member
    return found


@light_dataclass
class Stretch:
    """A piece of text that holds consecutive numbers of a `Numbers`, one a token."""

    first: int
    """The index of its first number."""
    span: Span
    separators: frozenset[int] = frozenset()
    """The bytes between its tokens. With none, the whole span is one token, and the place of all its numbers."""
    find_edges: Callable[[], Indices] | None = None
    """Gives `edges`, where other text than separators stands between the numbers."""

    def edges(self) -> Indices:
        """The byte offsets of its tokens. `1.5 -2` at offset 10 gives [[10, 13], [14, 16]]."""
        if self.find_edges:
            return self.find_edges()
        span = self.span
        if not self.separators:
            return indices([[span.start, span.end]])
        text = np.frombuffer(span.source.data, np.uint8, count=span.end - span.start, offset=span.start)
        in_token = bits.packed(~one_of(text, self.separators))
        return np.stack(bits.edges(in_token), axis=1) + span.start


@dataclass(frozen=True, eq=False)
class Numbers:
    """Free numbers: a list that is not divided into rows, such as all the coefficients of an OVO model."""

    values: Floats
    """The numbers, in the order of the file."""
    stretches: Sequence[Stretch] = field(default=(), repr=False)
    """The text that they were read from, in order, from which `span` finds one again."""
    unread: Indices = field(default_factory=indices, repr=False)
    """The indices of the placeholders, which stand for faulty tokens so that the counts still hold."""
    breaks: Indices = field(default_factory=indices, repr=False)
    """The indices of the numbers that open a line."""
    parts: tuple[str, ...] = ()
    """The roles that follow each other in the list, where nothing but a count tells them apart."""
    shift: int = field(default=0, repr=False)
    """In a slice, the index that its first number has in `stretches`."""

    def __len__(self) -> int:
        return len(self.values)

    def span(self, index: int) -> Span:
        """Where a number stands. A negative index counts from the end."""
        if not self.stretches:
            return NOWHERE
        index = index % len(self) + self.shift
        following = bisect_right(self.stretches, index, key=lambda stretch: stretch.first)
        stretch = self.stretches[following - 1]
        edges = stretch.edges()
        # A faulty token may stand for several numbers, as `1.5-2` does.
        start, end = edges[min(index - stretch.first, len(edges) - 1)]
        return Span(stretch.span.source, int(start), int(end))

    def slice(self, start: int, stop: int) -> "Numbers":
        """The numbers from index `start` up to `stop`, which still know their places."""

        def inside(places: Indices) -> Indices:
            return places[np.searchsorted(places, start) : np.searchsorted(places, stop)] - start

        return Numbers(
            values=self.values[start:stop],
            stretches=self.stretches,
            unread=inside(self.unread),
            breaks=inside(self.breaks),
            shift=self.shift + start,
        )

    @staticmethod
    def join(pieces: Sequence["Numbers"]) -> "Numbers":
        """Whole lists, not slices, end to end."""
        if len(pieces) == 1:
            return pieces[0]
        # Each list starts with an empty array, since NumPy cannot concatenate nothing.
        values, unread, breaks = [np.empty(0)], [indices()], [indices()]
        stretches: list[Stretch] = []
        first = 0
        for piece in pieces:
            values.append(piece.values)
            unread.append(piece.unread + first)
            breaks.append(piece.breaks + first)
            stretches += [replace(stretch, first=stretch.first + first) for stretch in piece.stretches]
            first += len(piece)
        return Numbers(
            values=np.concatenate(values),
            stretches=stretches,
            unread=np.concatenate(unread),
            breaks=np.concatenate(breaks),
            parts=next((piece.parts for piece in pieces if piece.parts), ()),
        )


@dataclass(frozen=True, eq=False, slots=True)
class Column:
    """The fields of one role in all rows, laid out as in a CSR matrix.

    The indices of the rows `1 3:0.5 7:2`, `-1` and `1 4:1` are the values [3, 7, 4] with the offsets [0, 2, 2, 3].
    """

    values: NDArray[Any]
    """As the role's kind says: float64, int32 or int64, or objects that are `bytes`."""
    offsets: Indices = field(repr=False)
    """One more than there are rows. Row i has `values[offsets[i]:offsets[i + 1]]`."""

    @property
    def counts(self) -> Indices:
        """How many fields each row has."""
        return np.diff(self.offsets)

    def row_of(self, index: int) -> int:
        """The row that `values[index]` is in."""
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
    """Rows of one kind, such as examples or support vectors, stored by column."""

    name: str
    """The name of the grammar's rule for a row."""
    source: Source = field(repr=False)
    """The file, or the window of it, that the rows stand in."""
    starts: Indices = field(repr=False)
    """The byte offset of each row in `source.data`."""
    columns: Mapping[str, Column]
    """A column for each role that occurs."""
    damaged: Flags = field(repr=False)
    """Whether each row could not be read. Such a row counts, but has no fields."""
    gaps: Indices = field(default_factory=indices, repr=False)
    """The byte offsets of the empty lines and comment lines among the rows."""
    parts: tuple[str, ...] = ()
    """The roles that the fields of the role `number` have, in order, where only a count tells them apart."""
    places: Callable[[int], Places] = field(default=_nowhere, repr=False)
    """Given the offset of a row, finds where its fields stand."""
    repeats: tuple[RowCount, ...] = field(default=(), repr=False)
    """The counts that the grammar repeats a row's fields by, for the checker to hold each row to."""
    is_among_single_rows: bool = field(default=False, repr=False)
    """Whether they are no run of their own, but only some of the rows that are otherwise read a token at a time."""

    def __len__(self) -> int:
        return len(self.starts)

    def counts(self, role: str) -> Indices:
        """How many fields of a role each row has."""
        if role not in self.columns:
            return np.zeros(len(self), np.int64)
        return self.columns[role].counts

    def row_span(self, row: int) -> Span:
        """A row's line, without the blanks at its end."""
        start = int(self.starts[row])
        end = self.source.text_end(self.source.line_end(start))
        return Span(self.source, start, max(start, end))

    def span(self, role: str, index: int) -> Span:
        """Where the column's value number `index` stands, or its row if that cannot be told."""
        column = self.columns[role]
        row = column.row_of(index)
        edges = self.places(int(self.starts[row])).get(role)
        if edges is None:
            return self.row_span(row)
        start, end = edges[index - column.offsets[row]]
        return Span(self.source, int(start), int(end))

    def find(self, offset: int) -> tuple[int, str, int] | None:
        """The row, the role and the place among the row's fields of that role, for a byte offset."""
        row = int(np.searchsorted(self.starts, offset, "right")) - 1
        if row < 0 or self.damaged[row]:
            return None
        for role, edges in self.places(int(self.starts[row])).items():
            # An editor's cursor right behind a field is still at that field.
            hits = np.flatnonzero((edges[:, 0] <= offset) & (offset <= edges[:, 1]))
            if len(hits):
                return row, role, int(hits[0])
        return None

    def slice(self, start: int, stop: int) -> "Rows":
        """Rows `start` up to `stop`, each with the gaps before it. The last slice also has the gaps at the end."""
        columns = {}
        for role, column in self.columns.items():
            offsets = column.offsets[start : stop + 1]
            first, last = offsets[0], offsets[-1]
            if last > first:
                columns[role] = Column(column.values[first:last], offsets - first)
        gaps = self.gaps
        if start:
            gaps = gaps[gaps > self.starts[start - 1]]
        if stop < len(self):
            gaps = gaps[gaps < self.starts[stop]]
        return replace(
            self,
            starts=self.starts[start:stop],
            columns=columns,
            damaged=self.damaged[start:stop],
            gaps=gaps,
        )
