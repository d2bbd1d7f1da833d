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
_SMALLEST_YEAR = 100


class Verdict(Enum):
    EXAMPLE = auto()
    HEADER = auto()
    EITHER = auto()


def counts_up(cells: Sequence[str], starts: Sequence[int] = (0, 1)) -> bool:
    return any(all(cell == str(due) for due, cell in enumerate(cells, start)) for start in starts)


def judge(line: Line, below: Sequence[Line], number_columns: Sequence[int]) -> Verdict:
    columns = [column for column in number_columns if value_of(line.cells[column]) is not None]
    if not below or not columns:
        return Verdict.EXAMPLE
    if _is_above_row_numbers(line, below):
        return Verdict.HEADER
    if not line.cells[0] and counts_up(line.cells[1 : line.filled_width], starts=[0]):
        return Verdict.HEADER
    # Headings differ from each other, and run one way. So do few examples.
    steps = _steps(line, columns)
    if not steps or not (min(steps) > 0 or max(steps) < 0):
        return Verdict.EXAMPLE
    unlike = [column for column in columns if _is_unlike(line, below, column)]
    # One column may hold labels, which are whole numbers like the headings.
    is_unlike = len(unlike) >= max(2, len(columns) - 1) or 4 * len(unlike) >= 3 * len(columns)
    if line.filled_width > 2 and counts_up(line.cells[: line.filled_width], starts=[0]):
        is_above_text = len(columns) < line.filled_width
        return _judge_count(line, below, is_unlike=is_unlike or is_above_text)
    has_word = Content.WORD in line.contents
    has_many_rows = len(below) >= _TELLING_ROWS
    if is_unlike and (has_many_rows or (line.filled_width > 2 and min(_values(line, columns)) >= _SMALLEST_YEAR)):
        return Verdict.EITHER
    is_regular = len(set(steps)) == 1 and not any(len(set(_steps(row, columns))) == 1 for row in below)
    is_like_years = min(_values(line, columns)) >= _SMALLEST_YEAR and len(columns) + has_word > 3
    if is_regular and (is_like_years or len(columns) >= _LONG_COUNT):
        return Verdict.EITHER
    return Verdict.EXAMPLE


def _is_above_row_numbers(line: Line, below: Sequence[Line]) -> bool:
    """pandas leaves the heading of its index empty."""
    return not line.cells[0] and len(below) > 1 and counts_up([row.cells[0] for row in below], starts=[0])


def _judge_count(line: Line, below: Sequence[Line], *, is_unlike: bool) -> Verdict:
    """For a row that reads 0, 1, 2 and so on."""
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
    reach = _OUTLIER_SPREADS * max(max(others) - min(others), *map(abs, others))
    return reach > 0 and not min(others) - reach <= value <= max(others) + reach
