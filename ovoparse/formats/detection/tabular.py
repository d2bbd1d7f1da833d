"""Decides whether a text is a table at all: regular rows, with columns of numbers."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from ovoparse.diagnostics.source import decode
from ovoparse.formats.csv.numerals import Content, content_of
from ovoparse.light_dataclass import light_dataclass

_Row = Sequence[str]

_DELIMITERS = ",;\t "
_GLANCE = 6
"""These few lines settle a plain table."""
_SAMPLE = 300
"""More lines are needed to see past titles or faulty rows."""
_FREE_TITLES = 12
"""Up to this many lines may stand above any number of rows. More must not outnumber the rows."""
_LINE = re.compile(rb"^[ \t]*+(?!#)(?![ \t\r,;]*+$).+", re.MULTILINE)
"""Neither a comment, nor an empty row."""
_LINE_OR_HASH_LABEL = re.compile(rb"^[ \t]*+(?!#\s)(?![ \t\r,;]*+$).+", re.MULTILINE)
"""A row may also open with a label such as #ff0000."""


@light_dataclass
class _Split:
    """Some lines, as they divide under one delimiter."""

    delimiter: str
    regular: Sequence[_Row]
    """The rows that have a number, and the commonest width of those."""
    nb_titles: int
    """The lines of words above the first regular row. A header is one."""
    nb_faulty: int
    """All the other lines."""


def is_plain_table(text: bytes) -> bool:
    """Whether the first lines are regular rows, with at most a header above them."""
    for split in _splits(_lines(text, _LINE, _GLANCE)):
        if split.nb_faulty == 0 and split.nb_titles <= 1 and _has_number_columns(split):
            return True
    return False


def is_table(text: bytes) -> bool:
    """Unlike a plain one, a table may have titles, and half of its rows may be ragged or have no number."""
    if is_plain_table(text):
        return True
    for pattern in (_LINE, _LINE_OR_HASH_LABEL):
        for split in _splits(_lines(text, pattern, _SAMPLE)):
            is_regular = split.nb_faulty <= len(split.regular) and split.nb_titles <= _most_titles(split.regular)
            if is_regular and _has_number_columns(split):
                return True
    return False


def has_numbers(text: bytes) -> bool:
    """Whether any of the first lines has a cell that is a number. That is enough for what is said to be a table."""
    lines = _lines(text, _LINE, _SAMPLE) + _lines(text, _LINE_OR_HASH_LABEL, _GLANCE)
    rows = (_cells(line, delimiter) for line in lines for delimiter in _DELIMITERS)
    return any(map(_has_number, rows))


def _lines(text: bytes, pattern: re.Pattern[bytes], count: int) -> list[str]:
    return [decode(match[0]).strip("\r") for match in islice(pattern.finditer(text), count)]


def _splits(lines: Sequence[str]) -> Iterator[_Split]:
    """One for each delimiter under which some line has a number."""
    for delimiter in _DELIMITERS:
        # A table of one column has no delimiter at all, and is read as one with blanks.
        if delimiter != " " and not any(delimiter in line for line in lines):
            continue
        rows = [_cells(line, delimiter) for line in lines]
        places = _places_of_regular(rows)
        if not places:
            continue
        nb_titles = sum(not _is_mostly_numbers(row) for row in rows[: places[0]])
        yield _Split(
            delimiter=delimiter,
            regular=[rows[place] for place in places],
            nb_titles=nb_titles,
            nb_faulty=len(rows) - nb_titles - len(places),
        )


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = line.replace("\t", " ").strip()
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [line]


def _places_of_regular(rows: Sequence[_Row]) -> list[int]:
    numeric = [place for place, row in enumerate(rows) if _has_number(row)]
    times_seen = Counter(len(rows[place]) for place in numeric)
    # Of widths that are equally common, the greatest.
    commonest = max(times_seen, key=lambda width: (times_seen[width], width), default=0)
    return [place for place in numeric if len(rows[place]) == commonest]


def _most_titles(regular: Sequence[_Row]) -> int:
    """A lone row proves little, since prose often ends in a line with a number. So each title takes a number."""
    nb_numbers = len(regular) * _count_numbers(regular[0])
    return max(len(regular), min(_FREE_TITLES, nb_numbers))


def _has_number_columns(split: _Split) -> bool:
    needed = 1
    if split.delimiter == " ":
        # Any text has blanks, so they separate cells only if at least half of the columns are numbers.
        needed = (len(split.regular[0]) + 1) // 2
    columns = zip(*split.regular, strict=True)
    numeric = (column for column in columns if 2 * _count_numbers(column) >= len(column))
    # A table may have thousands of columns, so the search stops once there are enough.
    return len(list(islice(numeric, needed))) == needed


def _is_mostly_numbers(row: _Row) -> bool:
    filled = [cell for cell in row if cell]
    return 2 * _count_numbers(filled) > len(filled)


def _has_number(row: _Row) -> bool:
    return any(map(_is_number, row))


def _count_numbers(cells: Sequence[str]) -> int:
    return sum(map(_is_number, cells))


def _is_number(cell: str) -> bool:
    return content_of(cell.strip()) is Content.NUMBER
