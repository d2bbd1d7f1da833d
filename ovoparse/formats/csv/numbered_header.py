"""Whether a first row of numbers names the columns: pandas' 0, 1, 2, or wavelengths, or years."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from ovoparse.formats.csv.numerals import Content, mark_in, value_of
from ovoparse.formats.csv.sample import Line

_TELLING_ROWS = 3
"""Fewer rows than this do not show what is usual in a column."""
_LONG_COUNT = 6
"""An example does not count 0, 1, 2 and so on through this many features by chance."""
_OUTLIER_SPREADS = 3
"""A number is far from a column's values if it is this many times their spread, or their size, beyond them."""
_SMALLEST_YEAR = 100
"""Years and wavelengths are above this, and scaled features are not."""
_FEWEST_YEARLY_HEADINGS = 4
"""Three numbers have even steps by chance too often."""
_MOST_COLUMNS = 0.75
"""The share of the columns that counts as most."""


class Verdict(Enum):
    EXAMPLE = auto()
    HEADER = auto()
    EITHER = auto()


def counts_up(cells: Sequence[str], starts: Sequence[int] = (0, 1)) -> bool:
    """Whether the cells are consecutive whole numbers from one of the `starts`."""
    return any(all(cell == str(due) for due, cell in enumerate(cells, start)) for start in starts)


def judge(line: Line, below: Sequence[Line], number_columns: Sequence[int]) -> Verdict:
    """What the first row is, by the rows `below` it."""
    columns = [column for column in number_columns if value_of(line.cells[column]) is not None]
    if not below or not columns:
        return Verdict.EXAMPLE
    if _is_above_row_numbers(line, below) or _counts_after_empty_corner(line):
        return Verdict.HEADER
    # Headings differ from each other, and run one way. So do few examples.
    if not _is_monotonic(line, columns):
        return Verdict.EXAMPLE
    stands_out = _stands_out(line, below, columns)
    if line.filled_width > 2 and counts_up(line.cells[: line.filled_width], starts=[0]):
        is_above_text = len(columns) < line.filled_width
        return _judge_count(line, below, is_unlike=stands_out or is_above_text)
    return _judge_series(line, below, columns, stands_out=stands_out)


def _judge_series(line: Line, below: Sequence[Line], columns: Sequence[int], *, stands_out: bool) -> Verdict:
    """For a row that rises or falls, as years and wavelengths do. That is never proof of a header."""
    is_large = min(_values(line, columns)) >= _SMALLEST_YEAR
    has_many_rows = len(below) >= _TELLING_ROWS
    if stands_out and (has_many_rows or (is_large and line.filled_width > 2)):
        return Verdict.EITHER
    is_only_even_row = _has_even_steps(line, columns) and not any(_has_even_steps(row, columns) for row in below)
    nb_headings = len(columns)
    if Content.WORD in line.contents:
        nb_headings += 1
    is_like_years = is_large and nb_headings >= _FEWEST_YEARLY_HEADINGS
    if is_only_even_row and (is_like_years or len(columns) >= _LONG_COUNT):
        return Verdict.EITHER
    return Verdict.EXAMPLE


def _counts_after_empty_corner(line: Line) -> bool:
    """pandas writes `,0,1,2` above a frame whose columns have no names."""
    return not line.cells[0] and counts_up(line.cells[1 : line.filled_width], starts=[0])


def _is_monotonic(line: Line, columns: Sequence[int]) -> bool:
    steps = _steps(line, columns)
    return bool(steps) and (min(steps) > 0 or max(steps) < 0)


def _has_even_steps(line: Line, columns: Sequence[int]) -> bool:
    return len(set(_steps(line, columns))) == 1


def _stands_out(line: Line, below: Sequence[Line], columns: Sequence[int]) -> bool:
    """Whether most of the row's numbers are unlike those below them."""
    nb_unlike = sum(_is_unlike(line, below, column) for column in columns)
    # One column may hold labels, which are whole numbers like the headings.
    all_but_one = max(2, len(columns) - 1)
    return nb_unlike >= min(all_but_one, _MOST_COLUMNS * len(columns))


def _is_above_row_numbers(line: Line, below: Sequence[Line]) -> bool:
    """pandas leaves the heading of its index empty."""
    return not line.cells[0] and len(below) > 1 and counts_up([row.cells[0] for row in below], starts=[0])


def _judge_count(line: Line, below: Sequence[Line], *, is_unlike: bool) -> Verdict:
    """For a row that reads 0, 1, 2 and so on."""
    # The next row may go on with the count, as in `arange(12).reshape(4, 3)`, or be the same count shifted by one.
    if counts_up(below[0].cells[: line.filled_width], starts=[1, line.filled_width]):
        return Verdict.EXAMPLE
    # Whatever wrote 1.0 below would not have written 0 for a value here.
    spells_fractions = any(cell.endswith((".0", ",0")) for row in below for cell in row.cells)
    if line.filled_width >= _LONG_COUNT or (is_unlike and (spells_fractions or len(below) >= _TELLING_ROWS)):
        return Verdict.HEADER
    return Verdict.EITHER


def _values(line: Line, columns: Sequence[int]) -> list[float]:
    values = (value_of(line.cells[column]) for column in columns)
    return [value for value in values if value is not None]


def _steps(line: Line, columns: Sequence[int]) -> list[float]:
    return [after - before for before, after in pairwise(_values(line, columns))]


def _is_unlike(line: Line, below: Sequence[Line], column: int) -> bool:
    """Whether a cell is whole above nothing but fractions, or lies far from all the values below it."""
    cells = [row.cells[column] for row in below]
    if not mark_in(line.cells[column]) and all(map(mark_in, cells)):
        return True
    (value,) = _values(line, [column])
    others = [other for other in map(value_of, cells) if other is not None]
    if not others:
        return False
    least, greatest = min(others), max(others)
    reach = _OUTLIER_SPREADS * max(greatest - least, *map(abs, others))
    return reach > 0 and not least - reach <= value <= greatest + reach
