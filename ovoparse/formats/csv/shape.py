"""How wide a table's rows are, and which of its columns hold numbers."""

from collections import Counter
from collections.abc import Sequence

from ovoparse.checks.columns.index import Kind
from ovoparse.formats.csv.numerals import Content, mark_in
from ovoparse.formats.csv.sample import Line


def row_width(lines: Sequence[Line]) -> int:
    """The commonest number of fields in the lines with numbers, less the separators that end them all."""
    rows = [line for line in lines if line.has_number]
    counts = Counter(len(row.cells) for row in rows)
    commonest = max(counts, key=lambda count: (counts[count], count))
    return max(row.filled_width for row in rows if len(row.cells) == commonest)


def fits(line: Line, width: int) -> bool:
    return line.filled_width <= width <= len(line.cells)


def column_kinds(rows: Sequence[Line], width: int) -> list[Kind]:
    full_rows = [row for row in rows if fits(row, width)]
    return [_kind(full_rows, column) for column in range(width)]


def _kind(rows: Sequence[Line], column: int) -> Kind:
    contents = [row.contents[column] for row in rows]
    numbers = contents.count(Content.NUMBER)
    words = contents.count(Content.WORD)
    if numbers and numbers >= words:
        return Kind.NUMBERS
    cells = {row.cells[column] for row in rows}
    if words:
        # Class names may be whole numbers, but a fraction among words is a measurement among notes.
        return Kind.NUMBERS if any(map(mark_in, cells)) else Kind.TEXT
    if not any(cells):
        return Kind.EMPTY
    # A minus alone marks a missing value, and the classes + and - have the word + among them.
    return Kind.NUMBERS
