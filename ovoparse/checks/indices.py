"""The rules for the indices of sparse rows: they are unique, rise, and fit the width."""

import numpy as np

from ovoparse.ast import Column, Rows, Value
from ovoparse.checks.cardinality import declarations
from ovoparse.diagnostics import Code, Repair, Report, Span
from ovoparse.diagnostics.record import Severity
from ovoparse.diagnostics.source import decode
from ovoparse.model.matrix import Integers
from ovoparse.syntax.parser.values import MAX_INTEGER


def disordered(rows: Rows) -> Integers:
    """The places of the indices that are no higher than the one before them in their row."""
    column = rows.columns["index"]
    falls = np.zeros(len(column.values) + 1, np.bool_)
    np.less_equal(column.values[1:], column.values[:-1], out=falls[1:-1])
    falls[column.offsets] = False
    return np.flatnonzero(falls)


def rising_order(column: Column) -> Integers:
    """The order that sorts each row of a column."""
    owners = np.repeat(np.arange(len(column.counts)), column.counts)
    low, high = int(column.values.min()), int(column.values.max())
    if (high - low + 1) * len(column.offsets) < MAX_INTEGER:
        return np.argsort(owners * (high - low + 1) + (column.values - np.int64(low)), kind="stable")
    return np.lexsort((column.values, owners))


def check_order(rows: Rows, base: int, any_order: bool, report: Report) -> None:
    """One report a row: of a repeated index, or else of the first that is out of order."""
    column = rows.columns["index"]
    indices, falls = column.values, disordered(rows)
    # An index below the base has its own report.
    if not len(falls := falls[indices[falls] >= base]):
        return
    faulty, first = np.unique(np.searchsorted(column.offsets, falls, "right") - 1, return_index=True)
    counts = column.counts[faulty]
    places = np.repeat(column.offsets[faulty] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    part = Column(indices[places], np.append(0, np.cumsum(counts)))
    places, owners = places[rising_order(part)], np.repeat(faulty, counts)
    twins = np.flatnonzero((indices[places[1:]] == indices[places[:-1]]) & (owners[1:] == owners[:-1]))
    repeating, first_twin = np.unique(owners[twins], return_index=True)

    def add_repeated(twin: int) -> None:
        earlier, later = (rows.span("index", int(place)) for place in places[twin : twin + 2])
        message = f"index {indices[places[twin]]} is a duplicate: it occurs twice in this row"
        report.add(Code.INDEX_REPEATED, later, message, related=[(earlier, "first here")], help="keep one of the two")

    def add_falling(place: int) -> None:
        report.add(
            Code.INDEX_ORDER,
            rows.span("index", place),
            f"index {indices[place]} comes after index {indices[place - 1]}, but indices must rise",
            related=[(rows.span("index", place - 1), "the index before")],
            repair=_sorting(rows, column.row_of(place)),
        )

    report.each(Code.INDEX_REPEATED, twins[first_twin], add_repeated)
    if not any_order:
        report.each(Code.INDEX_ORDER, falls[first][~np.isin(faulty, repeating)], add_falling)


def _sorting(rows: Rows, row: int) -> Repair | None:
    """The pairs change places, and every byte between them stays."""
    places, column, data = rows.places(int(rows.starts[row])), rows.columns["index"], rows.source.data
    if "index" not in places or len(places["index"]) != len(places.get("value", ())):
        return None
    starts = np.minimum(places["index"][:, 0], places["value"][:, 0]).tolist()
    ends = np.maximum(places["index"][:, 1], places["value"][:, 1]).tolist()
    order = np.argsort(column.values[column.offsets[row] : column.offsets[row + 1]]).tolist()
    between = [data[end:start] for end, start in zip(ends, [*starts[1:], ends[-1]], strict=True)]
    text = b"".join(data[starts[pair] : ends[pair]] + gap for pair, gap in zip(order, between, strict=True))
    return Repair("sort the row by index", Span(rows.source, starts[0], ends[-1]), decode(text), safe=True)


def check_width(rows: Rows, base: int, width: Value[int], advisory: bool, report: Report) -> None:
    """`width` counts features, whatever the base."""
    indices = rows.columns["index"].values
    beyond = np.flatnonzero(indices > min(width.value - 1 + base, np.iinfo(indices.dtype).max))
    severity: Severity = "warning" if advisory else "error"

    def add(place: int) -> None:
        message = f"index {indices[place]} is beyond the last feature: {width.name} is {width.value}"
        report.add(
            Code.INDEX_TOO_HIGH, rows.span("index", place), message, severity=severity, related=declarations([width])
        )

    report.each(Code.INDEX_TOO_HIGH, beyond, add, severity)
