"""Reads the line layout of free numbers, to tell where a count went wrong. It only ever explains."""

import numpy as np

from ovoparse.ast import Numbers
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.matrix import Integers


@light_dataclass
class Layout:
    """The numbers as a head, then a vector a line, then a tail. `edges` are the vector lines' bounds."""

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


def line_edges(numbers: Numbers) -> Integers:
    return np.concatenate([[0], numbers.breaks[numbers.breaks > 0], [len(numbers)] * bool(len(numbers))]).astype(
        np.int64
    )


def fits_exactly(edges: Integers, head: int, count: int, width: int) -> bool:
    """Whether `count` lines of `width` follow the head."""
    first = int(np.searchsorted(edges, head))
    lines = edges[first : first + count + 1]
    return len(lines) == count + 1 and lines[0] == head and bool((np.diff(lines) == width).all())


def best_layout(edges: Integers, head: int, count: int, width: int, tail: int) -> Layout | None:
    """The reading of the lines with the fewest faults, if most of them are one vector each."""
    total = int(edges[-1])
    odd = np.append(0, np.cumsum(np.diff(edges) != width))

    def near(place: int) -> list[int]:
        at = int(np.searchsorted(edges, min(max(place, 0), total)))
        return list(range(max(0, at - 2), min(len(edges), at + 2)))

    def cost(choice: tuple[int, int]) -> tuple[int, int, bool, int]:
        first, last = choice
        misses = [int(edges[first]) - head, total - int(edges[last]) - tail, (last - first - count) * width]
        faults = sum(map(bool, misses)) + int(odd[last] - odd[first])
        # Several lines that are each as long as a vector are more likely vectors than the head.
        head_is_vectors = first > 1 and not odd[first]
        return faults, sum(map(abs, misses)), head_is_vectors, -abs(misses[2])

    firsts = {0, min(1, len(edges) - 1), *near(head)} if head else {0}
    lasts = {len(edges) - 1, *near(total - tail)} if tail else {len(edges) - 1}
    choices = [(first, last) for first in sorted(firsts) for last in sorted(lasts) if first < last]
    if not choices:
        return None
    first, last = min(choices, key=cost)
    sound = last - first - int(odd[last] - odd[first])
    if 2 * sound < last - first or last - first > 2 * count + 1 or (last - first != count and 2 * sound < count):
        return None
    # With one number a line, a line that is lost or added could be anywhere.
    return None if len(edges) - 1 == total and width == 1 else Layout(edges[first : last + 1], total)


def misaligned_vector(edges: Integers, head: int, count: int, width: int, tail: int) -> int | None:
    """With vectors wrapped over several lines: the one before which, and after which, all start a line."""
    total = int(edges[-1])
    if count > total or width > total or head > total or count < 2:
        return None
    starts = np.arange(count + 1) * width
    from_start, from_end = np.isin(head + starts, edges), np.isin(total - tail - starts[::-1], edges)
    before, after = np.logical_and.accumulate(from_start), np.logical_and.accumulate(from_end[::-1])[::-1]
    found = np.flatnonzero(before[:-1] & after[1:])
    return int(found[0]) if len(found) == 1 else None
