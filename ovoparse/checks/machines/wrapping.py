"""Finds where a list that wraps over several lines is likeliest to have lost or gained a number.

A tool fills each line until the next number would pass its margin. So a line that could have taken the next number
has lost one. This only chooses the place of an error, and no fix rests on it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ovoparse.ast import Block, Machine, Numbers
from ovoparse.ast.arrays import Indices, indices
from ovoparse.diagnostics import Span

_MACHINES_MEASURED = 20
"""So many show where a file's margin is."""


class _Lines(NamedTuple):
    """An entry for each line of a list."""

    firsts: Indices
    """The position in the list of its first number."""
    lasts: Indices
    widths: Indices
    """The column at which its last number ends."""
    first_lengths: Indices
    """The length of its first number."""


def likeliest_place(block: Block, surplus: int, machines: Sequence[Machine]) -> Span:
    """`surplus` is the count of numbers less the count that is due."""
    numbers = block.numbers
    if not len(numbers):
        return block.span
    lines = _lines_of(numbers)
    if surplus > 0 and len(repeats := _repeats(numbers, surplus)):
        # Coefficients at their bound repeat by nature. One that was doubled also makes its line the widest.
        widths = lines.widths[np.searchsorted(lines.firsts, repeats, "right") - 1]
        start = int(repeats[widths.argmax()])
        return numbers.span(start).to(numbers.span(start + surplus - 1))
    line = int(lines.widths.argmax()) if surplus > 0 else _short_line(lines, machines)
    return numbers.span(int(lines.firsts[line])).to(numbers.span(int(lines.lasts[line])))


def _repeats(numbers: Numbers, length: int) -> Indices:
    """The positions from which so many numbers repeat those right before them, and may be the surplus."""
    is_repeat = numbers.values[length:] == numbers.values[:-length]
    repeats_before = np.append(0, np.cumsum(is_repeat))
    in_window = repeats_before[length:] - repeats_before[:-length]
    repeats = np.flatnonzero(in_window == length) + length
    # Trained coefficients sum to 0, so a surplus is all that their sum has left.
    with np.errstate(invalid="ignore", over="ignore"):
        sums = np.append(0, np.cumsum(numbers.values))
        restores_balance = np.isclose(sums[repeats + length] - sums[repeats], sums[-1], rtol=1e-3)
    return repeats[restores_balance] if restores_balance.any() else repeats


def _short_line(lines: _Lines, machines: Sequence[Machine]) -> int:
    """The line with room for the next number, or else the last, which may have any length."""
    lists = [block.numbers for machine in machines[:_MACHINES_MEASURED] for block in machine.blocks.values()]
    widths = [_lines_of(numbers).widths for numbers in lists if len(numbers)]
    # A list of one line may be one that is never wrapped.
    margin = max((own.max() for own in widths if len(own) > 1), default=0)
    with_next_number = lines.widths[:-1] + 1 + lines.first_lengths[1:]
    if len(with_next_number) and with_next_number.min() <= margin:
        return int(with_next_number.argmin())
    return len(lines.widths) - 1


def _lines_of(numbers: Numbers) -> _Lines:
    source = numbers.stretches[0].span.source
    edges = np.concatenate([stretch.edges() for stretch in numbers.stretches])
    starts, ends = edges[numbers.shift : numbers.shift + len(numbers)].T
    # Only the text since the number before is searched, since a whole list may be one line.
    gaps = zip(ends[:-1].tolist(), starts[1:].tolist(), strict=True)
    firsts = np.flatnonzero([True, *(source.data.find(b"\n", *gap) >= 0 for gap in gaps)])
    lasts = np.append(firsts[1:], len(starts)) - 1
    line_starts = indices([source.line_start(start) for start in starts[firsts].tolist()])
    return _Lines(firsts, lasts, widths=ends[lasts] - line_starts, first_lengths=(ends - starts)[firsts])
