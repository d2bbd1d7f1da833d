"""The rules for the indices of sparse rows: they are unique, rise, and fit the width.

A *place* is a position in the column of indices, which runs through all the rows.
"""

import numpy as np

from ovoparse.ast import Column, Role, Rows, Value
from ovoparse.checks.miscounts import declarations
from ovoparse.diagnostics import Code, Repair, Report, Severity, Span
from ovoparse.diagnostics.source import decode
from ovoparse.model.matrix import Integers

MAX_INT64 = 2**63 - 1


def disordered(rows: Rows) -> Integers:
    """The places of the indices that are no higher than the one before them in their row."""
    column = rows.columns[Role.INDEX]
    # One longer than the column, since the last offset points past its end.
    falls = np.zeros(len(column.values) + 1, np.bool_)
    np.less_equal(column.values[1:], column.values[:-1], out=falls[1:-1])
    falls[column.offsets] = False
    return np.flatnonzero(falls)


def rising_order(column: Column) -> Integers:
    """The order that sorts each row of a column, and keeps equal values in the order that they have."""
    owners = np.repeat(np.arange(len(column.counts)), column.counts)
    lowest = int(column.values.min())
    value_range = int(column.values.max()) - lowest + 1
    # One sort by a key that combines row and value is faster than a sort by each, where the key fits in 64 bits.
    if value_range * len(column.offsets) < MAX_INT64:
        return np.argsort(owners * value_range + (column.values - np.int64(lowest)), kind="stable")
    return np.lexsort((column.values, owners))


def check_order(rows: Rows, base: int, report: Report, *, any_order: bool) -> None:
    """One report a row: of a repeated index, or else of the first that is out of order."""
    column = rows.columns[Role.INDEX]
    falls = disordered(rows)
    # An index below the base has its own report.
    falls = falls[column.values[falls] >= base]
    if not len(falls):
        return
    rows_of_falls = np.searchsorted(column.offsets, falls, "right") - 1
    faulty_rows, first_falls = np.unique(rows_of_falls, return_index=True)
    rows_with_duplicates = _check_duplicates(rows, faulty_rows, report)
    if any_order:
        return

    def add(place: int) -> None:
        report.add(
            Code.INDEX_ORDER,
            rows.span(Role.INDEX, place),
            f"index {column.values[place]} comes after index {column.values[place - 1]}, but indices must rise",
            related=[(rows.span(Role.INDEX, place - 1), "the index before")],
            repair=_sorting_repair(rows, column.row_of(place)),
        )

    report.each(Code.INDEX_ORDER, falls[first_falls][~np.isin(faulty_rows, rows_with_duplicates)], add)


def _check_duplicates(rows: Rows, faulty_rows: Integers, report: Report) -> Integers:
    """Returns those of the rows that have an index twice. Sorting each row brings the two side by side."""
    column = rows.columns[Role.INDEX]
    counts = column.counts[faulty_rows]
    offsets = np.append(0, np.cumsum(counts))
    places = np.arange(offsets[-1]) + np.repeat(column.offsets[faulty_rows] - offsets[:-1], counts)
    places = places[rising_order(Column(column.values[places], offsets))]
    indices, owners = column.values[places], np.repeat(faulty_rows, counts)
    duplicates = np.flatnonzero((indices[1:] == indices[:-1]) & (owners[1:] == owners[:-1]))
    rows_with_duplicates, first_in_row = np.unique(owners[duplicates], return_index=True)

    def add(duplicate: int) -> None:
        earlier, later = places[duplicate : duplicate + 2].tolist()
        report.add(
            Code.INDEX_REPEATED,
            rows.span(Role.INDEX, later),
            f"index {indices[duplicate]} is a duplicate: it occurs twice in this row",
            related=[(rows.span(Role.INDEX, earlier), "first here")],
            help="keep one of the two",
        )

    report.each(Code.INDEX_REPEATED, duplicates[first_in_row], add)
    return rows_with_duplicates


def _sorting_repair(rows: Rows, row: int) -> Repair | None:
    """The pairs change places, and every byte between them stays."""
    edges = rows.places(int(rows.starts[row]))
    if Role.INDEX not in edges or len(edges[Role.INDEX]) != len(edges.get(Role.VALUE, ())):
        return None
    # A grammar may put the value before its index.
    starts = np.minimum(edges[Role.INDEX][:, 0], edges[Role.VALUE][:, 0]).tolist()
    ends = np.maximum(edges[Role.INDEX][:, 1], edges[Role.VALUE][:, 1]).tolist()
    text = rows.source.data
    pairs = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    separators = [text[end:start] for end, start in zip(ends, [*starts[1:], ends[-1]], strict=True)]

    column = rows.columns[Role.INDEX]
    order = np.argsort(column.values[column.offsets[row] : column.offsets[row + 1]]).tolist()
    in_order = b"".join(pairs[pair] + separator for pair, separator in zip(order, separators, strict=True))
    return Repair("sort the row by index", Span(rows.source, starts[0], ends[-1]), decode(in_order), safe=True)


def check_width(rows: Rows, base: int, width: Value[int], report: Report, *, advisory: bool = False) -> None:
    """`width` counts features, whatever the base."""
    indices = rows.columns[Role.INDEX].values
    last_index = min(width.value - 1 + base, np.iinfo(indices.dtype).max)
    severity = Severity.WARNING if advisory else Severity.ERROR

    def add(place: int) -> None:
        report.add(
            Code.INDEX_TOO_HIGH,
            rows.span(Role.INDEX, place),
            f"index {indices[place]} is beyond the last feature: {width.name} is {width.value}",
            severity=severity,
            related=declarations([width]),
        )

    report.each(Code.INDEX_TOO_HIGH, np.flatnonzero(indices > last_index), add, severity)
