"""Finds where a row that wraps over several lines is likeliest to have lost or gained a number.

A tool fills each line until the next number would pass its margin, which the rows nearby show. So a line that could
have taken the next number has lost one. This only chooses the place of an error, and no fix rests on it.
"""

from itertools import groupby, pairwise

from ovoparse.ast import Rows
from ovoparse.diagnostics import Span

_ROWS_MEASURED = 8
"""So many rows to either side show where the margin is."""

_Line = list[Span]
"""The numbers of a row that stand on one line."""


def place_in_wrapped_row(rows: Rows, role: str, row: int, surplus: int) -> Span | None:
    """`surplus` is the row's length less the length that is due. None if the row does not wrap."""
    lines = _lines_of(rows, role, row)
    if len(lines) < 2:
        return None
    if surplus > 0:
        return _doubled_number(lines) or max(lines, key=_width)[-1]
    if gap := _only_wide_gap(lines):
        return gap

    nearby = range(max(0, row - _ROWS_MEASURED), min(len(rows), row + _ROWS_MEASURED + 1))
    margin = max(_width(line) for other in nearby for line in _lines_of(rows, role, other))
    with_next_number = [_width(line) + len(" ") + len(below[0].text) for line, below in pairwise(lines)]
    narrowest = min(with_next_number)
    if narrowest <= margin:
        return lines[with_next_number.index(narrowest)][-1].after
    # The last line may have any length.
    return lines[-1][-1].after


def _doubled_number(lines: list[_Line]) -> Span | None:
    """Numbers such as 0 repeat by nature. One that was doubled also makes its line the widest."""
    for line in sorted(lines, key=_width, reverse=True):
        for number, following in pairwise(line):
            if number.text == following.text:
                return following
    return None


def _only_wide_gap(lines: list[_Line]) -> Span | None:
    """A number that was deleted by hand often leaves the blanks on both of its sides."""
    pairs = (pair for line in lines for pair in pairwise(line))
    gaps = (Span(number.source, number.end, following.start) for number, following in pairs)
    wide = [gap for gap in gaps if "  " in gap.text]
    return wide[0] if len(wide) == 1 else None


def _lines_of(rows: Rows, role: str, row: int) -> list[_Line]:
    edges = rows.places(int(rows.starts[row])).get(role)
    if edges is None or not len(edges):
        return []
    source = rows.source
    # A row of one line may be very long, and says nothing of a margin.
    if source.data.find(b"\n", edges[0, 0], edges[-1, 1]) < 0:
        return []
    numbers = (Span(source, start, end) for start, end in edges.tolist())
    return [list(line) for _, line in groupby(numbers, key=lambda number: source.line_start(number.start))]


def _width(line: _Line) -> int:
    """The column at which a line's last number ends."""
    last = line[-1]
    return last.end - last.source.line_start(last.start)
