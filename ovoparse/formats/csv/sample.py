"""The first lines of a table, from which its layout is told. They are the same however the file is read."""

import re
from collections.abc import Iterator
from functools import cached_property

from ovoparse.diagnostics import Source, Span
from ovoparse.diagnostics.source import decode
from ovoparse.formats.csv.cells import is_hashed, is_hashed_row, split, without_empty_tail
from ovoparse.formats.csv.delimiter import TRIED_CHARACTERS, declared_delimiter, find_delimiter
from ovoparse.formats.csv.numerals import Content, content_of
from ovoparse.light_dataclass import light_dataclass

MOST_LINES = 100
FEWEST_LINES = 8
MOST_BYTES = 1 << 16
"""Long lines fill the sample early, but it has at least `FEWEST_LINES`."""

_FILLED_LINE = re.compile(rb"[^\n]*?[^\s,;][^\n]*+|[^\n]++(?P<empty>)")
"""The second choice takes a line of only blanks and separators whole, so that the search stays linear."""
_MAY_BE_HASHED_ROW = re.compile(r'\s*#+(?:[^\s#]|\t)[^,;\t]*?[,;\t ][\s"]*[-+.]?[0-9]|\s*#+[,;\t][\s"]*[-+.]?[0-9]')
"""A line that opens with #, and has a number for its second field. It is told before the delimiter is known."""


class Line:
    """A line of the sample, split into cells. `filled_width` leaves out the empty cells at its end."""

    def __init__(self, span: Span, delimiter: str) -> None:
        self.span = span
        self.text = span.text
        self.cells = split(self.text, delimiter)
        self.filled_width = len(without_empty_tail(self.cells))

    @cached_property
    def contents(self) -> list[Content]:
        # Wide rows repeat few texts, such as 0 and 1, and each is costly to classify.
        known = {cell: content_of(cell) for cell in set(self.cells)}
        return [known[cell] for cell in self.cells]

    @property
    def declares_delimiter(self) -> bool:
        return declared_delimiter(self.text) is not None

    @property
    def has_number(self) -> bool:
        return Content.NUMBER in self.contents


@light_dataclass
class Sample:
    """`lines` leaves out empty rows and plain comments."""

    source: Source
    delimiter: str
    lines: list[Line]


def take_sample(source: Source, decimal: str | None = None) -> Sample:
    spans, _ = _first_lines(source)
    delimiter = find_delimiter([span.text for span in spans], decimal)
    lines = [Line(span, delimiter) for span in spans]
    widths = {len(line.cells) for line in lines if not is_hashed(line.text) and line.has_number}

    def is_comment(line: Line) -> bool:
        if not is_hashed(line.text):
            return False
        has_other_width = bool(widths) and len(line.cells) not in widths
        return has_other_width or not is_hashed_row(line.text, delimiter)

    return Sample(source, delimiter, [line for line in lines if line.filled_width and not is_comment(line)])


def holds_sample(source: Source) -> bool:
    """Whether the opening of a file is long enough to give the layout that the whole file would."""
    _, is_complete = _first_lines(source)
    return is_complete


def filled_lines(source: Source, start: int, end: int) -> Iterator[Span]:
    """The lines that hold more than blanks and separators."""
    for found in _FILLED_LINE.finditer(source.data, start, end):
        if found["empty"] is None:
            yield Span(source, *found.span())


def _first_lines(source: Source) -> tuple[list[Span], bool]:
    """The sample's lines, and whether they reached its limits before the text ended."""
    spans: list[Span] = []
    size = 0
    for span in filled_lines(source, source.start, len(source.data)):
        opening = decode(source.data[span.start : min(span.end, span.start + TRIED_CHARACTERS)])
        if is_hashed(opening) and not _MAY_BE_HASHED_ROW.match(opening):
            continue
        spans.append(span)
        size += span.end - span.start
        if len(spans) == MOST_LINES or (len(spans) >= FEWEST_LINES and size >= MOST_BYTES):
            return spans, True
    return spans, False
