"""Splits one line of a table into its cells."""

import re
from functools import cache
from typing import NamedTuple

from ovoparse.formats.csv.numerals import Content, content_of

BLANKS = " "
"""The delimiter that stands for any run of blanks and tabs."""
DELIMITERS = (";", "\t", ",", BLANKS)
_PADDING = " \t\r"
_QUOTED = r'"(?P<quoted>(?:[^"]++|"")*+)"'


class Cell(NamedTuple):
    """`start` and `end` count characters of the line, and leave out padding and quotes."""

    text: str
    start: int
    end: int
    has_stray_quote: bool = False
    """Whether it opens with a quote that does not close at its end."""


def split(line: str, delimiter: str) -> list[str]:
    """The texts of the line's cells."""
    if '"' in line:
        return [cell.text for cell in locate(line, delimiter)]
    if delimiter == BLANKS:
        return re.findall(r"[^ \t\r]+", line)
    return [cell.strip(_PADDING) for cell in line.split(delimiter)]


def locate(line: str, delimiter: str) -> list[Cell]:
    """The line's cells with their places."""
    cells = []
    for found in _cell_pattern(delimiter).finditer(line):
        is_quoted = found["quoted"] is not None
        group = "quoted" if is_quoted else "bare"
        written = found[group]
        text = written.strip(_PADDING)
        start = found.start(group) + written.find(text)
        end = start + len(text)
        if is_quoted:
            cells.append(Cell(text.replace('""', '"'), start, end))
        else:
            cells.append(Cell(text, start, end, has_stray_quote=text.startswith('"')))
    return cells


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    if delimiter == BLANKS:
        return re.compile(rf"{_QUOTED}(?![^{_PADDING}])|(?P<bare>[^{_PADDING}]++)")
    padding = f"[{_PADDING.replace(delimiter, '')}]*+"
    cell = rf"{padding}{_QUOTED}{padding}(?![^{delimiter}])|(?P<bare>[^{delimiter}]*+)"
    # A cell begins at the start of the line or just after a delimiter.
    return re.compile(rf"(?<![^{delimiter}])(?:{cell})")


def without_empty_tail(cells: list[str]) -> list[str]:
    """Spreadsheets pad each line to the width of the widest."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def is_hashed(line: str) -> bool:
    """Whether the line opens as a comment does. It may still be a row."""
    return line.lstrip(_PADDING).startswith("#")


def is_hashed_row(line: str, delimiter: str) -> bool:
    """Whether a line that opens with # has the look of a row, as with the label #1 or a spreadsheet's #N/A."""
    first, *others = split(line, delimiter)
    if not first.strip("#") and delimiter == BLANKS:
        return False
    if re.match(r"#+\s", first):
        return False
    numbers = [cell for cell in others if content_of(cell) is Content.NUMBER]
    words = [cell for cell in others if content_of(cell) is Content.WORD]
    return len(numbers) >= max(1, len(words))
