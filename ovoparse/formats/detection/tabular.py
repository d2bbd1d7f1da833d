"""Decides whether a text is a table at all: regular rows, with columns of numbers."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from ovoparse.diagnostics.source import decode
from ovoparse.formats.csv.numerals import Content, content_of

_DELIMITERS = ",;\t "
_GLANCE, _SAMPLE = 6, 300
"""Lines to look at: a few settle a plain table, and more are needed past titles or faulty rows."""
_FREE_TITLES = 12
"""Up to this many lines may stand above any number of rows. More must not outnumber the rows."""
_LINE = re.compile(rb"^[ \t]*+(?!#)(?![ \t\r,;]*+$).+", re.MULTILINE)
"""Neither a comment, nor an empty row."""
_LINE_OR_HASH_LABEL = re.compile(rb"^[ \t]*+(?!#\s)(?![ \t\r,;]*+$).+", re.MULTILINE)
"""A row may also open with a label such as #ff0000."""


def is_plain_table(text: bytes) -> bool:
    """Whether the first lines are regular rows, with at most a header above them."""
    return _is_table(_lines(text, _LINE, _GLANCE), is_plain=True)


def is_table(text: bytes) -> bool:
    if is_plain_table(text):
        return True
    samples = (_lines(text, line, _SAMPLE) for line in (_LINE, _LINE_OR_HASH_LABEL))
    return any(_is_table(lines, is_plain=False) for lines in samples)


def has_numbers(text: bytes) -> bool:
    """Whether any of the first lines has a cell that is a number. That is enough for what is said to be a table."""
    lines = _lines(text, _LINE, _SAMPLE) + _lines(text, _LINE_OR_HASH_LABEL, _GLANCE)
    return any(_is_number(cell) for line in lines for delimiter in _DELIMITERS for cell in _cells(line, delimiter))


def _lines(text: bytes, line: re.Pattern[bytes], count: int) -> list[str]:
    return [decode(found[0]).strip("\r") for found in islice(line.finditer(text), count)]


def _cells(line: str, delimiter: str) -> list[str]:
    text = line.replace("\t", " ").strip() if delimiter == " " else line
    try:
        return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [text]


def _is_number(cell: str) -> bool:
    return content_of(cell.strip()) is Content.NUMBER


def _is_table(lines: Sequence[str], *, is_plain: bool) -> bool:
    """Unless it must be plain, a table may have titles, and half of its rows may be ragged or have no number."""
    for delimiter in _DELIMITERS:
        if delimiter != " " and not any(delimiter in line for line in lines):
            continue
        rows = [_cells(line, delimiter) for line in lines]
        places = _regular_rows(rows)
        if not places:
            continue
        regular = [rows[place] for place in places]
        titles = sum(not _is_mostly_numbers(row) for row in rows[: places[0]])
        faulty = len(rows) - titles - len(regular)
        # A lone row proves little: prose often ends in a line with a number.
        allowed_titles = max(len(regular), min(_FREE_TITLES, len(regular) * sum(map(_is_number, regular[0]))))
        allowed_faulty = len(regular)
        if is_plain:
            allowed_titles, allowed_faulty = 1, 0
        is_regular = faulty <= allowed_faulty and titles <= allowed_titles
        if is_regular and _has_number_columns(regular, delimiter):
            return True
    return False


def _is_mostly_numbers(row: Sequence[str]) -> bool:
    filled = [cell for cell in row if cell]
    return 2 * sum(map(_is_number, filled)) > len(filled)


def _regular_rows(rows: Sequence[Sequence[str]]) -> list[int]:
    """The places of the rows that have a number, and the commonest width of those."""
    numeric = [place for place, row in enumerate(rows) if any(map(_is_number, row))]
    widths = Counter(len(rows[place]) for place in numeric)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    return [place for place in numeric if len(rows[place]) == width]


def _has_number_columns(rows: Sequence[Sequence[str]], delimiter: str) -> bool:
    """Any text has blanks, so they separate cells only if at least half of the columns are numbers."""
    needed = (len(rows[0]) + 1) // 2 if delimiter == " " else 1
    columns = zip(*rows, strict=True)
    numeric = (column for column in columns if 2 * sum(map(_is_number, column)) >= len(column))
    return len(list(islice(numeric, needed))) == needed
