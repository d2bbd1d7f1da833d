"""Reads the line layout of free numbers as a head, a vector on each line, and a tail.

An *edge* is the place of a line's first number among all the numbers. The last edge is their total.
"""

from typing import NamedTuple

import numpy as np

from ovoparse.ast import Numbers
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.matrix import Integers

_LINES_TRIED = 2
"""How many lines on each side of where the counts put it are tried as the first or the last of the vectors."""


@light_dataclass
class Plan:
    """What the counts call for: `head` numbers, then `count` vectors of `width`, then `tail` numbers."""

    head: int
    count: int
    width: int
    tail: int

    @property
    def vectors_end(self) -> int:
        return self.head + self.count * self.width


@light_dataclass
class Layout:
    """What the lines show: the `edges` of those that are vectors, among `total` numbers."""

    edges: Integers
    total: int

    @property
    def head(self) -> int:
        return int(self.edges[0])

    @property
    def tail(self) -> int:
        return self.total - int(self.edges[-1])

    @property
    def widths(self) -> Integers:
        return np.diff(self.edges)

    def count_faults(self, plan: Plan) -> int:
        """In how many ways the lines differ from the plan. One edit makes one fault."""
        odd_lines = int(np.count_nonzero(self.widths != plan.width))
        others = [self.head != plan.head, self.tail != plan.tail, len(self.widths) != plan.count]
        return odd_lines + sum(others)


class _Cost(NamedTuple):
    """How unlikely a layout is. Each field only breaks the ties of those above it."""

    nb_faults: int
    nb_misplaced: int
    """How many numbers the head, the tail and the count of lines are off by, together."""
    head_looks_like_vectors: bool
    """Several lines that are each as long as a vector are more likely vectors than the head."""
    spared_lines: int
    """At most 0, and lower where more of the difference is put down to whole lines."""


def line_edges(numbers: Numbers) -> Integers:
    if not len(numbers):
        return np.zeros(1, np.int64)
    inner = numbers.breaks[numbers.breaks > 0]
    return np.concatenate([[0], inner, [len(numbers)]]).astype(np.int64)


def fits_exactly(edges: Integers, head: int, count: int, width: int) -> bool:
    """Whether `count` lines of `width` follow the head."""
    first = int(np.searchsorted(edges, head))
    lines = edges[first : first + count + 1]
    return len(lines) == count + 1 and lines[0] == head and bool((np.diff(lines) == width).all())


def best_layout(edges: Integers, head: int, count: int, width: int, tail: int) -> Layout | None:
    """The reading of the lines with the fewest faults, if most of them are one vector each."""
    total, last_edge = int(edges[-1]), len(edges) - 1
    # With one number a line, a line that is lost or added could be anywhere.
    if last_edge == total and width == 1:
        return None
    odd_before = np.append(0, np.cumsum(np.diff(edges) != width))

    def cost(choice: tuple[int, int]) -> _Cost:
        first, last = choice
        head_miss = abs(int(edges[first]) - head)
        tail_miss = abs(total - int(edges[last]) - tail)
        lines_miss = abs(last - first - count) * width
        misses = (head_miss, tail_miss, lines_miss)
        return _Cost(
            nb_faults=sum(map(bool, misses)) + int(odd_before[last] - odd_before[first]),
            nb_misplaced=sum(misses),
            head_looks_like_vectors=first > 1 and not odd_before[first],
            spared_lines=-lines_miss,
        )

    firsts, lasts = {0}, {last_edge}
    if head:
        # A head is often one line, however wrong its count.
        firsts.update([min(1, last_edge), *_edges_near(edges, head)])
    if tail:
        lasts.update(_edges_near(edges, total - tail))
    choices = [(first, last) for first in sorted(firsts) for last in sorted(lasts) if first < last]
    if not choices:
        return None
    first, last = min(choices, key=cost)
    layout = Layout(edges[first : last + 1], total)
    return layout if _has_a_vector_a_line(layout, count, width) else None


def _edges_near(edges: Integers, place: int) -> range:
    within = min(max(place, 0), int(edges[-1]))
    nearest = int(np.searchsorted(edges, within))
    return range(max(0, nearest - _LINES_TRIED), min(len(edges), nearest + _LINES_TRIED))


def _has_a_vector_a_line(layout: Layout, count: int, width: int) -> bool:
    """Whether the lines are evidence at all, which they are not if the file wraps its numbers in another way."""
    nb_lines = len(layout.widths)
    nb_whole = int(np.count_nonzero(layout.widths == width))
    most_lines_are_whole = 2 * nb_whole >= nb_lines
    most_vectors_are_found = 2 * nb_whole >= count
    has_far_too_many = nb_lines > 2 * count + 1
    return most_lines_are_whole and most_vectors_are_found and not has_far_too_many


def misaligned_vector(edges: Integers, plan: Plan) -> int | None:
    """Where vectors are wrapped over several lines: the one vector that has the wrong length.

    Counted from the head, the vectors up to it each start a line. Counted back from the tail, so do those after it.
    """
    total = int(edges[-1])
    # This also keeps an absurd count from taking the memory for an array of its size.
    if max(plan.count, plan.width, plan.head) > total or plan.count < 2:
        return None
    starts = np.arange(plan.count + 1) * plan.width
    aligned_so_far = np.logical_and.accumulate(np.isin(plan.head + starts, edges))
    aligned_from_here = np.logical_and.accumulate(np.isin(total - plan.tail - starts, edges))[::-1]
    candidates = np.flatnonzero(aligned_so_far[:-1] & aligned_from_here[1:])
    return int(candidates[0]) if len(candidates) == 1 else None
