"""The first lines of a table, from which its layout is told. They are the same however the file is read."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ovoparse.diagnostics import Source, Span
from ovoparse.diagnostics.source import decode
from ovoparse.formats.csv.cells import BLANKS, DELIMITERS, is_hashed, is_hashed_row, locate, split, without_empty_tail
from ovoparse.formats.csv.numerals import Content, content_of, value_of
from ovoparse.light_dataclass import light_dataclass

MOST_LINES = 100
FEWEST_LINES = 8
MOST_BYTES = 1 << 16
"""Long lines fill the sample early, but it has at least `FEWEST_LINES`."""

_FILLED_LINE = re.compile(rb"[^\n]*?[^\s,;][^\n]*+|[^\n]++(?P<empty>)")
_MAY_BE_HASHED_ROW = re.compile(r'\s*#+(?:[^\s#]|\t)[^,;\t]*?[,;\t ][\s"]*[-+.]?[0-9]|\s*#+[,;\t][\s"]*[-+.]?[0-9]')
_DECLARED_DELIMITER = re.compile(r'"?sep=([,;\t])"?[\s,;]*')
_TRIED_LINES = 20
_TRIED_CHARACTERS = 2000


class Line:
    def __init__(self, span: Span, delimiter: str) -> None:
        self.span = span
        self.text = span.text
        self.cells = split(self.text, delimiter)
        self.filled_width = len(without_empty_tail(self.cells))

    @cached_property
    def contents(self) -> list[Content]:
        known = {cell: content_of(cell) for cell in set(self.cells)}
        return [known[cell] for cell in self.cells]

    @property
    def declares_delimiter(self) -> bool:
        """Excel reads a first line such as `sep=;` so."""
        return _DECLARED_DELIMITER.fullmatch(self.text) is not None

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
    delimiter = _delimiter([span.text for span in spans], decimal)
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
    spans: list[Span] = []
    size = 0
    for span in filled_lines(source, source.start, len(source.data)):
        opening = decode(source.data[span.start : min(span.end, span.start + _TRIED_CHARACTERS)])
        if is_hashed(opening) and not _MAY_BE_HASHED_ROW.match(opening):
            continue
        spans.append(span)
        size += span.end - span.start
        if len(spans) == MOST_LINES or (len(spans) >= FEWEST_LINES and size >= MOST_BYTES):
            return spans, True
    return spans, False


class _Merit(NamedTuple):
    """How well a delimiter fits, with the weightiest first. `digits` counts the characters of all numbers."""

    has_columns: bool
    keeps_fields_whole: bool
    digits: int


def _delimiter(lines: list[str], decimal: str | None) -> str:
    """The delimiter that makes numbers of the most text."""
    if lines and (declared := _DECLARED_DELIMITER.fullmatch(lines[0])):
        return declared[1]
    tried = [line[:_TRIED_CHARACTERS] for line in lines[-_TRIED_LINES:]]
    candidates = list(DELIMITERS)
    # Beside commas between its fields, a number with a decimal comma stands in quotes.
    if decimal == "," and not any('"' in line for line in tried) and not any(map(_has_commas_between_fields, tried)):
        candidates.remove(",")
    best = max(candidates, key=lambda delimiter: _merit(tried, delimiter))
    # A single column has no delimiter. The tab stands in, since a semicolon would hint at a decimal comma.
    if best == ";" and not any(";" in line for line in tried):
        return "\t"
    # `class 1,5` could be a word and a number with a decimal comma, but a header would show that.
    if best == BLANKS and "," in candidates and all(line.count(",") == 1 for line in tried):
        return "," if _merit(tried, ",").has_columns else best
    return best


def _has_commas_between_fields(line: str) -> bool:
    return not re.search(r"[;\t ]", line.strip()) and line.count(",") > 1


def _merit(lines: list[str], delimiter: str) -> _Merit:
    rows = [split(line, delimiter) for line in lines]
    if delimiter == "\t":
        rows = [without_empty_tail(row) for row in rows]
    numbers = [[cell for cell in row if value_of(cell) is not None] for row in rows]
    widths = [len(row) for row, found in zip(rows, numbers, strict=True) if found]
    nb_split = sum(width > 1 for width in widths)
    nb_torn = sum(_tears_fields(line, delimiter) for line, found in zip(lines, numbers, strict=True) if found)
    return _Merit(
        has_columns=nb_split > 0 and 2 * nb_split >= len(widths),
        keeps_fields_whole=2 * nb_torn < len(widths),
        digits=sum(len(cell) for found in numbers for cell in found),
    )


def _tears_fields(line: str, delimiter: str) -> bool:
    """Whether the cells look like pieces of other fields: with half a pair of quotes, or with a separator inside."""
    if delimiter != BLANKS and '"' not in line:
        return False
    signs = '",;' if delimiter == BLANKS else '"'
    bare = (cell.text for cell in locate(line, delimiter) if not line.endswith('"', 0, cell.start))
    return any(any(sign in text for sign in signs) and value_of(text) is None for text in bare)
