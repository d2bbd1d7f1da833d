"""Checks the numbers and ids by which machines refer to the pool, and finds the vectors that they mean."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ovoparse.ast import Convention, Machine, Numbers, Role, Table, Value
from ovoparse.ast.arrays import Flags, Floats, Indices, indices
from ovoparse.checks.cardinality import Shape, declared_total
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import counted, quote


class Pool:
    """All of a file's support vectors. A vector's *place* is its row among them, from 0."""

    def __init__(self, shape: Shape, table: Table, report: Report) -> None:
        self.size = len(table)
        total = declared_total(shape.node)
        is_miscounted = total is not None and total.nb_svs != self.size
        self.is_in_doubt = shape.node.is_partial or table.has_damaged_rows or is_miscounted
        """Whether a vector may be lost. That has its error, and a reference that leads nowhere gets no second."""
        self._table = table
        self._report = report
        self._first_number = 0 if Convention.ZERO_BASED in shape.node.conventions else 1
        self._place_of_id: dict[str, int] = {}
        self._has_faulty_ids = False
        if table.has(Role.VECTOR_ID):
            self._check_ids()

    def _check_ids(self) -> None:
        first_place = 0
        for rows in self._table.blocks:
            has_id = rows.counts(Role.VECTOR_ID) > 0
            for row in np.flatnonzero(~has_id & ~rows.damaged).tolist():
                self._has_faulty_ids = True
                self._report.add(Code.VECTOR_REFERENCE, rows.row_span(row), "this support vector has no id")
            if column := rows.columns.get(Role.VECTOR_ID):
                for row, word in zip(np.flatnonzero(has_id).tolist(), column.values, strict=True):
                    self._add_id(decode(word), first_place + row)
            first_place += len(rows)

    def _add_id(self, name: str, place: int) -> None:
        first = self._place_of_id.setdefault(name, place)
        if first != place:
            self._has_faulty_ids = True
            message = f"two support vectors have the id {quote(name)}"
            related = [(self._id_span(first), "first here")]
            self._report.add(Code.VECTOR_REFERENCE, self._id_span(place), message, related=related)

    def _id_span(self, place: int) -> Span:
        for rows in self._table.blocks:
            if place < len(rows):
                return rows.span(Role.VECTOR_ID, int(rows.columns[Role.VECTOR_ID].offsets[place]))
            place -= len(rows)
        raise IndexError(place)

    # ---- Vectors that stand inside a machine

    @cached_property
    def _starts(self) -> Indices:
        return np.concatenate([indices(), *(rows.starts for rows in self._table.blocks)])

    def places_inside(self, machine: Machine) -> Indices:
        start, stop = np.searchsorted(self._starts, [machine.span.start, machine.span.end])
        return np.arange(start, stop)

    @cached_property
    def coefficients(self) -> Floats | None:
        """The coefficient on each row. None unless every row has just one."""
        blocks = [rows for rows in self._table.blocks if len(rows)]
        if not all((rows.counts(Role.COEFFICIENT) == 1).all() for rows in blocks):
            return None
        return np.concatenate([np.empty(0), *(rows.columns[Role.COEFFICIENT].values for rows in blocks)])

    # ---- References. Each method returns None if one of them is faulty or in doubt.

    def places_by_number(self, numbers: Numbers) -> Indices | None:
        places = numbers.values - self._first_number
        is_read = np.ones(len(numbers), np.bool_)
        is_read[numbers.unread] = False
        is_whole = np.isfinite(places) & (places == np.floor(places))
        is_in_pool = (places >= 0) & (places < self.size)

        self._report_each(is_read & ~is_whole, numbers.span, "is no whole number, so it is no support vector's")
        if not self.is_in_doubt:
            pool = f"the file has {counted(self.size, 'support vector')}, numbered from {self._first_number}"
            self._report_each(is_read & is_whole & ~is_in_pool, numbers.span, f"is out of range: {pool}")
        if not (is_read & is_whole & is_in_pool).all():
            return None
        return self._without_repeats(places.astype(np.int64), numbers.span)

    def places_by_id(self, ids: Sequence[Value[str] | None]) -> Indices | None:
        names = [name for name in ids if name]
        if len(names) < len(ids) or self._has_faulty_ids:
            return None

        def span_of(term: int) -> Span:
            return names[term].span

        places = indices([self._place_of_id.get(name.value, -1) for name in names])
        is_unknown = places < 0
        if not self.is_in_doubt:
            self._report_each(is_unknown, span_of, "is the id of no support vector")
        return None if is_unknown.any() else self._without_repeats(places, span_of)

    def _without_repeats(self, places: Indices, span_of: Callable[[int], Span]) -> Indices | None:
        is_repeat = np.ones(len(places), np.bool_)
        _, first_terms = np.unique(places, return_index=True)
        is_repeat[first_terms] = False

        def add(term: int) -> None:
            span = span_of(term)
            first = span_of(int(np.argmax(places == places[term])))
            message = f"this decision function has support vector {quote(span.text)} twice"
            self._report.add(Code.VECTOR_REFERENCE, span, message, related=[(first, "first here")])

        self._report.each(Code.VECTOR_REFERENCE, np.flatnonzero(is_repeat), add)
        return None if is_repeat.any() else places

    def _report_each(self, is_faulty: Flags, span_of: Callable[[int], Span], fault: str) -> None:
        def add(term: int) -> None:
            span = span_of(term)
            self._report.add(Code.VECTOR_REFERENCE, span, f"{quote(span.text)} {fault}")

        self._report.each(Code.VECTOR_REFERENCE, np.flatnonzero(is_faulty), add)
