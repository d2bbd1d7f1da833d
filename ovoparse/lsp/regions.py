"""A model's free numbers by role, even where their count is wrong, and quick ways to find one of them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ovoparse.ast import Block, Numbers
from ovoparse.ast.arrays import Indices, Stretch, one_of
from ovoparse.checks.cardinality import STREAM, Cardinality, Shape
from ovoparse.checks.locate import layout
from ovoparse.diagnostics import Span
from ovoparse.syntax.grammar.ebnf import JOINED
from ovoparse.syntax.parser.lexer import MAX_TOKEN

BY_LINES = "The count of numbers is wrong, so this goes by the lines."
FROM_START = "The count of numbers is wrong, so this holds only if the fault comes later."
SURPLUS = "The declared counts leave no place for it."
UNKNOWN = "The counts that would say more are missing or wrong."


@dataclass(frozen=True)
class Region:
    """Numbers of one role. `lines` has the bounds of its vectors where the lines gave them, not the counts."""

    role: str
    numbers: Numbers
    doubt: str = ""
    lines: Indices | None = None

    @property
    def is_placed(self) -> bool:
        """Whether a number's place in the region says which one of the model's it is."""
        return self.doubt not in (SURPLUS, UNKNOWN)

    def cell(self, index: int, width: int) -> tuple[int, int]:
        """The vector that a number is in, and its place there."""
        if self.lines is None:
            return divmod(index, width)
        line = int(np.searchsorted(self.lines, index, "right")) - 1
        return line, index - int(self.lines[line])


def unsplit_regions(role: str, block: Block, shape: Shape) -> list[Region]:
    """The best reading of a block that the checker could not split. It has none for one that it could."""
    numbers = block.numbers
    roles = numbers.parts or (STREAM if role == JOINED else (role,))
    if roles[0] in shape.node.blocks:
        return []
    parts = [part for name in roles if (part := shape.cardinality(name))]
    if len(parts) < len(roles):
        return [Region(role, numbers, UNKNOWN)]
    for at, body in enumerate(parts):
        if body.width and (width := body.width.value):
            head, tail = (sum(part.count for part in side) for side in (parts[:at], parts[at + 1 :]))
            if lines := layout.best_layout(layout.line_edges(numbers), head, body.count // width, width, tail):
                end = lines.total - lines.tail
                return [
                    *_dealt(numbers.slice(0, lines.head), parts[:at]),
                    Region(body.role, numbers.slice(lines.head, end), BY_LINES, lines.edges - lines.head),
                    *_dealt(numbers.slice(end, lines.total), parts[at + 1 :]),
                ]
    return list(_dealt(numbers, parts))


def _dealt(numbers: Numbers, parts: Sequence[Cardinality]) -> Iterator[Region]:
    """Each part takes its count from the start, for as long as there are numbers."""
    doubt, start = BY_LINES if len(numbers) == sum(part.count for part in parts) else FROM_START, 0
    for part in parts:
        stop = min(len(numbers), start + part.count)
        yield Region(part.role, numbers.slice(start, stop), doubt)
        start = stop
    yield Region(JOINED, numbers.slice(start, len(numbers)), SURPLUS)


def number_at(numbers: Numbers, offset: int) -> tuple[int, Span] | None:
    """The number that stands at an offset, or ends there. The tokens that are not near it are only counted."""
    at = bisect_right(numbers.stretches, offset, key=lambda stretch: stretch.span.start) - 1
    if at < 0 or offset > (stretch := numbers.stretches[at]).span.end:
        return None
    ends = numbers.stretches[at + 1].first if at + 1 < len(numbers.stretches) else None
    if stretch.first >= numbers.shift + len(numbers) or (ends is not None and ends <= numbers.shift):
        return None
    if stretch.separators:
        source, first = stretch.span.source, stretch.span.start
        start, end = max(first, offset - MAX_TOKEN), min(stretch.span.end, offset + MAX_TOKEN)
        used = frozenset(byte for byte in stretch.separators if source.data.find(byte, first, start + 1) >= 0)
        gaps = one_of(np.frombuffer(source.data, np.uint8, start + 1 - first, first), used)
        passed = int(np.count_nonzero(gaps[1:] > gaps[:-1]))
        stretch = Stretch(stretch.first + passed, Span(source, start, end), stretch.separators)
    edges = stretch.edges()
    token = int(np.searchsorted(edges[:, 0], offset, "right")) - 1
    index = stretch.first + token - numbers.shift
    if token < 0 or offset > edges[token, 1] or not 0 <= index < len(numbers):
        return None
    return index, Span(stretch.span.source, *edges[token].tolist())


def spans_of(numbers: Numbers, ranges: Iterable[tuple[int, int]]) -> Iterator[Span]:
    """The span of each range of numbers. Rising ranges scan each stretch of text once."""
    edges_of = lru_cache(2)(Stretch.edges)

    def span(index: int) -> Span:
        index += numbers.shift
        stretch = numbers.stretches[bisect_right(numbers.stretches, index, key=lambda s: s.first) - 1]
        edges = edges_of(stretch)
        return Span(stretch.span.source, *edges[min(index - stretch.first, len(edges) - 1)].tolist())

    return (span(start).to(span(stop - 1)) for start, stop in ranges)
