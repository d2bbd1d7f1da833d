"""Quick ways between free numbers and their text, for an editor that asks at each move of the cursor.

`Numbers` keeps no offset for each number, only *stretches* of text that hold many. So they are found by scanning.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from ovoparse.ast import Numbers
from ovoparse.ast.arrays import Stretch, one_of
from ovoparse.diagnostics import Span
from ovoparse.syntax.parser.lexer import MAX_TOKEN


def number_at(numbers: Numbers, offset: int) -> tuple[int, Span] | None:
    """The position and the span of the number that stands at an offset, or ends there."""
    stretch = _stretch_at(numbers, offset)
    if stretch is None:
        return None
    if stretch.separators:
        stretch = _part_around(stretch, offset)
    edges = stretch.edges()
    token = int(np.searchsorted(edges[:, 0], offset, "right")) - 1
    if token < 0:
        return None
    start, end = edges[token].tolist()
    position = stretch.first + token - numbers.shift
    if offset > end or not 0 <= position < len(numbers):
        return None
    return position, Span(stretch.span.source, start, end)


def _stretch_at(numbers: Numbers, offset: int) -> Stretch | None:
    stretches = numbers.stretches
    following = bisect_right(stretches, offset, key=lambda stretch: stretch.span.start)
    if following == 0 or offset > stretches[following - 1].span.end:
        return None
    stretch = stretches[following - 1]
    # A slice of numbers keeps the stretches of the whole, and those outside it are not worth scanning.
    starts_too_late = stretch.first >= numbers.shift + len(numbers)
    ends_too_early = following < len(stretches) and stretches[following].first <= numbers.shift
    return None if starts_too_late or ends_too_early else stretch


def _part_around(stretch: Stretch, offset: int) -> Stretch:
    """The part within a token's length of the offset. The tokens before it are only counted, which is quicker."""
    source = stretch.span.source
    first = stretch.span.start
    start = max(first, offset - MAX_TOKEN)
    end = min(stretch.span.end, offset + MAX_TOKEN)
    # Each separator costs a pass over the text, and most files use only one or two.
    used = frozenset(byte for byte in stretch.separators if source.data.find(byte, first, start + 1) >= 0)
    before = np.frombuffer(source.data, np.uint8, count=start + 1 - first, offset=first)
    is_gap = one_of(before, used)
    nb_tokens_ended = int(np.count_nonzero(is_gap[1:] > is_gap[:-1]))
    return Stretch(stretch.first + nb_tokens_ended, Span(source, start, end), stretch.separators)


def spans_of(numbers: Numbers, ranges: Iterable[tuple[int, int]]) -> Iterator[Span]:
    """The span of each range of numbers. Rising ranges scan each stretch of text once."""
    # A range has two ends, which may lie in two stretches.
    edges_of = lru_cache(maxsize=2)(Stretch.edges)

    def span_at(position: int) -> Span:
        in_whole = position + numbers.shift
        following = bisect_right(numbers.stretches, in_whole, key=lambda stretch: stretch.first)
        stretch = numbers.stretches[following - 1]
        edges = edges_of(stretch)
        start, end = edges[min(in_whole - stretch.first, len(edges) - 1)].tolist()
        return Span(stretch.span.source, start, end)

    for start, stop in ranges:
        yield span_at(start).to(span_at(stop - 1))
