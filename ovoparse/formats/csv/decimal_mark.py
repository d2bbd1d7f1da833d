"""Finds whether a table's numbers have a decimal point or a decimal comma."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ovoparse.diagnostics import Source
from ovoparse.diagnostics.source import decode
from ovoparse.formats.csv.cells import is_hashed, is_hashed_row, split
from ovoparse.formats.csv.numerals import mark_in, may_be_grouped


def shown_by(cell: str, delimiter: str) -> str | None:
    """The decimal mark that a cell proves. 1,250 proves none, nor does 1.250 between semicolons."""
    mark = mark_in(cell)
    # Spreadsheets write semicolons where the comma is the decimal mark, and there the point sets off thousands.
    can_group = mark == "," or delimiter == ";"
    return None if can_group and may_be_grouped(cell) else mark


def commonest(cells: Iterable[str], delimiter: str) -> str | None:
    """The mark that most cells prove, so that the odd one out gets the error."""
    counts: Counter[str | None] = Counter()
    for cell, times in Counter(cells).items():
        counts[shown_by(cell, delimiter)] += times
    if counts[","] > counts["."]:
        return ","
    return "." if counts["."] else None


def first_shown(
    windows: Iterable[Source], start: int, delimiter: str, features: Sequence[int], label: int | None
) -> str | None:
    """The mark that the first telling number from byte `start` on proves."""
    # Only a line with a mark can tell, and most lines of such a table have none. A comma may stand in quotes.
    marks = b"." if delimiter == "," else b".,"
    marked = re.compile(b'[%b"]' % marks)
    for source in windows:
        position = max(0, start - source.offset)
        while found := marked.search(source.data, position):
            position = source.line_end(found.start())
            line = decode(source.data[source.line_start(found.start()) : position])
            is_comment = is_hashed(line) and not is_hashed_row(line, delimiter)
            if not is_comment and (mark := _shown_in_row(split(line, delimiter), delimiter, features, label)):
                return mark
    return None


def _shown_in_row(cells: list[str], delimiter: str, features: Sequence[int], label: int | None) -> str | None:
    for column in features:
        if column < len(cells) and (mark := shown_by(cells[column], delimiter)):
            return mark
    # A target may have a decimal comma too. A point in a label proves nothing, since 1.1 may be a name.
    if label is not None and label < len(cells) and delimiter != "," and shown_by(cells[label], delimiter) == ",":
        return ","
    return None
